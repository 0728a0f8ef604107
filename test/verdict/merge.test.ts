import { expect, test } from 'vitest';
import { UsageError } from '../../src/support/errors.js';
import { conclude } from '../../src/verdict/conclude.js';
import { mergeObservations } from '../../src/verdict/merge.js';
import { cell, folder, observe, plan, scenario, untested } from './fixtures.js';

const scenarios = [scenario('z', [folder('z', ['>= 1.0'])]), scenario('a')];
const cells = [
  cell('z', '1.3.9'),
  cell('z', '1.9.8'),
  cell('z', '1.10.0', 'fail'),
  cell('a', '1.3.9'),
  cell('a', '1.9.8'),
];
const plans = Object.fromEntries(cells.map(({ id }, index) => [id, plan({ 'output.a': index })]));
const whole = conclude(observe(scenarios, cells, { plans }));

function shard(index, more = {}) {
  const own = cells.filter((_, position) => position % 3 === index - 1);
  return conclude(
    observe(scenarios, own, {
      plans: Object.fromEntries(own.map(({ id }) => [id, plans[id]])),
      shard: { index, total: 3, cellIds: cells.map(({ id }) => id) },
      command: `tfmatrix run --shard ${index}/3`,
      ...more,
    }),
  );
}

test('all shards, in any order, give the report of one run', () => {
  expect(whole).toMatchObject({ exitCode: 1, differences: [{ scenario: 'z' }, { scenario: 'a' }] });
  expect(conclude(mergeObservations([shard(3), shard(1), shard(2)]))).toEqual(whole);
});

test('a missing shard is exit 3 under allowMissing, also when the result is read again', () => {
  const more = { settings: { allowMissing: true } };
  const report = conclude(mergeObservations([shard(1, more), shard(2, more), shard(2, more)]));
  expect(report).toMatchObject({ exitCode: 3, findings: [{ kind: 'missing-shard', cells: [cells[2].id] }] });
  expect(report.findings[0].message).toContain('shard 3/3');
  expect(conclude(mergeObservations([report]), { baseline: report, onlyNew: true }).exitCode).toBe(3);
});

test('a shard that lacks a cell is incomplete', () => {
  const report = conclude(mergeObservations([shard(1), shard(2), shard(3, { cells: [] })]));
  expect(report).toMatchObject({ exitCode: 3, findings: [{ kind: 'missing-shard' }] });
});

test.each([
  [/different matrices/, () => shard(2, { shard: { index: 2, total: 3, cellIds: ['other'] } })],
  [/--keep-pins/, () => shard(2, { settings: { keepPins: true } })],
  [/scenario "z"/, () => shard(2, { scenarios: [{ ...scenarios[0], digest: 'edited' }] })],
  [/whole run/, () => whole],
])('reports that do not belong together are refused: %s', (message, other) => {
  expect(() => mergeObservations([shard(1), other()])).toThrow(UsageError);
  expect(() => mergeObservations([shard(1), other()])).toThrow(message);
});

test('a single report keeps its differences without its plans', () => {
  expect(conclude(mergeObservations([whole]))).toEqual(whole);
});

test('separate runs are joined, and a verdict outlives a later untested cell', () => {
  const more = [cell('a', '1.15.5', 'fail'), untested('a', '1.9.8', 'download')];
  const later = conclude(observe([scenarios[1]], more, { startedAt: '2026-02-01T00:00:00.000Z' }));
  const report = conclude(mergeObservations([later, whole]));
  expect(report.cells.map(({ status }) => status)).toEqual(['pass', 'pass', 'fail', 'pass', 'pass', 'fail']);
  expect(report.differences).toEqual(whole.differences);
});

test("a provider's last releases are kept only where every report that ran it has them", () => {
  const releases = { aws: ['5.100.0'] };
  const lastReleases = { aws: ['4.67.0', '5.100.0'] };
  const merged = (second) => mergeObservations([shard(1, { releases, lastReleases }), shard(2, second)]).lastReleases;
  expect(merged({ releases, lastReleases })).toEqual(lastReleases);
  expect(merged({})).toEqual(lastReleases);
  expect(merged({ releases })).toBeUndefined();
});
