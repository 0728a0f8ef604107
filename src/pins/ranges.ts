export interface Point {
  readonly version: string;
  /** Undefined where it was not run. Unlike a failure, `barred` says nothing of its neighbours. */
  readonly result: 'pass' | 'fail' | 'barred' | undefined;
  /** A declared pin that allows no failure allows it, so it has to stay. */
  readonly kept: boolean;
  /** Left out whatever its result. A pass there still vouches for the releases on the way to it. */
  readonly capped: boolean;
}

/** Releases that one constraint can hold. */
export interface Range {
  readonly allowed: readonly Point[];
  readonly holes: readonly string[];
  /** The nearest barred release on each side. */
  readonly below: string | undefined;
  readonly above: string | undefined;
}

/** Splits releases, oldest first, at each long hole. All the kept ones end up in one range. */
export function findRanges(points: readonly Point[], longestHole: number): Range[] {
  const barred = findBarred(points);
  const firstKept = points.findIndex(({ kept }) => kept);
  const lastKept = points.findLastIndex(({ kept }) => kept);
  const spans: { start: number; end: number }[] = [];
  for (const [index, { result, kept }] of points.entries()) {
    if (barred[index] || (result !== 'pass' && !kept)) continue;
    const span = spans.at(-1);
    const hole = span ? barred.slice(span.end, index).filter(Boolean).length : 0;
    if (span && (hole <= longestHole || (index > firstKept && index <= lastKept))) span.end = index;
    else spans.push({ start: index, end: index });
  }
  return spans.map(({ start, end }) => {
    const above = barred.indexOf(true, end);
    const inside = (wanted: boolean): Point[] =>
      points.filter((_, index) => index >= start && (above < 0 || index < above) && barred[index] === wanted);
    return {
      allowed: inside(false),
      holes: inside(true).map(({ version }) => version),
      below: points[barred.lastIndexOf(true, start)]?.version,
      above: points[above]?.version,
    };
  });
}

/** The failures, and the releases that were not run and lie in a gap that touches one. */
function findBarred(points: readonly Point[]): boolean[] {
  const followsFailure = (ordered: readonly Point[]): boolean[] => {
    let failing = false;
    return ordered.map(({ result }) => {
      if (result === 'pass' || result === 'fail') failing = result === 'fail';
      return failing;
    });
  };
  const after = followsFailure(points);
  const before = followsFailure(points.toReversed()).reverse();
  return points.map(
    ({ result, kept, capped }, index) =>
      !kept && Boolean(capped || result === 'barred' || after[index] || before[index]),
  );
}
