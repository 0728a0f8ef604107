import type { CacheCheck, CacheListing, CachePruning } from '../../install/maintenance.js';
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

export function renderCacheListing(listing: CacheListing): string {
  const rows = listing.entries.map(({ name, version, source, bytes, lastUsed }) => [
    name,
    version,
    source,
    formatBytes(bytes),
    `used ${lastUsed.toISOString().slice(0, 10)}`,
  ]);
  return joinLines([`${listing.root} holds ${summarize(listing)}.`, ...alignColumns(rows).map((row) => `  ${row}`)]);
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

export function renderCachePruning(pruning: CachePruning): string {
  return joinLines([`Removed ${summarize(pruning)}.`]);
}
