import type { Probe } from '../../model/cell.js';
import type { Report } from '../../model/report.js';
import { groupBy } from '../../support/collections.js';
import { failsInsidePins, hasVerdict, isFailure, passesWhole } from '../../verdict/status.js';
import { MARKS } from '../marks.js';
import { describeCells } from '../ranges.js';
import { count, listSome, shorten } from '../text.js';
import { type Item, remark } from './item.js';

const MOST_LISTED = 3;
const LONGEST_REASON = 200;

export const PURPOSES: Readonly<Record<Probe['asks'], string>> = {
  floor: 'to try provider floors',
  blame: 'to find the version to blame',
  repeat: 'to see whether a failure repeats',
  mocks: 'to see whether a mock fits',
  inputs: 'to solve for inputs',
  explore: 'with other inputs',
};

/** What the floor probes showed, and a count of the others. */
export function probeItems(report: Report): Item[] {
  const { probes, cells } = report;
  const floors = probes.filter(({ asks }) => asks === 'floor');
  const failing = groupBy(floors.filter(isFailure), ({ scenario }) => scenario);
  // Where a floor fails, the passes are those of the search above it.
  const passed = floors.filter(({ status, scenario }) => status === 'pass' && !failing.has(scenario));
  const where = (some: readonly Probe[]): string => listSome(describeCells(some, [...cells, ...floors]), MOST_LISTED);
  const failures = [...failing.values()].map(
    (own): Item => ({
      ...MARKS.fail,
      title: [`A provider floor fails: ${where(own)}`],
      details: [],
      known: own.every((probe) => !failsInsidePins(probe) || isInBaseline(probe, report)),
      repeats: true,
    }),
  );
  const standIns = floors
    .filter(hasVerdict)
    .flatMap(({ standsInFor, providers }) =>
      Object.entries(standsInFor).map(
        ([name, floor]) => `${name} ${providers[name]?.version} stood in for the floor ${floor}`,
      ),
    );
  const others = probes.filter(
    (probe) =>
      (hasVerdict(probe) || probe.asks === 'inputs') &&
      !passed.includes(probe) &&
      !(probe.asks === 'floor' && isFailure(probe)),
  );
  const counts = [...groupBy(others, ({ asks }) => asks)].map(
    ([asks, own]) => `${count(own.length, 'probe')} ${PURPOSES[asks]}`,
  );
  return [
    ...failures,
    ...(passed.length > 0
      ? [
          {
            ...MARKS.pass,
            title: [
              `The lowest providers tried ${passed.every(passesWhole) ? 'pass' : `get past ${passed.find(({ partial }) => partial)?.step}`}: ${where(passed)}`,
            ],
            details: [],
          },
        ]
      : []),
    ...[...new Set(standIns)].map((text) => remark([`${text}.`])),
    ...(counts.length > 0 ? [remark([`Also run: ${counts.join(', ')}.`])] : []),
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
    return `No answer from ${count(own.length, 'probe')} ${PURPOSES[asks]}: ${where}${why}.`;
  });
}

/** Under --only-new, the finding on a failure that the baseline already had is only a warning. */
function isInBaseline({ id }: Probe, { findings }: Report): boolean {
  const own = findings.filter(({ cells }) => cells.includes(id));
  return own.length > 0 && own.every(({ severity }) => severity === 'warning');
}
