import { type Dialect, findAllowedVersion } from '../versions/provider-constraint.js';
import { compareVersions, isPrerelease, isTool, sortVersions } from '../versions/version.js';
import { boundsOf, createAllowsTest, isUnder, nextMinor, numbersOf, termsOf } from './bounds.js';
import { findRanges, type Point, type Range } from './ranges.js';
import { type Former, wordEnds } from './word-ends.js';

type Allows = (version: string) => boolean;

/** The most releases in a row that are worth a `!=` each. */
export const LONGEST_HOLE = 5;

export interface PinEvidence {
  /** Every known stable release. */
  readonly releases: readonly string[];
  /** Whether `releases` lacks none up to its newest. By default, true of a tool and false of a provider. */
  readonly fullyListed?: boolean;
  /** Releases that are known to be the last of their major version, whatever `releases` lacks. */
  readonly lastReleases?: readonly string[];
  readonly passes: readonly string[];
  /** A release in both lists fails. */
  readonly failures: readonly string[];
  /** Releases with no result because a caller's own code fails on them. They do not raise a declared minimum version. */
  readonly masked?: readonly string[];
  /** The well-formed constraints that are in force together today. */
  readonly declared?: readonly string[];
  /** Other pins that the suggestion would replace. They lend their `!=`, and their maximum version if none is declared. */
  readonly inherited?: readonly string[];
  /** Releases that passed though they lack a function. They count as failures, but do not make a pin unsound. */
  readonly lacking?: readonly string[];
  /** Releases under a hazard. Only a sound declared pin keeps them. */
  readonly capped?: readonly string[];
  /** A tool (the default) or a provider's name. */
  readonly subject?: string;
  readonly dialect?: Dialect;
}

export interface Suggestion {
  /** Null when nothing that it could allow passes. */
  readonly constraint: string | null;
  /** Releases that it allows and that have no result. */
  readonly notRun: readonly string[];
  /** Passing ranges that it leaves out, newest first. */
  readonly alternatives: readonly string[];
  /** The results on either side of its minimum version, where that excludes releases which the pin allows and nobody ran. */
  readonly gap?: { readonly above: string; readonly upTo: string; readonly olderPass?: string };
}

/** Placeholders for releases that no list has, so that a pin with no minimum or no maximum stays that way. */
const LOWEST = '0.0.0';
const HIGHEST = '99999.0.0';

/** The simplest constraint that allows the passes and no failure. */
export function suggestConstraint(evidence: PinEvidence): Suggestion {
  const { declared = [], inherited = [], lacking = [], masked = [], subject = 'terraform' } = evidence;
  const { dialect = isTool(subject) ? 'classic' : 'modern', fullyListed = isTool(subject) } = evidence;
  const allowsFor = (...constraints: string[]): Allows => createAllowsTest(constraints, subject, dialect);
  const results = resultsOf({ ...evidence, failures: [...evidence.failures, ...lacking] }, subject);
  const known = sortVersions([...evidence.releases, ...results.keys()]);
  const allows = allowsFor(...declared);
  const isValid = (constraints: readonly string[]): boolean =>
    constraints.length > 0 && findAllowedVersion(constraints, dialect) !== undefined;
  const sound =
    isValid(declared) &&
    ![...resultsOf(evidence, subject)].some(([version, result]) => result !== 'pass' && allows(version));

  // Whoever wrote a `!=` knew something. It is put back on every range, so it never splits one.
  const named = termsOf([...declared, ...inherited])
    .filter(({ operator, version }) => operator === '!=' && !version.prerelease)
    .map(({ version }) => version.segments.slice(0, 3).join('.'))
    .filter((version) => results.get(version) !== 'pass' || !evidence.passes.includes(version));
  const passes = known.filter((version) => results.get(version) === 'pass' && !named.includes(version));
  const capped = new Set(evidence.capped);
  const oldestPass = passes.find((one) => !capped.has(one) || (sound && allows(one)));
  const newestPass = passes.at(-1);
  if (oldestPass === undefined || newestPass === undefined) {
    // Only an exact term allows a provider's prerelease.
    const exact = sortVersions(evidence.passes).findLast((version) => !evidence.failures.includes(version));
    return { constraint: exact && !isTool(subject) ? `= ${exact}` : null, notRun: [], alternatives: [] };
  }
  const exclude = (ends: string, holes: readonly string[] = []): string =>
    [ends, ...sortVersions([...holes, ...named].filter(allowsFor(ends))).map((hole) => `!= ${hole}`)].join(', ');
  const suggest = (constraint: string, alternatives: string[]): Suggestion => {
    const notRun = evidence.releases.filter((version) => !results.has(version)).filter(allowsFor(constraint));
    return { constraint, notRun, alternatives };
  };
  const asDeclared = (): string =>
    exclude([...new Set(declared.flatMap((text) => text.split(',').map((term) => term.trim())))].join(', '));
  if (sound && passes.every(allows)) return suggest(asDeclared(), []);

  const bounds = isValid(declared) ? boundsOf(termsOf(declared), dialect) : undefined;
  const limit = (bounds ?? (isValid(inherited) ? boundsOf(termsOf(inherited), dialect) : undefined))?.maximum;
  const newest = known.at(-1) ?? LOWEST;
  const unlisted = [LOWEST, bounds?.minimum?.version ?? LOWEST, nextMinor(newest), HIGHEST];
  const versions = sortVersions([...known, ...unlisted.filter((version) => bounds && allows(version))]).filter(
    (version) => !named.includes(version) || results.get(version) === 'fail',
  );
  // A minimum version that allows no failure is not raised over a release on which only a caller fails.
  const older = bounds ? versions.slice(0, versions.indexOf(oldestPass)).filter(allows) : [];
  const spared = older.some((one) => masked.includes(one)) && !older.some((one) => results.has(one)) ? older : [];
  const points = versions.map(
    (version): Point => ({
      version,
      result: spared.includes(version) ? 'pass' : results.get(version),
      kept: sound && allows(version),
      capped: capped.has(version) || (!isUnder(version, limit) && compareVersions(version, newestPass) > 0),
    }),
  );
  const ranges = findRanges(points, LONGEST_HOLE);
  const listedUpTo = fullyListed ? sortVersions(evidence.releases).at(-1) : undefined;
  const former: Former = { bounds, limit, sound, newest, listedUpTo, lastReleases: evidence.lastReleases ?? [] };
  const word = (range: Range): string => exclude(wordEnds(range, former), range.holes);
  const passing = ranges.filter(({ allowed }) => allowed.some(({ version }) => passes.includes(version))).reverse();
  const chosen = sound ? ranges.find((range) => range.allowed.some(({ kept }) => kept)) : passing[0];
  const alternatives = passing.filter((range) => range !== chosen).map(word);
  if (!chosen || !passing.includes(chosen) || chosen.allowed.every(({ kept }) => kept))
    return suggest(asDeclared(), alternatives);

  const suggestion = suggest(word(chosen), alternatives);
  const upTo = chosen.allowed[0]?.version ?? LOWEST;
  const below = known.slice(0, Math.max(0, known.indexOf(upTo)));
  const above = below.findLast((version) => results.has(version));
  if (above === undefined || results.get(above) !== 'fail') return suggestion;
  const lost = below
    .slice(below.indexOf(above) + 1)
    .filter((one) => (!bounds || allows(one)) && !masked.includes(one) && !capped.has(one) && !named.includes(one));
  const olderPass = below.findLast((one) => passes.includes(one) && (!bounds || allows(one)));
  return lost.length > 0 ? { ...suggestion, gap: { above, upTo, ...(olderPass && { olderPass }) } } : suggestion;
}

/** A prerelease binary answers to the pins as its stable release does, so it counts only where that has no result. */
function resultsOf({ passes, failures }: PinEvidence, subject: string): Map<string, Point['result']> {
  const results = new Map<string, Point['result']>();
  for (const version of passes) if (!isPrerelease(version)) results.set(version, 'pass');
  for (const version of failures) if (!isPrerelease(version)) results.set(version, 'fail');
  if (!isTool(subject)) return results;
  const fillIn = (versions: readonly string[], result: Point['result']): void => {
    for (const number of versions.map(numbersOf)) if (!results.has(number)) results.set(number, result);
  };
  fillIn(failures, 'barred');
  if (![...results.values()].includes('pass')) fillIn(passes, 'pass');
  return results;
}
