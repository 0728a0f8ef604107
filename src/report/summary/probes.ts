import type { Probe } from '../../model/cell.js';
import type { Report } from '../../model/report.js';
import { groupBy } from '../../support/collections.js';
import { hasVerdict, isFailure, passesWhole } from '../../verdict/status.js';
import { MARKS } from '../marks.js';
import { describeCells } from '../ranges.js';
import { count, listSome, shorten } from '../text.js';
import { type Item, remark } from './item.js';

const MOST_LISTED = 3;
const LONGEST_REASON = 200;

export const PURPOSES: Readonly<Record<Probe['asks'], string>> = {
  floor: "to try providers' minimum versions",
  blame: 'to find the version to blame',
  repeat: 'to see whether a failure repeats',
  mocks: 'to see whether a mock fits',
  inputs: 'to find inputs that work',
  explore: 'with other inputs',
};

/** The minimum versions of providers that pass, and a count of the other extra runs. */
export function probeItems(report: Report): Item[] {
  const { probes, cells } = report;
  const minimums = probes.filter(({ asks }) => asks === 'floor');
  const failing = new Set(minimums.filter(isFailure).map(({ scenario }) => scenario));
  // Where a minimum version fails, the passes are those of the search above it.
  const passed = minimums.filter(({ status, scenario }) => status === 'pass' && !failing.has(scenario));
  const where = (some: readonly Probe[]): string => listSome(describeCells(some, [...cells, ...minimums]), MOST_LISTED);
  const substitutes = minimums
    .filter(hasVerdict)
    .flatMap(({ standsInFor, providers }) =>
      Object.entries(standsInFor).map(
        ([name, minimum]) => `${name} ${providers[name]?.version} was used instead of the minimum version ${minimum}`,
      ),
    );
  const others = probes.filter((probe) => (hasVerdict(probe) || probe.asks === 'inputs') && !passed.includes(probe));
  const counts = [...groupBy(others, ({ asks }) => asks)].map(
    ([asks, own]) => `${count(own.length, 'extra run')} ${PURPOSES[asks]}`,
  );
  return [
    ...(passed.length > 0
      ? [
          {
            ...MARKS.pass,
            title: [
              `The oldest providers tried ${passed.every(passesWhole) ? 'pass' : `get past ${passed.find(({ partial }) => partial)?.step}`}: ${where(passed)}`,
            ],
            details: [],
          },
        ]
      : []),
    ...[...new Set(substitutes)].map((text) => remark([`${text}.`])),
    ...(counts.length > 0 ? [remark([`There were also ${counts.join(', ')}.`])] : []),
  ];
}

/** The probes that gave no answer, one line for each purpose and kind of reason. */
export function describeUntestedProbes({ probes, cells }: Report): string[] {
  const untested = probes.filter((probe) => !hasVerdict(probe) && probe.asks !== 'inputs');
  return [...groupBy(untested, ({ asks, reason }) => `${asks} ${reason?.code}`).values()].map((own) => {
    const [{ asks, reason }] = own as [Probe];
    const where = listSome(describeCells(own, [...cells, ...probes]), MOST_LISTED);
    const why = reason
      ? ` (${shorten(reason.message, LONGEST_REASON)}${own.length > 1 ? '; likewise for the rest' : ''})`
      : '';
    return `No answer from ${count(own.length, 'extra run')} ${PURPOSES[asks]}: ${where}${why}.`;
  });
}
