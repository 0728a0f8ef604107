import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli, cliJson, verdicts } from '../helpers/cli.js';
import { copyFault } from '../helpers/faults.js';
import { call } from '../helpers/module-tree.js';
import { writeTree } from '../helpers/tree.js';
import { git, repositoryOf } from '../helpers/upgrades.js';

const pinned = (text = '') => `terraform {\n  required_version = ">= 1.3.9"\n}\n${text}\n`;
const FROM_1_5 = 'output "o" { value = strcontains("a", "a") }';
const pinIn = (cwd, dir) => /required_version = "(.*)"/.exec(readFileSync(join(cwd, dir, 'main.tf'), 'utf8'))[1];

test('workspace-per-env: one run covers both workspaces, and repro finds each', async () => {
  const matrix =
    'terraform: [0.12.31, 1.15.5]\nscenarios:\n  - { path: ., name: app, workspaces: [staging, production] }\n';
  const cwd = writeTree({ 'matrix.yml': matrix }, copyFault('workspace-per-env'));
  const { report } = await cliJson(['run', '--apply', '--shard', '1/1'], { cwd });
  expect(
    report.cells.map(({ id, scenario, status }) => [
      scenario,
      status,
      String(report.plans[id].values['output.size'].value),
    ]),
  ).toEqual(
    ['staging 1', 'staging 1', 'production 3', 'production 3'].map((text) => [
      `app:${text.split(' ')[0]}`,
      'pass',
      text.at(-1),
    ]),
  );
  expect(
    (await cli(['repro', 'app:production', '1.15.5', '--', 'console'], { cwd, input: 'terraform.workspace' })).stdout,
  ).toBe('"production"\n');
});

test('eachVarFile gives a scenario for each file', async () => {
  const cwd = writeTree({
    'matrix.yml': 'terraform: [1.9.8]\nscenarios:\n  - { path: app, eachVarFile: env/*.tfvars }\n',
    'app/main.tf': 'variable "n" {}\noutput "o" { value = tonumber(var.n) }',
    'app/env/dev.tfvars': 'n = "1"',
    'app/env/prod.tfvars': 'n = "x"',
  });
  expect(verdicts((await cliJson(['run', '--no-probes', '--scenario', 'app'], { cwd })).report)).toEqual({
    'app:dev/terraform@1.9.8': 'pass',
    'app:prod/terraform@1.9.8': 'fail at plan',
  });
});

test('the full report has a line for each release, and names its repository', async () => {
  const root = pinned(call('m', '../shared'));
  const cwd = repositoryOf(
    { 'a/main.tf': root, 'b/main.tf': root, 'c/main.tf': pinned(), 'shared/main.tf': FROM_1_5 },
    {},
  );
  git(cwd, 'remote', 'add', 'origin', 'https://me:CANARY@example.com/acme/infra.git');
  const { report, text } = await cliJson(['run', 'a', 'b', 'c', '--terraform', '1.3.9,1.5.7', '--verbose'], { cwd });
  expect(text).toMatch(
    /By release ✗ Terraform 1\.3\.9: 1 of 3 pass, 2 fail Call to unknown function .* at shared\/main\.tf:1: 2 scenarios \(a, b\) ✓ Terraform 1\.5\.7: 3 of 3 pass/,
  );
  expect(report.origin).toEqual({
    repository: 'acme/infra',
    commit: git(cwd, 'rev-parse', '--short=12', 'HEAD').trim(),
    folder: '.',
  });
});

describe('pin --write', () => {
  test("write-leaves-examples: the example's pin moves with the module's", async () => {
    const cwd = copyFault('write-leaves-examples');
    const { code } = await cli(['pin', '--terraform', '1.5.7,1.8.5,1.9.8', '--write'], { cwd });
    expect([code, pinIn(cwd, '.'), pinIn(cwd, 'examples/basic')]).toEqual([0, '>= 1.9.8', '>= 1.9.8']);
  });

  test('names each caller that it leaves behind', async () => {
    const caller = (more) => pinned(call('m', '../..') + more);
    const cwd = writeTree({
      'matrix.yml': 'scenarios: [., examples/newer, live/prod]',
      'main.tf': pinned(FROM_1_5),
      'examples/newer/main.tf': caller('locals { t = "a" }\noutput "o" { value = templatestring(local.t, {}) }'),
      'examples/unlisted/main.tf': caller(''),
      'live/prod/main.tf': caller(''),
    });
    const { text } = await cli(['pin', '--terraform', '1.3.9,1.5.7,1.9.8', '--write'], { cwd });
    expect(text.match(/(?<=Not changed: ).*?, because it \w+ \w+ \w+/g)).toEqual([
      expect.stringMatching(/examples\/unlisted.*was not run/),
      expect.stringMatching(/examples\/newer.*does not pass/),
      expect.stringMatching(/live\/prod.*is not an/),
    ]);
    expect(['.', 'examples/newer', 'live/prod'].map((dir) => pinIn(cwd, dir))).toEqual([
      '>= 1.5.7',
      '>= 1.3.9',
      '>= 1.3.9',
    ]);
  });

  test('takes several folders, and a module that one of them calls keeps its own pin', async () => {
    const cwd = writeTree({ 'a/main.tf': pinned(call('b', '../b') + FROM_1_5), 'b/main.tf': pinned() });
    const { code, report } = await cliJson(['pin', 'b', 'a', '--terraform', '1.3.9,1.5.7', '--write'], { cwd });
    expect([code, pinIn(cwd, 'a'), pinIn(cwd, 'b'), report.pins.map(({ dir }) => dir)]).toEqual([
      0,
      '>= 1.5.7',
      '>= 1.3.9',
      ['b', 'a'],
    ]);
  });
});
