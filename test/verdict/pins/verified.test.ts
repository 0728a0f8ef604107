import { describe, expect, test } from 'vitest';
import { conclude } from '../../../src/verdict/conclude.js';
import { findEnds, isVerified } from '../../../src/verdict/pins/verified.js';
import { rejudge } from '../../../src/verdict/rejudge.js';
import { pinOf, replay } from '../../helpers/replay.js';

/** The report of a recording, had there been only these releases of Terraform. */
function reportOf(name, terraform, more) {
  const { observations } = replay(name);
  return conclude({ ...observations, releases: { ...observations.releases, terraform }, ...more });
}
const endsOf = (report, name = 'terraform') => findEnds(pinOf({ report }, name), report);
const verifies = (report, name = 'terraform') => isVerified(pinOf({ report }, name), report);

describe('a pin is verified', () => {
  const RELEASES = ['1.3.9', '1.5.7', '1.9.8', '1.15.5'];

  test('once the oldest and the newest version that it allows have passed', () => {
    const report = reportOf('plain-pass', RELEASES);
    expect([endsOf(report), verifies(report)]).toEqual([{ passes: ['1.5.7', '1.15.5'], missing: [] }, true]);
  });

  test('for a provider, by a cell and the probe of its minimum version', () =>
    expect(verifies(replay('minimum-passes').report, 'random')).toBe(true));

  test.each([
    ['a newer release', 'plain-pass', [...RELEASES, '1.16.0'], ['1.16.0']],
    ['an older release', 'variable-cured', ['1.5.0', '1.9.8'], ['1.5.0']],
    ['no pass', 'blame-none', RELEASES, ['1.5.7', '1.15.5']],
    ['no list of releases', 'plain-pass', [], null],
  ])('but not with %s', (_, name, releases, missing) => {
    const report = reportOf(name, releases);
    expect([endsOf(report).missing, verifies(report)]).toEqual([missing, false]);
  });

  test('where `latest` passed, unless its list could not be reached', () => {
    const cells = replay('plain-pass').observations.cells.map((cell) => ({ ...cell, latest: ['terraform'] }));
    const withOutages = (outages) => verifies(reportOf('plain-pass', [...RELEASES, '1.16.0'], { cells, outages }));
    expect([withOutages([]), withOutages([{ subject: 'terraform', selector: 'latest' }])]).toEqual([true, false]);
  });

  test.each([[{ shard: { index: 1, total: 2, cellIds: [] } }], [{ interrupted: true }]])('but not by %j', (part) =>
    expect(verifies(reportOf('plain-pass', RELEASES, part))).toBe(false),
  );
});

test('a pin is only partly backed where nothing near its minimum ran', () =>
  expect(pinOf(replay('variable-cured'), 'terraform').standing).toBe('partly-backed'));

describe('the same results, with a pin written', () => {
  test.each([
    ['blame-release', 'terraform', '>= 1.5', 0],
    ['blame-release', 'terraform', '>= 1.2', 1],
    ['another-version-passes', 'terraform', '>= 1.12', 0],
    ['minimum-fails', 'random', '>= 3.6.0', 0],
    ['minimum-fails', 'null', '>= 3.2.0', 1],
  ])('%s with %s "%s" is exit %i', (name, subject, constraint, exitCode) => {
    const { report } = replay(name);
    expect([report.exitCode, rejudge(report, '.', [{ subject, constraint }]).exitCode]).toEqual([1, exitCode]);
  });

  test('moves the pins of the modules that it calls, unless it is written alone', () => {
    const { report } = replay('provider-pins-clash');
    const pinsAfter = (alone) =>
      rejudge(report, '.', [{ subject: 'null', constraint: '>= 3.1' }], alone).scenarios[0].folders.map(
        ({ pins }) => pins.find(({ name }) => name === 'null').constraint,
      );
    expect([pinsAfter(false), pinsAfter(true)]).toEqual([
      ['>= 3.1', '>= 3.1'],
      ['>= 3.1', '< 3.0.0'],
    ]);
  });
});
