import type { CacheCheck, CacheEntry, CacheListing, CachePruning } from '../../install/maintenance.js';
import type { CacheArea } from '../../support/cache-layout.js';
import { count, formatBytes } from '../text.js';
import { alignColumns, joinLines } from './lines.js';

const NOUNS: Readonly<Record<CacheArea, string>> = {
  binaries: 'release',
  providers: 'provider',
  lists: 'version list',
  schemas: 'provider schema',
  modules: 'remote module',
  results: 'result',
  work: 'temporary file',
};

function summarize({ areas }: CachePruning): string {
  const used = areas.filter(({ items }) => items > 0);
  const parts = used.map(({ area, items }) => count(items, NOUNS[area])).join(', ');
  return used.length === 0 ? 'nothing' : `${formatBytes(used.reduce((sum, { bytes }) => sum + bytes, 0))}: ${parts}`;
}

function rowsOf(entries: readonly CacheEntry[], sizeOf: (entry: CacheEntry) => string[]): string[] {
  const rows = entries.map((entry) => [
    entry.name,
    entry.version,
    entry.source,
    ...sizeOf(entry),
    `used ${entry.lastUsed.toISOString().slice(0, 10)}`,
  ]);
  return alignColumns(rows).map((row) => `  ${row}`);
}

export function renderCacheListing(listing: CacheListing, maxBytes: number): string {
  const { root, entries, dropped = [] } = listing;
  return joinLines([
    `${root} holds ${summarize(listing)}. Its limit is ${formatBytes(maxBytes)}.`,
    ...rowsOf(entries, ({ bytes }) => [formatBytes(bytes)]),
    ...(dropped.length > 0 ? ['Dropped to fit the limit, and downloaded again only for what is not cached:'] : []),
    ...rowsOf(dropped, () => []),
  ]);
}

export function renderCacheCheck({ intact, removed }: CacheCheck): string {
  return joinLines([
    `${removed.length > 0 ? '✗' : '✓'} ${count(intact.length, 'executable')} intact, ${removed.length} damaged.`,
    ...removed.map(
      ({ dir, entry }) =>
        `  Removed ${entry ? `${entry.name} ${entry.version}` : dir}. The next run that needs it downloads it again.`,
    ),
  ]);
}

export function renderCachePruning(pruning: CachePruning, maxBytes: number): string {
  const { dropped = [] } = pruning;
  return joinLines([
    `Removed ${summarize(pruning)}.`,
    ...(dropped.length > 0 ? [`Dropped to fit the limit of ${formatBytes(maxBytes)}:`] : []),
    ...rowsOf(dropped, ({ bytes }) => [formatBytes(bytes)]),
  ]);
}
