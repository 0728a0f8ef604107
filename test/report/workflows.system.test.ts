import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { projectDir } from '../helpers/environment.js';
import { writeTree } from '../helpers/tree.js';
import { optionalProgram } from './readers.js';

const actionlint = optionalProgram(['actionlint']);
const read = (path) => readFileSync(join(projectDir, path), 'utf8');

test.skipIf(!actionlint)("actionlint accepts this repository's workflows and those in the docs", () => {
  const own = readdirSync(join(projectDir, '.github/workflows')).map((name) => read(`.github/workflows/${name}`));
  // As a local action, its inputs and outputs are checked too.
  const examples = [...(read('docs/ci.md') + read('docs/tutorial.md')).matchAll(/```yaml\n(.*?)```/gs)].map(
    ([, yaml]) => yaml.replaceAll('OWNER/tfmatrix@main', './'),
  );
  expect(examples).toHaveLength(3);
  const workflows = [...own, ...examples].map((text, index) => [`.github/workflows/${index}.yml`, text]);
  const cwd = writeTree({ '.git/HEAD': '', 'action.yml': read('action.yml'), ...Object.fromEntries(workflows) });
  const { status, stdout, stderr } = spawnSync(actionlint, { cwd, encoding: 'utf8' });
  expect({ status, output: stdout + stderr }).toEqual({ status: 0, output: '' });
});
