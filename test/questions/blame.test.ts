import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createCellJob } from '../../src/matrix/cell-job.js';
import { checkMatrix } from '../../src/questions/matrix.js';
import { ScenarioRuns } from '../../src/questions/scenario-runs.js';
import { conclude } from '../../src/verdict/conclude.js';
import { observe as observeRuns } from '../../src/verdict/observe.js';
import { compareVersions } from '../../src/versions/version.js';
import { answer } from '../helpers/questions.js';
import { folder, observe, scenario } from '../verdict/fixtures.js';

const RELEASES = ['0.12.31', '0.13.7', '1.3.9', '1.5.7', '1.9.8', '1.15.5'];
const VERSIONS = ['1.0.0', '1.1.0', '2.0.0', '2.1.0', '2.2.0', '3.0.0', '3.1.0', '4.0.0'];
const PINS = ['>= 0.12', ...['a', 'b'].map((name) => ({ name, constraint: '>= 1.0' }))];
const INFO = scenario('m', [folder('m', PINS)], { steps: ['init', 'validate'] });
const NO_PINS = { core: null, providers: {} };

/** The record of a job in a world where `passes` says what works, and a provider that is not listed is the newest. */
function recordOf(job, passes) {
  const providers = ['a', 'b'].map((name) => ({
    name,
    address: { host: 'registry.terraform.io', namespace: 'hashicorp', type: name },
    version: job.providers[name] ?? VERSIONS.at(-1),
    mode: 'real',
    listed: name in job.providers,
    source: 'official',
    sha256: 'x',
    pins: [{ constraint: '>= 1.0', isLocal: true }],
  }));
  const versions = {
    terraform: job.version,
    ...Object.fromEntries(providers.map(({ name, version }) => [name, version])),
  };
  const trace = { dirs: ['m'], providers: ['a', 'b'], raisedBy: 'terraform', reachedBy: [] };
  const error = { severity: 'error', summary: 'Unsupported argument', detail: '', file: null, line: null, trace };
  const command = (step, ok) => ({
    step,
    uses: { providers: true },
    exitCode: ok ? 0 : 1,
    diagnostics: ok ? [] : [error],
    trouble: null,
  });
  const phase = {
    release: { tool: job.tool, version: job.version },
    binary: { source: 'official', sha256: 'x' },
    providers,
    commands: job.steps?.length === 0 ? [] : [command('init', true), command('validate', passes(versions, job))],
    ...{
      assumptions: [],
      undeclaredVariables: [],
      skippedProvisioners: [],
      misfits: [],
      plan: null,
      log: '',
      durationMs: 1,
    },
  };
  return {
    job,
    scenario: INFO,
    phases: [phase],
    trouble: null,
    runs: 1,
    expect: [],
    modes: {},
    unknownFunctions: [],
    repro: null,
  };
}

function settle(releases, passes) {
  const runs = new ScenarioRuns('m', { proposed: NO_PINS, triesValues: true });
  const jobs = releases.map((version) =>
    createCellJob('m', { tool: 'terraform', version, providers: {}, selectors: {} }),
  );
  answer(checkMatrix([runs], jobs, { probes: true }), (request) => {
    if (request.kind === 'run') return request.jobs.map((job) => recordOf(job, passes));
    const versions = request.of === 'terraform' ? RELEASES : VERSIONS;
    return { released: versions, obtainable: versions, official: 'answered', protocols: {} };
  });
  const known = { terraform: RELEASES, a: VERSIONS, b: VERSIONS };
  return conclude({ ...observe([INFO], [], { releases: known }), ...observeRuns([runs], NO_PINS) });
}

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
  const report = settle(['1.9.8'], (_versions, { probe, repeat }) => probe?.asks !== 'floor' && repeat !== 3);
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
