import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runBare } from '../helpers/bare.js';
import { cliJson, firstError } from '../helpers/cli.js';
import { NEW, OLD, writeHiddenFaults } from '../helpers/hidden-faults.js';
import { isAll } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';

const MODULES = writeHiddenFaults(isAll ? 40 : 2, Number(process.env.TFMATRIX_TEST_SEED ?? 1));
const NAMES = MODULES.map((_, index) => `m${index}`);
const HALF_AN_HOUR = 1_800_000;

async function runAll(side) {
  const cwd = writeTree({});
  for (const [index, name] of NAMES.entries()) writeTree(MODULES[index][side], join(cwd, name));
  const result = await cliJson(['run', ...NAMES, '--terraform', `${OLD},${NEW}`], { cwd });
  // The defaults show nothing.
  expect(result.report.cells.map(({ status }) => status)).toEqual(NAMES.flatMap(() => ['pass', 'pass']));
  return { ...result, cwd };
}

test('at least 95% of the faults behind random conditions are found', { timeout: HALF_AN_HOUR }, async () => {
  const { report, cwd } = await runAll('faulty');
  const missed = [];
  for (const [index, name] of NAMES.entries()) {
    const { failsOn, faulty } = MODULES[index];
    const told = report.findings.flatMap(({ severity, cells }) => (severity === 'error' ? cells : []));
    const failure = report.probes.find(
      (probe) => probe.scenario === name && probe.version === failsOn && told.includes(probe.id),
    );
    if (!failure) {
      missed.push(`# ${name}\n${Object.values(faulty).join('\n')}`);
      continue;
    }
    expect(firstError(failure), name).toMatchObject({ block: 'terraform_data.hidden', argument: 'input' });
    const dir = writeTree({ 'found.auto.tfvars.json': JSON.stringify(failure.vars) }, join(cwd, name));
    expect(await runBare('terraform', failsOn, dir), name).toBe('fail at plan');
  }
  console.info(`Found ${NAMES.length - missed.length} of ${NAMES.length} faults.\n${missed.join('\n')}`);
  expect(missed.length / NAMES.length).toBeLessThanOrEqual(0.05);
});

test('their twins without the fault all pass', { timeout: HALF_AN_HOUR }, async () => {
  const { code, report } = await runAll('twin');
  expect([code, report.probes.flatMap(({ status, repro }) => (status === 'pass' ? [] : repro))]).toEqual([0, []]);
});
