import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, cliJson } from '../helpers/cli.js';
import { projectDir, testSource } from '../helpers/environment.js';
import { writeTree } from '../helpers/tree.js';

const cwd = join(projectDir, 'test/cases');

test.each([
  [
    'templatefile-unknown-map',
    ['--good', '1.3.9', '--bad', '1.10.0'],
    { change: 'broke', error: 'Error in function call' },
  ],
  ['splat-on-sensitive-value', ['--bad', '1.9.8', '--good', '1.15.5'], { change: 'fixed' }],
  [
    'yamldecode-underscore-number',
    ['--good', '1.3.9', '--bad', '1.15.5', '--output', 'quota'],
    { output: { from: 25000, to: '25_000' } },
  ],
])('%s changes between 1.9.8 and 1.10.0', async (name, flags, expected) => {
  const { code, report, stderr } = await cliJson(['bisect', name, '--no-config', ...flags], { cwd });
  expect(code).toBe(0);
  expect(report).toMatchObject({ from: '1.9.8', to: '1.10.0', skipped: [], ...expected });
  expect(stderr).toContain('https://github.com/hashicorp/terraform/releases/tag/v1.10.0');
});

test('the answer comes first, then the error and why it happens', async () => {
  const flags = ['--no-config', '--good', '1.13.5', '--bad', '1.11.2'];
  const { stdout } = await cli(['bisect', 'null-guard-short-circuit', ...flags], { cwd });
  expect(stdout).toMatch(
    /^null-guard-short-circuit starts to pass .*\n {2}\S+main\.tf:7.*\n {2}Why: .*\|\|.*\n {2}Fix: /,
  );
});

test('the kubernetes scenario is fixed in 1.11.1', async () => {
  const { report } = await cliJson(
    ['bisect', 'kubernetes-provider', '--provider', 'kubernetes', '--bad', '1.11.0', '--good', '1.11.2'],
    { cache: true },
  );
  expect(report).toMatchObject({ subject: 'kubernetes', change: 'fixed', from: '1.11.0', to: '1.11.1' });
});

test.runIf(testSource === 'conda-forge')(
  'another failure on the way is skipped, as is an unavailable release',
  async () => {
    const { report } = await cliJson(
      ['bisect', 'count-refers-to-itself', '--no-config', '--good', '1.7.5', '--bad', '1.9.8'],
      { cwd },
    );
    expect(report).toMatchObject({
      from: '1.7.5',
      to: '1.9.2',
      skipped: expect.arrayContaining(['1.8.0', '1.8.5', '1.9.1']),
    });
  },
);

test('ends that do not show the change are refused', async () => {
  const { code, stderr } = await cli(['bisect', '--good', '1.9.8', '--bad', '1.10.0'], {
    cwd: writeTree({ 'main.tf': 'locals {}\n' }),
  });
  expect(code).toBe(2);
  expect(stderr).toContain('--bad must fail');
});
