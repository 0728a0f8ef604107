import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { copyFault } from '../helpers/faults.js';
import { slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';
import { outcomes, upgrade } from '../helpers/upgrades.js';

const SIDES = '--from terraform=1.9.8 --to terraform=1.15.5 --no-probes';
const row = () => copyFault('state-keys-and-encodings');
const stateIn = (cwd) => readFileSync(join(cwd, 'state.json'), 'utf8');

test('state-keys-and-encodings', async () => {
  const cwd = row();
  const marked = `\ufeff${stateIn(cwd)}`;
  writeTree({ 'marked.json': marked, 'wide.json': Buffer.from(marked, 'utf16le') }, cwd);
  for (const name of ['state.json', 'marked.json', 'wide.json']) {
    const run = await upgrade(cwd, `. --state ${name} ${SIDES} --verbose`);
    expect(outcomes(run)[0].split('; ')).toEqual([
      'destroys',
      'delete module.tenant["(sensitive 3)"].terraform_data.x',
      'delete terraform_data.users["(sensitive 1)"]',
      'delete terraform_data.users["(sensitive 2)"]',
    ]);
    expect(run.report.upgrades[0].stateWrittenBy).toEqual({ terraform: '1.9.8' });
    expect(run.text).toContain('written by Terraform 1.9.8');
    expect(run.text).not.toContain('CANARY');
  }
});

describe('a state that the old side refuses too is not the failure of the new one', () => {
  test.each([SIDES, '--to terraform=1.15.5 --no-probes'])('%s', async (sides) => {
    const cwd = row();
    writeTree({ 'state.json': stateIn(cwd).replace('"version":4', '"version":5') }, cwd);
    const run = await upgrade(cwd, `. --state state.json ${sides}`);
    expect([run.code, ...outcomes(run)]).toEqual([3, 'untested: old-side']);
  });

  test('but one that only the new side refuses is', async () => {
    const run = await upgrade(row(), '. --state state.json --from terraform=1.9.8 --to terraform=0.13.7 --no-probes');
    expect([run.code, ...outcomes(run)]).toEqual([1, 'fail at init']);
  });
});

test('an error does not repeat a value of the state that the module has encoded', async () => {
  const cwd = writeTree({ 'more.tf': 'output "o" { value = tonumber(strrev(terraform_data.db.id)) }' }, row());
  const run = await upgrade(cwd, '. --state state.json --to terraform=1.15.5 --no-probes --verbose');
  expect([outcomes(run), run.text.includes('cannot convert'), run.text.includes('YRANAC')]).toEqual([
    ['fail at plan'],
    true,
    false,
  ]);
});

slowTest('a new default is listed with its instance key masked', async () => {
  const cwd = copyFault('new-default-never-sticks');
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  const files = {
    'main.tf': read('main.tf').replace('{', '{\n for_each = toset([upper("canary")])'),
    'state.json': read('deployed.tfstate.json').replace('"schema_version"', '"index_key": "CANARY", "schema_version"'),
  };
  const words = '. --state state.json --from terraform=1.15.5,google=4.12.0 --to google=4.13.0 --verbose';
  const { report, text } = await upgrade(writeTree(files, cwd), words);
  expect(report.upgrades[0].newDefaults[0].address).toBe('google_compute_router.this["(sensitive 1)"]');
  expect(text).not.toContain('CANARY');
});
