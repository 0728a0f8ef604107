import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withSession } from '../../src/commands/session.js';
import { KnownFunctions } from '../../src/execution/known-functions.js';
import { realBinary } from '../helpers/binaries.js';
import { cliEnvironment } from '../helpers/cli.js';
import { writeTree } from '../helpers/tree.js';

const FILES = {
  'a/main.tf': 'variable "a" { description = "${prose()}" }\noutput "a" { value = "${upper(strcontains(list()))}" }\n',
  'b/main.tf.json': JSON.stringify({ output: { b: { value: ['prose(s)', '${try(lower("a(b)"))}'] } } }),
};

/** Asks for both folders at once, in two runs that share a cache, through a script that counts its starts. */
async function askTwice(version, command) {
  const cwd = writeTree(FILES);
  const [path, log] = [join(cwd, 'binary'), join(cwd, 'log')];
  writeTree({ binary: `#!/bin/sh\nprintf x >> '${log}'\n${command}\n` }, cwd);
  chmodSync(path, 0o755);
  const notices = [];
  const lacks = await withSession({ cwd, dirs: ['a', 'b'], env: cliEnvironment() }, async (session) => {
    const { supplies, scenarios, signal } = session;
    const emit = ({ message }) => notices.push(message);
    const options = { cacheDir: join(cwd, 'cache'), jobs: 2, timeoutMs: 60_000, env: process.env, signal, emit };
    const ask = async () => {
      const known = new KnownFunctions({ ...options, reuse: false }, supplies);
      const phases = scenarios.map((prepared) => ({ prepared, release: { tool: 'terraform', version } }));
      const calls = await Promise.all(
        phases.map((phase) => known.findUnknown(phase, { path, sha256: 'abc' }, async () => {})),
      );
      return calls.flat().map(({ name }) => name);
    };
    return [await ask(), await ask()];
  });
  return { lacks, starts: readFileSync(log, 'utf8').length, notices };
}

test.each([
  ['0.11.14', ['strcontains', 'try']],
  ['0.12.31', ['strcontains']],
  ['1.15.5', ['list']],
])('%s lacks %j, and is asked once', async (version, names) => {
  const { path } = await realBinary('terraform', version);
  expect(await askTwice(version, `exec '${path}' "$@"`)).toEqual({ lacks: [names, names], starts: 1, notices: [] });
});

test('a binary that gives no answer is named, and asked again in the next run', async () => {
  const notice = expect.stringContaining('terraform 1.5.7 did not say');
  expect(await askTwice('1.5.7', 'exit 1')).toEqual({ lacks: [[], []], starts: 2, notices: [notice, notice] });
});
