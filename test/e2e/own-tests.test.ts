import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, cliJson, firstError, verdicts } from '../helpers/cli.js';
import { projectDir, temporaryDir } from '../helpers/environment.js';
import { copyFault } from '../helpers/faults.js';
import { writeTree } from '../helpers/tree.js';

const AWS = ['--provider', 'aws=5.100.0'];
const runTests = (cwd, ...flags) => cliJson(['run', '.', '--test', '--no-probes', ...flags], { cwd });
const results = ({ report }) => Object.values(verdicts(report));
const rowsOf = ({ tests }) => tests.map(({ run, status }) => `${run} ${status}`);
const asserting = (name, condition, more = '') =>
  `run "${name}" {\n${more}\n  assert {\n    condition = ${condition}\n    error_message = "Not so."\n  }\n}\n`;

test('test-native gives its expected.txt, with a row for each run in the JSON, JUnit and HTML', async () => {
  const [cwd, out] = [join(projectDir, 'test/lifecycle/test-native'), temporaryDir()];
  const files = ['--junit', join(out, 'junit.xml'), '--html', join(out, 'page.html')];
  const { report, code } = await runTests(
    cwd,
    '--terraform',
    '1.5.7,1.7.5,1.15.5',
    '--tofu',
    '1.11.5',
    ...AWS,
    ...files,
  );
  const [old, ...others] = report.cells;
  const names = ['create', 'change', 'provider_default', 'setup', 'uses_setup', 'own_mock'];
  expect([code, old.status, old.testsSkipped]).toEqual([0, 'pass', 'has no test command']);
  expect(others.map(rowsOf)).toEqual(Array(3).fill(names.map((name) => `${name} pass`)));
  expect(others[0].tests[0].file).toBe('tests/a.tftest.hcl');
  const [junit, page] = ['junit.xml', 'page.html'].map((name) => readFileSync(join(out, name), 'utf8'));
  expect(junit.match(/<testcase [^>]*tftest\.hcl, run /g)).toHaveLength(18);
  expect(page.match(/<code>tests\/\w\.tftest\.hcl/g)).toHaveLength(18);
  for (const text of [junit, page]) expect(text).toContain('has no test command');

  const faked = await runTests(cwd, '--terraform', '1.15.5', ...AWS, '--provider-mode', 'aws=faked');
  expect([faked.code, rowsOf(faked.report.cells[0]).filter((row) => !row.endsWith('pass'))]).toEqual([
    3,
    ['provider_default untested'],
  ]);
});

test('tftest-ignored fails its test on 1.7.5 and passes on 1.15.5', async () => {
  const cwd = copyFault('tftest-ignored');
  const run = await runTests(cwd, '--terraform', '1.7.5,1.15.5');
  expect([results(run), run.report.findings.map(({ kind }) => kind)]).toEqual([
    ['fail at test', 'pass'],
    ['too-loose'],
  ]);
  const shown = await cli(['repro', '.', '1.7.5', '--test'], { cwd });
  expect([shown.code, shown.stdout]).toEqual([1, expect.stringContaining('tests/main.tftest.hcl: run "greets": fail')]);
  expect((await cli(['repro', '.', '1.15.5', '--test', '--', 'test'], { cwd })).stdout).toContain('1 passed, 0 failed');
});

test('mocked-arn-at-apply applies, and fails on its own mock. A release with no test command backs no pin against that', async () => {
  const run = await runTests(copyFault('mocked-arn-at-apply'), '--apply', '--terraform', '1.5.7,1.15.5', ...AWS);
  expect([results(run), run.report.findings.map(({ kind }) => kind)]).toEqual([['pass', 'fail at test'], ['broken']]);
  expect(firstError(run.report.cells[1]).summary).toContain('is an invalid ARN');
  expect(run.report.cells[1].log).toContain('Destroy complete!');
});

test('an assertion on a value of ours is untested, through outputs and earlier runs too', async () => {
  const setup = 'module { source = "./tests/setup" }';
  const vpc = 'resource "aws_vpc" "v" { cidr_block = "10.0.0.0/16" }\noutput "id" { value = aws_vpc.v.id }\n';
  const cwd = writeTree({
    'main.tf': `${vpc}variable "text" { default = "a" }\noutput "text" { value = var.text }`,
    'tests/setup/main.tf': vpc,
    'tests/a.tftest.hcl': asserting('output', 'output.id == "vpc-1"'),
    'tests/b.tftest.hcl': `run "setup" {\n${setup}\n}\n${asserting('handed', 'output.text == "vpc-1"', 'variables { text = run.setup.id }')}`,
    'tests/c.tftest.hcl': `mock_provider "aws" {}\n${asserting('own_mock', 'output.id == "vpc-1"')}`,
    'tests/d.tftest.hcl': asserting('literal', 'aws_vpc.v.cidr_block == "other"'),
  });
  const run = await runTests(cwd, '--terraform', '1.15.5', ...AWS);
  expect(results(run)).toEqual(['fail at test']);
  expect(rowsOf(run.report.cells[0])).toEqual([
    'output untested',
    'setup pass',
    'handed untested',
    'own_mock fail',
    'literal fail',
  ]);
});

test('tests run with their own values where a plan needs input, and OpenTofu runs its own files', async () => {
  const cwd = writeTree({
    'main.tf': 'variable "path" { type = string }\noutput "last" { value = split("/", var.path)[1] }',
    'tests/terraform.tfvars': 'path = "a/b"',
    'tests/a.tftest.hcl': asserting('shared', 'output.last == "b"'),
    'tests/a.tofutest.hcl': asserting('own', 'output.last == "b"'),
    'examples/basic/main.tf': 'module "m" {\n  source = "../.."\n  path = lower("c/d")\n}',
    'tests/b.tftest.json': JSON.stringify({ run: { example: { module: { source: './examples/basic' } } } }),
  });
  const run = await runTests(cwd, '--terraform', '1.15.5', '--tofu', '1.11.5', '--no-probes');
  expect(results(run)).toEqual(Array(2).fill('untested: needs-input'));
  expect(run.report.cells.map(rowsOf)).toEqual([
    ['shared pass', 'example pass'],
    ['own pass', 'example pass'],
  ]);
});

test("a change to a test's setup module is not taken from the cache", async () => {
  const cwd = writeTree({
    'main.tf': '',
    'tests/setup/main.tf': 'output "a" { value = 1 }',
    'tests/a.tftest.hcl': asserting('setup', 'output.a == 1', 'module { source = "./tests/setup" }'),
  });
  const run = async () =>
    (await cliJson(['run', '.', '--test', '--no-probes', '--terraform', '1.15.5'], { cwd, cache: true })).report
      .cells[0];
  await run();
  expect(await run()).toMatchObject({ status: 'pass', cached: true, tests: [{ status: 'pass' }] });
  writeTree({ 'tests/setup/main.tf': 'output "a" { value = 2 }' }, cwd);
  expect(await run()).toMatchObject({ status: 'fail', cached: false });
});
