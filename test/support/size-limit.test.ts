import { expect, test } from 'vitest';
import { chooseExcess, parseSize, sizeLimitOf } from '../../src/install/store/size-limit.js';

test.each([
  ['3GB', 3e9],
  [' 1.5 gb\r', 1.5e9],
  ['500M', 5e8],
  ['8GiB', 8 * 2 ** 30],
  ['2Ki', 2048],
  ['100B', 100],
  ['0', 0],
])('%j is %i bytes', (text, bytes) => {
  expect(parseSize(text, '--max-size')).toBe(bytes);
});

test.each(['', '10', '-1GB', '1,5GB', '1e3MB', 'GB', '3 GBs', '50%'])('%j is no size', (text) => {
  expect(() => parseSize(text, '--max-size')).toThrow('--max-size takes a size with its unit');
});

test('the limit is 10 GB unless it is set', () => {
  expect([undefined, '', '1MB'].map((TFMATRIX_CACHE_MAX) => sizeLimitOf({ TFMATRIX_CACHE_MAX }))).toEqual([
    1e10, 1e10, 1e6,
  ]);
});

const NOW = Date.UTC(2026, 0, 1);
const ITEMS = Object.entries({
  'new executable': [100, 1],
  'new result': [10, 0],
  'old executable': [100, 40],
  'older result': [10, 20],
  'stale result': [10, 31],
}).map(([name, [bytes, days]]) => ({ name, bytes, lastUsed: new Date(NOW - days * 864e5), isEntry: bytes === 100 }));

test.each([
  [230, 0, false, []],
  [229, 0, false, ['stale result']],
  [219, 0, false, ['stale result', 'old executable']],
  [20, 0, false, ['stale result', 'old executable', 'new executable']],
  [19, 0, false, ['stale result', 'old executable', 'new executable', 'older result']],
  [230, 100, false, ['stale result', 'old executable']],
  [230, 1000, false, ['stale result', 'old executable', 'new executable']],
  [230, 1000, true, []],
])('with a limit of %i and %i in use (extra: %s), %j go', (maxBytes, inUse, isUseExtra, names) => {
  expect(chooseExcess(ITEMS, inUse, { maxBytes, isUseExtra }, NOW).map(({ name }) => name)).toEqual(names);
});
