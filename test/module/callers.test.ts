import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { scanHcl } from '../../src/hcl/scan.js';
import { findCallersFolder } from '../../src/module/callers.js';
import { writeTree } from '../helpers/tree.js';

const BACKEND = 'terraform {\n backend "s3" {}\n}';

test.each([
  ['an example', 'examples/a', 'modules/m', {}, 'examples'],
  ['a fixture', 'test/fixtures/a', 'modules/m', {}, 'test/fixtures'],
  ['a test of the module around it', 'modules/m/tests/a', 'modules/m', {}, 'modules/m/tests'],
  ['a Terratest folder', 'test/a', 'modules/m', { 'test/m_test.go': '' }, 'test'],
  ['a helper of terraform test', 'tests/setup', 'modules/m', { 'tests/a.tftest.hcl': '' }, 'tests'],
  ['an environment named test', 'envs/test', 'modules/m', {}, undefined],
  ['one that calls the top of the repository', 'envs/test', '.', {}, undefined],
  ['one at the top', 'testing/network', 'modules/m', {}, undefined],
  ['one with tests of its own', 'envs/test', 'modules/m', { 'envs/test/a.tftest.hcl': '' }, undefined],
  ['an example with a backend', 'examples/a', '.', { 'examples/a/main.tf': BACKEND }, undefined],
])('%s, %s, which calls %s', (_, dir, called, files, expected) => {
  const top = writeTree(files);
  const root = { dir: join(top, dir), files: [scanHcl('main.tf', files[`${dir}/main.tf`] ?? '')] };
  const found = findCallersFolder(top, { root, folders: [root, { dir: join(top, called) }] });
  expect(found && relative(top, found)).toBe(expected);
});
