import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { cli, cliJson, verdicts } from '../helpers/cli.js';
import { copyFault } from '../helpers/faults.js';
import { sample, slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';
import { git, outcomes, upgrade } from '../helpers/upgrades.js';

const run = (cwd, words = '. --terraform 1.15.5', options = {}) =>
  cliJson(['run', ...words.split(' ')], { cwd, ...options });
const statuses = ({ report }) => Object.values(verdicts(report));
const tries = ({ report }) => report.probes.filter(({ asks }) => asks === 'inputs').length;
const solved = ({ report }) => report.scenarios[0].solved;
const module = (main, files) => writeTree({ 'main.tf': `${main}\n# ${Math.random()}\n`, ...files });
const ruled = (name, condition, type = 'string') =>
  `variable "${name}" {\n type = ${type}\n validation {\n  condition = ${condition}\n  error_message = "It is not right."\n }\n}\n`;
const DIGITS = ruled('code', 'can(regex("^[0-9]{3}$", var.code))');

const ROWS = [
  ['config-aliases', '.', undefined],
  ['inferred-action', '.', undefined],
  ['contains-of-another-variable', '.', undefined],
  ['any-typed-map', '.', { vars: { pools: { mock: expect.any(Object) } } }],
  ['nested-contains-validation', '.', { vars: { disks: { mock: { tier: 'fast' } } } }],
  ['regex-validation', '.', { vars: { engine_version: expect.stringMatching(/^\d+$/) } }],
  ['number-below-minimum', '.', { vars: { keep: 60 } }],
  [
    'mocked-bool-precondition',
    '.',
    { mocks: { 'data.aws_ec2_instance_type': { burstable_performance_supported: true } } },
  ],
  ['missing-build-artefact', '.', { files: { 'build/worker.zip': expect.any(String) } }],
  ['validation-of-two-variables', '.', { vars: { edition: 'enterprise' } }],
  ['one-of-two-null-defaults', '.', { vars: { size: 1 } }],
  ['made-up-module-for-each', 'm', { vars: { envs: expect.arrayContaining(['prod']) } }],
  ['made-up-module-for-each', 'n', { vars: { env: 'prod' } }],
  ['made-up-module-for-each', 'o', { vars: { net: '10.0.0.0/16' } }],
];

describe('the rows of "Inputs" in faults/', () => {
  test.each(sample(ROWS))('%s %s passes', async (name, dir, solution) => {
    const cwd = writeTree({ '.gitignore': 'build/\n' }, copyFault(name));
    git(cwd, 'init', '-q');
    const result = await run(cwd, `${dir} --terraform 1.15.5 --verbose`);
    expect([result.code, ...statuses(result)]).toEqual([0, 'pass']);
    expect(solved(result)).toEqual(solution && { vars: {}, mocks: {}, files: {}, ...solution });
    expect(tries(result) > 0).toBe(solution !== undefined);
    if (solution?.files) expect(result.text).toContain('got a generated file: build/worker.zip');
  });

  test.each(sample(ROWS.filter(([, , solution]) => solution)))(
    'unsolved, %s %s prints a matrix.yml that loads',
    async (name, dir) => {
      const cwd = copyFault(name);
      const { code, stdout } = await cli(['run', dir, '--terraform', '1.15.5', '--no-probes', '--markdown', '-'], {
        cwd,
      });
      const [, indent, advice] = /^( *)```yaml\n(.*?)```/ms.exec(stdout);
      writeTree({ 'matrix.yml': advice.replaceAll(new RegExp(`^${indent}`, 'gm'), '') }, cwd);
      const listed = await cli(['list', '--terraform', '1.15.5'], { cwd });
      expect([code, listed.code, listed.stderr]).toEqual([3, 0, '']);
    },
  );

  test('lock-file-not-named', async () => {
    const { code, text } = await run(copyFault('lock-file-not-named'), '. --terraform 1.15.5 --offline');
    expect([code, text]).toEqual([
      3,
      expect.stringMatching(/\.terraform\.lock\.hcl:2 chose that version.*--provider random=VERSION/),
    ]);
  });
});

test.each(
  sample([
    [
      'objects of any type, nested',
      'variable "c" { type = any }\noutput "o" { value = var.c.metrics.enable ? var.c.metrics.sink.name : var.c.port + 1 }',
    ],
    [
      'a list of maps of any type',
      'variable "rules" {}\noutput "o" { value = [for rule in var.rules : [lookup(rule, "a", ""), rule.port + 1]] }',
    ],
    [
      'a key of a map of any type',
      'variable "app" { type = map(any) }\noutput "o" { value = var.app["deploy"] ? var.app["name"] : "" }',
    ],
    [
      'several optional attributes at once',
      ruled('o', 'var.o.a != null && var.o.b != null', 'object({ a = optional(string), b = optional(number) })'),
    ],
  ]),
)('it solves for %s', async (_, main) => expect(statuses(await run(module(main)))).toEqual(['pass']));

describe("the repository's own values come first", () => {
  const CODE = ruled('code', 'md5(var.code) == md5("x7")');
  test.each([
    ['terraform.tfvars.example', 'code = "x7"'],
    ['tests/a.tftest.hcl', 'variables {\n code = "x7"\n}'],
    ['examples/a/main.tf', 'locals { c = "x7" }\nmodule "m" {\n source = "../.."\n code = local.c\n}'],
  ])('%s', async (file, text) => {
    const result = await run(
      module(CODE, { [file]: text, 'prod.tfvars': 'code = "secret"' }),
      '. --terraform 1.15.5 --verbose',
    );
    expect([...statuses(result), tries(result), result.report.scenarios[0].takenFrom]).toEqual(['pass', 0, file]);
    expect(result.text).toContain(`with values from ${file}`);
  });

  test('but a placeholder is solved for', async () =>
    expect(statuses(await run(module(DIGITS, { 'example.tfvars': 'code = "<your code>"' })))).toEqual(['pass']));
});

describe('a real failure is never searched away', () => {
  test('behind an input that has to be solved first', async () => {
    const result = await run(
      module(`${DIGITS}output "o" { value = [var.code, strcontains("a", "a")] }`),
      '. --terraform 1.3.9,1.15.5',
    );
    expect(statuses(result)).toEqual(['fail at validate', 'pass']);
  });

  test('where the first values pass on another release', async () => {
    const result = await run(
      module('variable "a" { type = list(string) }\noutput "o" { value = element(var.a, -1) }'),
      '. --terraform 1.9.8,1.15.5',
    );
    expect([...statuses(result), tries(result)]).toEqual(['fail at validate', 'pass', 0]);
  });

  test('where a null default passes on a release that is not in the matrix', async () => {
    const main =
      'variable "b" {\n type = object({ n = number })\n default = null\n}\noutput "a" { value = var.b == null || var.b.n > 0 }';
    const result = await run(module(main), '. --terraform 1.9.8');
    expect([...statuses(result), solved(result)]).toEqual(['fail at plan', undefined]);
  });

  test.each(
    sample([
      [
        'a block that a made-up value switches on',
        'variable "enabled" { type = bool }\nresource "terraform_data" "a" {\n count = var.enabled ? 1 : 0\n input = cidrhost("bad", count.index)\n}',
      ],
      [
        'a collection whose elements are not at fault',
        'variable "a" { type = map(number) }\nresource "terraform_data" "a" {\n for_each = var.a\n input = cidrhost("bad", each.value)\n}',
      ],
      ['a template that is missing', 'output "o" { value = templatefile("${path.module}/user_data.tpl", {}) }'],
    ]),
  )('in %s', async (_, main) => expect(statuses(await run(module(main)))).toEqual(['untested: needs-input']));

  test('in a value that the user gave', async () => {
    const result = await run(module(DIGITS), '. --terraform 1.15.5 --var code=x');
    expect([...statuses(result), tries(result)]).toEqual(['fail at plan', 0]);
  });

  test("and a provider's refusal that stays when every value of ours changes is a failure", async () => {
    const main = `terraform {\n required_providers { aws = { version = "6.46.0" } }\n}\nvariable "owner" {}
      resource "aws_ebs_volume" "v" {\n availability_zone = "us-east-1a"\n size = 8\n type = "io1"\n tags = { owner = var.owner }\n}`;
    const result = await run(module(main));
    expect([...statuses(result), tries(result)]).toEqual(['fail at plan', 1]);
  });
});

test('a value that turns resources off is the last resort, and shows in coverage', async () => {
  const main = `${ruled('names', 'alltrue([for name in var.names : md5(name) == "0"])', 'set(string)')}resource "terraform_data" "a" { for_each = var.names }`;
  const result = await run(module(main));
  expect([solved(result).vars, result.report.cells[0].coverage]).toEqual([{ names: [] }, { planned: 0, declared: 1 }]);
  expect(tries(result)).toBeGreaterThan(1);
});

slowTest('it gives up after twelve tries, and names the input', async () => {
  const choices = Array.from({ length: 20 }, (_, index) => `"c${index}"`);
  const result = await run(module(ruled('code', `contains([${choices}], var.code) && md5(var.code) == "0"`)));
  expect([...statuses(result), tries(result), result.report.cells[0].suspects[0].name]).toEqual([
    'untested: needs-input',
    12,
    'var.code',
  ]);
});

test('the solution is cached, and every cell, shard and command gets it', async () => {
  const cwd = module(`${DIGITS}output "code" { value = var.code }`);
  const matrix = '. --terraform 1.5.7,1.9.8,1.15.5';
  const [first, second] = [await run(cwd, matrix), await run(cwd, matrix, { cache: true })];
  expect([tries(first), first.report.differences, tries(second), solved(second)]).toEqual([1, [], 0, solved(first)]);
  expect(second.report.cells.map(({ cached }) => cached)).toEqual([true, true, true]);
  for (const shard of ['1/2', '2/2'])
    expect(solved(await run(cwd, `${matrix} --shard ${shard}`))).toEqual(solved(first));
  const { stdout } = await cli(['repro', '.', '1.9.8', '--', 'console'], { cwd, input: 'var.code' });
  expect(JSON.parse(stdout)).toBe(solved(first).vars.code);
});

slowTest('pin, bisect, repro and upgrade solve on their own', async () => {
  const fresh = () => module(`${DIGITS}output "o" { value = [var.code, strcontains("a", "a")] }`);
  const call = async (words) => (await cli(words.split(' '), { cwd: fresh() })).text;
  expect(await call('pin . --terraform 1.3.9,1.5.7')).toContain('>= 1.5.7');
  expect(await call('bisect . --good 1.5.7 --bad 1.3.9')).toContain('Call to unknown function');
  expect(await call('repro . 1.5.7')).toContain('passes');
  expect(outcomes(await upgrade(fresh(), '. --from terraform=1.5.7 --to terraform=1.15.5'))).toEqual(['clean']);
});

test('init writes the solved inputs, with which the module plans unaided', async () => {
  const cwd = module(DIGITS);
  await cli(['init'], { cwd });
  expect(parse(readFileSync(join(cwd, 'matrix.yml'), 'utf8')).scenarios).toEqual([
    { path: '.', vars: { code: expect.stringMatching(/^\d{3}$/) } },
  ]);
  expect(statuses(await run(cwd, '--terraform 1.9.8 --no-probes'))).toEqual(['pass']);
});

test('a remote state gives its defaults, and outputs that are read through a local', async () => {
  const main = `data "terraform_remote_state" "a" {\n backend = "s3"\n config = {}\n defaults = { range = "10.0.0.0/8" }\n}
    locals { all = data.terraform_remote_state.a.outputs }
    output "o" { value = [cidrhost(data.terraform_remote_state.a.outputs.range, 1), local.all.vpc_id] }`;
  const result = await run(module(main), '. --terraform 0.13.7,1.15.5');
  expect([...statuses(result), tries(result)]).toEqual(['pass', 'pass', 0]);
});

test('an optional object that the code reads is set, even if all its attributes are optional', async () => {
  const type = 'map(object({ name = string, policy = optional(object({ mode = optional(string) })) }))';
  const result = await run(
    module(`variable "a" { type = ${type} }\noutput "o" { value = [for b in var.a : b.policy.mode] }`),
  );
  expect([statuses(result), solved(result)?.vars.a.mock.policy]).toEqual([['pass'], {}]);
});
