import type { Diagnostic } from '../../model/diagnostic.js';
import type { Coordinate } from '../cells.js';

/**
 * What the provider's passing version said to do about the place where another version fails, such as "Use domain
 * instead (aws 5.100.0's deprecation warning)". `earlier` are the diagnostics of the run that passed.
 */
export function fixFromDeprecation(
  error: Diagnostic,
  earlier: readonly Diagnostic[],
  provider: Coordinate,
): string | null {
  const warning = earlier.find(
    (some) =>
      some.severity === 'warning' &&
      /deprecated/i.test(some.summary) &&
      some.file === error.file &&
      some.line === error.line,
  );
  return warning?.detail
    ? `${warning.detail.replace(/\.$/, '')} (${provider.subject} ${provider.version}'s deprecation warning)`
    : null;
}
