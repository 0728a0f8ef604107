import { spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cliEnvironment, cliPath } from '../helpers/cli.js';
import { projectDir, temporaryDir } from '../helpers/environment.js';
import { writeTree } from '../helpers/tree.js';

const read = (path) => readFileSync(join(projectDir, path), 'utf8');
const unwrap = (text) => text.replace(/\s+/g, ' ').trim();

/** Saves the files of a page and types its commands. Each line shown must be printed. Gives the exit codes. */
function follow(page, cwd) {
  const bin = writeTree({ tfmatrix: `#!/bin/sh\nexec '${process.execPath}' '${cliPath}' "$@"\n` });
  chmodSync(join(bin, 'tfmatrix'), 0o755);
  const config = join(writeTree({ git: '[user]\nname = a\nemail = a@example.com\n' }), 'git');
  const env = cliEnvironment({ PATH: `${bin}:${process.env.PATH}`, GIT_CONFIG_GLOBAL: config });
  const codes = [];
  for (const [, file, kind, text] of read(page).matchAll(/(?:this as\s`(\S+)`:\n\n)?```(\w+)\n(.*?)```/gs)) {
    if (file) writeTree({ [file]: text }, cwd);
    for (const typed of kind === 'console' ? text.split(/^\$ /m).slice(1) : []) {
      const [command, ...shown] = typed.trim().split('\n');
      const { status, stdout, stderr } = spawnSync('sh', ['-c', command], { cwd, env, encoding: 'utf8' });
      for (const line of shown) expect(unwrap(stdout + stderr), command).toContain(unwrap(line));
      codes.push(status);
    }
  }
  return codes;
}

test('the tutorial', () => {
  const cwd = join(temporaryDir(), 'pet');
  mkdirSync(cwd);
  expect(follow('docs/tutorial.md', cwd)).toEqual([1, 1, 0, 0, 0, 0, 0, 0, 1, 0]);
});

test("the README's result", () => expect(follow('README.md', projectDir)).toEqual([1]));
