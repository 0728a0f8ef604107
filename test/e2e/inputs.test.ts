import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, cliJson, firstError, verdicts } from '../helpers/cli.js';
import { slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';

const statuses = (report) => Object.values(verdicts(report));
const matrix = (lines, versions = '0.11.14, 1.9.8') =>
  `terraform: [${versions}]\nscenarios:\n  - path: .\n${lines.replace(/^/gm, '    ')}\n`;

test('required variables get values that fit, and the report says so', async () => {
  const cwd = writeTree({
    'main.tf': `
variable "vpc_cidr" {}
variable "zones" { type = list(string) }
variable "disk" { type = object({ size = number, kind = optional(string) }) }
variable "tier" {
  validation {
    condition     = contains(["gold", "tin"], var.tier)
    error_message = "Pick a tier."
  }
}
output "a" { value = [cidrsubnet(var.vpc_cidr, 8, 1), var.zones[0], var.disk.size + 1] }
`,
  });
  const { report, text } = await cliJson(['run', '.', '--terraform', '1.9.8', '--verbose'], { cwd });
  expect(statuses(report)).toEqual(['pass']);
  expect(report.scenarios[0].madeUp).toEqual(['vpc_cidr', 'zones', 'disk', 'tier']);
  expect(text).toMatch(/Variables generated for \S+: vpc_cidr, zones, disk, tier\./);
});

test.each([
  [
    'a made-up variable',
    {
      'main.tf': 'variable "size" {}\nmodule "m" {\n  source = "./m"\n  n = "${var.size}"\n}\n',
      'm/main.tf': 'variable "n" {}\noutput "a" {\n  value = "${cidrhost(var.n, 1)}"\n}\n',
    },
    '',
    /^vars:\n {2}size: /,
    'vars: { size: 10.0.0.0/8 }',
  ],
  [
    'a missing file',
    { 'main.tf': 'output "a" {\n  value = "${file("${path.module}/data/key")}"\n}\n' },
    '',
    /^files:\n {2}data\/key: /,
    'files: { data/key: text }',
  ],
  [
    'a mocked value',
    {
      'main.tf':
        'data "acme_thing" "a" {}\nlocals {\n  b = "${data.acme_thing.a.shape}"\n}\noutput "a" {\n  value = "${cidrhost(local.b, 1)}"\n}\n',
    },
    'providers: { acme: { mode: inferred } }\n',
    /^mocks:\n {2}data\.acme_thing: \{ "shape"/,
    'mocks: { data.acme_thing: { shape: 10.0.0.0/8 } }',
  ],
])(
  'unsolved, a failure from %s is untested, with the lines that supply it',
  async (_name, files, settings, yaml, supplied) => {
    const cwd = writeTree({ ...files, 'matrix.yml': matrix(settings) });
    const { code, report } = await cliJson(['run', '--no-probes'], { cwd });
    expect([code, ...statuses(report)]).toEqual([3, 'untested: needs-input', 'untested: needs-input']);
    for (const { suspects } of report.cells) expect(suspects[0].yaml).toMatch(yaml);
    writeTree({ 'matrix.yml': matrix(settings + supplied) }, cwd);
    expect(statuses((await cliJson(['run'], { cwd })).report)).toEqual(['pass', 'pass']);
  },
);

test('a failure beside a made-up value is a failure when the same inputs pass elsewhere, or when it does not read them', async () => {
  const cwd = writeTree({
    'a/main.tf':
      'variable "on" { type = bool }\nvariable "b" {\n  type = object({ n = number })\n  default = null\n}\noutput "a" { value = [var.on, var.b == null || var.b.n > 0] }\n',
    'b/main.tf': 'variable "unused" {}\nvariable "c" { default = "x" }\noutput "a" { value = cidrhost(var.c, 1) }\n',
  });
  const { report } = await cliJson(['run', 'a', 'b', '--terraform', '1.9.8,1.15.5'], { cwd });
  expect(statuses(report)).toEqual(['fail at plan', 'pass', 'fail at plan', 'fail at plan']);
});

test('remote state reads the outputs under mocks, and makes up the rest', async () => {
  const module = (prefix) =>
    `data "terraform_remote_state" "net" {\n  backend = "s3"\n  config = {\n    key = "net"\n  }\n}\noutput "a" {\n  value = "\${cidrhost(data.terraform_remote_state.net.${prefix}range, 1)}-\${data.terraform_remote_state.net.${prefix}vpc_id}"\n}\n`;
  for (const [version, prefix] of [
    ['0.11.14', ''],
    ['0.12.31, 1.15.5', 'outputs.'],
  ]) {
    const cwd = writeTree({
      'main.tf': module(prefix),
      'matrix.yml': matrix(
        'mocks:\n  data.terraform_remote_state:\n    - { when: { config: { key: net } }, values: { outputs: { range: 10.0.0.0/8 } } }',
        version,
      ),
    });
    expect(new Set(statuses((await cliJson(['run'], { cwd })).report))).toEqual(new Set(['pass']));
  }
});

test('--var beats vars, which beat varFiles, which beat tfvars and env', async () => {
  const cwd = writeTree({
    'main.tf': `${[...'abcde'].map((name) => `variable "${name}" {}\n`).join('')}variable "f" { type = list(string) }\n`,
    'terraform.tfvars': 'a = "tfvars"\nb = "tfvars"\n',
    'ci.tfvars': 'b = "file"\nc = "file"\n',
    'matrix.yml': matrix('name: s\nvarFiles: [ci.tfvars]\nvars: { c: vars, d: vars }\nenv: [TF_VAR_e]'),
  });
  const { stdout } = await cli(['repro', 's', '1.9.8', '--var', 'd=flag', '--var', 'f=["x"]', '--', 'console'], {
    cwd,
    env: { TF_VAR_e: 'env' },
    input: 'join(" ", [var.a, var.b, var.c, var.d, var.e, var.f[0]])',
  });
  expect(stdout.trim()).toBe('"tfvars file vars flag env x"');
});

test("a module's *.tfmock.hcl gives values too", async () => {
  const cwd = writeTree({
    'main.tf': 'data "acme_thing" "a" {}\noutput "a" { value = cidrhost(data.acme_thing.a.shape, 1) }\n',
    'tests/acme/data.tfmock.hcl': 'mock_data "acme_thing" {\n  defaults = { shape = "10.0.0.0/8" }\n}\n',
  });
  expect(
    statuses((await cliJson(['run', '.', '--terraform', '1.9.8', '--provider-mode', '*=inferred'], { cwd })).report),
  ).toEqual(['pass']);
});

test('a sensitive value is in no report', async () => {
  const cwd = writeTree({
    'a/main.tf': 'variable "token" { sensitive = true }\noutput "a" { value = tonumber(nonsensitive(var.token)) }\n',
    'b/main.tf':
      'variable "token" { sensitive = true }\noutput "a" {\n  value = "${var.token} ${yamldecode("1_0")}"\n  sensitive = true\n}\n',
  });
  const formats = ['json', 'junit', 'markdown', 'html'];
  const { text } = await cli(
    [
      'run',
      'a',
      'b',
      '--terraform',
      '1.9.8,1.10.0',
      '--var',
      'token=hunter2-canary',
      '--verbose',
      ...formats.flatMap((format) => [`--${format}`, format]),
    ],
    { cwd },
  );
  const written = formats.map((format) => readFileSync(join(cwd, format), 'utf8'));
  const report = JSON.parse(written[0]);
  expect(firstError(report.cells[0]).detail).toContain('(sensitive)');
  expect(report.differences).toMatchObject([
    { address: 'output.a', values: [{ value: '(sensitive)' }, { value: '(sensitive)' }] },
  ]);
  expect([text, ...written].filter((output) => output.includes('hunter2'))).toEqual([]);
});

test.each(['0.11.14', '1.9.8'])('on %s, values arrive as they were written', async (version) => {
  const text = 'a "${b}" %{c} \\ é\n';
  const cwd = writeTree({
    'main.tf': 'variable "rules" {\n  default = []\n}\nvariable "text" {}\n',
    'matrix.yml': `vars: ${JSON.stringify({ rules: [{ port: '22' }, { port: '80' }], text })}\n`,
  });
  const { stdout } = await cli(['repro', '.', version, '--', 'console'], {
    cwd,
    input: 'base64encode("${jsonencode(var.rules)}${var.text}")',
  });
  expect(Buffer.from(stdout, 'base64').toString()).toBe(`[{"port":"22"},{"port":"80"}]${text}`);
});

slowTest(
  'a made-up value that a validation refuses is untested wherever it is checked, until it is solved for',
  async () => {
    const cwd = writeTree({
      'a/main.tf':
        'variable "code" {\n  validation {\n    condition = can(regex("^[A-Z]{9}$", var.code))\n    error_message = "It takes nine capitals."\n  }\n}\n',
      'b/main.tf': 'variable "code" { type = string }\noutput "a" { value = cidrhost(var.code, 1) }\n',
      'c/main.tf': 'variable "code" { type = string }\nresource "acme_a" "a" { for_each = jsondecode(var.code) }\n',
    });
    const flags = ['--terraform', '0.13.7,1.9.8,1.15.5', '--tofu', '1.11.5', '--provider-mode', 'acme=inferred'];
    const { report } = await cliJson(['run', 'a', 'b', 'c', ...flags, '--no-probes'], { cwd });
    expect(statuses(report)).toEqual(Array(12).fill('untested: needs-input'));
    expect(statuses((await cliJson(['run', 'a', 'b', 'c', ...flags], { cwd })).report)).toEqual(Array(12).fill('pass'));
  },
);

test('a null default that is required in effect is set if a test sets it, and the report says so', async () => {
  const module = (other) =>
    `variable "region" { default = null }\nvariable "id" { ${other} }\noutput "a" { value = "\${var.id}/\${var.region}" }\n`;
  const cwd = writeTree({
    'a/main.tf': module(''),
    'a/tests/a.tftest.hcl': 'variables {\n region = "eu"\n}\n',
    'b/main.tf': module('default = "x"'),
  });
  const { report, text } = await cliJson(['run', 'a', 'b', '--terraform', '1.9.8', '--verbose'], { cwd });
  expect(statuses(report)).toEqual(['pass', 'untested: needs-input']);
  expect(text).toContain('Set or changed to get past an error of a: var.region.');
});
