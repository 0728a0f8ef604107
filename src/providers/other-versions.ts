import type { Profile } from '../config/matrix.js';
import type { Catalog, ProviderAddress } from '../install/types.js';
import { Trouble } from '../support/errors.js';
import { compareVersions, isPrerelease } from '../versions/version.js';
import type { ProviderVersion } from './mock/types.js';
import { profileOf } from './profiles/profile.js';

/** The next version that a source has, the one before, and the newest. Each is fetched only when it is asked for. */
export async function* findOtherVersions(
  catalog: Catalog,
  address: ProviderAddress,
  version: string,
  ownProfile: Partial<Profile> | undefined,
): AsyncGenerator<ProviderVersion> {
  const stable = (await catalog.listProvider(address)).obtainable.filter((some) => !isPrerelease(some));
  const newer = stable.filter((some) => compareVersions(some, version) > 0);
  const older = stable.filter((some) => compareVersions(some, version) < 0);
  for (const other of new Set([...newer.slice(0, 1), ...older.slice(-1), ...newer.slice(-1)])) {
    const profile = profileOf(address, other, ownProfile);
    try {
      if (profile) yield { binary: await catalog.getProvider(address, other), profile };
    } catch (error) {
      if (!(error instanceof Trouble)) throw error;
    }
  }
}
