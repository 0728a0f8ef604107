import type { HttpClient } from '../../install/http/types.js';
import type { CatalogOptions } from '../../install/types.js';
import { remember } from '../../support/collections.js';
import { joinSubdirs } from '../../support/module-address.js';
import { downloadWithTool } from './delegate.js';
import { copyPath } from './files.js';
import { downloadGit } from './git.js';
import { onlyIfModule } from './local-package.js';
import { type FileLocation, type Location, parseLocation } from './location.js';
import { Unavailable } from './outcome.js';
import type { Download, Package, PackageStore } from './store.js';
import { downloadArchive, readPointer } from './web.js';

const MAX_POINTERS = 10;

/** Gives the package for any source but a registry address. */
export type GetPackage = (source: string) => Promise<Package>;

export function createPackageGetter(options: CatalogOptions, store: PackageStore, http: HttpClient): GetPackage {
  const copies = new Map<string, Promise<Package>>();

  function get(location: Location): Promise<Package> {
    const key = JSON.stringify(location);
    const add = (download: Download): Promise<Package> => store.add(onlyIfModule(location, download));
    if (location.kind === 'git') return store.keep(key, (stored) => add((work) => downloadGit(location, stored, work)));
    if (location.kind === 'other') return store.keep(key, () => add((work) => downloadWithTool(location, work)));
    if (location.kind === 'path') return remember(copies, key, () => add((work) => copyPath(location, work)));
    if (isPage(location)) return store.keep(key, () => follow(location));
    return store.keep(key, () => add((work) => downloadArchive(location, http, work)));
  }

  // Only the first page is a key in the store, so pages that point at each other cannot wait on each other.
  async function follow(first: FileLocation): Promise<Package> {
    let page = first;
    let inner = '';
    for (let count = 0; count < MAX_POINTERS; count++) {
      const { location, subdir } = parseLocation(await readPointer(page.address, http, options));
      inner = joinSubdirs(subdir, inner);
      if (location.kind !== 'http' || !isPage(location)) {
        return { hash: (await get(location)).hash, subdir: inner, stability: 'moving' };
      }
      page = location;
    }
    throw new Unavailable(`it points onwards more than ${MAX_POINTERS} times`);
  }

  return async (source) => {
    const { location, subdir } = parseLocation(source);
    const found = await get(location);
    return { ...found, subdir: joinSubdirs(found.subdir, subdir) };
  };
}

function isPage({ kind, archive }: FileLocation): boolean {
  return kind === 'http' && archive === undefined;
}
