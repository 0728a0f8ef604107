import type { Report } from '../../model/report.js';
import type { Upgrade } from '../../model/upgrade.js';
import { turnsRed } from '../../verdict/upgrades/upgrade.js';
import { newsOf } from '../news.js';

export function isRedUpgrade(upgrade: Upgrade, { settings }: Report): boolean {
  return turnsRed(upgrade, settings.failOn.includes('changes'));
}

/** Whether there is a baseline, and the upgrade is no worse than in it. */
export function isOldNews({ id }: Upgrade, report: Report): boolean {
  const changes = newsOf(report);
  return (
    changes !== null && ![changes.newlyFailingUpgrades, changes.newlyUntestedUpgrades].some((ids) => ids?.includes(id))
  );
}

/** Whether the run passes although the upgrade does not, as under --only-new or --allow-missing. */
export function isExcusedUpgrade(upgrade: Upgrade, report: Report): boolean {
  if (report.exitCode !== 0) return false;
  if (upgrade.status === 'untested') return true;
  return isRedUpgrade(upgrade, report) && !newsOf(report)?.newlyFailingUpgrades?.includes(upgrade.id);
}
