import type { Cell } from '../model/cell.js';
import { groupBy, mapValues } from '../support/collections.js';
import { isTool, parseVersion, TOOLS } from '../versions/version.js';
import { axisOf, columnOf, compareLabels, listedProviders } from './grid.js';
import { groupByMark, type Mark } from './marks.js';
import { listSome } from './text.js';

const SHORTEST_RANGE = 5;

/** Versions in order, with neighbours among all known releases joined as `1.3.0 to 1.9.8`. */
export function toRanges(versions: readonly string[], known: readonly string[]): string[] {
  return splitRuns(versions, known).flatMap((run) => (run.length < 3 ? run : [`${run[0]} to ${run.at(-1)}`]));
}

/** A matrix only samples the releases between two ends, so its ranges say how many they hold. */
function toCountedRanges(versions: readonly string[], sampled: readonly string[]): string[] {
  return splitRuns(versions, sampled).flatMap((run) =>
    run.length < SHORTEST_RANGE ? run : [`${run[0]} to ${run.at(-1)} (${run.length} releases)`],
  );
}

function splitRuns(versions: readonly string[], all: readonly string[]): string[][] {
  const chosen = new Set(versions);
  const runs: string[][] = [[]];
  for (const version of [...new Set([...all, ...versions])].sort(compareLabels)) {
    if (!chosen.has(version)) runs.push([]);
    else if (parseVersion(version)) runs.at(-1)?.push(version);
    else runs.push([version], []);
  }
  return runs;
}

/**
 * Where some cells ran: `0.12.31, 1.9.8, tofu 1.11.5`, or `aws 5.0.0 to 5.9.0 (10 releases) with 1.15.5`.
 * A range never spans a cell of `all` that is not among them.
 */
export function describeReleases(cells: readonly Cell[], all: readonly Cell[]): string {
  const scenarios = new Set(cells.map((cell) => cell.scenario));
  const peers = all.filter((cell) => scenarios.has(cell.scenario));
  const rows = [...groupBy(cells, axisOf).values()];
  return [...groupBy(rows, (row) => describeCore(row, peers))]
    .map(([core, alike]) => {
      const providers = describeAxes(alike.flat(), peers);
      return providers === '' ? core : `${providers} with ${core}`;
    })
    .join('; ');
}

/** The same for failures, each named only by the versions that it counts against: `1.9.8`, or `aws 4.0.0`. */
export function describeBlamed(failures: readonly Cell[], all: readonly Cell[]): string {
  const narrowed = failures.map((run): Cell => {
    if (!run.blame?.length) return run;
    return {
      ...run,
      providers: mapValues(run.providers, (some, name) => ({ ...some, listed: run.blame?.includes(name) === true })),
    };
  });
  const ofProviders = narrowed.filter(({ blame }) => blame?.length && !blame.some(isTool));
  const ofReleases = narrowed.filter((run) => !ofProviders.includes(run));
  const peers = all.filter(({ scenario }) => failures.some((run) => run.scenario === scenario));
  return [
    describeReleases(ofReleases, peers),
    ...[...groupBy(ofProviders, ({ blame }) => String(blame)).values()].map((alike) => describeAxes(alike, peers)),
  ]
    .filter(Boolean)
    .join(', ');
}

/** `vpc, eks on 1.10.0`, once for each set of scenarios that share their releases. */
export function describeCells(cells: readonly Cell[], all: readonly Cell[]): string[] {
  const scenarios = [...groupBy(cells, (cell) => cell.scenario)];
  const total = new Set(all.map((cell) => cell.scenario)).size;
  return [...groupBy(scenarios, ([, own]) => describeReleases(own, all))].map(([releases, alike]) => {
    const names = alike.map(([name]) => name);
    return `${names.length === total && total > 1 ? 'every scenario' : listSome(names, 3)} on ${releases}`;
  });
}

/** In place of a grid too large to read: each scenario's results, with the releases that gave them. */
export function listOutcomes(all: readonly Cell[]): { scenario: string; outcomes: { mark: Mark; where: string }[] }[] {
  return [...groupBy(all, (cell) => cell.scenario)].map(([scenario, own]) => ({
    scenario,
    outcomes: groupByMark(own).map(({ mark, cells }) => ({ mark, where: describeReleases(cells, own) })),
  }));
}

function describeCore(cells: readonly Cell[], peers: readonly Cell[]): string {
  return TOOLS.flatMap((tool) => {
    const labels = (some: readonly Cell[]): string[] =>
      some.filter((cell) => cell.tool === tool).map((cell) => columnOf(cell).label);
    return toCountedRanges(labels(cells), labels(peers)).map((range) => (tool === 'tofu' ? `tofu ${range}` : range));
  }).join(', ');
}

function describeAxes(cells: readonly Cell[], peers: readonly Cell[]): string {
  const [name, ...others] = new Set(cells.flatMap(listedProviders).map(([provider]) => provider));
  if (name === undefined) return '';
  if (others.length > 0) return [...new Set(cells.map(axisOf))].join(' or ');
  const versions = (some: readonly Cell[]): string[] =>
    some.flatMap(listedProviders).flatMap(([provider, version]) => (provider === name ? [version] : []));
  return `${name} ${toCountedRanges(versions(cells), versions(peers)).join(', ')}`;
}
