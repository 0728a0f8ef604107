import type { Profile } from '../../config/matrix.js';
import { canonicalNamespace, KNOWN_OWNERS } from '../../install/conda/namespaces.js';
import type { ProviderAddress } from '../../install/types.js';
import { CLOUD_PROFILES } from './cloud.js';
import { UTILITY_PROFILES } from './utility.js';

const BUILT_IN = new Map(Object.entries({ ...UTILITY_PROFILES, ...CLOUD_PROFILES }));

/** The built-in profile with the user's added. Null for a provider with neither, which is never configured. */
export function profileOf(address: ProviderAddress, own: Partial<Profile> | undefined): Profile | null {
  const base = isOriginal(address) ? BUILT_IN.get(address.type) : undefined;
  if (!base && !own) return null;
  const list = (key: 'keep' | 'forward' | 'network'): string[] => [...(base?.[key] ?? []), ...(own?.[key] ?? [])];
  return {
    keep: list('keep'),
    forward: list('forward'),
    network: list('network'),
    defaults: { ...base?.defaults, ...own?.defaults },
    settings: { ...base?.settings, ...own?.settings },
    env: { ...base?.env, ...own?.env },
    files: { ...base?.files },
    applies: { ...base?.applies },
    answers: { ...base?.answers, ...own?.answers },
  };
}

/** The profile of a provider that has no cloud. */
export function utilityProfileOf(address: ProviderAddress): Partial<Profile> | undefined {
  return isOriginal(address) && Object.hasOwn(UTILITY_PROFILES, address.type) ? BUILT_IN.get(address.type) : undefined;
}

/** Someone else's provider of the same name may do anything. */
function isOriginal(address: ProviderAddress): boolean {
  return canonicalNamespace(address) === KNOWN_OWNERS.get(address.type);
}
