import { expect, test } from 'vitest';
import { cliJson, verdicts } from '../helpers/cli.js';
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
