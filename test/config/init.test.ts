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
    ['.', 'examples/a', 'examples/group/b #1', 'modules/m/examples/c'],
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
