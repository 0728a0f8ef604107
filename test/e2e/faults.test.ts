import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, onTestFinished, test } from 'vitest';
import { cli, cliJson, startCli, verdicts } from '../helpers/cli.js';
import { projectDir, temporaryDir } from '../helpers/environment.js';
import { processesUsing, waitUntil } from '../helpers/processes.js';
import { startReleaseSite } from '../helpers/release-site.js';
import { slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';

const statuses = (report) => Object.values(verdicts(report));

/** A plan on real Terraform that hangs in a real provider's program, once it has made the file `started` in the cell. */
function startHangingPlan(...flags) {
  const tmp = temporaryDir();
  const cwd = writeTree({
    'main.tf': 'data "external" "a" {\n  program = ["sh", "-c", "touch started; sleep 600"]\n}\n',
  });
  const args = [
    'run',
    '.',
    '--terraform',
    '1.9.8,1.10.0',
    '--provider',
    'external=1.2.0',
    '--provider-mode',
    'external=real',
    '--jobs',
    '1',
    '--json',
    'out.json',
    ...flags,
  ];
  const running = startCli(args, { cwd, env: { TMPDIR: tmp } });
  return {
    ...running,
    tmp,
    cwd,
    hung: () => waitUntil(() => globSync('**/started', { cwd: tmp }).length > 0),
    report: () => JSON.parse(readFileSync(join(cwd, 'out.json'), 'utf8')),
  };
}

test.each(['SIGINT', 'SIGTERM'])('%s during a plan ends every child, clears up and still reports', async (signal) => {
  const run = startHangingPlan();
  await run.hung();
  expect(processesUsing(run.tmp).length).toBeGreaterThan(2);
  run.child.kill(signal);
  expect((await run.done).code).toBe(130);
  expect(statuses(run.report())).toEqual(['untested: interrupted', 'untested: interrupted']);
  await waitUntil(() => processesUsing(run.tmp).length === 0);
  expect(readdirSync(run.tmp)).toEqual([]);
});

test('after kill -9 the children go, and the next run clears the rest', async () => {
  const run = startHangingPlan();
  await run.hung();
  run.child.kill('SIGKILL');
  await waitUntil(() => processesUsing(run.tmp).length === 0);
  expect(readdirSync(run.tmp)).toHaveLength(1);
  const next = await cliJson(['run', '.', '--terraform', '1.9.8'], {
    cwd: writeTree({ 'main.tf': '' }),
    env: { TMPDIR: run.tmp },
  });
  expect([next.code, readdirSync(run.tmp)]).toEqual([0, []]);
});

slowTest('a hung provider times out', async () => {
  const run = startHangingPlan('--timeout', '3');
  expect((await run.done).code).toBe(3);
  expect(statuses(run.report())).toEqual(['untested: timeout', 'untested: timeout']);
  await waitUntil(() => processesUsing(run.tmp).length === 0);
});

test('Ctrl-C during a download or a listing still reports, and stores nothing', async () => {
  const site = await startReleaseSite({ terraform: ['0.11.14'] });
  onTestFinished(() => site.close());
  for (const [ending, selector] of [
    ['.zip', '0.11.14'],
    ['index.json', 'latest'],
  ]) {
    site.fail(ending, 'stall');
    const [asked, env] = [site.count(ending), { ...site.env, TFMATRIX_CACHE_DIR: temporaryDir() }];
    const run = startCli(['run', '.', '--terraform', selector, '--json', '-'], {
      cwd: writeTree({ 'main.tf': '' }),
      env,
    });
    await waitUntil(() => site.count(ending) > asked);
    run.child.kill('SIGINT');
    const { code, stdout } = await run.done;
    expect([code, ...statuses(JSON.parse(stdout))]).toEqual([130, 'untested: interrupted']);
    expect((await cli(['cache', 'ls'], { env })).stdout).not.toContain('0.11.14');
  }
});

test('Terraform killed from outside is no verdict', async () => {
  const program = 'kill -9 $(ps -o ppid= -p $PPID)';
  const cwd = writeTree({ 'main.tf': `data "external" "a" {\n  program = ["sh", "-c", "${program}"]\n}\n` });
  const { code, report } = await cliJson(
    ['run', '.', '--terraform', '1.9.8', '--provider', 'external=1.2.0', '--provider-mode', 'external=real'],
    { cwd },
  );
  expect([code, report.cells[0].reason]).toEqual([3, { code: 'system', message: 'the process was killed by SIGKILL' }]);
});

test('a long TMPDIR does not break the sockets, which only their owner can reach', async () => {
  const TMPDIR = join(temporaryDir(), 'long'.repeat(50));
  mkdirSync(TMPDIR);
  const { report } = await cliJson(
    ['run', '--scenario', 'mocked-network', '--scenario', 'sub-module-pins', '--terraform', '0.11.14,1.9.8'],
    { env: { TMPDIR } },
  );
  expect(statuses(report)).toEqual(['fail at init', 'fail at apply', 'pass', 'pass']);
  const input =
    'socket=$(echo "$TF_REATTACH_PROVIDERS" | sed \'s/.*"String":"\\([^"]*\\)".*/\\1/\'); test -S "$socket" && ls -ld "${socket%%/m/*}"';
  const { stdout } = await cli(['repro', 'mocked-network', '1.9.8', '--shell'], {
    input,
    env: { TMPDIR, SHELL: '/bin/sh' },
  });
  expect(stdout).toMatch(/^drwx------/);
});

slowTest('500 mocked cells give the same results three times', { timeout: 3_600_000 }, async () => {
  const main = readFileSync(join(projectDir, 'scenarios/mocked-network/main.tf'));
  const cwd = writeTree(Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`s${index}/main.tf`, main])));
  writeTree(
    {
      'matrix.yml':
        'terraform: [0.11.14, 0.12.31, 0.13.7, 1.9.8]\ntofu: 1.11.5\nscenarios: s*\nproviders: { examplecloud: { mode: inferred } }\n',
    },
    cwd,
  );
  const once = async () => {
    const { report } = await cliJson(['run', '--shard', '1/1', '--jobs', '4'], { cwd });
    return {
      cells: report.cells.map(({ durationMs: _, ...cell }) => cell),
      plans: report.plans,
      differences: report.differences,
    };
  };
  const first = await once();
  expect(first.cells.filter(({ status }) => status === 'pass')).toHaveLength(500);
  expect(await once()).toEqual(first);
  expect(await once()).toEqual(first);
});
