import type { Question } from './question.js';

/** What a version gave. Versions with equal outcomes behave alike. Null where it could not be tested. */
export type VersionOutcome = string | null;
export type Outcomes = ReadonlyMap<string, VersionOutcome>;

export interface BoundarySearch {
  /** Oldest first. */
  readonly versions: readonly string[];
  /** What is known before the search. */
  readonly known?: Outcomes;
  /** Versions to try whatever their neighbours gave. Asked again after each round. */
  alsoTry?(outcomes: Outcomes): readonly string[];
  /** Versions at which a change is likelier. They are tried before the others between the same two results. */
  readonly likely?: ReadonlySet<string>;
  /** What something cheaper than a run suggests. It only chooses where to look, and is dropped once a run contradicts it. */
  readonly expected?: Outcomes;
  /** Give up once this many versions could not be tested. */
  readonly mostUntested?: number;
  /** The search ends early once a version that it tries gives anything but this. */
  readonly onlyWhile?: string | undefined;
  /** Tries the versions of one round side by side. Called once for each version. */
  outcomesOf(versions: readonly string[]): Question<VersionOutcome[]>;
}

/**
 * Narrows every change of outcome down to neighbouring versions, stepping round those that cannot be tested. Results
 * need not be monotonic: a third outcome between two gives two changes. Gives all the outcomes, oldest first.
 */
export function* searchBoundaries(search: BoundarySearch): Question<Outcomes> {
  const { versions, known = [], mostUntested = Number.POSITIVE_INFINITY } = search;
  const outcomes = new Map(known);
  for (let untested = 0; untested < mostUntested; ) {
    const wanted = new Set([...(search.alsoTry?.(outcomes) ?? []), ...midpoints(search, outcomes)]);
    const round = versions.filter((version) => wanted.has(version) && !outcomes.has(version));
    if (round.length === 0) break;
    const results = yield* search.outcomesOf(round);
    for (const [index, version] of round.entries()) outcomes.set(version, results[index] ?? null);
    untested += results.filter((outcome) => outcome === null).length;
    if (search.onlyWhile && results.some((outcome) => outcome !== search.onlyWhile)) break;
  }
  return new Map(
    versions.flatMap((version) => (outcomes.has(version) ? [[version, outcomes.get(version) ?? null]] : [])),
  );
}

/** The middle untried version between each two neighbouring results that differ. */
function midpoints({ versions, likely, expected = new Map() }: BoundarySearch, outcomes: Outcomes): string[] {
  const isMisled = [...outcomes].some(
    ([version, outcome]) => outcome && (expected.get(version) ?? outcome) !== outcome,
  );
  const middles: string[] = [];
  let previous: string | undefined;
  let untried: string[] = [];
  for (const version of versions) {
    const outcome = outcomes.get(version);
    if (outcome === undefined) untried.push(version);
    if (typeof outcome !== 'string') continue;
    if (previous !== undefined && previous !== outcome) {
      const range = isMisled ? untried : aroundExpectedChange(untried, expected, previous, outcome);
      const preferred = range.filter((some) => likely?.has(some));
      const choices = preferred.length > 0 ? preferred : range;
      middles.push(...choices.slice(choices.length >> 1).slice(0, 1));
    }
    previous = outcome;
    untried = [];
  }
  return middles;
}

/** From the last version that is expected to give one outcome, to the next that is expected to give the other. */
function aroundExpectedChange(versions: readonly string[], expected: Outcomes, from: string, to: string): string[] {
  const last = versions.findLastIndex((version) => expected.get(version) === from);
  const later = versions.slice(Math.max(last, 0));
  const next = later.findIndex((version) => expected.get(version) === to);
  return next < 0 ? later : later.slice(0, next + 1);
}
