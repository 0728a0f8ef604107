import { UPGRADE_STATUSES } from '../../model/names.js';
import type { Report } from '../../model/report.js';
import type { ForcingValue, NewDefault, Side, Upgrade, UpgradeChange } from '../../model/upgrade.js';
import { groupBy, uniqueBy } from '../../support/collections.js';
import { isSameJson } from '../../support/json.js';
import { withoutKeys } from '../../terraform/address.js';
import { isDestructive, turnsRed } from '../../verdict/upgrades/upgrade.js';
import { subjectName } from '../grid.js';
import { MARKS, type Mark } from '../marks.js';
import { newsOf } from '../news.js';
import { count, listSome } from '../text.js';
import { errorDetails, inputDetails, suspectDetails } from './errors.js';
import { code, type Detail, type Item, phrase } from './item.js';
import { NOTHING_COMPARED, shownStatusOf, sideDetails } from './upgrade-sides.js';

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
  identical: 'with identical sides',
};

/** The gravest first. `most` bounds each kind of change, though never what is destroyed to fewer than a hundred. */
export function upgradeItems(report: Report, most: number): Item[] {
  const { upgrades = [], settings, exitCode } = report;
  const changes = newsOf(report);
  const news = changes && [...(changes.newlyFailingUpgrades ?? []), ...(changes.newlyUntestedUpgrades ?? [])];
  return upgrades
    .toSorted((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status))
    .map((upgrade) => {
      const { id, status, reason, stops, moved, breaks, leftOut, repro } = upgrade;
      const isRed = turnsRed(upgrade, settings.failOn.includes('changes'));
      const { symbol, tone }: Pick<Mark, 'symbol' | 'tone'> = isRed
        ? MARKS.fail
        : status === 'untested'
          ? MARKS.untested
          : upgrade.identical
            ? MARKS['not-applicable']
            : status === 'clean' && breaks.length === 0
              ? MARKS.pass
              : { symbol: '~', tone: 'warn' };
      const details: (Detail | false)[] = [
        reason !== null && { label: 'why', text: [reason.message] },
        upgrade.stateWrittenBy !== undefined && {
          label: 'state',
          text: [`written by ${describePath([upgrade.stateWrittenBy])}`],
        },
        ...errorDetails(upgrade, false),
        ...inputDetails(upgrade.vars),
        ...suspectDetails(upgrade, report),
        stops !== undefined && {
          label: 'path',
          text: [
            `${describePath([upgrade.from, ...upgrade.via, ...stops.via, upgrade.to])}, with an apply on each, is ${TALLIES[stops.status]}`,
          ],
        },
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
          text: [`${count(leftOut, 'change')} that the old side also shows against itself`],
        },
        Boolean(upgrade.explored) && {
          label: 'inputs',
          minor: true,
          text: [
            `also run with ${count(upgrade.explored ?? 0, 'other set')} of inputs, for what is destroyed or fails`,
          ],
        },
        ...sideDetails(upgrade),
        status !== 'clean' && upgrade.step !== null && { label: 'try', paste: repro, language: 'sh' },
      ];
      return {
        symbol,
        tone,
        title: [`${nameUpgrade(upgrade)}: ${describeUpgrade(upgrade)}`],
        details: details.flatMap((detail) => detail || []),
        log: upgrade.log,
        minor: news ? !news.includes(id) : upgrades.length > MOST_QUIET && isUneventful(upgrade),
        ...(upgrade.diagnostics[0]?.severity === 'error' && { place: upgrade.diagnostics[0] }),
        known:
          (isRed && exitCode === 0 && !changes?.newlyFailingUpgrades?.includes(id)) ||
          (status === 'untested' && exitCode === 0),
      };
    });
}

function isUneventful({ status, breaks, newDefaults }: Upgrade): boolean {
  return (status === 'clean' || status === 'identical') && breaks.length + newDefaults.length === 0;
}

/** `destroy`, `update`, `may replace`. */
function verbOf({ action, doubt }: UpgradeChange): string {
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

export function describeUpgrade({ status, step, changes, breaks, newDefaults, identical }: Upgrade): string {
  if (identical && status === 'clean') return `${NOTHING_COMPARED}; the side applies, and plans against itself`;
  const counts = [...groupBy(changes, verbOf)].map(([verb, alike]) =>
    alike[0]?.doubt ? `${verb} ${alike.length}` : `${alike.length} to ${verb}`,
  );
  const result = {
    clean: ['clean', ...counts],
    changes: counts,
    destroys: counts,
    fail: [`fails at ${step}`],
    untested: ['untested', ...counts.filter((text) => text.startsWith('may '))],
    identical: [NOTHING_COMPARED],
  }[status];
  return [
    ...result,
    ...(newDefaults.length > 0 ? [count(newDefaults.length, 'new default')] : []),
    ...(breaks.length > 0 ? [`${count(breaks.length, 'break')} of the interface`] : []),
  ].join(', ');
}

export function nameUpgrade({ scenario, from, via, to }: Upgrade): string {
  return `${scenario}, ${describePath([from, ...via, to])}`;
}

/** Each side by what moves: `aws 5.100.0 → aws 6.46.0`. */
function describePath(sides: readonly Side[]): string {
  const [first = {}, last = {}] = [sides[0], sides.at(-1)];
  const keys = Object.keys({ ...first, ...last })
    .filter((key) => sides.some((side) => (side[key] ?? first[key]) !== first[key]) || first[key] !== last[key])
    .sort((a, b) => Number(b === 'ref') - Number(a === 'ref'));
  const nameOf = (side: Side, index: number): string =>
    (keys.length > 0 ? keys : Object.keys(first).slice(0, 1))
      .concat(index > 0 && index < sides.length - 1 ? Object.keys(side).slice(0, 1) : [])
      .filter((key, at, all) => all.indexOf(key) === at)
      .flatMap((key) =>
        key === 'ref'
          ? (side.ref ?? (index === sides.length - 1 || index === 0 ? 'the working tree' : []))
          : side[key]
            ? `${subjectName(key)} ${side[key]}`
            : [],
      )
      .map((name, at) => `${['', ' with '][at] ?? ' and '}${name}`)
      .join('');
  return sides.map(nameOf).join(' → ');
}

/** `2 upgrades: 1 clean, 1 destructive`. */
export function tallyUpgrades({ upgrades = [] }: Report): string {
  const groups = groupBy(upgrades, shownStatusOf);
  const parts = UPGRADE_STATUSES.flatMap((status) =>
    groups.has(status) ? `${groups.get(status)?.length} ${TALLIES[status]}` : [],
  );
  return `${count(upgrades.length, 'upgrade')}: ${parts.join(', ')}`;
}

export function redUpgrades({ upgrades = [], settings }: Report): Upgrade[] {
  return upgrades.filter((upgrade) => turnsRed(upgrade, settings.failOn.includes('changes')));
}

/** What the upgrades add to exit code 1. With a baseline, only those that are new. */
export function whyUpgradesFail(report: Report): string[] {
  const { upgrades = [], changes } = report;
  const red = redUpgrades(report).filter(({ id }) => !changes || changes.newlyFailingUpgrades?.includes(id));
  return [...groupBy(red, ({ status }) => (status === 'clean' ? 'changes' : status))].map(([status, alike]) => {
    const subject = upgrades.length === 1 ? 'the upgrade' : `${alike.length} of ${upgrades.length} upgrades`;
    if (status === 'fail') return `${subject} ${alike.length === 1 ? 'fails' : 'fail'}`;
    if (status !== 'destroys') return `${subject} would change something`;
    const lost = alike.flatMap((upgrade) => upgrade.changes).filter((change) => isDestructive(change) && !change.doubt);
    const verbs = [...new Set(lost.map(verbOf))].sort().join(' or ');
    return `${subject} would ${verbs || 'destroy or replace'} ${count(lost.length, 'resource')}`;
  });
}
