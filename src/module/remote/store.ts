import { existsSync } from 'node:fs';
import { mkdir, rename, rm, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { createDownloadSlots } from '../../install/download-slots.js';
import { openNote } from '../../install/store/notes.js';
import { lockPath, withWorkDir } from '../../install/store/work-area.js';
import type { CatalogOptions } from '../../install/types.js';
import { cachePath } from '../../support/cache-layout.js';
import { remember } from '../../support/collections.js';
import { withLock } from '../../support/lock.js';
import { Unavailable } from './outcome.js';
import { hashTree } from './tree.js';

export interface Origin {
  /** A `fixed` source is never checked again. A `tag` is, but its cached copy is used during an outage. */
  readonly stability: 'fixed' | 'tag' | 'moving';
  /** The git commit. */
  readonly revision?: string;
}

/** What a source led to. It holds no address, since one may carry a credential. */
export interface Package extends Origin {
  /** The hash of the contents. It names the folder, so a folder never changes under a run that is using it. */
  readonly hash: string;
  readonly subdir: string;
}

/** What a download is given. */
export interface Work extends CatalogOptions {
  /** The empty folder to fill. */
  readonly dir: string;
  /** A folder for temporary files. */
  readonly scratch: string;
}

export type Download = (work: Work) => Promise<Origin | Package>;

export interface PackageStore {
  dirOf(item: Package): string;
  /** The package for a key. `refresh` runs once a run at most, and in one process at a time. */
  keep(key: string, refresh: (stored: Package | undefined) => Promise<Package>): Promise<Package>;
  /** Stores the downloaded folder, unless the download returns a package that is already stored. */
  add(download: Download): Promise<Package>;
}

export function createPackageStore(options: CatalogOptions): PackageStore {
  const { cacheDir, offline, signal } = options;
  const kept = new Map<string, Promise<Package>>();
  const inTurn = createDownloadSlots();
  const dirOf = ({ hash }: Pick<Package, 'hash'>): string => cachePath(cacheDir, 'modules', hash);

  async function isIntact(hash: string): Promise<boolean> {
    const dir = dirOf({ hash });
    if ((await hashTree(dir).catch(() => undefined)) !== hash) return false;
    // The folder's time is its last use. A read-only cache must still work.
    await utimes(dir, new Date(), new Date()).catch(() => {});
    return true;
  }

  async function obtain(key: string, refresh: (stored: Package | undefined) => Promise<Package>): Promise<Package> {
    const note = openNote<Package>(cacheDir, 'module', key);
    const read = async (): Promise<Package | undefined> => {
      const stored = note.read();
      return stored && (await isIntact(stored.hash)) ? stored : undefined;
    };
    const ready = offline || note.read()?.stability === 'fixed' ? await read() : undefined;
    if (ready) return ready;
    if (offline) throw new Unavailable('it is not in the cache, and --offline is given');
    return withLock(lockPath(cacheDir, `module ${key}`), signal, async () => {
      const stored = await read();
      const current = stored?.stability === 'fixed' ? stored : await refresh(stored);
      note.write(current);
      return current;
    });
  }

  function add(download: Download): Promise<Package> {
    return withWorkDir(cacheDir, async (scratch) => {
      const dir = join(scratch, 'package');
      await mkdir(dir);
      const origin = await inTurn(() => download({ ...options, dir, scratch }));
      if ('hash' in origin) return origin;
      const hash = await hashTree(dir);
      const target = dirOf({ hash });
      await withLock(lockPath(cacheDir, `package ${hash}`), signal, async () => {
        if (await isIntact(hash)) return;
        await mkdir(dirname(target), { recursive: true });
        if (existsSync(target)) await rm(target, { recursive: true });
        await rename(dir, target);
      });
      return { ...origin, hash, subdir: '' };
    });
  }

  return { dirOf, add, keep: (key, refresh) => remember(kept, key, () => obtain(key, refresh)) };
}
