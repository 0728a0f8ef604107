import type { Report } from '../../model/report.js';
import type { Upgrade } from '../../model/upgrade.js';
import { groupBy } from '../../support/collections.js';
import { isDestructive } from '../../verdict/upgrades/upgrade.js';
import { MARKS } from '../marks.js';
import { countRoots, isMigration, scenariosOf } from '../migration/targets.js';
import { listSome, shorten } from '../text.js';
import { asMinor, code, type Detail, type Item, type Phrase, phrase } from './item.js';
import { REASONS } from './untested.js';
import { isExcusedUpgrade, isOldNews } from './upgrade-news.js';

const MOST_LINES = 5;
const MOST_ROOTS = 8;
const LONGEST_REASON = 300;

/** Whether one of `untestedUpgradeItems` tells why it has no verdict. What may be destroyed has an item of its own. */
export function isGroupedAsUntested(upgrade: Upgrade, report: Report): boolean {
  return isMigration(report) && upgrade.status === 'untested' && !upgrade.changes.some(isDestructive);
}

/** For a migration: the roots that were not fully tested, by reason. */
export function untestedUpgradeItems(report: Report): Item[] {
  const { upgrades = [] } = report;
  if (!isMigration(report)) return [];
  const lacking = upgrades.filter(({ unavailable }) => unavailable);
  const others = upgrades.filter((upgrade) => isGroupedAsUntested(upgrade, report) && !lacksOnlyProviders(upgrade));
  const item = (own: readonly Upgrade[], heading: string, details: Detail[]): Item => ({
    ...MARKS.untested,
    title: [`${heading}: ${countRoots(own)}`],
    details,
    known: own.every((upgrade) => isExcusedUpgrade(upgrade, report)),
    minor: own.every((upgrade) => isOldNews(upgrade, report)),
  });
  return [
    ...(lacking.length > 0 ? [item(lacking, REASONS['provider-unavailable'], providerDetails(lacking))] : []),
    ...[...groupBy(others, headingOf)].map(([heading, own]) => item(own, heading, reasonDetails(own))),
  ];
}

function lacksOnlyProviders({ unavailable, reason }: Upgrade): boolean {
  return unavailable !== undefined && reason?.code === 'provider-unavailable';
}

function headingOf({ planOnly, reason }: Upgrade): string {
  if (planOnly?.oldSide === 'broken' && planOnly.newSide !== 'untested') return REASONS['old-side'];
  if (planOnly?.newSide === 'plans') return 'Only planned, with no existing state';
  return reason ? REASONS[reason.code] : 'No reason recorded';
}

function providerDetails(upgrades: readonly Upgrade[]): Detail[] {
  const pairs = upgrades.flatMap((upgrade) => (upgrade.unavailable ?? []).map((name) => ({ name, upgrade })));
  const lines = [...groupBy(pairs, ({ name }) => name)].map(
    ([name, own]) => phrase`${code(name)} in ${nameRoots(own.map(({ upgrade }) => upgrade))}`,
  );
  return [
    ...lines.map((text, index) => ({ label: index === 0 ? 'lacks' : '', text })),
    { label: 'fix', text: phrase`Name a version that is available with ${code('--provider NAME=VERSION')}` },
  ];
}

function reasonDetails(upgrades: readonly Upgrade[]): Detail[] {
  const lines = [...groupBy(upgrades, ({ reason }) => reason?.message ?? '')].map(
    ([message, own]): Phrase => [`${nameRoots(own)}: ${shorten(message, LONGEST_REASON)}`],
  );
  const details = lines.map((text, index): Detail => ({ label: index === 0 ? 'why' : '', text }));
  const rest = details.splice(MOST_LINES);
  const hasAdvice = upgrades.some(({ suspects }) => suspects.length > 0);
  return [
    ...details,
    ...asMinor(rest),
    ...(hasAdvice
      ? [{ label: 'fix', text: ['Give real values in matrix.yml. --verbose has the lines to paste'] }]
      : []),
  ];
}

function nameRoots(upgrades: readonly Upgrade[]): string {
  return listSome(scenariosOf(upgrades), MOST_ROOTS);
}
