import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadMatrix } from '../../src/config/load.js';
import { createCellJob } from '../../src/matrix/cell-job.js';
import { createPrepareContext, prepareScenario } from '../../src/matrix/prepare.js';
import { findRequiredProviders } from '../../src/providers/required.js';
import { judge } from '../../src/verdict/judge.js';
import { compareVersions } from '../../src/versions/version.js';
import { writeTree } from '../helpers/tree.js';
import { observe } from './fixtures.js';

const RELEASES = ['0.12.31', '0.13.7', '1.3.9', '1.5.7', '1.9.8', '1.15.5'];
const VERSIONS = ['1.0.0', '1.1.0', '2.0.0', '2.1.0', '2.2.0', '3.0.0', '3.1.0', '4.0.0'];
const MAIN = `terraform {
  required_version = ">= 0.12"
  required_providers {
    a = ">= 1.0"
    b = ">= 1.0"
  }
}
resource "a_thing" "x" { n = b_thing.x.id }
resource "b_thing" "x" {}
`;
const listing = (versions) => ({ released: versions, obtainable: versions, official: 'answered', protocols: {} });
const listings = new Map([
  ['terraform', listing(RELEASES)],
  ...['a', 'b'].map((name) => [`registry.terraform.io/hashicorp/${name}`, listing(VERSIONS)]),
]);
const STEPS = ['init', 'validate'];

async function prepare() {
  const { scenarios, baseDir } = await loadMatrix({ cwd: writeTree({ 'main.tf': MAIN }), dirs: ['.'] });
  return prepareScenario(scenarios[0], createPrepareContext(baseDir, { env: {} }), STEPS);
}

/** The facts of a job in a world where `passes` says what works, and a provider that is not listed is the newest. */
function factsOf(job, passes) {
  const [{ release, listed }] = job.phases;
  const providers = findRequiredProviders(job.prepared.whole.tree, release).map((required) => ({
    required,
    obstacle: null,
    report: {
      version: listed[required.name] ?? VERSIONS.at(-1),
      mode: 'real',
      listed: required.name in listed,
      source: 'official',
      sha256: 'x',
    },
  }));
  const versions = {
    terraform: release.version,
    ...Object.fromEntries(providers.map(({ required, report }) => [required.name, report.version])),
  };
  const error = {
    severity: 'error',
    summary: 'Unsupported argument',
    detail: '',
    file: null,
    line: null,
    address: null,
  };
  const step = (name, ok) => ({
    step: name,
    uses: { providers: true },
    exitCode: ok ? 0 : 1,
    diagnostics: ok ? [] : [error],
    trouble: null,
  });
  const steps = [step('init', true), step('validate', passes(versions, job.probe))];
  return {
    job,
    supplied: [{ binary: { source: 'official', sha256: 'x' }, providers }],
    phases: [{ steps, plan: null, misfits: [], skipped: [], unchecked: [], log: '', durationMs: 1 }],
    trouble: null,
    runs: 1,
  };
}

function settle(prepared, releases, passes) {
  const jobs = releases.map((version) =>
    factsOf(createCellJob(prepared, { tool: 'terraform', version, providers: {}, selectors: {} }), passes),
  );
  const {
    cells: _cells,
    plans: _plans,
    ...observed
  } = observe([prepared.info], [], { releases: { terraform: RELEASES, a: VERSIONS, b: VERSIONS } });
  const ran = new Map();
  for (let round = 0; round < 60; round++) {
    const verdict = judge({ ...observed, jobs, reproCommand: () => null, probing: { ran, listings } });
    if (verdict.report) return { report: verdict.report, ran };
    for (const { job } of verdict.probes) ran.set(job.id, factsOf(job, passes));
  }
  throw new Error('the verdict never stops asking');
}

const within = ([low, high], version) => compareVersions(low, version) <= 0 && compareVersions(version, high) <= 0;
const rangeOf = (versions) =>
  fc.oneof(
    fc.constant([versions[0], versions.at(-1)]),
    fc.array(fc.constantFrom(...versions), { minLength: 2, maxLength: 2 }).map((ends) => ends.sort(compareVersions)),
  );

test('a pin is blamed only for versions that fail in any company, and the probes are bounded', async () => {
  const prepared = await prepare();
  const worlds = fc.record({ terraform: rangeOf(RELEASES), a: rangeOf(VERSIONS), b: rangeOf(VERSIONS) });
  const kinds = new Set();
  fc.assert(
    fc.property(worlds, fc.subarray(RELEASES, { minLength: 1 }), (world, releases) => {
      const { report, ran } = settle(prepared, releases, (versions) =>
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
      expect(ran.size).toBeLessThanOrEqual(report.exitCode === 0 ? 1 : 50);
      expect(report.cells.map(({ version }) => version)).toEqual(releases);
      for (const { kind } of report.findings) kinds.add(kind);
    }),
    { seed: 12, numRuns: 120 },
  );
  expect([...kinds].sort()).toEqual(['broken', 'too-loose']);
});

test('a floor is narrowed to the lowest version that passes', async () => {
  const prepared = await prepare();
  for (const lowest of VERSIONS.slice(1)) {
    const { report } = settle(prepared, ['1.9.8'], ({ b }) => compareVersions(b, lowest) >= 0);
    const pins = report.pins.filter(({ standing }) => standing === 'too-loose');
    expect(pins).toMatchObject([{ subject: 'b', suggested: `>= ${lowest}` }]);
    expect(report.findings).toMatchObject([{ message: 'b ">= 1.0" admits b 1.0.0, which fails at validate.' }]);
  }
});

test('a floor that fails by chance is flaky, and blames nothing', async () => {
  const { report } = settle(await prepare(), ['1.9.8'], (_versions, probe) => probe !== 0 && probe !== 3);
  expect(report.findings).toMatchObject([{ kind: 'flaky', message: expect.stringContaining('in 2 of 5 runs') }]);
  expect([report.exitCode, report.pins.filter(({ standing }) => standing === 'too-loose')]).toEqual([1, []]);
});

test('two floors that fail only together are one finding, and neither gets a new floor', async () => {
  const { report } = settle(await prepare(), ['1.9.8'], ({ a, b }) => a !== '1.0.0' || b !== '1.0.0');
  expect(report.findings).toMatchObject([
    { kind: 'too-loose', message: expect.stringContaining('a 1.0.0 with b 1.0.0') },
  ]);
  expect(report.pins.map(({ suggested }) => suggested)).toEqual(['>= 0.12', '>= 1.0', '>= 1.0']);
});
