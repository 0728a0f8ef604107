import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readReport } from '../../src/commands/read-report.js';
import { temporaryDir } from '../helpers/environment.js';
import { writeTree } from '../helpers/tree.js';
import { git, repositoryOf } from '../helpers/upgrades.js';
import { createRunner } from './action-runner.js';

/** templatestring came with Terraform 1.9. */
const MODULE = `terraform {
  required_version = ">= 1.3"
}
locals { template = "hello" }
output "greeting" { value = templatestring(local.template, {}) }
`;
const matrix = (releases) => `terraform: [${releases}]\nscenarios: [.]\n`;

test('night after night, the action reuses results and fails once for a new break', () => {
  const workspace = writeTree({ 'my infra/main.tf': MODULE, 'my infra/matrix.yml': matrix('1.9.8') });
  const { run, artifacts, saved } = createRunner(workspace);
  const cachesSaved = () => saved.filter((key) => key.startsWith('tfmatrix-cache-')).length;
  const inputs = { 'working-directory': 'my infra', 'only-new': 'true' };

  const first = run(inputs);
  expect(first.outputs, first.log).toMatchObject({
    verdict: 'passed',
    'exit-code': '0',
    'suggested-pin': expect.stringMatching(/^>= 1\./),
  });
  expect(readdirSync(join(artifacts, 'tfmatrix-report')).sort()).toEqual([
    'junit.xml',
    'lcov.info',
    'report.html',
    'report.json',
    'report.md',
    'table.md',
  ]);

  writeTree({ 'my infra/matrix.yml': matrix('1.3.9, 1.9.8') }, workspace);
  // A pull request must not set the baseline, or the night after it would find nothing new.
  expect(run(inputs, 'pull_request').status).toBe(1);
  const second = run(inputs);
  expect(second).toMatchObject({
    status: 1,
    outputs: { verdict: 'failed', 'suggested-pin': '' },
  });
  expect(JSON.parse(second.outputs.pins)).toContainEqual(
    expect.objectContaining({ dir: '.', standing: 'too-loose', suggested: null }),
  );
  expect(second.log).toMatch(/^::error .*file=my infra\/main\.tf,line=5::/m);
  expect(second.summary).toContain('New since the baseline');
  expect(readReport(join(second.outputs.reports, 'report.json')).cells.map((cell) => cell.cached)).toEqual([
    true,
    true,
  ]);

  expect(run(inputs)).toMatchObject({ status: 0, outputs: { verdict: 'passed' } });
  // Only the first night and the pull request ran a job.
  expect(cachesSaved()).toBe(2);
});

test('the action lists, runs and merges shards, and a lost shard is no pass', () => {
  const { run, artifacts } = createRunner(writeTree({ 'main.tf': MODULE, 'matrix.yml': matrix('1.9.8, 1.15.5') }));
  const list = run({ command: 'list', shards: '2' });
  expect(list.status, list.log).toBe(0);
  for (const job of JSON.parse(list.outputs.matrix).include) expect(run(job).status).toBe(0);

  const merged = run({ command: 'report', paths: artifacts, artifact: '' });
  expect(merged.status, merged.log).toBe(0);
  expect(readReport(join(merged.outputs.reports, 'report.json')).cells).toHaveLength(2);

  rmSync(join(artifacts, 'tfmatrix-shard-2-of-2'), { recursive: true });
  expect(run({ command: 'report', paths: artifacts })).toMatchObject({ status: 3, outputs: { verdict: 'incomplete' } });
});

test('inputs reach tfmatrix as words, and are never expanded', () => {
  const workspace = writeTree({ 'a $(touch made)/main.tf': MODULE });
  const { outputs, log } = createRunner(workspace).run({
    paths: 'a $(touch made)\n',
    terraform: '1.9.8',
    args: `--pin '>= 1.9, < 2'\n--steps "init,validate"`,
  });
  expect(outputs.verdict, log).toBe('passed');
  const { settings, scenarios } = readReport(join(outputs.reports, 'report.json'));
  expect(settings).toMatchObject({ proposed: { core: '>= 1.9, < 2' }, steps: ['init', 'validate'] });
  expect(scenarios.map(({ dir }) => dir)).toEqual(['a $(touch made)']);
  expect(existsSync(join(workspace, 'made'))).toBe(false);
});

test.each([
  [{ command: 'apply' }, 'must be check, run, upgrade, list or report'],
  [{ 'only-new': 'yes' }, 'must be true or false'],
  [{ shard: 'first' }, 'must look like 1/3'],
  [{ args: "--pin '>= 1" }, 'unclosed quote'],
  [{ args: '--no-such-flag' }, '--no-such-flag'],
])('%j fails the job and names the cause', (inputs, cause) => {
  expect(createRunner(writeTree({})).run(inputs)).toMatchObject({ status: 2, log: expect.stringContaining(cause) });
});

test('the command upgrade takes its sides, one a line', () => {
  const inputs = { command: 'upgrade', paths: '.', from: 'terraform=1.9.8', to: 'terraform=1.15.5\nterraform=1.5.7\n' };
  const { outputs, log, summary } = createRunner(writeTree({ 'main.tf': MODULE })).run(inputs);
  expect(outputs.verdict, log).toBe('failed');
  expect(readReport(join(outputs.reports, 'report.json')).upgrades.map(({ status }) => status)).toEqual([
    'clean',
    'fail',
  ]);
  expect(summary).toContain('Terraform 1.9.8 → 1.5.7 is blocked by 1 line');
});

test('a run of only what changed is compared with the nightly baseline, and does not replace it', () => {
  const workspace = repositoryOf(
    { 'a/main.tf': MODULE, 'b/main.tf': MODULE, 'matrix.yml': 'terraform: [1.3.9]\nscenarios: [a, b]' },
    {},
  );
  const { run } = createRunner(workspace);
  expect(run({ 'only-new': 'true' }).summary).toContain('There is no baseline');
  expect(run({ 'only-new': 'true', changed: 'v1' }).summary).toContain('Nothing to run');
  expect(run({ 'only-new': 'true' })).toMatchObject({
    status: 0,
    summary: expect.stringContaining('Nothing is new since the baseline'),
  });
});

test('the verbose input gives a line for each run, and takes only true or false', () => {
  const { run } = createRunner(writeTree({ 'main.tf': MODULE, 'matrix.yml': matrix('1.9.8') }));
  expect([run({}), run({ verbose: 'true' })].map(({ log }) => log.includes('[1/1]'))).toEqual([false, true]);
  expect(run({ verbose: 'yes' })).toMatchObject({ status: 2, log: expect.stringContaining('The verbose input') });
});

test('with no matrix.yml it checks a pull request against its base, which it fetches into a shallow clone', () => {
  const root = (name) => `terraform {\n  backend "s3" {}\n}\nresource "terraform_data" "${name}" {}\n`;
  const origin = repositoryOf(
    { '.terraform-version': '1.9.8', 'a/main.tf': root('old'), 'b/main.tf': root('same') },
    { 'a/main.tf': root('new') },
    {},
  );
  git(origin, 'config', 'uploadpack.allowAnySHA1InWant', 'true');
  const workspace = temporaryDir();
  git(workspace, 'clone', '--depth=1', `file://${origin}`, '.');
  const env = {
    GITHUB_BASE_REF: 'trunk',
    GITHUB_SHA: git(workspace, 'rev-parse', 'HEAD').trim(),
    TFMATRIX_SANDBOX: 'off',
  };
  const { status, outputs, summary } = createRunner(workspace, { env }).run({}, 'pull_request');
  expect([status, summary]).toEqual([1, expect.stringContaining('Changed since origin/trunk: code in a/main.tf')]);
  expect(readReport(join(outputs.reports, 'report.json')).upgrades).toMatchObject([
    { scenario: 'a', status: 'destroys' },
  ]);
});
