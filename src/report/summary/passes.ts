import type { Cell } from '../../model/cell.js';
import type { Report } from '../../model/report.js';
import { listOf } from '../../support/words.js';
import { applies, runsTests } from '../../terraform/steps/choice.js';
import { hasVerdict, passesWhole, stepsIn } from '../../verdict/status.js';
import { compareVersions, sortVersions, TOOLS } from '../../versions/version.js';
import { TOOL_NAMES } from '../grid.js';
import { count, listSome } from '../text.js';

const MOST_LISTED = 3;

/** `vpc plans on Terraform 1.5.7 and 1.15.5, with aws 5.83.0 and 6.46.0`. */
export function describePasses(report: Report): string {
  const { cells, probes } = report;
  const passes = cells.filter(({ status }) => status === 'pass');
  const passing = scenariosOf(passes);
  const all = scenariosOf(cells).length;
  const share = all === 1 ? passing.join() : `${passing.length < all ? `${passing.length} of ` : ''}${all} scenarios`;
  if (differInReleases(passes)) {
    const tried = new Set(cells.filter(hasVerdict).map(({ tool, version }) => `${tool} ${version}`)).size;
    return `${share} ${describeWork(passes, report)}, and nothing fails inside the pins on ${count(tried, 'release')}`;
  }
  const releases = TOOLS.flatMap((tool) => {
    const versionsOf = (some: readonly Cell[]): string[] =>
      some.flatMap((cell) => (cell.tool === tool && cell.version) || []);
    return describeVersions(TOOL_NAMES[tool], versionsOf(passes), versionsOf(cells));
  });
  const withMinimums = [...passes, ...probes.filter((probe) => probe.asks === 'floor' && passesWhole(probe))];
  const providers = [...new Set(withMinimums.flatMap((cell) => Object.keys(cell.providers)))].sort().flatMap((name) => {
    const versionsOf = (some: readonly Cell[]): string[] => some.flatMap((cell) => cell.providers[name]?.version ?? []);
    return describeVersions(name, versionsOf(withMinimums), versionsOf(cells));
  });
  const rest = providers.length - MOST_LISTED;
  const named = rest > 1 ? [...providers.slice(0, MOST_LISTED), `and ${rest} more providers`] : providers;
  const withProviders = named.length > 0 ? `, with ${named.join(', ')}` : '';
  return `${share} ${describeWork(passes, report)} on ${releases.join(', and ')}${withProviders}`;
}

function scenariosOf(cells: readonly Cell[]): string[] {
  return [...new Set(cells.map(({ scenario }) => scenario))];
}

/** `plans`, `applies with mocks and passes its tests`, or `plan (3 apply with mocks too, and 2 pass their tests)`. */
function describeWork(passes: readonly Cell[], report: Report): string {
  const verb = (word: string, { length }: readonly string[]): string =>
    length === 1 ? word.replace(/ly$/, 'lie').replace(/ss$/, 'sse').concat('s') : word;
  const all = scenariosOf(passes);
  const applied = all.filter((name) => applies(stepsIn(report, name)));
  const tested = scenariosOf(passes.filter(({ tests }) => tests?.length));
  const last = report.settings.steps.filter((step) => !runsTests([step])).at(-1) ?? '';
  // Only Terraform's side of an apply, a second plan and a destroy has run, so the line claims no more than that.
  const applying = `${verb('apply', applied)} with mocks`;
  const testing = `${verb('pass', tested)} ${tested.length === 1 ? 'its' : 'their'} tests`;
  const allTested = passes.every(({ tests }) => tests?.length);
  const some = [
    applied.length > 0 && applied.length < all.length && `${applied.length} ${applying} too`,
    tested.length > 0 &&
      !allTested &&
      (all.length === 1 ? `and ${testing} where they can run` : `${tested.length} ${testing}`),
  ].filter(Boolean);
  const work = applied.length === all.length ? applying : verb(last, all);
  return `${work}${allTested ? ` and ${testing}` : ''}${some.length > 0 ? ` (${some.join(', and ')})` : ''}`;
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

function differInReleases(passes: readonly Cell[]): boolean {
  const distinct = (keyOf: (cell: Cell) => string): number => new Set(passes.map(keyOf)).size;
  const releases = distinct(({ tool, version }) => `${tool} ${version}`);
  return (
    distinct(({ scenario, tool, version }) => `${scenario} ${tool} ${version}`) < releases * scenariosOf(passes).length
  );
}
