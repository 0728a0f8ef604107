import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareVersions } from '../../src/versions/version.js';
import { RELEASES, settle, VERSIONS } from './world.js';

const within = ([low, high], version) => compareVersions(low, version) <= 0 && compareVersions(version, high) <= 0;
const rangeOf = (versions) =>
  fc.oneof(
    fc.constant([versions[0], versions.at(-1)]),
    fc.array(fc.constantFrom(...versions), { minLength: 2, maxLength: 2 }).map((ends) => ends.sort(compareVersions)),
  );

test('a pin is blamed only for versions that fail in any company, and the probes are bounded', () => {
  const worlds = fc.record({ terraform: rangeOf(RELEASES), a: rangeOf(VERSIONS), b: rangeOf(VERSIONS) });
  const kinds = new Set();
  fc.assert(
    fc.property(worlds, fc.subarray(RELEASES, { minLength: 1 }), (world, releases) => {
      const report = settle(releases, (versions) =>
        Object.entries(world).every(([subject, range]) => within(range, versions[subject])),
      );
      for (const run of [...report.cells, ...report.probes]) {
        const versionOf = (subject) => run.providers[subject]?.version ?? run.version;
        expect((run.blame ?? []).filter((subject) => within(world[subject], versionOf(subject)))).toEqual([]);
      }
      const isWhole = (subject) =>
        world[subject].join() === [0, -1].map((end) => (subject === 'terraform' ? RELEASES : VERSIONS).at(end)).join();
      expect(report.pins.filter(({ subject, standing }) => standing === 'too-loose' && isWhole(subject))).toEqual([]);
      const passes = report.cells.every(({ status }) => status === 'pass');
      expect(report.exitCode).toBe(passes && isWhole('a') && isWhole('b') ? 0 : 1);
      expect(report.probes.length).toBeLessThanOrEqual(report.exitCode === 0 ? 1 : 50);
      expect(report.cells.map(({ version }) => version)).toEqual(releases);
      for (const { kind } of report.findings) kinds.add(kind);
    }),
    { seed: 12, numRuns: 120 },
  );
  expect([...kinds].sort()).toEqual(['broken', 'too-loose']);
});

test('a minimum version is narrowed to the lowest version that passes', () => {
  for (const lowest of VERSIONS.slice(1)) {
    const report = settle(['1.9.8'], ({ b }) => compareVersions(b, lowest) >= 0);
    const pins = report.pins.filter(({ standing }) => standing === 'too-loose');
    expect(pins).toMatchObject([{ subject: 'b', suggested: `>= ${lowest}` }]);
    expect(report.findings).toMatchObject([{ message: 'b ">= 1.0" allows b 1.0.0, which fails at validate.' }]);
  }
});

test('a minimum version that fails by chance is flaky, and blames nothing', () => {
  const passes = (_, { probe, repeat }, step) => step !== 'plan' || (probe?.asks !== 'floor' && repeat !== 3);
  const report = settle(['1.9.8'], passes, { steps: ['init', 'validate', 'plan'] });
  expect(report.findings).toMatchObject([{ kind: 'flaky', message: expect.stringContaining('in 2 of 5 runs') }]);
  expect([report.exitCode, report.pins.filter(({ standing }) => standing === 'too-loose')]).toEqual([1, []]);
});

test('two minimum versions that fail only together are one finding, and neither gets a new one', () => {
  const report = settle(['1.9.8'], ({ a, b }) => a !== '1.0.0' || b !== '1.0.0');
  expect(report.findings).toMatchObject([
    { kind: 'too-loose', message: expect.stringContaining('a 1.0.0 with b 1.0.0') },
  ]);
  expect(report.pins.map(({ suggested }) => suggested)).toEqual(['>= 0.12', '>= 1.0', '>= 1.0']);
});
