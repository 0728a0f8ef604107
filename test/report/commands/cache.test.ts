import { expect, test } from 'vitest';
import { renderCacheCheck, renderCacheListing, renderCachePruning } from '../../../src/report/commands/cache.js';

const entry = {
  name: 'tofu',
  version: '1.9.1',
  source: 'official',
  bytes: 2e6,
  lastUsed: new Date('2026-03-04T05:00Z'),
};
const areas = [
  { area: 'binaries', items: 1, bytes: 2e6 },
  { area: 'lists', items: 0, bytes: 0 },
  { area: 'results', items: 7, bytes: 1e6 },
];

test('a listing has each executable, and sums the areas in use', () => {
  expect(renderCacheListing({ root: 'DIR', entries: [entry], areas }, 3e9)).toMatch(
    /^DIR holds 3(\.0)? MB: 1 release, 7 results\. Its limit is 3\.0 GB\.\n {2}tofu +1\.9\.1 +official +2(\.0)? MB +used 2026-03-04\n$/,
  );
});

test('a damaged entry is named by its folder when its record is gone', () => {
  const removed = [
    { dir: 'A', entry },
    { dir: 'B', entry: null },
  ];
  expect(renderCacheCheck({ intact: [entry], removed })).toMatch(
    /^✗ 1 executable intact, 2 damaged\.\n {2}Removed tofu 1\.9\.1\. .*\n {2}Removed B\. .*\n$/,
  );
});

test('a prune that finds nothing says so', () => {
  expect(renderCachePruning({ entries: [], areas: [areas[1]] })).toBe('Removed nothing.\n');
});
