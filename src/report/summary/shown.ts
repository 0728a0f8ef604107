import type { Cell } from '../../model/cell.js';
import type { Report } from '../../model/report.js';
import { groupBy } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { applies, runsTests } from '../../terraform/steps/choice.js';
import { hasVerdict, isFailure, passesWhole, stepsIn } from '../../verdict/status.js';
import { compareVersions, sortVersions, TOOLS } from '../../versions/version.js';
import { failureKindOf } from '../failures.js';
import { TOOL_NAMES } from '../grid.js';
import { count, listSome } from '../text.js';
import { hasApplied, nameProviders, stepsNotRun, testFilesOf } from './limits.js';

const MOST_LISTED = 3;
const FAILURES = { justified: 'outside the pins', expected: 'as expected', admitted: 'inside the pins' };

/** `12 cells plan, on Terraform 1.5.7 and 1.15.5, with aws 5.83.0 and 6.46.0`, or nothing without a pass. */
export function describePasses(report: Report): string | null {
  const { cells, probes } = report;
  const passes = cells.filter(({ status }) => status === 'pass');
  if (passes.length === 0) return null;
  const share = `${passes.length < cells.length ? `${passes.length} of ` : ''}${count(cells.length, 'cell')}`;
  const releases = TOOLS.flatMap((tool) => {
    const versionsOf = (some: readonly Cell[]): string[] =>
      some.flatMap((cell) => (cell.tool === tool && cell.version) || []);
    return describeVersions(TOOL_NAMES[tool], versionsOf(passes), versionsOf(cells));
  });
  const withFloors = [...passes, ...probes.filter((probe) => probe.asks === 'floor' && passesWhole(probe))];
  const providers = [...new Set(withFloors.flatMap((cell) => Object.keys(cell.providers)))].sort().flatMap((name) => {
    const versionsOf = (some: readonly Cell[]): string[] => some.flatMap((cell) => cell.providers[name]?.version ?? []);
    return describeVersions(name, versionsOf(withFloors), versionsOf(cells));
  });
  const rest = providers.length - MOST_LISTED;
  const named = rest > 1 ? [...providers.slice(0, MOST_LISTED), `and ${rest} more providers`] : providers;
  const failures = groupBy(cells.filter(isFailure), failureKindOf);
  return [
    `${share} ${describeWork(passes, report)}, on ${releases.join(', and ')}`,
    differInReleases(passes, cells) ? ' (not every scenario on each)' : '',
    named.length > 0 ? `, with ${named.join(', ')}` : '',
    ...[...failures].map(
      ([kind, { length }]) => `; ${length} ${length === 1 ? 'fails' : 'fail'} ${FAILURES[kind ?? 'admitted']}`,
    ),
    '.',
  ].join('');
}

/** `plan`, `apply with mocks`, or `plan (3 apply with mocks too, and 2 pass their tests)`. */
function describeWork(passes: readonly Cell[], report: Report): string {
  const verb = (word: string, { length }: readonly Cell[]): string =>
    length === 1 ? word.replace(/ly$/, 'lie').replace(/ss$/, 'sse').concat('s') : word;
  const last = report.settings.steps.filter((step) => !runsTests([step])).at(-1) ?? '';
  // Only Terraform's side of an apply, a second plan and a destroy has run, so the line claims no more than that.
  const work = applies(report.settings.steps) ? `${verb('apply', passes)} with mocks` : verb(last, passes);
  const applied = applies(report.settings.steps)
    ? []
    : passes.filter(({ scenario }) => applies(stepsIn(report, scenario)));
  const tested = passes.filter(({ tests }) => tests?.length);
  const more = [
    applied.length > 0 && `${applied.length} ${verb('apply', applied)} with mocks too`,
    tested.length > 0 && `${tested.length} ${verb('pass', tested)} ${tested.length === 1 ? 'its' : 'their'} tests`,
  ].filter(Boolean);
  return work + (more.length > 0 ? ` (${more.join(', and ')})` : '');
}

/** What a reader might take a pass to cover, and it does not. `ends` are those of the pins that did not pass. */
export function describeNotShown(report: Report, ends: readonly string[]): string {
  const ofPins = `${ends.length === 1 ? "a pin's end" : "the pins' ends"} (${listSome(ends, MOST_LISTED)})`;
  return `Not shown: ${[...stepsNotRun(report), ...listGaps(report), ...(ends.length > 0 ? [ofPins] : [])].join(', ')}.`;
}

/** What the steps that ran left out. */
export function listGaps(report: Report): string[] {
  const { cells, probes, shard } = report;
  const passes = cells.filter(({ status }) => status === 'pass');
  const tests = testFilesOf(report).length;
  const untested = cells.filter(({ status }) => status === 'untested').length;
  const inferred = nameProviders(passes, ({ mode }) => mode === 'inferred');
  const faked = nameProviders(passes, ({ mode, plan }) => mode !== 'inferred' && plan === 'faked');
  const parts = [
    hasApplied(report) && 'a real apply, refresh or delete',
    tests > 0 && `${count(tests, 'test file')}${runsTests(report.settings.steps) ? '' : ' (--test)'}`,
    faked && `the real plan of ${listSome(faked.split(', '), MOST_LISTED)}`,
    inferred && `the real schema of ${listSome(inferred.split(', '), MOST_LISTED)}`,
    untested > 0 && count(untested, 'untested cell'),
    probes.some((probe) => probe.asks === 'floor' && !hasVerdict(probe)) && 'a provider floor',
    shard && shard.total > 1 && `the rest of the matrix (this is shard ${shard.index} of ${shard.total})`,
  ];
  return parts.flatMap((part) => part || []);
}

/** A range only samples what lies between its ends, so it says how many passed, and which of those tried did not. */
function describeVersions(name: string, passed: readonly string[], tried: readonly string[]): string[] {
  const versions = sortVersions(passed);
  const first = versions[0];
  const last = versions.at(-1);
  if (!first || !last) return [];
  if (versions.length <= MOST_LISTED) return [`${name} ${listOf(versions)}`];
  const holes = sortVersions(tried).filter(
    (version) =>
      !versions.includes(version) && compareVersions(first, version) < 0 && compareVersions(version, last) < 0,
  );
  const but = holes.length > 0 ? ` but not ${listSome(holes, MOST_LISTED - 1)}` : '';
  return [`${versions.length} ${name} releases from ${first} to ${last}${but}`];
}

function differInReleases(passes: readonly Cell[], cells: readonly Cell[]): boolean {
  const distinct = (some: readonly Cell[], keyOf: (cell: Cell) => string): number => new Set(some.map(keyOf)).size;
  const releases = distinct(passes, ({ tool, version }) => `${tool} ${version}`);
  const pairs = distinct(passes, ({ scenario, tool, version }) => `${scenario} ${tool} ${version}`);
  return pairs < releases * distinct(cells, ({ scenario }) => scenario);
}
