import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { initMatrix } from '../../src/commands/init.js';
import { loadMatrix } from '../../src/config/load.js';
import { writeTree } from '../helpers/tree.js';
import { refusal } from './support.js';

test.each([
  [['.'], ['.']],
  [
    [
      '.',
      'examples/a',
      'examples/a/part',
      'examples/group/b #1',
      'modules/m',
      'modules/m/examples/c',
      '.terraform/examples/x',
    ],
    ['.', 'examples/a', 'examples/group/b #1', 'modules/m', 'modules/m/examples/c'],
  ],
  [
    ['modules/a', 'modules/b', 'test/fixture'],
    ['modules/a', 'modules/b'],
  ],
  [
    ['true', 'true/child', '1.10'],
    ['1.10', 'true'],
  ],
])('in %j lists %j, in a file that loads', async (folders, scenarios) => {
  const dir = writeTree(Object.fromEntries(folders.map((folder) => [`${folder}/main.tf`, ''])));
  expect(await initMatrix(dir)).toEqual({ file: join(dir, 'matrix.yml'), scenarios });
  const matrix = await loadMatrix({ cwd: dir });
  expect(matrix.scenarios.map((scenario) => scenario.dir)).toEqual(scenarios.map((path) => join(dir, path)));
});

test.each(['examples', '_examples'])('lists a module that only a folder in %s calls', async (name) => {
  const dir = writeTree({
    'modules/m/main.tf': '',
    [`${name}/a/main.tf`]: 'module "m" { source = "../../modules/m" }',
  });
  expect((await initMatrix(dir)).scenarios).toEqual([`${name}/a`, 'modules/m']);
});

test('lists a module that only an example calls, and not one that a module calls', async () => {
  const call = (source) => `module "m" { source = "${source}" }`;
  const dir = writeTree({
    'main.tf': call('./modules/child'),
    'examples/a/main.tf': call('../../modules/published'),
    'modules/child/main.tf': '',
    'modules/published/main.tf': '',
  });
  expect((await initMatrix(dir)).scenarios).toEqual(['.', 'examples/a', 'modules/published']);
});

test.each(['matrix.yml', 'matrix.yaml'])('leaves an existing %s alone', async (name) => {
  const dir = writeTree({ 'main.tf': '', [name]: 'mine' });
  expect(await refusal(initMatrix(dir))).toContain(`${name} already exists`);
  expect(readFileSync(join(dir, name), 'utf8')).toBe('mine');
});

test('refuses a folder with no Terraform files', async () => {
  expect(await refusal(initMatrix(writeTree({ 'README.md': '' })))).toContain('no Terraform files');
});

test('lists neither links within the project nor cached modules', async () => {
  const dir = writeTree({ 'examples/a/main.tf': '', 'cache/tfmatrix-v1/modules/1/examples/b/main.tf': '' });
  symlinkSync('.', join(dir, 'self'));
  expect((await initMatrix(dir)).scenarios).toEqual(['examples/a']);
});

test('in a large repository it writes globs, tells roots from modules, and finds the variable files', async () => {
  const root = 'terraform {\n  backend "s3" {}\n}\nmodule "m" { source = "../../../modules/m0" }';
  const range = (length, entry) => Object.fromEntries(Array.from({ length }, (_, index) => entry(index)));
  const dir = writeTree({
    ...range(30, (index) => [`live/team${index % 3}/app${index}/main.tf`, root]),
    ...range(2, (index) => [`modules/m${index}/main.tf`, '']),
    ...range(2, (index) => [`live/team0/app0/env/e${index}.tfvars`, '']),
    ...Object.fromEntries(
      ['terraform.tfvars', 'example.tfvars', 'backend.tfvars', 'prod.backend.tfvars', 'backends/prod.tfvars'].map(
        (name) => [`live/team1/app1/${name}`, ''],
      ),
    ),
    'live/team0/app0/test/broken/main.tf': '',
  });
  await initMatrix(dir);
  expect(readFileSync(join(dir, 'matrix.yml'), 'utf8').split('scenarios:\n')[1]).toBe(
    '  - path: live/*/*\n    eachVarFile: env/*.tfvars\n  - modules/m1\n',
  );
  expect(
    (await loadMatrix({ cwd: dir })).scenarios.map(({ name }) => name).filter((name) => /^app[01]\b/.test(name)),
  ).toEqual(['app0:e0', 'app0:e1', 'app1']);
});

test.each([
  ['workspaces: [a, b], eachVarFile: "*.tfvars"', ['s:a a a', 's:b b b']],
  ['workspaces: [x], eachVarFile: "*.tfvars"', ['s:x:a x a', 's:x:b x b']],
  ['workspaces: [x, x]', ['s:x x ']],
])('%s gives %j', async (keys, scenarios) => {
  const cwd = writeTree({
    'main.tf': '',
    'a.tfvars': '',
    'b.tfvars': '',
    'matrix.yml': `scenarios: [{ path: ., name: s, ${keys} }]`,
  });
  const found = (await loadMatrix({ cwd })).scenarios;
  expect(
    found.map(({ name, workspace, varFiles }) => `${name} ${workspace} ${varFiles.map((path) => path.at(-8))}`),
  ).toEqual(scenarios);
});

test.each([
  ['eachVarFile: env/*.tfvars', 'matrix.yml:1: "env/*.tfvars" matches no variable file'],
  ['workspaces: [../a]', 'a workspace is named with'],
])('%s is refused', async (keys, message) => {
  expect(
    await refusal(loadMatrix({ cwd: writeTree({ 'main.tf': '', 'matrix.yml': `scenarios: [{ path: ., ${keys} }]` }) })),
  ).toContain(message);
});
