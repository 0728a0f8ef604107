import { copyFileSync, existsSync, renameSync, rmdirSync, utimesSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { cachePath, cacheRoot } from '../../support/cache-layout.js';
import { ifWritable } from '../../support/disk.js';
import { systemCodeOf } from '../../support/errors.js';
import { ownedName } from '../../support/lock.js';
import { droppedRecordOf, RECORD_FILE } from './entry.js';
import { type Item, scanCache } from './items.js';
import { readLeases, withRemovalLock } from './leases.js';
import { chooseExcess, type SizeLimit, sumBytes } from './size-limit.js';

/** A run reads a remote module where it lies, and marks its use only at the start. */
const MODULE_USE_MS = 24 * 60 * 60 * 1000;

export interface Trimming {
  readonly removed: readonly Item[];
  /** What is left, apart from the work area. */
  readonly bytes: number;
}

/** Removes what does not fit the limit, and nothing that is in use. An executable leaves its record behind. */
export async function trimCache(cacheDir: string, limit: SizeLimit): Promise<Trimming> {
  const items = scanCache(cacheDir).filter(({ area }) => area !== 'work');
  const isLeased = readLeases(cacheDir);
  const idle = items.filter(({ area, isEntry, record, lastUsed }) =>
    area === 'modules' ? Date.now() - lastUsed.getTime() > MODULE_USE_MS : !(isEntry && record && isLeased(record)),
  );
  const removed: Item[] = [];
  for (const item of chooseExcess(idle, sumBytes(items) - sumBytes(idle), limit))
    if (await removeUnlessInUse(cacheDir, item, { keepsRecord: true })) removed.push(item);
  return { removed, bytes: sumBytes(items) - sumBytes(removed) };
}

/** Says whether it removed the item. */
export async function removeUnlessInUse(
  cacheDir: string,
  item: Item,
  { keepsRecord }: { readonly keepsRecord: boolean },
): Promise<boolean> {
  const { path, record, lastUsed } = item;
  if (item.isEntry && record) {
    const trash = cachePath(cacheDir, 'work', ownedName());
    const takeOut = (): boolean => {
      if (readLeases(cacheDir)(record) || !existsSync(path)) return false;
      if (keepsRecord)
        ifWritable(() => {
          copyFileSync(join(path, RECORD_FILE), droppedRecordOf(path));
          utimesSync(droppedRecordOf(path), lastUsed, lastUsed);
        });
      // A reader sees the whole entry or none of it.
      renameSync(path, trash);
      return true;
    };
    const isOut = await withRemovalLock(cacheDir, takeOut).catch((error: unknown) =>
      // A full disk has no room for the lock, and is when pruning matters most.
      ['ENOSPC', 'EDQUOT'].includes(systemCodeOf(error) ?? '') ? takeOut() : Promise.reject(error),
    );
    if (!isOut) return false;
    await rm(trash, { recursive: true, force: true });
    removeEmptyParents(cacheDir, path);
  } else await remove(cacheDir, item);
  return true;
}

export async function remove(cacheDir: string, { path }: Item): Promise<void> {
  await rm(path, { recursive: true, force: true });
  removeEmptyParents(cacheDir, path);
}

/** Stops at the first folder that still holds something. The areas stay, since other processes write into them. */
function removeEmptyParents(cacheDir: string, path: string): void {
  ifWritable(() => {
    for (let dir = dirname(path); dirname(dir) !== cacheRoot(cacheDir); dir = dirname(dir)) rmdirSync(dir);
  });
}
