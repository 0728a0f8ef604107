import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runBare } from '../helpers/bare.js';
import { cli, cliJson, firstError, runPrinted, verdicts } from '../helpers/cli.js';
import { projectDir } from '../helpers/environment.js';
import { copyFault } from '../helpers/faults.js';
import { slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';
import { outcomes, repositoryOf, upgrade } from '../helpers/upgrades.js';

const ENDS = ['--terraform', '1.11.2,1.13.5'];
const PIN = 'terraform { required_version = ">= 1.11.2" }';
/** Before 1.12, `||` evaluates both sides. */
const OLD_FAILS = 'local.none == null || local.none.size > 0';
/** From 1.10, this is a string. */
const NEW_FAILS = 'yamldecode("quota: 25_000").quota + 1';
const ALWAYS = 'resource "terraform_data" "always" {}';

const flag = (name) => `variable "${name}" {\n  type    = bool\n  default = false\n}`;
/** Validation does not know `count.index`, so only a plan with an instance evaluates the input. */
const gated = (name, condition, input = '1') => `resource "terraform_data" "${name}" {
  count = ${condition} ? 1 : 0
  input = [for _ in range(count.index + 1) : ${input}]
}`;
const main = (...parts) => ({ 'main.tf': [PIN, 'locals { none = null }', ...parts, ''].join('\n') });
const FAULTY = main(ALWAYS, flag('on'), gated('a', 'var.on', OLD_FAILS));

const run = (cwd, words = [], options = {}) => cliJson(['run', '.', ...ENDS, ...words], { cwd, ...options });
const explored = ({ report }) => report.probes.filter(({ vars }) => vars);
const failures = (result) => explored(result).filter(({ asks, status }) => asks === 'explore' && status === 'fail');
const failingSets = (result) => failures(result).map(({ vars }) => vars);
const summaryOf = (result) => ({
  code: result.code,
  probes: explored(result)
    .map(({ id, status, vars }) => JSON.stringify([id, status, vars]))
    .sort(),
  findings: result.report.findings,
  coverage: result.report.scenarios[0].coverage,
});

test('optional-attribute-null-guard: 1.9.8 fails with the least value of an object', async () => {
  const cwd = copyFault('optional-attribute-null-guard');
  const result = await cliJson(['run', '.', '--terraform', '1.9.8,1.15.5'], { cwd });
  expect([result.code, Object.values(verdicts(result.report))]).toEqual([1, ['pass', 'pass']]);
  const [failure, ...more] = failures(result);
  expect([failure.version, failure.step, failure.blame, more]).toEqual(['1.9.8', 'plan', ['terraform'], []]);
  expect(failure.vars).toEqual({ cache: { name: expect.any(String) } });
  expect(result.text).toContain(failure.repro);

  const again = await runPrinted(failure.repro, { cwd });
  expect([again.code, again.text]).toEqual([1, expect.stringContaining('argument must not be null')]);
  const given = [`-var=cache=${JSON.stringify(failure.vars.cache)}`];
  expect(await runBare('terraform', '1.9.8', cwd, given)).toBe('fail at plan');
  expect(await runBare('terraform', '1.15.5', cwd, given)).toBe('pass');
});

test('optional-attribute-null-guard: the suggested pin excludes the releases that fail', async () => {
  const cwd = copyFault('optional-attribute-null-guard');
  const { report } = await cliJson(['pin', '.', '--terraform', '1.11.2,1.13.5', '--allow-missing'], { cwd });
  expect(report.pins).toMatchObject([{ subject: 'terraform', standing: 'too-loose', suggested: '>= 1.13.5' }]);
});

test('rename-behind-a-flag: the namespace is destroyed with own_namespace = true', async () => {
  const sideOf = (side) =>
    Object.fromEntries(
      ['main.tf', 'versions.tf'].map((name) => [
        name,
        readFileSync(join(projectDir, 'test/faults/rename-behind-a-flag', side, name), 'utf8'),
      ]),
    );
  const result = await upgrade(repositoryOf(sideOf('old'), sideOf('new')), '. --from ref=v1');
  const destroyed = result.report.upgrades[0].changes.filter(({ action }) => action === 'delete');
  expect([result.code, outcomes(result)]).toEqual([1, [expect.stringMatching(/^destroys/)]]);
  expect(destroyed).toMatchObject([{ address: 'kubernetes_namespace.this[0]', vars: { own_namespace: true } }]);
});

test('a value that the user gave is never changed', async () => {
  const files = main(
    ...['a', 'b', 'c'].flatMap((name) => [flag(name), gated(name, `var.${name}`, name === 'c' ? 1 : OLD_FAILS)]),
  );
  const cwd = writeTree({ ...files, 'matrix.yml': 'scenarios: [{ path: ., vars: { a: false } }]' });
  const result = await cliJson(['run', ...ENDS, '--var', 'b=false'], { cwd });
  expect([result.code, result.report.scenarios[0].coverage]).toEqual([0, { planned: 1, declared: 3 }]);
  expect(new Set(explored(result).flatMap(({ vars }) => Object.keys(vars)))).toEqual(new Set(['c']));
});

test('a root, --no-explore, explore: false and --no-probes cost no explored run', async () => {
  const cases = [
    [{ 'backend.tf': 'terraform {\n  backend "local" {}\n}\n' }, ['.']],
    [{}, ['.', '--no-explore']],
    [{ 'matrix.yml': 'scenarios: [{ path: ., explore: false }]' }, []],
    [{}, ['.', '--no-probes']],
  ];
  for (const [files, words] of cases) {
    const cwd = writeTree({ ...FAULTY, ...files });
    const { code, report, stderr } = await cliJson(['run', ...words, '--terraform', '1.13.5', '--verbose'], { cwd });
    expect([code, report.probes, report.scenarios[0].coverage], words.join()).toEqual([
      0,
      [],
      { planned: 1, declared: 2 },
    ]);
    expect(stderr).not.toContain('[explore]');
  }
});

test('blocks that exclude each other are all planned', async () => {
  const mode = 'variable "mode" {\n  type    = string\n  default = "none"\n}';
  const blocks = ['disk', 'memory', 'cloud'].map((name) => gated(name, `var.mode == "${name}"`));
  const { code, report } = await cliJson(['run', '.', '--terraform', '1.13.5'], {
    cwd: writeTree(main(mode, ...blocks)),
  });
  expect([code, report.scenarios[0].coverage]).toEqual([0, { planned: 3, declared: 3 }]);
});

test('a failure that comes only from the characters of a generated string is not reported', async () => {
  const port = 'variable "text" {\n  type    = string\n  default = null\n}';
  const cwd = writeTree(main(port, gated('a', 'var.text != null', 'var.text != "" || tonumber(var.text) > 0')));
  const result = await run(cwd);
  expect([result.code, failures(result), result.report.scenarios[0].coverage.planned]).toEqual([0, [], 1]);
  // The difference is there, with a text like ours.
  expect(await runBare('terraform', '1.11.2', cwd, ['-var=text=mock1'])).toBe('fail at plan');
});

test('a fault that only the newest release has is found', async () => {
  const files = main(ALWAYS, flag('on'), gated('a', 'var.on', NEW_FAILS));
  const cwd = writeTree({ 'main.tf': files['main.tf'].replace('1.11.2', '1.9.8') });
  const result = await cliJson(['run', '.', '--terraform', '1.9.8,1.10.0'], { cwd });
  expect([result.code, failures(result)]).toMatchObject([1, [{ version: '1.10.0', vars: { on: true } }]]);
});

slowTest(
  'sets and verdict are the same twice, as merged shards and from the stored report, and cells stay',
  async () => {
    const cwd = writeTree(
      main(ALWAYS, flag('on'), flag('more'), gated('a', 'var.on', OLD_FAILS), gated('b', 'var.more')),
    );
    const first = await run(cwd);
    expect([first.code, failingSets(first)]).toEqual([1, [{ on: true }]]);
    expect(summaryOf(await run(cwd))).toEqual(summaryOf(first));

    const reportOn = async (...results) => {
      const names = results.map((_, index) => `${index}.json`);
      const dir = writeTree(Object.fromEntries(results.map(({ stdout }, index) => [names[index], stdout])));
      return cliJson(['report', ...names], { cwd: dir, cache: true });
    };
    expect(summaryOf(await reportOn(first))).toEqual(summaryOf(first));
    const shards = [await run(cwd, ['--shard', '1/2']), await run(cwd, ['--shard', '2/2'])];
    expect(summaryOf(await reportOn(...shards))).toEqual(summaryOf(first));

    const cellsOf = ({ report }) => report.cells.map(({ durationMs, log, ...cell }) => cell);
    expect(cellsOf(await run(cwd, ['--no-explore']))).toEqual(cellsOf(first));
  },
);

test('a second run reuses the sets, and one after an edit starts from them and seeks what they miss', async () => {
  const variables = [`# ${randomUUID()}`, ALWAYS, flag('a'), 'variable "size" { default = 0 }'];
  const cwd = writeTree(main(...variables, gated('a', 'var.a')));
  const runHere = () => cliJson(['run', '.', '--terraform', '1.13.5'], { cwd, cache: true });
  const first = await runHere();
  const second = await runHere();
  expect(summaryOf(second)).toEqual(summaryOf(first));
  expect(new Set([...second.report.cells, ...second.report.probes].map(({ cached }) => cached))).toEqual(
    new Set([true]),
  );

  const earlier = explored(first).map(({ vars }) => vars);
  expect(earlier).toContainEqual({ a: true });
  writeTree(main(...variables, gated('a', 'var.size == 7')), cwd);
  const edited = await runHere();
  expect(explored(edited).map(({ vars }) => vars)).toEqual(expect.arrayContaining(earlier));
  expect(edited.report.scenarios[0].coverage).toEqual({ planned: 2, declared: 2 });
});

slowTest('sets that were found on one release do not stand for another', async () => {
  const cwd = writeTree(main(`# ${randomUUID()}`, flag('on'), gated('a', 'var.on', OLD_FAILS)));
  const codeOn = async (version) => (await cli(['run', '.', '--terraform', version], { cwd })).code;
  expect([await codeOn('1.11.2'), await codeOn('1.13.5')]).toEqual([3, 0]);
});

slowTest('with --apply, a fault that only an apply shows is found behind a flag', async () => {
  const input = 'terraform_data.word.output == "x" || tonumber(terraform_data.word.output) > 0';
  const word = 'resource "terraform_data" "word" { input = "x" }';
  const cwd = writeTree(main(word, flag('on'), gated('a', 'var.on', input)));
  expect((await run(cwd)).code).toBe(0);
  const result = await run(cwd, ['--apply']);
  expect([result.code, failures(result)]).toMatchObject([
    1,
    [{ version: '1.11.2', step: 'apply', vars: { on: true } }],
  ]);
});

slowTest('with --test, a fault behind a flag is found and blamed', async () => {
  const cwd = writeTree({ ...FAULTY, 'tests/a.tftest.hcl': 'run "plans" {\n  command = plan\n}\n' });
  const result = await run(cwd, ['--test']);
  expect([result.code, failures(result)]).toMatchObject([1, [{ version: '1.11.2', blame: ['terraform'] }]]);
});

slowTest.each([
  ['null', 'variable "size" {\n  type    = number\n  default = 1\n}', 'var.size == null || var.size > 0', null],
  ['untyped', 'variable "size" {\n  default = 1\n}', `var.size != 7 ? true : ${OLD_FAILS}`, 7],
])('a value that is %s is reproduced through --var-json', async (_, variable, input, size) => {
  const cwd = writeTree(main(variable, gated('a', 'true', input)));
  const [failure] = failures(await run(cwd));
  expect([failure.vars, failure.repro]).toEqual([{ size }, expect.stringContaining(`--var-json size=${size}`)]);
  const again = await runPrinted(failure.repro, { cwd });
  expect([again.code, again.text]).toEqual([1, expect.stringContaining(firstError(failure).summary)]);
});

slowTest('with --only-new, an explored failure is new once, and so is a second one', async () => {
  const cwd = writeTree(main(ALWAYS, flag('on')));
  const baseline = join(writeTree({}), 'last.json');
  const codeWith = async (files) => {
    writeTree(files, cwd);
    const { code, stdout } = await run(cwd, ['--baseline', baseline, '--only-new']);
    writeFileSync(baseline, stdout);
    return code;
  };
  const second = { 'more.tf': `${flag('more')}\n${gated('b', 'var.more', OLD_FAILS)}\n` };
  const codes = [];
  for (const files of [{}, FAULTY, {}, second, {}]) codes.push(await codeWith(files));
  expect(codes).toEqual([0, 1, 0, 1, 0]);
});

slowTest.each([[[]], [['--apply']]])(
  "a set that fails only on a provider's minimum version blames it %j",
  async (words) => {
    const cwd = writeTree({
      'main.tf': `terraform {
  required_providers {
    random = { source = "hashicorp/random", version = ">= 3.1.0, <= 3.4.1" }
  }
}
${flag('on')}
resource "random_string" "a" {
  count  = var.on ? 1 : 0
  length = 8
}
output "digits" { value = [for text in random_string.a : text.numeric] }
`,
    });
    const result = await cliJson(['run', '.', '--terraform', '1.13.5', ...words], { cwd });
    expect([result.code, failures(result)]).toMatchObject([
      1,
      [{ blame: ['random'], providers: { random: { version: '3.1.0' } }, vars: { on: true } }],
    ]);
    expect(result.report.pins.find(({ subject }) => subject === 'random').standing).toBe('too-loose');
  },
);
