import { compareVersions } from '../versions/version.js';
import { type Bound, type Bounds, isUnder, nextMajor, nextMinor } from './bounds.js';
import type { Range } from './ranges.js';

/** The pin that a range would replace, and the releases that it is held against. */
export interface Former {
  readonly bounds: Bounds | undefined;
  /** The maximum version that may rise only as far as a pass. */
  readonly limit: Bound | undefined;
  readonly sound: boolean;
  readonly newest: string;
  /** Every release up to this one is known. Undefined for a list that may lack some, as a mirror's does. */
  readonly listedUpTo: string | undefined;
  /** Releases that are known to be the last of their major version. */
  readonly lastReleases: readonly string[];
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

function maximumOf(
  { allowed, above }: Range,
  { bounds, limit, sound, newest, listedUpTo, lastReleases }: Former,
): string | undefined {
  const last = allowed.at(-1)?.version ?? newest;
  const rises = !isUnder(last, limit);
  if (limit && !rises && (above === undefined || !isUnder(above, limit)))
    return `${limit.inclusive ? '<=' : '<'} ${limit.version}`;
  // A later release of the same major version shows that the table is out of date.
  const endsMajor =
    lastReleases.includes(last) && (above === undefined || compareVersions(nextMajor(last), above) <= 0);
  if (above !== undefined) {
    if (sound && limit && !rises) return `< ${above}`;
    return endsMajor ? `< ${nextMajor(last)}` : roundedMaximum(last, above, listedUpTo);
  }
  if (rises) return endsMajor ? `< ${nextMajor(last)}` : `<= ${last}`;
  const major = nextMajor(allowed.findLast(({ result }) => result === 'pass')?.version ?? last);
  return !bounds && compareVersions(newest, major) >= 0 ? `< ${major}` : undefined;
}

/** Allows `last` and not the next known release: up to the next major or minor, unless an unlisted release could lie there. */
function roundedMaximum(last: string, next: string, listedUpTo: string | undefined): string {
  // A release may be newer than the list, and then only the start of the very next minor is known to follow.
  const isNextRelease = listedUpTo !== undefined && (compareVersions(last, listedUpTo) < 0 || next === nextMinor(last));
  const round = [nextMajor(last), nextMinor(last)].find((version) => compareVersions(version, next) <= 0);
  return isNextRelease && round ? `< ${round}` : `<= ${last}`;
}
