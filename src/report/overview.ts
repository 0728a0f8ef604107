import type { Cell } from '../model/cell.js';
import type { Report } from '../model/report.js';
import { groupBy } from '../support/collections.js';
import { failuresOf, inputsOf, isEvidence } from '../verdict/blame.js';
import { hasVerdict, isFailure, isProbe } from '../verdict/status.js';
import { isTool } from '../versions/version.js';
import { failureKindOf, isExcused } from './failures.js';
import { axisOf, buildGrid, type Column, type Grid, hasLongAxis, type Row } from './grid.js';
import { markNameOf } from './marks.js';
import { newsOf } from './news.js';
import { count, listSome } from './text.js';

/** The grid of a report for a person. */
export interface Overview {
  readonly grid: Grid<Cell>;
  /** All that the grid stands for, for a window in which it does not fit. */
  readonly runs: readonly Cell[];
  /** Says which rows were left out. Empty if none was. */
  readonly note: string;
}

/** A matrix with more rows than this shows only those that need attention. */
const SMALL = 8;
/** Of more rows than this, those with the same marks are joined. */
const FEW = 4;
const MOST_ROWS = 15;

/** In full, every cell. In brief, releases and scenarios that behave alike are joined, and rows that are fine may go. */
export function buildOverview(report: Report, verbose: boolean): Overview {
  const all = [...report.cells, ...failingProbes(report)];
  if (verbose) return { grid: buildGrid(all, rowLabelOf), runs: all, note: '' };

  // The last lines name the releases that were unavailable.
  const whole = buildGrid(
    all.filter((run) => !isExcused(run, report)),
    rowLabelOf,
  );
  const isLarge = newsOf(report) !== null || (whole.rows.length > SMALL && !hasLongAxis(whole));
  const kept = whole.rows.filter((row) => !isLarge || runsIn([row]).some((run) => needsAttention(run, report)));
  const runs = runsIn(kept);
  const { columns, rows } = buildGrid(runs, rowLabelOf);
  const joined = isLarge || (rows.length > FEW && rows.every(({ axis }) => axis === '')) ? joinRows(rows) : rows;
  const shown = isLarge ? joined.slice(0, MOST_ROWS) : joined;
  const fine = scenariosIn(whole.rows).length - scenariosIn(kept).length;
  const notes = [
    joined.length > shown.length && `${count(joined.length - shown.length, 'more row')} with failures`,
    fine > 0 && `${count(fine, 'scenario')} with nothing ${newsOf(report) ? 'new' : 'to fix'}`,
  ].filter(Boolean);
  const note = shown.length > 0 && notes.length > 0 ? `Not shown: ${notes.join(', and ')}.` : '';
  return { grid: joinColumns({ columns, rows: shown }), runs, note };
}

/** The extra runs that fail inside the pins, and for explored inputs the runs that they were compared with. */
function failingProbes(report: Report): Cell[] {
  const failures = failuresOf(report).filter((run) => isProbe(run) && failureKindOf(run) === 'allowed');
  const compared = report.probes.filter(
    (probe) =>
      probe.vars &&
      isEvidence(probe) &&
      hasVerdict(probe) &&
      !isFailure(probe) &&
      failures.some((failure) => failure.scenario === probe.scenario && inputsOf(failure) === inputsOf(probe)),
  );
  const blamesProvider = (run: Cell): boolean =>
    failures.some((failure) => inputsOf(failure) === inputsOf(run) && !failure.blame?.every(isTool));
  // Which providers an explored set ran with is of no interest where a release is to blame.
  return [...compared, ...failures].map((run) =>
    inputsOf(run) === '' || blamesProvider(run) ? run : { ...run, providers: {} },
  );
}

/** `aws 5.1.0`, or for explored inputs `with cache`. */
function rowLabelOf(run: Cell): string {
  const names = isProbe(run) && run.vars ? Object.keys(run.vars) : [];
  return [names.length > 0 && `with ${listSome(names, 2)}`, axisOf(run)].filter(Boolean).join(', ');
}

function needsAttention(run: Cell, report: Report): boolean {
  const changes = newsOf(report);
  if (changes)
    return [changes.newlyFailing, changes.newlyFailingProbes, changes.newlyUntested].some((ids) =>
      ids?.includes(run.id),
    );
  return failureKindOf(run) === 'allowed' || run.status === 'untested';
}

function runsIn(rows: readonly Row<Cell>[]): Cell[] {
  return rows.flatMap(({ entries }) => entries.flatMap((entry) => entry ?? []));
}

function scenariosIn(rows: readonly Row<Cell>[]): string[] {
  return [...new Set(rows.map(({ scenario }) => scenario))];
}

function marksOf(entries: readonly (Cell | undefined)[]): string {
  return entries.map((entry) => entry && markNameOf(entry)).join();
}

function joinRows(rows: readonly Row<Cell>[]): Row<Cell>[] {
  return [...groupBy(rows, ({ axis, entries }) => `${axis}\n${marksOf(entries)}`).values()].flatMap(
    ([first, ...others]) =>
      first
        ? { ...first, scenario: others.length > 0 ? `${first.scenario} and ${others.length} more` : first.scenario }
        : [],
  );
}

/** Neighbouring releases of one tool share a column where every row has the same mark for them. */
function joinColumns({ columns, rows }: Grid<Cell>): Grid<Cell> {
  const keys = columns.map(({ tool }, index) => `${tool} ${marksOf(rows.map(({ entries }) => entries[index]))}`);
  const starts = keys.flatMap((key, index) => (key === keys[index - 1] ? [] : index));
  return {
    columns: starts.map((start, position) => ({
      ...(columns[start] as Column),
      alike: columns.slice(start + 1, starts[position + 1]).map(({ label }) => label),
    })),
    rows: rows.map((row) => ({ ...row, entries: starts.map((start) => row.entries[start]) })),
  };
}
