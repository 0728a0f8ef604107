import { lstatSync, type Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { CACHE_AREAS, type CacheArea, cachePath, cacheRoot } from '../../support/cache-layout.js';
import { namesIn } from '../../support/disk.js';
import { DROPPED_ENDING, type EntryRecord, RECORD_FILE, readRecord, readRecordFile } from './entry.js';

/** Something in the cache that is kept or removed as a whole. */
export interface Item {
  readonly area: CacheArea;
  readonly path: string;
  /** On disk, where a small file takes a whole block. */
  readonly bytes: number;
  readonly lastUsed: Date;
  /** A stored executable with its record, or what is left of one. */
  readonly isEntry: boolean;
  /** Of an entry. Any other item with a record is all that is left of a dropped executable. */
  readonly record: EntryRecord | undefined;
}

/** The folder `VERSION/OS_ARCH`. */
const ENTRY_PATH = /\/\d+\.\d+\.\d+[^/]*\/[a-z]+_[a-z0-9]+$/;

function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    // Another process has just removed it.
    return undefined;
  }
}

/**
 * Every item. What an executable has answered counts as used whenever the executable does, since a cached result reads
 * none of it, and the next change would need a download without it.
 */
export function scanCache(cacheDir: string): Item[] {
  const items = CACHE_AREAS.flatMap((area) => itemsIn(cacheDir, area));
  const uses = new Map(items.flatMap(({ record, lastUsed }) => (record ? [[record.sha256, lastUsed] as const] : [])));
  return items.map((item) => {
    const lastUsed = item.area === 'schemas' ? uses.get(basename(dirname(item.path))) : undefined;
    return lastUsed && lastUsed > item.lastUsed ? { ...item, lastUsed } : item;
  });
}

/** Follows no symbolic link, not even one in place of the cache's root or of an area. */
export function itemsIn(cacheDir: string, area: CacheArea): Item[] {
  const top = cachePath(cacheDir, area);
  if (!statsOf(cacheRoot(cacheDir))?.isDirectory() || !statsOf(top)?.isDirectory()) return [];
  const hasEntries = area === 'binaries' || area === 'providers';
  const visit = (path: string): Item[] => {
    const stats = statsOf(path);
    if (!stats) return [];
    const isEntry = hasEntries && stats.isDirectory() && ENTRY_PATH.test(path);
    // Half of a module is of no use, so its folder is one item.
    const whole = isEntry || area === 'modules' || area === 'work' || !stats.isDirectory();
    if (!whole) return childrenOf(path).flatMap(visit);
    const lastUsed = ((isEntry && statsOf(join(path, RECORD_FILE))) || stats).mtime;
    const isDropped = hasEntries && path.endsWith(DROPPED_ENDING);
    const record = isEntry ? readRecord(path) : isDropped ? readRecordFile(path) : undefined;
    return [{ area, path, bytes: bytesIn(path, stats), lastUsed, isEntry, record }];
  };
  return childrenOf(top).flatMap(visit);
}

function childrenOf(dir: string): string[] {
  return namesIn(dir).map((name) => join(dir, name));
}

function bytesIn(path: string, stats = statsOf(path)): number {
  if (!stats?.isDirectory()) return stats ? Math.max(stats.size, stats.blocks * 512) : 0;
  return childrenOf(path).reduce((sum, child) => sum + bytesIn(child), 0);
}
