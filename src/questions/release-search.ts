import { groupByLine } from '../versions/selector.js';
import type { Outcomes, VersionOutcome } from './boundary.js';
import { searchBoundaries } from './boundary.js';
import type { Question } from './question.js';

/**
 * How many releases a search runs: each one, the first and last patch of each minor, or those from the newest down until
 * older ones are not worth a run.
 */
export type Reach = 'every-patch' | 'every-minor' | 'from-newest';

export interface ReleaseResult {
  readonly outcome: VersionOutcome;
  readonly passes: boolean;
  /** Every scenario fails at init or validate. So the release cannot even read the code, and an older one seldom can. */
  readonly failsEarly: boolean;
}

export interface ReleaseSearch {
  /** Oldest first. */
  readonly versions: readonly string[];
  readonly reach: Reach;
  /** Runs the releases of one round side by side. */
  resultsOf(versions: readonly string[]): Question<ReleaseResult[]>;
}

type Results = ReadonlyMap<string, ReleaseResult>;

/** Below a release that passes, this many minors in a row that fail early end a search from the newest. */
const MINORS_TO_STOP = 2;

/** Runs the releases within reach, and narrows every change of result down to neighbours. */
export function searchReleases({ versions, reach, resultsOf }: ReleaseSearch): Question<Outcomes> {
  const results = new Map<string, ReleaseResult>();
  return searchBoundaries({
    versions,
    alsoTry: () => releasesDue(versions, reach, results),
    *outcomesOf(round) {
      const found = yield* resultsOf(round);
      for (const [index, result] of found.entries()) results.set(round[index] as string, result);
      return found.map(({ outcome }) => outcome);
    },
  });
}

/** The releases that a search has to run, given its results so far. */
export function releasesDue(
  versions: readonly string[],
  reach: Reach,
  results: Results = new Map(),
): readonly string[] {
  if (reach === 'every-patch') return versions;
  // A first or last patch that could not be tested gives way to the next one in.
  const minors = groupByLine(versions)
    .map((line) => line.filter((version) => results.get(version)?.outcome !== null))
    .map((testable) => testable.filter((_, index) => index === 0 || index === testable.length - 1))
    .filter((ends) => ends.length > 0);
  return (reach === 'every-minor' ? minors : takeFromNewest(minors, results)).flat();
}

/** Counts a minor that has yet to run as one that may end the search, so that none is run in vain. */
function takeFromNewest(minors: readonly string[][], results: Results): readonly string[][] {
  let hasPassed = false;
  let inRow = 0;
  const last = minors.findLastIndex((ends) => {
    const own = ends.map((version) => results.get(version));
    const mayEnd = own.includes(undefined) || (hasPassed && own.every((result) => result?.failsEarly));
    inRow = mayEnd ? inRow + 1 : 0;
    hasPassed ||= own.some((result) => result?.passes);
    return inRow === MINORS_TO_STOP;
  });
  return minors.slice(Math.max(last, 0));
}
