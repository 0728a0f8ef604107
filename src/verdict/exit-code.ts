import type { Cell } from '../model/cell.js';
import type { ExitCode, Report } from '../model/report.js';
import type { Upgrade } from '../model/upgrade.js';
import { newDifferences, newHazards } from './baseline.js';
import { FINDINGS } from './findings/kinds.js';
import { hasVerdict, reachesNothing } from './status.js';
import { turnsRed } from './upgrades/upgrade.js';
import { findWarnings, newWarnings } from './warnings.js';

/** `known` is the baseline whose troubles are excused, under --only-new. */
export function exitCodeOf(report: Omit<Report, 'exitCode'>, known: Report | null): ExitCode {
  const { settings, findings, cells, upgrades = [], changes } = report;
  if (report.interrupted) return 130;
  const found = {
    differences: known ? newDifferences(report.differences, known) : report.differences,
    hazards: known ? newHazards(report, known) : report.hazards,
    warnings: known ? newWarnings(findWarnings(report), known) : findWarnings(report),
  };
  const isNew = (id: string, news: readonly string[] = []): boolean => !known || news.includes(id);
  const onChanges = settings.failOn.includes('changes');
  if (upgrades.some((upgrade) => turnsRed(upgrade, onChanges) && isNew(upgrade.id, changes?.newlyFailingUpgrades)))
    return 1;
  const errors = findings.filter(({ severity }) => severity === 'error');
  if (errors.some(({ kind }) => !FINDINGS[kind].isIncomplete)) return 1;
  if (settings.failOn.some((kind) => kind !== 'changes' && found[kind].length > 0)) return 1;

  if (reachesNothing(report)) return 0;
  const hasAny = cells.some(hasVerdict) || (cells.length === 0 && upgrades.some(({ status }) => status !== 'untested'));
  if (errors.length > 0 || !hasAny) return 3;
  // An outage is never old news: each night it may hide another release.
  if (report.outages.length > 0 && !settings.allowMissing) return 3;
  const isUntested = ({ status, reason }: Cell | Upgrade): boolean =>
    status === 'untested' && !(settings.allowMissing && reason?.code === 'unavailable');
  const untested =
    cells.some((cell) => isUntested(cell) && isNew(cell.id, changes?.newlyUntested)) ||
    upgrades.some((upgrade) => isUntested(upgrade) && isNew(upgrade.id, changes?.newlyUntestedUpgrades));
  return untested ? 3 : 0;
}
