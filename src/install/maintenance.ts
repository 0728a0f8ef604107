import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { SourceName } from '../model/names.js';
import { CACHE_AREAS, type CacheArea, cacheRoot } from '../support/cache-layout.js';
import { UsageError } from '../support/errors.js';
import { ownerState } from '../support/lock.js';
import { compareVersions } from '../versions/version.js';
import { toCacheTrouble } from './faults.js';
import { DROPPED_ENDING, matchesHash } from './store/entry.js';
import { type Item, itemsIn, scanCache } from './store/items.js';
import { isLiveLease } from './store/leases.js';
import { remove, removeUnlessInUse, trimCache } from './store/removal.js';
import { sumBytes } from './store/size-limit.js';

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
  /** The executables that the size limit has dropped. Their schemas, answers and results still serve. */
  readonly dropped?: readonly CacheEntry[];
  readonly areas: readonly AreaSize[];
}

export interface CacheCheck {
  readonly intact: readonly CacheEntry[];
  /** `entry` is null when its record could not be read. */
  readonly removed: readonly { readonly dir: string; readonly entry: CacheEntry | null }[];
}

/** What was removed. `dropped` has those of its `entries` that went for the size limit. */
export type CachePruning = Omit<CacheListing, 'root'>;

export interface PruneOptions {
  /** Null removes everything. */
  readonly olderThanDays: number | null;
  /** The size limit. Without it, only age counts. */
  readonly maxBytes?: number | undefined;
}

const DAY_MS = 24 * 60 * 60 * 1000;

export function listCache(cacheDir: string): CacheListing {
  const dir = resolve(cacheDir);
  const items = scanCache(dir);
  return { root: cacheRoot(dir), ...summarize(items, items.filter(isDropped)) };
}

/** Hashes every stored executable again, and removes the damaged ones so that the next run fetches them. */
export async function verifyCache(cacheDir: string): Promise<CacheCheck> {
  const dir = resolve(cacheDir);
  const intact: CacheEntry[] = [];
  const removed: CacheCheck['removed'][number][] = [];
  for (const item of [...itemsIn(dir, 'binaries'), ...itemsIn(dir, 'providers')].filter(({ isEntry }) => isEntry)) {
    const { record } = item;
    const entry = toEntry(item);
    if (record && entry && (await matchesHash(item.path, record))) {
      intact.push(entry);
    } else if (existsSync(item.path)) {
      await remove(dir, item).catch((error: unknown) => Promise.reject(toCacheTrouble(error, dir)));
      removed.push({ dir: item.path, entry: entry ?? null });
    }
  }
  return { intact, removed };
}

/** Removes what has not been used for so many days, then what does not fit. Running processes keep what they use. */
export async function pruneCache(cacheDir: string, { olderThanDays, maxBytes }: PruneOptions): Promise<CachePruning> {
  if (maxBytes !== undefined && !(typeof maxBytes === 'number' && maxBytes >= 0))
    throw new UsageError('maxBytes takes a number of bytes, from 0 up');
  const dir = resolve(cacheDir);
  const isOld = ({ lastUsed }: Item): boolean =>
    olderThanDays === null || Date.now() - lastUsed.getTime() > olderThanDays * DAY_MS;
  try {
    const old: Item[] = [];
    for (const item of scanCache(dir).filter((some) => isOld(some) && (some.area !== 'work' || isScrap(some))))
      if (await removeUnlessInUse(dir, item, { keepsRecord: false })) old.push(item);
    const excess = maxBytes === undefined ? [] : (await trimCache(dir, { maxBytes })).removed;
    return summarize(
      [...old, ...excess],
      excess.filter(({ isEntry }) => isEntry),
    );
  } catch (error) {
    throw toCacheTrouble(error, dir);
  }
}

function isScrap({ path }: Item): boolean {
  return !path.endsWith('.lock') && ownerState(basename(path)) !== 'alive' && !isLiveLease(path);
}

function isDropped({ isEntry, record }: Item): boolean {
  return !isEntry && record !== undefined;
}

function summarize(items: readonly Item[], dropped: readonly Item[]): CachePruning {
  return {
    entries: toEntries(items.filter(({ isEntry }) => isEntry)),
    dropped: toEntries(dropped),
    areas: CACHE_AREAS.map((area) => {
      const own = items.filter((item) => item.area === area && !isDropped(item));
      return { area, items: own.length, bytes: sumBytes(own) };
    }),
  };
}

function toEntries(items: readonly Item[]): CacheEntry[] {
  const byName = (a: CacheEntry, b: CacheEntry): number =>
    a.name.localeCompare(b.name, 'en') || compareVersions(a.version, b.version);
  return CACHE_AREAS.flatMap((area) =>
    items.flatMap((item) => (item.area === area && toEntry(item)) || []).sort(byName),
  );
}

function toEntry({ path, bytes, lastUsed, isEntry, record }: Item): CacheEntry | undefined {
  if (!record) return undefined;
  const { name, version, source, sha256, file } = record;
  const dir = isEntry ? path : path.slice(0, -DROPPED_ENDING.length);
  return { name, version, source, path: join(dir, file), sha256, bytes, lastUsed };
}
