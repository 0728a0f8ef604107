import { expect, test } from 'vitest';
import { cli, cliJson, firstError, verdicts } from '../helpers/cli.js';
import { writeTree } from '../helpers/tree.js';

const pin = (constraint) => `terraform {\n  required_version = "${constraint}"\n}\n`;
const NEEDS_1_3 = 'output "a" {\n  value = startswith("ab", "a")\n}\n';
const example = (modulePin) =>
  writeTree({
    'main.tf': modulePin + NEEDS_1_3,
    'examples/a/main.tf': `${pin('>= 1.5')}module "m" {\n  source = "../.."\n}\n`,
  });

test("an example's tight pin does not hide a module's loose one", async () => {
  const { code, report, text } = await cliJson(['run', 'examples/a', '--terraform', '0.13.7,1.3.9'], {
    cwd: example(pin('>= 0.13')),
  });
  expect(code).toBe(1);
  expect(report.cells).toMatchObject([
    { status: 'fail', pin: 'allows' },
    { status: 'pass', pin: 'excludes' },
  ]);
  expect(firstError(report.cells[0])).toMatchObject({ summary: 'Call to unknown function', file: 'main.tf', line: 5 });
  expect(report.pins.find(({ dir }) => dir === '.')).toMatchObject({
    standing: 'too-loose',
    suggested: null,
    gap: { above: '0.13.7', upTo: '1.3.9' },
  });
  expect(text).toMatch(/too loose/i);
});

test("a module with no pin takes its caller's", async () => {
  const { code, report } = await cliJson(['run', 'examples/a', '--terraform', '0.13.7'], { cwd: example('') });
  expect([code, report.cells[0].status, report.cells[0].pin]).toEqual([0, 'fail', 'excludes']);
});

test.each([
  ['~= 1.3', 'malformed-pin', 'fail'],
  ['>= 1.5, < 1.3', 'empty-pin', 'pass'],
])('the declared pin %s fails the run', async (constraint, kind, status) => {
  const { code, report } = await cliJson(['run', '.', '--terraform', '1.3.9'], {
    cwd: writeTree({ 'main.tf': pin(constraint) + NEEDS_1_3 }),
  });
  expect([code, report.cells[0].status]).toEqual([1, status]);
  expect(report.findings).toContainEqual(expect.objectContaining({ kind, file: 'main.tf', line: 2 }));
});

test.each([
  ['{ terraform: "0.13", error: unknown function }', 0],
  ['{ terraform: "0.13", error: something else }', 1],
  ['{ terraform: [0.13, 1.3] }', 1],
  ['{ tofu: latest }', 1],
])('expect: %s gives exit code %i', async (entry, exitCode) => {
  const cwd = writeTree({
    'main.tf': NEEDS_1_3,
    'matrix.yml': `terraform: [0.13.7, 1.3.9]\nscenarios:\n  - path: .\n    expect: [${entry}]\n`,
  });
  expect((await cli(['run'], { cwd })).code).toBe(exitCode);
});

test('a release that cannot be had is exit 3, unless allowed and something ran', async () => {
  const cwd = writeTree({ 'main.tf': NEEDS_1_3 });
  const codeOf = async (...flags) => (await cli(['run', '.', '--terraform', ...flags], { cwd })).code;
  expect([
    await codeOf('1.3.9,1.99'),
    await codeOf('1.3.9,1.99', '--allow-missing'),
    await codeOf('1.99', '--allow-missing'),
  ]).toEqual([3, 0, 3]);
});

test('with no list, the edges of the pin are run', async () => {
  const { stdout } = await cli(['list', '.', '--json'], { cwd: writeTree({ 'main.tf': pin('>= 1.9.2, <= 1.10.0') }) });
  const { cells } = JSON.parse(stdout);
  expect(cells.slice(0, -1).map(({ version }) => version)).toEqual(['1.9.1', '1.9.2', '1.10.0', '1.10.1']);
  expect(cells.at(-1).selector).toBe('latest');
});

test('--fail-fast leaves the rest untested', async () => {
  const cwd = writeTree({ 'main.tf': 'output "a" {\n  value = nothing()\n}\n' });
  const { code, report } = await cliJson(
    ['run', '.', '--terraform', '0.12.31,0.13.7,1.3.9', '--fail-fast', '--jobs', '1'],
    { cwd },
  );
  expect(code).toBe(1);
  expect(Object.values(verdicts(report)).sort()).toEqual([
    'fail at validate',
    'untested: skipped',
    'untested: skipped',
  ]);
});

test('a plan with none of the declared resources is a finding, and --fail-on fails for a difference', async () => {
  const cwd = writeTree({
    'main.tf': 'resource "terraform_data" "a" {\n  count = 0\n}\noutput "a" {\n  value = yamldecode("25_000")\n}\n',
  });
  const { code, report } = await cliJson(['run', '.', '--terraform', '1.9.8,1.10.0', '--fail-on', 'differences'], {
    cwd,
  });
  expect(code).toBe(1);
  expect(report.findings).toMatchObject([{ kind: 'no-resources', severity: 'error' }]);
  expect(report.differences[0].values.map(({ value }) => value)).toEqual([25000, '25_000']);
});
