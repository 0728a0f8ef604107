import { FIRST_WITH_LANGUAGE, pinRulesOf } from '../terraform/capabilities.js';
import { isProviderConstraintMalformed } from '../versions/provider-constraint.js';
import { isPrerelease, type Release } from '../versions/version.js';
import { checkCoreConstraint } from './core-constraint.js';
import type { PlacedPin } from './read.js';

/**
 * To lift a pin is to widen it in the working copy, so that a cell can run a version that it excludes. This says
 * which are lifted.
 */
export interface Lifting {
  /** `all` takes malformed pins too, as when a proposed pin replaces them. */
  readonly core: 'none' | 'valid' | 'all';
  /** The version that the cell runs, for each provider whose pins are lifted. */
  readonly providers: Readonly<Record<string, string>>;
}

// Deleting the line would change results: an empty provider block means something else than one with a version.
const ANY_VERSION = '>= 0.0.0';

/** What a local pin is replaced with, or undefined when it stays. A malformed one stays for Terraform to refuse. */
export function liftedConstraint(pin: PlacedPin, release: Release, { core, providers }: Lifting): string | undefined {
  if (pin.kind === 'core') {
    const widest = pin.block ? `>= ${FIRST_WITH_LANGUAGE.version}` : ANY_VERSION;
    return core === 'all' || (core === 'valid' && checkCoreConstraint(pin.constraint, release) !== 'malformed')
      ? widest
      : undefined;
  }
  const version = Object.hasOwn(providers, pin.name) ? providers[pin.name] : undefined;
  if (version === undefined || isProviderConstraintMalformed(pin.constraint, pinRulesOf(release).providerDialect))
    return undefined;
  return isPrerelease(version) ? version : ANY_VERSION;
}
