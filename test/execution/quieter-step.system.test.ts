import { expect, test, vi } from 'vitest';
import { run } from '../../src/index.js';
import { cliEnvironment } from '../helpers/cli.js';
import { writeTree } from '../helpers/tree.js';

const verbose = vi.hoisted(() => ({ result: {}, runs: 0 }));

// No release does either on demand.
vi.mock('../../src/support/process.js', async (load) => {
  const real = await load();
  const runProcess = async (command, limits) => {
    if (!command.args.includes('-verbose')) return real.runProcess(command, limits);
    verbose.runs++;
    return { exitCode: 0, signal: null, timedOut: false, stdout: '', stderr: '', ...verbose.result };
  };
  return { ...real, runProcess };
});

test.each([
  ['crashes', { exitCode: 11, stderr: 'panic: cannot draw' }],
  ['prints too much', { stdout: '{"type":\n[99 bytes left out]\n}' }],
])('where test -verbose %s, the tests run again without it', async (_, result) => {
  Object.assign(verbose, { result, runs: 0 });
  const cwd = writeTree({ 'main.tf': 'resource "terraform_data" "a" {}\n', 'a.tftest.hcl': 'run "a" {}\n' });
  const options = { dirs: ['.'], terraform: ['1.15.5'], test: true, probes: false, cache: false };
  const { cells, scenarios } = await run({ ...options, cwd, env: cliEnvironment() });
  expect(cells).toMatchObject([{ status: 'pass', tests: [{ status: 'pass' }] }]);
  expect([verbose.runs, scenarios[0].blocks]).toMatchObject([1, [{ planned: true, tested: false }]]);
});
