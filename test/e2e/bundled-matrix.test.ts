import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { cli, cliJson, firstError, verdicts } from '../helpers/cli.js';
import { projectDir, testSource } from '../helpers/environment.js';
import { snapshotTree } from '../helpers/processes.js';
import { slowTest } from '../helpers/sample.js';

describe('matrix.yml', () => {
  const scenarios = join(projectDir, 'scenarios');
  const before = snapshotTree(scenarios);
  let run = { code: -1, report: { cells: [], hazards: [] } };
  const cellsOf = (name) => run.report.cells.filter((cell) => cell.scenario === name && cell.reason === null);
  beforeAll(async () => {
    run = await cliJson(['run', '--allow-missing']);
  });

  test('backs its pins, and leaves the scenarios as they were', () => {
    expect(run.code).toBe(0);
    expect(snapshotTree(scenarios)).toEqual(before);
    for (const cell of run.report.cells.filter(({ reason }) => !reason)) {
      expect(cell).toMatchObject({ source: testSource, sha256: expect.stringMatching(/^[0-9a-f]{64}$/) });
    }
  });

  slowTest('gives the same results without the sandbox', async () => {
    const { report } = await cliJson(['run', '--allow-missing', '--sandbox', 'off']);
    const results = ({ cells }) =>
      cells.map(({ id, status, providers, diagnostics, resources }) => [id, status, providers, diagnostics, resources]);
    expect(results(report)).toEqual(results(run.report));
  });

  test.runIf(testSource === 'conda-forge')('shows releases that cannot be had, with no stand-in', () => {
    const untested = run.report.cells.filter(({ reason }) => reason);
    expect([
      ...new Set(
        untested.map(({ selector, version, reason, sha256 }) => [selector, version, reason.code, sha256].join()),
      ),
    ]).toEqual(['1.0.x,1.0.11,unavailable,', '1.1.0,1.1.0,unavailable,']);
  });

  test('quoted argument names plan on 0.11 and fail later, at the right line', () => {
    const [first, ...later] = cellsOf('quoted-argument-names');
    expect(first).toMatchObject({
      selector: '0.11',
      status: 'pass',
      resources: 2,
      providers: { vsphere: { mode: 'inferred' } },
    });
    expect(later.length).toBeGreaterThan(4);
    for (const cell of later) {
      expect(cell).toMatchObject({ status: 'fail', pin: 'excludes' });
      expect(firstError(cell)).toMatchObject({ file: 'scenarios/quoted-argument-names/machine/main.tf', line: 28 });
    }
  });

  test('the mocked module plans the same resources on every release', () => {
    expect(new Set(cellsOf('mocked-network').map(({ status, resources }) => `${status} ${resources}`))).toEqual(
      new Set(['pass 4']),
    );
  });

  test('kubernetes 1.11.0 fails at plan and 1.11.1 passes, on four releases', () => {
    const results = cellsOf('kubernetes-provider').map(
      ({ providers, status, step }) => `${providers.kubernetes.version} ${status} ${step}`,
    );
    expect(results.sort()).toEqual([...Array(4).fill('1.11.0 fail plan'), ...Array(4).fill('1.11.1 pass plan')]);
  });

  test('the upload to $HOME passes on 0.13 and fails from 1.1, by the apply itself', () => {
    const [passing, ...later] = cellsOf('sub-module-pins').slice(2);
    expect([passing.status, passing.step, run.report.hazards]).toEqual(['pass', 'destroy', []]);
    const failing = later.filter(({ selector }) => selector !== '1.0.x');
    expect(failing.length).toBeGreaterThan(3);
    for (const cell of failing) {
      expect(cell).toMatchObject({ status: 'fail', step: 'apply', expected: true });
      expect(firstError(cell)).toMatchObject({ file: 'scenarios/sub-module-pins/modules/bastion/main.tf', line: 10 });
    }
  });

  test('without apply, that upload is a hazard', async () => {
    const { report } = await cliJson(['run', '--scenario', 'sub-*', '--steps', 'plan', '--terraform', '0.13.7,1.3.9']);
    expect(report.hazards).toMatchObject([
      { id: 'provisioner-remote-path', file: 'scenarios/sub-module-pins/modules/bastion/main.tf', line: 12 },
    ]);
  });
});

test("--pin '<= 0.11' shuts out 0.11.14", async () => {
  const { code, text } = await cli([
    'run',
    '--scenario',
    'quoted-*',
    '--terraform',
    '0.11.14,0.12.31',
    '--pin',
    '<= 0.11',
  ]);
  expect(code).toBe(1);
  expect(text).toMatch(/excludes[^.]*0\.11\.14/);
});

test.each([
  ['~> 1.10, != 1.11.0', 0],
  ['~> 1.10', 1],
])('the provider pin %s gives exit code %i', async (pin, exitCode) => {
  const { code } = await cli([
    'run',
    '--scenario',
    'kubernetes-*',
    '--terraform',
    '1.15.5',
    '--provider-pin',
    `kubernetes=${pin}`,
  ]);
  expect(code).toBe(exitCode);
});

test('the stub with TLS stands in for reattach', async () => {
  const { report } = await cliJson(['run', '--scenario', 'mocked-network', '--terraform', '0.12.31'], {
    env: { TFMATRIX_FORCE_STUB: '1' },
  });
  expect(verdicts(report)).toEqual({ 'mocked-network/terraform@0.12.31': 'pass' });
});
