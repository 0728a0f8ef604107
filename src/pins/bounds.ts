import { parseConstraint, satisfiesTerms, type Term } from '../versions/constraint.js';
import { checkProviderConstraints, type Dialect } from '../versions/provider-constraint.js';
import { compareVersions, isTool, toVersion } from '../versions/version.js';

export interface Bound {
  readonly version: string;
  readonly inclusive: boolean;
}

/** The minimum and maximum version that terms allow. Each is undefined where there is none. */
export interface Bounds {
  readonly minimum: Bound | undefined;
  readonly maximum: Bound | undefined;
}

export function termsOf(constraints: readonly string[]): Term[] {
  return constraints.flatMap((constraint) => parseConstraint(constraint) ?? []);
}

export function boundsOf(terms: readonly Term[], dialect: Dialect): Bounds {
  const minimums: Bound[] = [];
  const maximums: Bound[] = [];
  for (const { operator, version } of terms) {
    const number = version.segments.slice(0, 3).join('.');
    const bound = { version: number, inclusive: operator !== '<' && operator !== '>' };
    if (['=', '>', '>=', '~>'].includes(operator)) minimums.push(bound);
    if (['=', '<', '<='].includes(operator)) maximums.push(bound);
    if (operator === '~>' && (version.written > 1 || dialect === 'modern')) {
      maximums.push({ version: version.written > 2 ? nextMinor(number) : nextMajor(number), inclusive: false });
    }
  }
  const tightest = (bounds: Bound[], direction: number): Bound | undefined =>
    bounds.sort((a, b) => direction * compareVersions(a.version, b.version) || +a.inclusive - +b.inclusive)[0];
  return { minimum: tightest(minimums, -1), maximum: tightest(maximums, 1) };
}

export function isUnder(version: string, maximum: Bound | undefined): boolean {
  return maximum === undefined || compareVersions(version, maximum.version) < Number(maximum.inclusive);
}

/** `1.6.0` for 1.6.0-rc1. */
export function numbersOf(version: string): string {
  return toVersion(version).segments.join('.');
}

export function nextMinor(version: string): string {
  const [major = 0, minor = 0] = toVersion(version).segments;
  return `${major}.${minor + 1}.0`;
}

export function nextMajor(version: string): string {
  return `${(toVersion(version).segments[0] ?? 0) + 1}.0.0`;
}

/** A test for well-formed constraints that is cheap to repeat over a whole release list. */
export function createAllowsTest(
  constraints: readonly string[],
  subject: string,
  dialect: Dialect,
): (version: string) => boolean {
  if (!isTool(subject)) return (version) => checkProviderConstraints(constraints, version, dialect) === 'allows';
  const terms = termsOf(constraints);
  return (version) => satisfiesTerms(terms, toVersion(version.includes('-') ? numbersOf(version) : version));
}
