import { parseConstraint, satisfiesTerms } from './constraint.js';
import { isAtLeast, type Release, toVersion } from './version.js';

export type PinVerdict = 'allows' | 'excludes' | 'malformed';

/** What a release does with one `required_version` string that it reads. */
export function checkCoreConstraint(constraint: string, { tool, version }: Release): PinVerdict {
  if (constraint === '' && tool === 'terraform' && !isAtLeast(version, '0.12.0')) return 'allows';
  const terms = parseConstraint(constraint);
  if (!terms) return 'malformed';
  if (isAtLeast(version, '1.2.5') && terms.some((term) => term.version.prerelease)) return 'malformed';
  // A prerelease binary is compared by its numbers only.
  return satisfiesTerms(terms, { ...toVersion(version), prerelease: '' }) ? 'allows' : 'excludes';
}
