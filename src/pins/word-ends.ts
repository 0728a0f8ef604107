import { compareVersions, lineOf } from '../versions/version.js';
import { type Bound, type Bounds, isUnder, nextMajor, nextMinor } from './bounds.js';
import type { Range } from './ranges.js';

/** The pin that a range would replace, and the releases that it is held against. */
export interface Former {
  readonly bounds: Bounds | undefined;
  /** The maximum version that may rise only as far as a pass. */
  readonly limit: Bound | undefined;
  readonly sound: boolean;
  readonly newest: string;
  /** Whether no release lies between two that are known. */
  readonly wholeList: boolean;
}

/** A range's minimum version and maximum version as a constraint, without its holes. */
export function wordEnds(range: Range, former: Former): string {
  const minimum = minimumOf(range, former);
  const maximum = maximumOf(range, former);
  if (maximum === minimum.replace('>=', '<=')) return minimum.replace('>=', '=');
  return [...(minimum === '>= 0.0.0' && maximum ? [] : [minimum]), ...(maximum ? [maximum] : [])].join(', ');
}

function minimumOf({ allowed, below }: Range, { bounds }: Former): string {
  // With nothing against the older releases that the pin allows, its minimum version stays.
  const minimum = bounds?.minimum;
  const oldest = allowed[0]?.version ?? '0.0.0';
  const stays =
    minimum &&
    compareVersions(minimum.version, oldest) < 0 &&
    (below === undefined || compareVersions(minimum.version, below) > 0);
  return stays ? `${minimum.inclusive ? '>=' : '>'} ${minimum.version}` : `>= ${oldest}`;
}

function maximumOf({ allowed, above }: Range, { bounds, limit, sound, newest, wholeList }: Former): string | undefined {
  const last = allowed.at(-1)?.version ?? newest;
  const rises = !isUnder(last, limit);
  if (limit && !rises && (above === undefined || !isUnder(above, limit)))
    return `${limit.inclusive ? '<=' : '<'} ${limit.version}`;
  if (above !== undefined) {
    if (sound && limit && !rises) return `< ${above}`;
    if (lineOf(last) === lineOf(above) || (rises && !wholeList)) return `<= ${last}`;
    return `< ${above === nextMajor(last) ? above : nextMinor(last)}`;
  }
  if (rises) return `<= ${last}`;
  const major = nextMajor(allowed.findLast(({ result }) => result === 'pass')?.version ?? last);
  return !bounds && compareVersions(newest, major) >= 0 ? `< ${major}` : undefined;
}
