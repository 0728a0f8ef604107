import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { copyFault } from '../helpers/faults.js';
import { writeTree } from '../helpers/tree.js';
import { copyFor } from '../helpers/working-copy.js';

/** Whether Terraform takes the first module call of a file for a local path, or for a package. */
const kindOf = ({ cwd }, file = 'main.tf') =>
  /source\W+?"\.\.?\//.test(readFileSync(join(cwd, file), 'utf8')) ? 'local' : 'package';

test.each([
  ['1.0.11', 'local'],
  ['1.1.0', 'package'],
  ['1.2.9', 'package'],
  ['1.3.0', 'local'],
  ['tofu@1.6.0', 'local'],
])('move-into-remote-module: the copy for %s calls the module as %s', async (version, kind) => {
  expect(kindOf(await copyFor(version, copyFault('move-into-remote-module')))).toBe(kind);
});

test.each([
  ['module.part.null_resource.a', 'null_resource.a', 'package'],
  ['module.old', 'module.part["a.b"].module.inner', 'package'],
  ['module.old', 'module.part', 'local'],
  ['module.part', 'module.part["a.b"]', 'local'],
  ['null_resource.a', 'module.other.null_resource.a', 'local'],
])('a move from %s to %s leaves the remote module %s on 1.2', async (from, to, kind) => {
  const cwd = copyFault('move-into-remote-module');
  const call = 'module "part" {\n  source = "acme/part/null"\n}\n';
  writeTree({ 'm/main.tf': `${call}moved {\n  from = ${from}\n  to = ${to}\n}\n` }, cwd);
  expect(kindOf(await copyFor('1.2.9', cwd))).toBe(kind);
  writeTree({ 'm/main.tf': call, 'm/moved.tf.json': JSON.stringify({ moved: [{ from, to }] }) }, cwd);
  expect(kindOf(await copyFor('1.2.9', cwd))).toBe(kind);
});

test('a move through a local module keeps the remote module behind it a package', async () => {
  const cwd = copyFault('move-into-remote-module');
  const moved = 'moved {\n  from = null_resource.a\n  to = module.own.module.part.null_resource.a\n}\n';
  writeTree(
    {
      'm/main.tf': `module "own" {\n  source = "./own"\n}\n${moved}`,
      'm/own/main.tf': 'module "part" {\n  source = "acme/part/null"\n}\n',
    },
    cwd,
  );
  const copy = await copyFor('1.2.9', cwd);
  expect([kindOf(copy), kindOf(copy, 'own/main.tf')]).toEqual(['local', 'package']);
});

const UNUSED = 'provider "registry.terraform.io/hashicorp/random" {\n  version = "3.9.0"\n}\n';

test.each([
  ['0.13.7', false],
  ['0.14.0', UNUSED],
  ['1.1.0', UNUSED],
  ['1.1.2', UNUSED],
  ['1.1.3', false],
  ['tofu@1.11.5', false],
])('stale-lock-entry: the lock file in the copy for %s is %j', async (version, text) => {
  const { cwd } = await copyFor(version, copyFault('stale-lock-entry'), { dirs: ['.'] });
  const path = join(cwd, '.terraform.lock.hcl');
  expect(existsSync(path) && readFileSync(path, 'utf8')).toBe(text);
});
