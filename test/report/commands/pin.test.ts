import { expect, test } from 'vitest';
import {
  describeDownloads,
  renderPinDiff,
  renderPinsRefused,
  renderPinsWritten,
} from '../../../src/report/commands/pin.js';

test.each([
  [{ all: 0, first: 0 }, /^No release of OpenTofu/],
  [{ sizes: null }, /2 releases of OpenTofu, starting with 2: up to 2 downloads\.$/],
  [{ sizes: null, mayStop: true }, /2 releases of OpenTofu, newest first, with up to 2: /],
  [{ sizes: [0, 0] }, /: nothing to download\.$/],
  [{ sizes: [0, 2e7] }, /: 1 download, 20(\.0)? MB\.$/],
  [{ sizes: [null, 2e7] }, /: 2 downloads, at least 20(\.0)? MB\.$/],
  [{ sizes: [null, null] }, /: 2 downloads\.$/],
  [{ subject: 'aws', all: 9, sizes: null }, /9 releases of provider aws.* a few more\.$/],
])('a first round of %j', (round, text) => {
  expect(describeDownloads({ subject: 'tofu', all: 2, first: 2, ...round })).toMatch(text);
});

test('diffs stand apart, without carriage returns', () => {
  expect(renderPinDiff([{ diff: '-a\r\n+b\r\n' }, { diff: '+c\n' }])).toBe('\n-a\n+b\n\n+c\n');
});

test('says how many files were written', () => {
  expect(renderPinsWritten(['a', 'b'])).toContain('Wrote 2 files');
  expect(renderPinsWritten([])).toContain('Nothing was written');
});

test('a refusal names each hazard once, every place, and the way past it', () => {
  const hazards = [3, 9].map((line) => ({ id: 'path', file: 'main.tf', line }));
  expect(renderPinsRefused(hazards)).toMatch(/\(path\)\.\n +main\.tf:3\n +main\.tf:9\n.*--force/);
});
