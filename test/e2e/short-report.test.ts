import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readReport } from '../../src/index.js';
import { renderComment } from '../../src/report/github.js';
import { cli } from '../helpers/cli.js';
import { testSource } from '../helpers/environment.js';
import { writeTree } from '../helpers/tree.js';

const pin = (constraint) => `terraform {\n  required_version = "${constraint}"\n}\n`;
const RESOURCE = 'resource "terraform_data" "main" {}\n';
const NULL_GUARD = `variable "cache" {
  type    = object({ name = string, size = optional(number) })
  default = null
  validation {
    condition     = var.cache == null ? true : var.cache.size == null || var.cache.size > 0
    error_message = "The size must be positive."
  }
}
`;

/** The report as a CI log gets it, which must not be longer than `most` lines. */
async function report(args, cwd, most) {
  const { code, stdout } = await cli(args, { cwd });
  expect(stdout.trimEnd().split('\n').length, stdout).toBeLessThanOrEqual(most);
  return `exit ${code}\n${stdout}`;
}

/** Another source has other releases, at which a search then ends. */
function expectSnapshot(text) {
  if (testSource === 'conda-forge') expect(text).toMatchSnapshot();
}

test('a pass takes at most 12 lines', async () => {
  const cwd = writeTree({ 'vpc/main.tf': pin('>= 1.5.7') + RESOURCE });
  expectSnapshot(await report(['run', 'vpc', '--terraform', '1.3.9,1.5.7,1.9.8,1.15.5'], cwd, 12));
});

test('one cause takes at most 25 lines, and a night with nothing new 5', async () => {
  const cwd = writeTree({ 'cache/main.tf': pin('>= 1.9') + NULL_GUARD + RESOURCE });
  const run = ['run', 'cache', '--terraform', '1.9.8,1.11.2,1.13.5,1.15.5'];
  expectSnapshot(await report([...run, '--json', 'last.json'], cwd, 25));
  expectSnapshot(await report([...run, '--baseline', 'last.json', '--only-new'], cwd, 5));
});

test('the comment on one bad line tells it once, in at most 20 lines', async () => {
  const examples = ['basic', 'complete', 'minimal'].map((name) => `examples/${name}`);
  const cwd = writeTree({
    'main.tf': `${pin('>= 1.5')}${RESOURCE}output "id" {\n  value = terraform_data.mian.id\n}\n`,
    ...Object.fromEntries(examples.map((dir) => [`${dir}/main.tf`, 'module "it" {\n  source = "../.."\n}\n'])),
    'matrix.yml': `version: 1\nterraform: [1.5.7, 1.15.5]\ntofu: [1.11.5]\nscenarios: [{ name: module, path: . }, ${examples}]\n`,
  });
  await cli(['run', '--json', 'report.json'], { cwd });
  const comment = renderComment({ ...readReport(join(cwd, 'report.json')), tfmatrix: 'VERSION' });
  // One more line holds the marker by which the comment is found again.
  expect(comment.trimEnd().split('\n').length + 1).toBeLessThanOrEqual(20);
  expect(comment.match(/mian/g)).toHaveLength(1);
  expectSnapshot(comment);
});

test('the founding bug shows the scp line and the change of 1.1 with no flag', async () => {
  const { text } = await cli(['run', '--scenario', 'sub-module-pins', '--terraform', '0.13.7,1.3.9']);
  expect(text).toContain('scp: $HOME/.ssh: No such file or directory');
  expect(text).toMatch(/why From Terraform 1\.1, /);
});

test('pin --write that succeeds opens with that, and shows no failure', async () => {
  const cwd = writeTree({ 'main.tf': pin('>= 1.3.9') + RESOURCE });
  const { code, stdout } = await cli(['pin', '--terraform', '1.3.9,1.5.7,1.9.8', '--write'], { cwd });
  expect([code, stdout.split('\n')[0]]).toEqual([0, '✓ Wrote new pins to 1 file. No run fails inside them.']);
  expect(stdout).not.toMatch(/Failed|^✗|too loose/m);
  expect(readFileSync(join(cwd, 'main.tf'), 'utf8')).toContain('">= 1.5.7"');
});

const output = (value) => `output "value" {\n  value = ${value}\n}\n`;
/** Each works only on newer releases. */
const FAULTS = [
  ...[
    'alltrue([true])',
    'anytrue([true])',
    'one([1])',
    'sum([1])',
    'textencodebase64("a", "UTF-8")',
    'startswith("ab", "a")',
    'endswith("ab", "b")',
    'timecmp("2020-01-01T00:00:00Z", "2021-01-01T00:00:00Z")',
    'strcontains("ab", "a")',
    'plantimestamp()',
    'issensitive("a")',
    'ephemeralasnull("a")',
  ].map(output),
  `locals {\n  text = "a"\n}\n${output('templatestring(local.text, {})')}`,
  RESOURCE,
  'variable "a" {\n  default  = 1\n  nullable = false\n}\n',
  'variable "a" {\n  default   = 1\n  ephemeral = true\n}\n',
  'variable "a" {\n  default = {}\n  type    = object({ b = optional(string) })\n}\n',
  'moved {\n  from = module.a\n  to   = module.b\n}\n',
  'removed {\n  from = module.a\n  lifecycle {\n    destroy = false\n  }\n}\n',
  'variable "a" {\n  default = 1\n}\ncheck "a" {\n  assert {\n    condition     = var.a > 0\n    error_message = "No."\n  }\n}\n',
];
const RELEASES =
  '0.12.31, 0.13.7, 1.3.9, 1.5.7, 1.7.5, 1.8.5, 1.9.1, 1.9.8, 1.10.0, 1.10.3, 1.11.2, 1.13.5, 1.14.3, 1.14.9, 1.15.5';

test('36 scenarios by 16 releases with 20 causes take at most 150 lines', { timeout: 1_200_000 }, async () => {
  const names = Array.from({ length: 36 }, (_, index) => `root-${String(index + 1).padStart(2, '0')}`);
  const cwd = writeTree({
    ...Object.fromEntries(
      names.map((name, index) => [`${name}/main.tf`, pin('>= 0.12') + (FAULTS[index] ?? output(1))]),
    ),
    'matrix.yml': `version: 1\nterraform: [${RELEASES}]\ntofu: [1.11.5]\nscenarios: [${names}]\n`,
  });
  const text = await report(['run', '--steps', 'validate', '--no-probes', '--json', 'report.json'], cwd, 150);
  expect([readReport(join(cwd, 'report.json')).cells.length, text.match(/^✗ root-\d+\/main\.tf/gm).length]).toEqual([
    36 * 16,
    20,
  ]);
  expectSnapshot(text);
});
