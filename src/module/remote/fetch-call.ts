import { ArchiveError } from '../../install/archive/extract.js';
import { toTrouble } from '../../install/faults.js';
import { createHttpClient } from '../../install/http/client.js';
import { HttpError } from '../../install/http/types.js';
import { PUBLIC_REGISTRIES } from '../../install/registry/public.js';
import type { CatalogOptions } from '../../install/types.js';
import { messageOf, systemCodeOf, Trouble } from '../../support/errors.js';
import { joinSubdirs, parseRegistryAddress, splitSource } from '../../support/module-address.js';
import { isInside } from '../../support/paths.js';
import { type FetchedModule, type ModuleFetcher, Refusal, type RemoteCall, redact, Unavailable } from './outcome.js';
import { createPackageGetter } from './packages.js';
import { createRegistry } from './registry.js';
import { createPackageStore, type Package } from './store.js';
import { resolveSubdir } from './subdir.js';

export function createFetchCall(options: CatalogOptions): ModuleFetcher['fetch'] {
  const http = createHttpClient(options);
  const store = createPackageStore(options);
  const getPackage = createPackageGetter(options, store, http);
  const getRelease = createRegistry(options, store, http, getPackage);

  async function locate({ source, version, tool }: RemoteCall): Promise<Package & { version: string | null }> {
    const parts = splitSource(source);
    const address = parseRegistryAddress(parts);
    if (!address) return { ...(await getPackage(source)), version: null };
    const release = await getRelease({ host: address.host ?? PUBLIC_REGISTRIES[tool], path: address.path }, version);
    return { ...release, subdir: joinSubdirs(release.subdir, parts.subdir) };
  }

  return async (call): Promise<FetchedModule> => {
    const name = JSON.stringify(redact(call.source));
    try {
      options.signal.throwIfAborted();
      const found = await locate(call);
      const packageDir = store.dirOf(found);
      return { kind: 'fetched', packageDir, subdir: resolveSubdir(packageDir, found.subdir), version: found.version };
    } catch (error) {
      if (options.signal.aborted || !isAboutModule(error, options.cacheDir)) throw toTrouble(error, options);
      const cause = redact(messageOf(error)).replace(/\.$/, '');
      if (error instanceof Refusal) return { kind: 'refused', message: `Module ${name}: ${cause}.` };
      throw new Trouble(
        'module-unavailable',
        `Cannot fetch module ${name}: ${cause}. To use a local copy, map the source to a folder under "modules:" in matrix.yml.`,
      );
    }
  };
}

function isAboutModule(error: unknown, cacheDir: string): boolean {
  if (systemCodeOf(error) === undefined)
    return [Refusal, Unavailable, HttpError, ArchiveError].some((kind) => error instanceof kind);
  // A path source that cannot be read is not a problem with the cache.
  const { path, code } = error as NodeJS.ErrnoException;
  return path !== undefined && code !== 'ENOSPC' && !isInside(cacheDir, path) && !isInside(path, cacheDir);
}
