import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { removeTree } from '../../src/execution/scratch.js';
import { cli, cliJson, verdicts } from '../helpers/cli.js';
import { copyFault } from '../helpers/faults.js';
import { slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';

const inGit = (cwd) => execFileSync('git', ['init', '-q'], { cwd }) && cwd;
const fault = (name) => inGit(copyFault(name));
const module = (main, files) => inGit(writeTree({ 'main.tf': `${main}\n# ${Math.random()}\n`, ...files }));
const run = (cwd, words = '', options = {}) =>
  cliJson(['run', ...words.split(' ').filter(Boolean)], { cwd, ...options });
const statuses = ({ report }) => Object.values(verdicts(report));
const pinOf = ({ report }, name) => report.pins.find(({ subject }) => subject === name);
const solved = ({ report }) => report.scenarios[0].solved;

/** Writes the block that an untested cell prints into a matrix.yml. */
const paste = ({ report }, cwd) =>
  writeTree(
    { 'matrix.yml': stringify({ scenarios: [{ path: '.', ...parse(report.cells[0].suspects[0].yaml) }] }) },
    cwd,
  );

describe('the rows of "verdicts/"', () => {
  test('wording-decides-verdict', async () => {
    const result = await run(fault('wording-decides-verdict'), 'a b --terraform 1.9.8 --no-probes');
    expect(statuses(result)).toEqual(['fail at plan', 'fail at plan']);
  });

  test('tofu-only-made-up-value', async () => {
    const result = await run(fault('tofu-only-made-up-value'), '. --terraform 1.9.8 --tofu 1.11.5');
    expect([result.code, ...statuses(result), solved(result).vars.state_phrase.length]).toEqual([
      0,
      'pass',
      'pass',
      16,
    ]);
  });

  test('faked-string-raises-floor', async () => {
    const cwd = fault('faked-string-raises-floor');
    const result = await run(cwd, '. --terraform 1.5.7,1.11.2,1.13.5');
    expect([result.code, ...statuses(result)]).toEqual([0, 'pass', 'pass', 'pass']);
    const written = await cli(['pin', '.', '--terraform', '1.5.7,1.13.5', '--write'], { cwd });
    expect([written.code, readFileSync(join(cwd, 'main.tf'), 'utf8')]).toEqual([
      0,
      expect.stringContaining('">= 1.5.7"'),
    ]);
    // With no run to change the value, the newest release's pass proves nothing.
    expect(statuses(await run(cwd, '. --terraform 1.5.7,1.13.5 --no-probes'))).toEqual([
      'untested: needs-input',
      'pass',
    ]);
  });

  test('null-default', async () => {
    const cwd = fault('null-default');
    const result = await run(cwd, '. --terraform 1.9.8');
    expect([result.code, ...statuses(result), solved(result), result.report.findings]).toEqual([
      3,
      'untested: needs-input',
      undefined,
      [],
    ]);
    expect(statuses(await run(paste(result, cwd), '--terraform 1.9.8 --no-probes'))).toEqual(['pass']);
  });

  test('renamed-variable', async () => {
    const { code, report } = await run(fault('renamed-variable'));
    expect([code, report.cells[0].reason.message]).toEqual([
      3,
      expect.stringMatching(/"size" \(env\/prod\.tfvars\).*var\.instance_size/),
    ]);
  });

  test('empty-default-hides-blame', async () => {
    const result = await run(fault('empty-default-hides-blame'), '. --terraform 1.15.5');
    expect([result.code, result.report.cells[0].blame, Object.keys(solved(result).vars)]).toEqual([
      1,
      ['azurerm'],
      ['group'],
    ]);
    expect(pinOf(result, 'azurerm')).toMatchObject({
      standing: 'too-loose',
      suggested: '>= 2.99.0, < 3.0.0',
    });
  });

  test('floor-jumps-to-only-pass', async () => {
    const result = await run(fault('floor-jumps-to-only-pass'), '. --terraform 1.15.5');
    expect([result.code, pinOf(result, 'aws').suggested]).toEqual([1, '>= 4.0.0, < 6.0.0']);
    // The run of the matrix fails at validate, but extra runs did plan.
    expect(result.text).toContain('Planned 2 of 2 resource blocks. Not tested: apply (--apply).');
    for (const error of [
      'main.tf:10 Unsupported argument: An argument named "vpc"',
      'main.tf:14 Invalid resource type',
    ])
      expect(result.text).toContain(error);
  });

  test('string-for-number', async () => {
    const result = await run(fault('string-for-number'), '. --terraform 1.15.5');
    expect([result.code, ...statuses(result), solved(result).vars]).toEqual([
      0,
      'pass',
      { log_retention: expect.stringMatching(/^\d+$/) },
    ]);
  });

  test('backed-on-one-run', async () => {
    const result = await run(fault('backed-on-one-run'), '. --terraform 1.9.8');
    expect([result.code, pinOf(result, 'terraform').standing]).toEqual([0, 'partly-backed']);
  });

  test('repro-contradicts-report', async () => {
    const cwd = fault('repro-contradicts-report');
    const result = await run(cwd, '. --terraform 1.9.8 --provider aws=5.100.0 --fail-fast');
    expect(statuses(result)).toEqual(['fail at plan']);
    writeTree({ 'r.json': result.stdout }, cwd);
    for (const words of ['repro . 1.9.8 --from r.json', result.report.cells[0].repro.replace('tfmatrix ', '')])
      expect(await cli(words.split(' '), { cwd })).toMatchObject({
        code: 1,
        text: expect.stringContaining('fails at plan'),
      });
  });

  test.each([
    ['keep-is-deleted', [], 'main.tf'],
    ['keep-overwritten-by-bundle', ['--bundle', 'bug.tgz'], 'a.txt'],
  ])('%s', async (name, flags, file) => {
    const { code, stderr } = await cli(['repro', '.', '1.9.8', '--keep', ...flags], { cwd: fault(name) });
    const [, kept, top] = /kept in ((\S+?)\/w\/\S+)\./.exec(stderr.replace(/\n\s*/g, ' '));
    onTestFinished(() => dirname(top) !== top && removeTree(top));
    expect([code, existsSync(join(kept, file)), existsSync(join(top, 'plan'))]).toEqual([0, true, true]);
  });

  test('null-command', async () => {
    const result = await run(fault('null-command'), '. --apply --terraform 0.13.7,1.3.9,1.15.5 --no-probes');
    expect(statuses(result)).toEqual(['fail at apply', 'crash at apply', 'crash at apply']);
  });

  test('cached-stand-in-hides-real-file', async () => {
    const cwd = fault('cached-stand-in-hides-real-file');
    const once = async () => statuses(await run(cwd, '. --terraform 1.9.8 --fail-fast', { cache: true }));
    expect(await once()).toEqual(['untested: needs-input']);
    writeTree({ '.gitignore': 'keys/\n' }, cwd);
    expect(await once()).toEqual(['pass']);
    writeTree({ 'keys/deploy.pub': 'garbage' }, cwd);
    expect((await cli(['repro', '.', '1.9.8'], { cwd })).code).toBe(1);
    expect(await once()).toEqual(['fail at plan']);
  });

  test('experimental-tests-ignored', async () => {
    const { report, text } = await run(fault('experimental-tests-ignored'), '. --terraform 1.3.9 --test --verbose');
    expect([report.scenarios[0].testFiles, text]).toEqual([
      ['tests/defaults'],
      expect.stringContaining('Test files not run: tests/defaults.'),
    ]);
  });
});

describe('a pass does not override what the repository says', () => {
  const NULL_DEFAULT = 'variable "suffix" { default = null }\noutput "o" { value = "app-${var.suffix}" }';
  const CALLER = 'module "m" {\n source = "../.."\n suffix = "x"\n}';

  test.each([
    ['a backend', '.', { 'backend.tf': 'terraform {\n backend "local" {}\n}' }],
    ['a variable file', '.', { 'terraform.tfvars': '' }],
    ['a place among the examples', 'examples/a', { 'examples/a/main.tf': NULL_DEFAULT }],
  ])('with %s, a default that fails is a failure', async (_, dir, files) =>
    expect(statuses(await run(module(NULL_DEFAULT, files), `${dir} --terraform 1.9.8 --fail-fast`))).toEqual([
      'fail at plan',
    ]),
  );

  test('a stand-in for a default that may not be set is dropped with it', async () => {
    const main = 'variable "licence" { default = null }\noutput "o" { value = file(var.licence) }';
    const result = await run(module(main), '. --terraform 1.15.5 --pin >=1.15');
    expect([...statuses(result), solved(result), result.report.cells[0].suspects.map(({ name }) => name)]).toEqual([
      'untested: needs-input',
      undefined,
      ['var.licence'],
    ]);
  });

  slowTest('a default that an example sets may be set', async () => {
    const result = await run(module(NULL_DEFAULT, { 'examples/a/main.tf': CALLER }), '. --terraform 1.9.8');
    expect([...statuses(result), solved(result).vars]).toEqual(['pass', { suffix: 'x' }]);
  });

  test.each([
    ['is not ignored', 'fn.zip', 'untested: needs-input'],
    ['git ignores', 'build/fn.zip', 'pass'],
    ['lies outside the repository', '~/.ssh/id_rsa.pub', 'pass'],
  ])('a missing file that %s', async (_, path, status) => {
    const cwd = module(`output "o" { value = filemd5("${path}") }`, { '.gitignore': 'build/\n' });
    expect(statuses(await run(cwd, '. --terraform 1.9.8'))).toEqual([status]);
  });
});

describe('the shape of a generated input is evidence', () => {
  const GUARD =
    'variable "cache" {\n type = object({ name = string, size = optional(number) })\n validation {\n  condition = var.cache.size == null || var.cache.size > 0\n  error_message = "No."\n }\n}';

  test.each(['1.9.8,1.15.5', '1.9.8'])(
    'so on %s, an optional attribute is not filled in to get a pass',
    async (releases) => {
      const result = await run(module(GUARD), `. --terraform ${releases} --fail-fast`);
      expect([statuses(result)[0], solved(result)]).toEqual(['fail at plan', undefined]);
    },
  );
});

describe('minimum versions', () => {
  const requires = (pin) => `terraform {\n required_providers {\n  random = { version = "${pin}" }\n }\n}\n`;
  const BYTES = 'resource "random_bytes" "a" { length = 1 }\n';
  const UNSOLVABLE = 'variable "a" {}\noutput "o" { value = { x = 1 }[md5(var.a)] }\n';

  test('are validated for a cell that is untested at plan', async () => {
    const result = await run(module(requires('>= 3.5.1') + BYTES + UNSOLVABLE), '. --terraform 1.5.7');
    expect([result.code, ...statuses(result), pinOf(result, 'random').standing]).toEqual([
      1,
      'untested: needs-input',
      'too-loose',
    ]);
  });

  test('that only validate do not back a pin', async () => {
    const result = await run(module(requires('>= 3.6.0') + BYTES + UNSOLVABLE), '. --terraform 1.5.7 --verbose');
    expect([result.code, pinOf(result, 'random').standing]).toEqual([3, 'no-evidence']);
    expect(result.text).toContain('The oldest providers tried get past validate');
  });

  test('a provider with no lower bound is not given one that nothing searched for', async () => {
    const main = readFileSync(join(copyFault('provider-drift'), 'main.tf'), 'utf8').replace('tls = ">= 2.0"', '');
    expect(pinOf(await run(module(main), '. --terraform 1.15.5'), 'tls').suggested).toMatch(/^<=? [34]\.[\d.]+$/);
  });
});

test('the mocks: block of an untested cell has the shape of the schema, and changes nothing when pasted', async () => {
  const main = `terraform {\n required_providers { aws = { version = "6.46.0" } }\n}\ndata "aws_vpc" "a" {}
output "o" { value = { x = 1 }[md5(data.aws_vpc.a.cidr_block_associations[0].state)] }`;
  const cwd = module(main);
  const result = await run(cwd, '. --terraform 1.15.5 --no-probes');
  expect(parse(result.report.cells[0].suspects[0].yaml).mocks['data.aws_vpc'].cidr_block_associations).toMatchObject([
    { state: expect.any(String) },
  ]);
  expect(statuses(await run(paste(result, cwd), '--terraform 1.15.5 --no-probes'))).toEqual(['fail at plan']);
});
