import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, cliJson, firstError, verdicts } from '../helpers/cli.js';
import { writeTree } from '../helpers/tree.js';

/** Runs each top-level folder that has a main.tf, with `acme` inferred. */
async function runAll(files, versions, { flags = [], ...options } = {}) {
  const dirs = Object.keys(files).flatMap((path) => /^([^/]+)\/main\.tf$/.exec(path)?.[1] ?? []);
  const result = await cliJson(
    ['run', ...dirs, '--terraform', versions, '--provider-mode', 'acme=inferred', ...flags],
    { cwd: writeTree(files), ...options },
  );
  return { ...result, statuses: Object.values(verdicts(result.report)) };
}

test('an untyped variable that is read as text is made up as text', async () => {
  const main =
    'variable "tags" {}\nvariable "subnet_ids" {}\noutput "a" {\n  value = "${var.tags}-${length(split(",", var.subnet_ids))}"\n}\n';
  expect((await runAll({ 'a/main.tf': main }, '0.11.14,0.12.31')).statuses).toEqual(['pass', 'pass']);
});

test("a remote state's own mistakes are not hidden, and the report says what was replaced", async () => {
  const state = (config) => `data "terraform_remote_state" "a" {\n  backend = "s3"\n  ${config}\n}\n`;
  const files = {
    'block/main.tf': state('config {\n    key = "a"\n  }'),
    'typo/main.tf': state('config = { key = "${var.absent}" }'),
  };
  const { statuses, report, text } = await runAll(files, '0.11.14,1.9.8', { flags: ['--verbose'] });
  expect([statuses[0], statuses[1], statuses[3]]).toEqual(['pass', 'fail at validate', 'fail at validate']);
  expect(firstError(report.cells[3])).toMatchObject({ file: 'typo/main.tf', line: 3 });
  expect(text).toContain('values go unchecked: terraform_remote_state');
});

test('a block that a generated bool switches on fails for its own error, and a mocked value is solved for', async () => {
  const broken =
    'resource "terraform_data" "a" {\n  COUNT\n  input = cidrhost(var.range, 1)\n}\nvariable "range" { default = "bad" }\n';
  const { statuses } = await runAll(
    {
      'gated/main.tf': `variable "create" { type = bool }\n${broken.replace('COUNT', 'count = var.create ? 1 : 0')}`,
      'called/main.tf':
        'variable "create" { type = bool }\nmodule "m" {\n  source = "./m"\n  count = var.create ? 1 : 0\n}\n',
      'called/m/main.tf': broken.replace('COUNT', ''),
      'checked/main.tf':
        'data "acme_a" "a" {\n  lifecycle {\n    postcondition {\n      condition = self.kind == "arm"\n      error_message = "No."\n    }\n  }\n}\n',
    },
    '1.9.8',
  );
  // True is a value that any caller may pass, and the failing expression does not use it.
  expect(statuses).toEqual(['fail at plan', 'fail at plan', 'pass']);
});

test("a failure on the default workspace's name needs input, which TF_WORKSPACE gives", async () => {
  const cwd = writeTree({
    'main.tf': 'locals {\n  sizes = { prod = 1 }\n}\noutput "a" {\n  value = local.sizes[terraform.workspace]\n}\n',
    'matrix.yml': 'terraform: [0.12.31, 1.15.5]\nscenarios: [{ path: ., env: TF_WORKSPACE }]\n',
  });
  const statuses = async (env) => Object.values(verdicts((await cliJson(['run'], { cwd, env })).report));
  expect(await statuses({})).toEqual(Array(2).fill('untested: needs-input'));
  expect(await statuses({ TF_WORKSPACE: 'prod' })).toEqual(['pass', 'pass']);
});

test('files are found however their path is put together', async () => {
  const one = (list) => `output "a" { value = tolist(${list})[0] }\n`;
  const { statuses } = await runAll(
    {
      'shared/x.txt': 'x',
      'bare/main.tf': one('fileset("..", "shared/*.txt")'),
      'joined/main.tf': one('fileset(join("/", [path.module, "..", "shared"]), "*")'),
      'parent/main.tf': `locals { top = dirname(abspath(path.module)) }\n${one('fileset("${local.top}/shared", "*")')}`,
      'data/main.tf': one('[file(yamldecode(file("c.yaml")).path)]'),
      'data/c.yaml': 'path: ../shared/x.txt\n',
      'template/main.tf': one('[templatefile("${path.module}/t.tpl", {})]'),
      'template/t.tpl': '${file("parts/p.txt")}',
      'template/parts/p.txt': 'p',
    },
    '1.9.8',
  );
  expect(statuses).toEqual(Array(5).fill('pass'));
});

test('a cell that reads from a folder outside is not cached', async () => {
  const outside = writeTree({ 'n.txt': '1' });
  const cwd = writeTree({
    'main.tf': `variable "dir" { default = "${outside}" }\noutput "a" { value = tonumber(file("\${var.dir}/n.txt")) }\n`,
  });
  // The sandbox would hide the folder.
  const args = ['run', '.', '--terraform', '1.9.8', '--sandbox', 'off'];
  const status = async () => (await cliJson(args, { cwd, cache: true })).report.cells[0].status;
  expect(await status()).toBe('pass');
  writeTree({ 'n.txt': 'x' }, outside);
  expect(await status()).toBe('fail');
});

test("a lock file's provider version is not silently blamed on the release", async () => {
  const cwd = writeTree({
    'main.tf': 'resource "random_password" "a" {\n  length = 8\n  numeric = true\n}\n',
    '.terraform.lock.hcl': 'provider "registry.terraform.io/hashicorp/random" {\n  version = "2.2.1"\n}\n',
  });
  const { code, report } = await cliJson(['pin', '--terraform', '0.13.7,1.9.8', '--write'], { cwd });
  expect(report.findings).toEqual([
    expect.objectContaining({ kind: 'too-loose', message: expect.stringContaining('random 2.2.1') }),
  ]);
  expect(report.cells.find(({ version }) => version === '1.9.8').blame).toEqual(['random']);
  // The release is cleared by a pass of its own, so the pin that is written does not shut it out.
  expect(report.probes).toContainEqual(expect.objectContaining({ version: '1.9.8', status: 'pass' }));
  expect([code, readFileSync(join(cwd, 'versions.tf'), 'utf8')]).toEqual([1, expect.stringContaining('">= 0.13.7"')]);
});

test('a secret that only a called module marks is masked', async () => {
  const files = {
    'a/main.tf': 'variable "token" {}\nmodule "m" {\n  source = "./m"\n  password = var.token\n}\n',
    'a/m/main.tf': 'variable "password" { sensitive = true }\n',
  };
  const { text, statuses } = await runAll(files, '1.9.8', { flags: ['--var', 'token=canary-secret', '--verbose'] });
  expect([statuses, text.includes('canary')]).toEqual([['pass'], false]);
});

test("the clock and the copy's path make no difference between releases", async () => {
  const main =
    'locals { here = md5(abspath(path.root)) }\nresource "terraform_data" "a" { input = { id = local.here } }\noutput "a" { value = [split("/", path.cwd), plantimestamp()] }\noutput "b" { value = yamldecode("1_0") }\n';
  const { report } = await runAll({ 'a/main.tf': main }, '1.9.8,1.10.0');
  expect(report.differences.map(({ address }) => address)).toEqual(['output.b']);
});

test("a provider's local name gets a hint", async () => {
  const cwd = writeTree({
    'a/main.tf': 'terraform {\n  required_providers {\n    nil = { source = "hashicorp/null" }\n  }\n}\n',
  });
  const { stderr } = await cli(['list', '--terraform', '1.9.8', '--provider', 'nil=2.1.2'], { cwd: join(cwd, 'a') });
  expect(stderr).toContain(
    '--provider nil has no effect: no scenario uses that provider. Name it by its type, "null".',
  );
});

test('on 0.12, a null argument of an inferred schema is no change after an apply, and a new value is one', async () => {
  const resource = (body) => `resource "acme_a" "a" {\n  ${body}\n}\n`;
  const files = {
    'clock/main.tf': resource('a = null\n  b = uuid()'),
    'in-block/main.tf': resource('s {\n    a = 1\n    b = null\n  }'),
    'top/main.tf': resource('a = null'),
  };
  const { report } = await runAll(files, '0.12.31,0.13.7', { flags: ['--apply', '--no-probes'] });
  expect(report.cells.map(({ step }) => step)).toEqual(['replan', 'replan', ...Array(4).fill('destroy')]);
  expect(report.cells.slice(2).map(({ status }) => status)).toEqual(Array(4).fill('pass'));
});
