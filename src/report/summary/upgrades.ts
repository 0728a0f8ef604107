import { UPGRADE_STATUSES } from '../../model/names.js';
import type { Report } from '../../model/report.js';
import type { ForcingValue, NewDefault, Upgrade, UpgradeChange } from '../../model/upgrade.js';
import { groupBy, uniqueBy } from '../../support/collections.js';
import { isSameJson } from '../../support/json.js';
import { withoutKeys } from '../../terraform/address.js';
import { isDestructive } from '../../verdict/upgrades/upgrade.js';
import { MARKS, type Mark } from '../marks.js';
import { isMigration } from '../migration/targets.js';
import { count, listSome } from '../text.js';
import { errorDetails, inputDetails, suspectDetails } from './errors.js';
import { asMinor, code, type Detail, type Item, phrase } from './item.js';
import { isExcusedUpgrade, isOldNews, isRedUpgrade } from './upgrade-news.js';
import { describePath, NOTHING_COMPARED, noteDetails, shownStatusOf, sideDetails } from './upgrade-sides.js';
import { isGroupedAsUntested } from './upgrade-untested.js';

const ORDER: readonly Upgrade['status'][] = ['destroys', 'fail', 'untested', 'changes', 'clean', 'identical'];
/** The JSON report has the rest. */
const MOST_VALUES = 5;
/** Of more upgrades than this, the short report leaves out those with nothing to tell. */
const MOST_QUIET = 3;
const LONGEST_VALUE = 100;
const TALLIES: Readonly<Record<Upgrade['status'], string>> = {
  clean: 'clean',
  changes: 'with changes',
  destroys: 'destructive',
  fail: 'failed',
  untested: 'untested',
  identical: 'identical',
};

/** One for each upgrade, the gravest first. `most` bounds each kind of change, though never what is destroyed to fewer than a hundred. */
export function upgradeItems(report: Report, most: number): Item[] {
  const { upgrades = [] } = report;
  return upgrades
    .toSorted((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status))
    .map((upgrade) => {
      const repeats = upgrade.status === 'fail' || isGroupedAsUntested(upgrade, report);
      return {
        ...markOfUpgrade(upgrade, report),
        title: [`${nameUpgrade(upgrade)}: ${describeUpgrade(upgrade)}`],
        details: upgradeDetails(upgrade, report, most),
        log: upgrade.log,
        minor: isOldNews(upgrade, report) || isToldElsewhere(upgrade, report),
        ...(upgrade.diagnostics[0]?.severity === 'error' && { place: upgrade.diagnostics[0] }),
        known: isExcusedUpgrade(upgrade, report),
        repeats,
      };
    });
}

/** Whether the short report has all that it needs of an upgrade in a cause, the table or the verdict. */
function isToldElsewhere(upgrade: Upgrade, report: Report): boolean {
  const { upgrades = [] } = report;
  const { status, changes, breaks } = upgrade;
  if (status === 'fail') return changes.length + breaks.length === 0;
  if (isGroupedAsUntested(upgrade, report)) return true;
  if (isUneventful(upgrade)) return upgrades.length > MOST_QUIET || isMigration(report);
  const isHarmless = (some: Upgrade): boolean => some.status !== 'untested' && !isRedUpgrade(some, report);
  const eventful = upgrades.filter((some) => isHarmless(some) && !isUneventful(some));
  return isMigration(report) && isHarmless(upgrade) && eventful.length > MOST_QUIET;
}

function markOfUpgrade(upgrade: Upgrade, report: Report): Pick<Mark, 'symbol' | 'tone'> {
  const { status, identical, breaks } = upgrade;
  if (isRedUpgrade(upgrade, report)) return MARKS.fail;
  if (status === 'untested') return MARKS.untested;
  if (identical) return MARKS['not-applicable'];
  return status === 'clean' && breaks.length === 0 ? MARKS.pass : { symbol: '~', tone: 'warn' };
}

function upgradeDetails(upgrade: Upgrade, report: Report, most: number): Detail[] {
  const { status, reason, moved, breaks, leftOut, explored, stateWrittenBy, repro } = upgrade;
  // A failure's own item has its errors and its command.
  const hasCause = status === 'fail';
  const details: (Detail | false)[] = [
    reason !== null && { label: 'why', text: [reason.message] },
    stateWrittenBy !== undefined && { label: 'state', text: [`written by ${describePath([stateWrittenBy])}`] },
    ...asMinor([...errorDetails(upgrade, false), ...inputDetails(upgrade.vars)], hasCause),
    ...suspectDetails(upgrade, report),
    ...[...groupBy(upgrade.changes, verbOf).values()].flatMap((alike) => changeDetails(alike, most)),
    ...defaultDetails(upgrade.newDefaults, most),
    ...moved.flatMap(({ dir, text }): Detail[] => [
      {
        label: 'keep it',
        text: phrase`with this${dir === '.' ? '' : phrase` in ${code(dir)}`}, which a run showed to work:`,
      },
      { label: '', paste: text.trimEnd(), language: 'hcl' },
    ]),
    ...[...groupBy(breaks, ({ dir }) => dir)].map(([dir, own]) => ({
      label: 'breaks',
      text: phrase`${code(dir)}: ${listSome(
        own.map(({ message }) => message),
        most,
      )}`,
    })),
    leftOut > 0 && {
      label: 'left out',
      minor: true,
      text: [`${count(leftOut, 'change')} that a plan also shows before the upgrade`],
    },
    Boolean(explored) && {
      label: 'inputs',
      minor: true,
      text: [`also run with ${count(explored ?? 0, 'other set')} of inputs, for what is destroyed or fails`],
    },
    ...asMinor(sideDetails(upgrade), hasCause || isMigration(report)),
    ...asMinor(noteDetails(upgrade), hasCause),
    status !== 'clean' && upgrade.step !== null && { label: 'try', paste: repro, language: 'sh', minor: hasCause },
  ];
  return details.flatMap((detail) => detail || []);
}

function isUneventful({ status, breaks, newDefaults }: Upgrade): boolean {
  return (status === 'clean' || status === 'identical') && breaks.length + newDefaults.length === 0;
}

/** `destroy`, `update`, `may replace`. */
export function verbOf({ action, doubt }: UpgradeChange): string {
  return `${doubt ? 'may ' : ''}${action === 'delete' ? 'destroy' : action}`;
}

function changeDetails(alike: readonly UpgradeChange[], most: number): Detail[] {
  const [first] = alike as [UpgradeChange];
  const shown = alike.slice(0, isDestructive(first) ? Math.max(most, 100) : most);
  const details = shown.flatMap(({ address, attributes, values = [], from, doubt, vars }, index): Detail[] => {
    const why = doubt ? `, ${doubt}` : attributes.length > 0 ? `, for ${attributes.join(', ')}` : '';
    return [
      {
        label: index > 0 ? '' : verbOf(first),
        text: phrase`${code(address)}${from ? phrase` (was ${code(from)})` : ''}${why}`,
      },
      // A doubt has already said that the old value is not known.
      ...values
        .filter(({ before }) => !doubt || before !== undefined)
        .slice(0, MOST_VALUES)
        .map(valueDetail),
      ...(isSameJson(vars, shown[index + 1]?.vars) ? [] : inputDetails(vars)),
    ];
  });
  return [...details, ...moreDetails(alike.length - shown.length)];
}

/** `name: "a" → "b"`. */
function valueDetail({ attribute, before, after }: ForcingValue): Detail {
  const old = before === undefined ? '(its value today)' : code(showValue(before));
  const now = after === undefined ? '(known after apply)' : code(showValue(after));
  return { label: '', text: phrase`${attribute}: ${old} → ${now}` };
}

/** One line for all the instances of a resource. */
function defaultDetails(all: readonly NewDefault[], most: number): Detail[] {
  const lines = uniqueBy(
    all.map(({ address, attribute, value }) => ({
      resource: withoutKeys(address),
      setting: `${attribute} = ${showValue(value)}`,
    })),
    ({ resource, setting }) => `${resource} ${setting}`,
  );
  const details = lines.slice(0, most).map(({ resource, setting }, index) => ({
    label: index > 0 ? '' : 'new default',
    text: phrase`${code(resource)}: ${code(setting)}`,
  }));
  return [...details, ...moreDetails(lines.length - details.length)];
}

function moreDetails(left: number): Detail[] {
  return left > 0 ? [{ label: '', text: [`and ${left} more`] }] : [];
}

function showValue(value: NewDefault['value']): string {
  const text = JSON.stringify(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}

export function describeUpgrade({ status, step, changes, breaks, newDefaults, identical, planOnly }: Upgrade): string {
  if (identical && status === 'clean') return `${NOTHING_COMPARED}; that version applies, and plans against itself`;
  const counts = [...groupBy(changes, verbOf)].map(([verb, alike]) =>
    alike[0]?.doubt ? `${verb} ${alike.length}` : `${alike.length} to ${verb}`,
  );
  const result = {
    clean: ['clean', ...counts],
    changes: counts,
    destroys: counts,
    fail: [`fails at ${step}`],
    untested: [describeUntested(planOnly), ...counts.filter((text) => text.startsWith('may '))],
    identical: [NOTHING_COMPARED],
  }[status];
  return [
    ...result,
    ...(newDefaults.length > 0 ? [count(newDefaults.length, 'new default')] : []),
    ...(breaks.length > 0 ? [`${count(breaks.length, 'break')} of the interface`] : []),
  ].join(', ');
}

function describeUntested(planOnly: Upgrade['planOnly']): string {
  if (planOnly?.newSide === 'plans') return 'plans, but was not checked against existing state';
  return planOnly?.newSide === 'same-failure' && planOnly.oldSide === 'broken' ? 'already broken' : 'untested';
}

export function nameUpgrade({ scenario, from, via, to }: Upgrade): string {
  if (Object.keys({ ...from, ...to }).length === 0) return scenario;
  return `${scenario}, ${describePath([from, ...via, to])}`;
}

/** `2 upgrades: 1 clean, 1 destructive`. */
export function tallyUpgrades({ upgrades = [] }: Report): string {
  const groups = groupBy(upgrades, shownStatusOf);
  const parts = UPGRADE_STATUSES.flatMap((status) =>
    groups.has(status) ? `${groups.get(status)?.length} ${TALLIES[status]}` : [],
  );
  return `${count(upgrades.length, 'upgrade')}: ${parts.join(', ')}`;
}

export function redUpgrades(report: Report): Upgrade[] {
  return (report.upgrades ?? []).filter((upgrade) => isRedUpgrade(upgrade, report));
}
