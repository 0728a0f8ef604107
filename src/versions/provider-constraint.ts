import {
  isOrdered,
  type PinVerdict,
  parseConstraint,
  satisfiesTerms,
  sharesSegments,
  type Term,
} from './constraint.js';
import { compareParsed, sortVersions, toVersion, type Version } from './version.js';

/** `classic` is hashicorp/go-version, up to Terraform 0.12. `modern` is apparentlymart/go-versions. */
export type Dialect = 'classic' | 'modern';

const MODERN_TERM = /^(?:[~<>=!]+ ?)?\d+(?:\.\d+){0,2}(?:-[0-9A-Za-z.-]+)?(?:\+[0-9A-Za-z.-]+)?$/;

function parseAll(constraints: readonly string[], dialect: Dialect): Term[] | undefined {
  const terms: Term[] = [];
  for (const constraint of constraints) {
    if (constraint === '' && dialect === 'classic') continue;
    const parsed = parseConstraint(constraint);
    if (!parsed || (dialect === 'modern' && !parsed.every((term) => MODERN_TERM.test(term.text)))) return undefined;
    terms.push(...parsed);
  }
  return terms;
}

export function isProviderConstraintMalformed(constraint: string, dialect: Dialect): boolean {
  return parseAll([constraint], dialect) === undefined;
}

/** What all the pins on one provider, taken together, make of one of its versions. */
export function checkProviderConstraints(
  constraints: readonly string[],
  version: string,
  dialect: Dialect,
): PinVerdict {
  const terms = parseAll(constraints, dialect);
  if (!terms) return 'malformed';
  const allows = dialect === 'classic' ? satisfiesTerms : satisfiesModern;
  return allows(terms, toVersion(version)) ? 'allows' : 'excludes';
}

function satisfiesModern(terms: readonly Term[], version: Version): boolean {
  if (version.prerelease && !terms.some((term) => term.operator === '=')) return false;
  return terms.every(({ operator, version: bound }) => {
    const order = compareParsed(version, bound);
    const same = order === 0 && version.metadata === bound.metadata;
    if (operator === '=' || operator === '!=') return same === (operator === '=');
    if (operator !== '~>') return isOrdered(operator, order);
    return order >= 0 && sharesSegments(version, bound, Math.max(1, bound.written - 1));
  });
}

/** The version that Terraform would install: the newest one on offer that every pin allows. */
export function pickProviderVersion(
  constraints: readonly string[],
  offered: readonly string[],
  dialect: Dialect,
): string | undefined {
  return sortVersions(offered).findLast(
    (version) => checkProviderConstraints(constraints, version, dialect) === 'allows',
  );
}

/**
 * Some version number that the pins allow, released or not, or undefined when they contradict each other.
 * The lowest allowed number always lies at a bound or just past one, so only those are tried.
 */
export function findAllowedVersion(constraints: readonly string[], dialect: Dialect): string | undefined {
  const candidates = ['1.0.0', '0.0.1', '0.0.0'];
  for (const { version } of parseAll(constraints, dialect) ?? []) {
    const [major = 0, minor = 0, patch = 0] = version.segments;
    const suffix = `${version.prerelease && `-${version.prerelease}`}${version.metadata && `+${version.metadata}`}`;
    candidates.push(
      `${major}.${minor}.${patch}${suffix}`,
      `${major}.${minor}.${patch}`,
      `${major}.${minor}.${patch + 1}`,
    );
  }
  return candidates.find((version) => checkProviderConstraints(constraints, version, dialect) === 'allows');
}
