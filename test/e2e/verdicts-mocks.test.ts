import { expect, test } from 'vitest';
import { isOnOffer } from '../helpers/binaries.js';
import { cliJson, firstError, verdicts } from '../helpers/cli.js';
import { testSource } from '../helpers/environment.js';
import { copyFault } from '../helpers/faults.js';

async function run(name, ...args) {
  const { code, report } = await cliJson(['run', ...args, '--no-probes'], { cwd: copyFault(name) });
  return { code, report, results: Object.values(verdicts(report)) };
}

test('supply-block-breaks-run: given keys are laid over a mocked map', async () => {
  expect(await run('supply-block-breaks-run', '--terraform', '1.5.7')).toMatchObject({ code: 0, results: ['pass'] });
});

test('remote-state-object-untested: an output has the type of the variable that it is passed to', async () => {
  const outcome = await run('remote-state-object-untested', '.', '--terraform', '1.15.5');
  expect(outcome).toMatchObject({ code: 0, results: ['pass'] });
});

test("provider-settings-conflict: the real provider validates the module's provider block", async () => {
  const flags = ['--terraform', '1.15.5', '--provider', 'kubernetes=2.20.0,2.21.0,2.21.1'];
  const { code, report, results } = await run('provider-settings-conflict', '.', ...flags);
  expect([code, ...results]).toEqual([1, 'pass', 'fail at plan', 'pass']);
  expect(firstError(report.cells[1])).toMatchObject({ line: 10, detail: '"host": conflicts with config_path' });
});

test.for([
  ['1.0.11', 'fail at plan'],
  ['1.1.0', 'fail at plan'],
  ['1.2.9', 'pass'],
  ['1.3.9', 'pass'],
])("protocol-6-legacy-plan: on %s the real provider's plan gives %s", async ([version, result], { skip }) => {
  skip(!(await isOnOffer(`terraform@${version}`)), `${testSource} has no Terraform ${version}`);
  const { report, results } = await run('protocol-6-legacy-plan', '.', '--terraform', version);
  expect(results).toEqual([result]);
  expect(report.cells[0].providers.kubernetes.plan).toBe('real');
  expect(firstError(report.cells[0])?.summary).toBe(result === 'pass' ? undefined : 'Provider produced invalid plan');
});
