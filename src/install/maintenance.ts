import { rmdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import type { SourceName } from '../model/names.js';
import { CACHE_AREAS, type CacheArea, cacheRoot } from '../support/cache-layout.js';
import { ifWritable } from '../support/disk.js';
import { ownerState } from '../support/lock.js';
import { compareVersions } from '../versions/version.js';
import { toCacheTrouble } from './faults.js';
import { matchesHash, readRecord } from './store/entry.js';
import { type Item, itemsIn } from './store/items.js';

/** One stored executable. */
export interface CacheEntry {
  /** `terraform`, `tofu` or a provider's address. */
  readonly name: string;
  readonly version: string;
  readonly source: SourceName;
  readonly path: string;
  readonly sha256: string;
  readonly bytes: number;
  readonly lastUsed: Date;
}

export interface AreaSize {
  readonly area: CacheArea;
  readonly items: number;
  readonly bytes: number;
}

export interface CacheListing {
  readonly root: string;
  /** Binaries and then providers, by name and version. */
  readonly entries: readonly CacheEntry[];
  readonly areas: readonly AreaSize[];
}

export interface CacheCheck {
  readonly intact: readonly CacheEntry[];
  /** `entry` is null when its record could not be read. */
  readonly removed: readonly { readonly dir: string; readonly entry: CacheEntry | null }[];
}

/** What was removed. */
export type CachePruning = Omit<CacheListing, 'root'>;

const DAY_MS = 24 * 60 * 60 * 1000;

export function listCache(cacheDir: string): CacheListing {
  const dir = resolve(cacheDir);
  return { root: cacheRoot(dir), ...summarize(new Map(CACHE_AREAS.map((area) => [area, itemsIn(dir, area)]))) };
}

/** Hashes every stored executable again, and removes the damaged ones so that the next run fetches them. */
export async function verifyCache(cacheDir: string): Promise<CacheCheck> {
  const dir = resolve(cacheDir);
  const intact: CacheEntry[] = [];
  const removed: CacheCheck['removed'][number][] = [];
  for (const item of [...itemsIn(dir, 'binaries'), ...itemsIn(dir, 'providers')].filter(({ isEntry }) => isEntry)) {
    const record = readRecord(item.path);
    const entry = toEntry(item);
    if (record && entry && (await matchesHash(item.path, record))) {
      intact.push(entry);
    } else {
      await remove(dir, item);
      removed.push({ dir: item.path, entry: entry ?? null });
    }
  }
  return { intact, removed };
}

/** Removes what has not been used for so many days, or everything for null. A running process keeps its scratch. */
export async function pruneCache(
  cacheDir: string,
  { olderThanDays }: { readonly olderThanDays: number | null },
): Promise<CachePruning> {
  const dir = resolve(cacheDir);
  const isOld = ({ lastUsed }: Item): boolean =>
    olderThanDays === null || Date.now() - lastUsed.getTime() > olderThanDays * DAY_MS;
  const doomed = new Map(
    CACHE_AREAS.map((area) => [
      area,
      itemsIn(dir, area).filter((item) => isOld(item) && (area !== 'work' || isScrap(item))),
    ]),
  );
  const summary = summarize(doomed);
  for (const item of [...doomed.values()].flat()) await remove(dir, item);
  return summary;
}

function isScrap({ path }: Item): boolean {
  return !path.endsWith('.lock') && ownerState(basename(path)) !== 'alive';
}

async function remove(cacheDir: string, { path }: Item): Promise<void> {
  await rm(path, { recursive: true, force: true }).catch((error: unknown) =>
    Promise.reject(toCacheTrouble(error, cacheDir)),
  );
  // Stops at the first folder that still holds something. The areas stay, since other processes write into them.
  ifWritable(() => {
    for (let dir = dirname(path); dirname(dir) !== cacheRoot(cacheDir); dir = dirname(dir)) rmdirSync(dir);
  });
}

function summarize(items: ReadonlyMap<CacheArea, readonly Item[]>): CachePruning {
  const byName = (a: CacheEntry, b: CacheEntry): number =>
    a.name.localeCompare(b.name, 'en') || compareVersions(a.version, b.version);
  return {
    entries: [...items.values()].flatMap((list) => list.flatMap((item) => toEntry(item) ?? []).sort(byName)),
    areas: [...items].map(([area, list]) => ({
      area,
      items: list.length,
      bytes: list.reduce((sum, { bytes }) => sum + bytes, 0),
    })),
  };
}

function toEntry({ path, bytes, lastUsed, isEntry }: Item): CacheEntry | undefined {
  const record = isEntry ? readRecord(path) : undefined;
  if (!record) return undefined;
  const { name, version, source, sha256, file } = record;
  return { name, version, source, path: join(path, file), sha256, bytes, lastUsed };
}
