import { describe, expect, test } from 'vitest';
import { conclude } from '../../src/verdict/conclude.js';
import { mergeObservations } from '../../src/verdict/merge.js';
import { errorKinds, errorsOf, replay, verdicts } from '../helpers/replay.js';

// Recorded runs, held against a baseline or merged.

const since = (baseline, { observations }) => conclude(observations, { baseline: baseline.report, onlyNew: true });

describe('under --only-new', () => {
  test.each([
    'blame-release',
    'blame-both',
    'minimum-fails',
    'quoted-value',
    'upgrade-provider',
    'upgrade-mocked-plan',
  ])('a run of %s that is as its baseline is exit 0', (name) => {
    const result = replay(name);
    expect([result.report.exitCode > 0, since(result, result).exitCode]).toEqual([true, 0]);
  });

  test.each(['no-value-cures', 'upgrade-doubt'])(
    'a run of %s is still exit 3, as nothing in it has a verdict',
    (name) => expect(since(replay(name), replay(name)).exitCode).toBe(3),
  );

  test('a minimum version that fails is new, where the baseline tried none', () => {
    const report = since(replay('minimum-fails', { probes: false }), replay('minimum-fails'));
    expect([report.exitCode, report.changes.newlyFailing]).toEqual([1, []]);
    expect(report.changes.newlyFailingProbes).toContain('module/terraform@1.5.7/null@3.2.0/random@3.5.0');
  });

  test('a probe is no news, where it blames the provider of a cell that was already red', () =>
    expect(since(replay('blame-provider', { probes: false }), replay('blame-provider')).exitCode).toBe(0));

  test('a minimum version that fails with another error is new', () => {
    const edit = (record) => errorsOf(record).map((error) => Object.assign(error, { summary: 'Another error' }));
    expect(since(replay('minimum-fails', { edit }), replay('minimum-fails')).exitCode).toBe(1);
  });
});

describe('shards', () => {
  const cellIds = (name) => replay(name).report.cells.map(({ id }) => id);
  const shardOf = (name, index, args, more) =>
    conclude({ ...replay(name, args).observations, shard: { index, total: 2, cellIds: cellIds(name) }, ...more });
  const merge = (...reports) => ({ report: conclude(mergeObservations(reports)) });

  test("drop a probe that another shard's cell makes needless", () => {
    const first = shardOf('blame-release', 1, { only: ['1.3.9'] });
    const merged = merge(first, shardOf('blame-release', 2, { only: ['1.15.5'] }));
    const questionsOf = ({ probes }) => [...new Set(probes.map(({ asks }) => asks))];
    expect([questionsOf(first), questionsOf(merged.report)]).toEqual([['blame'], []]);
    expect([verdicts(merged), errorKinds(merged)]).toEqual([['fail at validate', 'pass'], ['too-loose']]);
  });

  test('do not compare the plans of one that kept the first values', () => {
    const name = 'mocked-value-cured';
    const { observations, runs } = replay(name);
    const scenarios = [{ ...observations.scenarios[0], solved: runs.values }];
    const { report } = merge(
      shardOf(name, 1, { only: ['1.5.7'], reserve: ['1.15.5'], probes: false }, { scenarios }),
      shardOf(name, 2, { only: ['1.15.5'], probes: false }),
    );
    expect([report.exitCode, report.scenarios[0].solved, report.notices]).toEqual([
      0,
      runs.values,
      [expect.stringContaining('their plans are not compared')],
    ]);
  });
});

test('separate runs are merged with their upgrades, and with the probes that found their blame', () => {
  const { report: upgraded } = replay('upgrade-new-side-fails');
  expect(conclude(mergeObservations([upgraded, upgraded]))).toMatchObject({ exitCode: 1, upgrades: upgraded.upgrades });
  const { report } = replay('blame-both');
  expect(conclude(mergeObservations([report]))).toMatchObject({ probes: report.probes, pins: report.pins });
});
