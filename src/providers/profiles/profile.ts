import type { Profile } from '../../config/matrix.js';
import { canonicalNamespace, KNOWN_OWNERS } from '../../install/conda/namespaces.js';
import type { ProviderAddress } from '../../install/types.js';
import { satisfies } from '../../versions/constraint.js';
import { CLOUD_PROFILES } from './cloud.js';
import { UTILITY_PROFILES } from './utility.js';

export const BUILT_IN_PROFILES = new Map(Object.entries({ ...UTILITY_PROFILES, ...CLOUD_PROFILES }));

/** What a provider that has no profile is tried with, in the sandbox. */
export const EMPTY_PROFILE = joinParts([]);

/** The profile for one version of a provider: the built-in one, with the user's added. Null where there is neither. */
export function profileOf(
  address: ProviderAddress,
  version: string,
  own: Partial<Profile> | undefined,
): Profile | null {
  const builtIn = isOriginal(address) ? BUILT_IN_PROFILES.get(address.type) : undefined;
  if (!builtIn && !own) return null;
  const ownParts = partsFor(own, version);
  const ownEnv = joinParts(ownParts).env;
  const [, previewed = version] =
    Object.entries(builtIn?.previews ?? {}).find(([name]) => ownEnv[name]?.toLowerCase() === 'true') ?? [];
  return { ...joinParts([...partsFor(builtIn, previewed), ...ownParts]), ownEnv };
}

/** The provider settings that a profile names for one version. A `null` only unsets, so it need not exist. */
export function settingNamesOf(profile: Partial<Profile> | undefined, version: string): string[] {
  const { keep, defaults, settings } = joinParts(partsFor(profile, version));
  const given = Object.entries({ ...defaults, ...settings }).filter(([, value]) => value !== null);
  return [...new Set([...keep, ...given.map(([name]) => name)])];
}

/** The profile of a provider that has no cloud. */
export function utilityProfileOf(address: ProviderAddress): Partial<Profile> | undefined {
  const isUtility = isOriginal(address) && Object.hasOwn(UTILITY_PROFILES, address.type);
  return isUtility ? BUILT_IN_PROFILES.get(address.type) : undefined;
}

/** A profile, then each of its `versions` that applies. A prerelease counts as the release that it leads to. */
function partsFor(profile: Partial<Profile> | undefined, version: string): Partial<Profile>[] {
  if (!profile) return [];
  const release = version.replace(/[-+].*/, '');
  const matching = Object.entries(profile.versions ?? {}).filter(([constraint]) => satisfies(constraint, release));
  return [profile, ...matching.map(([, part]) => part)];
}

/** Lists are added up, and in a map the later part wins. */
function joinParts(parts: readonly Partial<Profile>[]): Profile {
  const list = (key: 'keep' | 'forward' | 'network'): string[] => parts.flatMap((part) => part[key] ?? []);
  const map = <Key extends keyof Profile>(key: Key): NonNullable<Profile[Key]> =>
    Object.assign({}, ...parts.map((part) => part[key]));
  return {
    keep: list('keep'),
    forward: list('forward'),
    network: list('network'),
    defaults: map('defaults'),
    settings: map('settings'),
    env: map('env'),
    replaces: map('replaces'),
    argumentDefaults: map('argumentDefaults'),
    mayReplace: map('mayReplace'),
    files: map('files'),
    applies: map('applies'),
    answers: map('answers'),
  };
}

/** Someone else's provider of the same name may do anything. */
function isOriginal(address: ProviderAddress): boolean {
  return canonicalNamespace(address) === KNOWN_OWNERS.get(address.type);
}
