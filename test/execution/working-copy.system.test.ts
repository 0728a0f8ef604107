import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runBare } from '../helpers/bare.js';
import { copyFault } from '../helpers/faults.js';
import { writeTree } from '../helpers/tree.js';
import { copyFor } from '../helpers/working-copy.js';

// 1.3.9 installs modules and reads lock files as 1.1 and 1.2 do. It only lacks their refusals.

test('Terraform installs a remote module of the copy for 1.2 as a package, with the modules that it calls', async () => {
  const call = (name, source) => `module "${name}" {\n  source = "${source}"\n}\n`;
  const project = writeTree({
    'matrix.yml':
      'version: 1\nterraform: [1.2.9]\nmodules: { a/part/null: ./part, a/inner/null: ./inner }\nscenarios: [m]\n',
    // Terraform links the first use of a package, and copies it for the second.
    'm/main.tf': call('one', './own') + call('two', './own'),
    'm/own/main.tf': `${call('part', 'a/part/null')}moved {\n  from = module.inner\n  to = module.part.module.inner\n}\n`,
    'part/main.tf': call('inner', 'a/inner/null'),
    'inner/main.tf': 'output "a" {\n  value = file("${path.module}/a.txt")\n}\n',
    'inner/a.txt': 'a',
  });
  const { cwd } = await copyFor('1.2.9', project);
  expect(await runBare('terraform', '1.3.9', cwd)).toBe('pass');
  const { Modules } = JSON.parse(readFileSync(join(cwd, '.terraform/modules/modules.json'), 'utf8'));
  const packages = Modules.filter(({ Source }) => Source.startsWith('file:///')).map(({ Key }) => Key);
  expect(packages.sort()).toEqual(['one.part', 'two.part']);
});

test('Terraform reads the unused lock entry in the copy for 1.1.0', async () => {
  const project = writeTree({ 'main.tf': 'output "a" {\n  value = 1\n}\n' }, copyFault('stale-lock-entry'));
  const { cwd } = await copyFor('1.1.0', project, { dirs: ['.'] });
  const readLock = () => readFileSync(join(cwd, '.terraform.lock.hcl'), 'utf8');
  expect(readLock()).toContain('hashicorp/random');
  expect(await runBare('terraform', '1.3.9', cwd)).toBe('pass');
  expect(readLock()).not.toContain('hashicorp/random');
});
