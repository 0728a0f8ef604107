import type { Cell } from '../../model/cell.js';
import type { Report } from '../../model/report.js';
import { groupBy } from '../../support/collections.js';
import { headlineOf } from '../../terraform/diagnostics.js';
import { isProbe } from '../../verdict/status.js';
import { errorsOf, errorsOfRun, failureKindOf, isExcused } from '../failures.js';
import { cellName } from '../grid.js';
import { markOf } from '../marks.js';
import { closingOf } from '../summary/closing.js';
import { type Item, type Section, textOf, textOfDetails } from '../summary/item.js';
import { buildSections } from '../summary/sections.js';
import { totalsOf } from '../summary/totals.js';
import { verdictOf } from '../summary/verdict.js';
import { shorten } from '../text.js';

export type Outcome = 'passed' | 'failure' | 'error' | 'skipped';

export interface TestCase {
  readonly name: string;
  readonly outcome: Outcome;
  readonly message: string;
  readonly text: string;
  readonly log?: string;
  readonly durationMs?: number;
}

export interface Suite {
  readonly name: string;
  readonly cases: readonly TestCase[];
}

const MOST_DIFFERENCES = 100;
const LONGEST_NAME = 200;

/** Changes, a suite for each scenario, then what concerns no single cell. */
export function buildSuites(report: Report): Suite[] {
  const { alerts, news, causes, remarks } = buildSections(report, { most: MOST_DIFFERENCES });
  const sections = [...causes, ...remarks];
  const itemsOf = groupBy(
    sections.flatMap(({ items }) => items).flatMap((item) => (item.cells ?? []).map((cell) => ({ cell, item }))),
    ({ cell }) => cell.id,
  );
  const suites = [
    ...alerts.map((section) => sectionSuite(section, () => 'skipped')),
    ...news.map(({ heading, items }) =>
      sectionSuite({ heading, items: items.map(({ cells: _, ...item }) => item) }, () => 'passed'),
    ),
    ...[...groupBy(report.cells, (cell) => cell.scenario)].map(([name, cells]) => ({
      name,
      cases: cells.flatMap((cell) => {
        const own = cellCase(cell, itemsOf.get(cell.id)?.map(({ item }) => item) ?? [], report);
        return [own, ...runCases(cell, own)];
      }),
    })),
    ...sections.map((section) => sectionSuite(section, (item) => itemOutcome(item, report))),
  ].filter((suite) => suite.cases.length > 0);
  return [...suites, verdictSuite(report, suites)];
}

function cellCase(cell: Cell, items: readonly Item[], report: Report): TestCase {
  const base = { name: cellName(cell), durationMs: cell.durationMs };
  if (items.length === 0) return { ...base, outcome: 'passed', message: '', text: '' };
  const summary = cell.reason?.message ?? errorsOf(cell).map(headlineOf)[0];
  return {
    ...base,
    outcome: items.every(({ known }) => known) ? 'skipped' : cellOutcome(cell, report),
    message: [markOf(cell).meaning, ...(summary ? [summary] : [])].join(': '),
    text: items.map((item) => [textOf(item.title), ...textOfDetails(item.details)].join('\n')).join('\n\n'),
    log: cell.log,
  };
}

/** One for each `run` block. One that did not pass is only as red as its cell. */
function runCases(cell: Cell, { name, outcome }: TestCase): TestCase[] {
  if (cell.testsSkipped) return [{ name: `${name}: test`, outcome: 'skipped', message: cell.testsSkipped, text: '' }];
  return (cell.tests ?? []).map((test) => {
    const errors = errorsOfRun(cell, test);
    const isRed =
      (test.status === 'fail' && outcome === 'failure') || (test.status === 'untested' && outcome === 'error');
    return {
      name: `${name}: ${test.file}, run "${test.run}"`,
      outcome: test.status === 'pass' ? 'passed' : isRed ? outcome : 'skipped',
      message: [test.status, ...errors.slice(0, 1).map(headlineOf)].join(': '),
      text: errors.map(({ summary, detail }) => `${summary}\n${detail}`).join('\n\n'),
    };
  });
}

function cellOutcome(cell: Cell, report: Report): Outcome {
  if (report.exitCode === 0) return 'skipped';
  if (failureKindOf(cell) === 'allowed') return report.exitCode === 3 ? 'skipped' : 'failure';
  return cell.status === 'untested' && !isExcused(cell, report) ? 'error' : 'skipped';
}

function itemOutcome({ tone, symbol, known }: Item, { exitCode }: Report): Outcome {
  if (known) return 'skipped';
  if (tone === 'good') return 'passed';
  // Outside the cells, a question mark stands for evidence that is missing: an outage or a lost shard.
  if (symbol === '?' && exitCode !== 0) return 'error';
  if (tone === 'bad' && exitCode === 1) return 'failure';
  return 'skipped';
}

function sectionSuite({ heading, items }: Section, outcomeOf: (item: Item) => Outcome): Suite {
  const cases = items
    // A cell has a case of its own, and an extra run has none.
    .filter((item) => item.cells?.every(isProbe) ?? true)
    .map((item) => {
      const message = textOf(item.title);
      const text = [message, ...textOfDetails(item.details)].join('\n');
      return { name: shorten(message, LONGEST_NAME), outcome: outcomeOf(item), message, text };
    });
  // GitLab keeps only one of the cases that share a name.
  const distinct = [...groupBy(cases, ({ name }) => name).values()].flatMap((alike) =>
    alike.map((testCase, index) => (index === 0 ? testCase : { ...testCase, name: `${testCase.name} (${index + 1})` })),
  );
  return { name: `tfmatrix: ${heading}`, cases: distinct };
}

/** Red only when no other case accounts for the exit code, as when nothing ran. */
function verdictSuite(report: Report, suites: readonly Suite[]): Suite {
  const { meaning, notes } = verdictOf(report);
  const red = report.exitCode === 1 ? 'failure' : 'error';
  const isTold = suites.some(({ cases }) => cases.some(({ outcome }) => outcome === red));
  const outcome = report.exitCode === 0 ? 'passed' : isTold ? 'skipped' : red;
  return {
    name: 'tfmatrix',
    cases: [
      {
        name: 'Verdict',
        outcome,
        message: meaning,
        text: [meaning, ...notes, ...closingOf(report), totalsOf(report)].join('\n'),
      },
    ],
  };
}
