import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test as anyTest, describe, expect, onTestFinished } from 'vitest';
import { cli, cliJson, firstError, runPrinted, verdicts } from '../helpers/cli.js';
import { findProgram, temporaryDir } from '../helpers/environment.js';
import { copyFault } from '../helpers/faults.js';
import { startServer } from '../helpers/loopback.js';
import { writeTree } from '../helpers/tree.js';
import { git } from '../helpers/upgrades.js';
import { optionalProgram } from '../report/readers.js';

const test = anyTest.skipIf(!optionalProgram(['terragrunt']) || !optionalProgram(['bwrap']));

const RELEASE = ['--terraform', '1.15.5'];
const source = (text, more = '') => `terraform {\n  source = "${text}"\n${more}}\n`;
const unit = (inputs, more = '') => `${source('../../modules//app')}${more}\ninputs = ${inputs}\n`;
const INCLUDE = 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\n';
const variable = (name, type, condition) =>
  `variable "${name}" {\n  type = ${type}\n  validation {\n    condition = ${condition}\n    error_message = "Refused."\n  }\n}\n`;
const APP = `${variable('size', 'number', 'var.size < 10')}resource "terraform_data" "a" {\n  triggers_replace = var.size\n}\n`;
const member = (kind, name, from, size) =>
  `${kind} "${name}" {\n  source = "${from}"\n  path = "${name}"\n  values = { size = ${size} }\n}\n`;
const CATALOG = {
  'modules/app/main.tf': APP,
  'units/app/terragrunt.hcl': `${source('${get_repo_root()}/modules//app')}inputs = { size = values.size }\n`,
};

const run = (cwd, args = [], env = {}) => cliJson(['run', ...args, ...RELEASE], { cwd, env });
/** Each scenario's verdict, by its name. */
const byName = ({ report }) =>
  Object.fromEntries(Object.entries(verdicts(report)).map(([id, word]) => [id.replace(/\/terraform@.*/, ''), word]));
const cellOf = ({ report }, name) => report.cells.find(({ scenario }) => scenario === name);

function commit(files, cwd = temporaryDir()) {
  if (!existsSync(join(cwd, '.git'))) git(cwd, 'init', '--initial-branch', 'main');
  writeTree(files, cwd);
  git(cwd, 'add', '-A');
  git(cwd, 'commit', '--allow-empty', '-m', 'change');
  return cwd;
}

test('terragrunt-generated-alias: init lists the unit and not its module, and the unit passes', async () => {
  const cwd = copyFault('terragrunt-generated-alias');
  await cli(['init'], { cwd });
  expect(readFileSync(join(cwd, 'matrix.yml'), 'utf8')).toMatch(/scenarios:\n {2}- live\/prod\n$/);
  const result = await run(cwd);
  expect([result.code, byName(result), result.report.scenarios[0].dir]).toEqual([0, { prod: 'pass' }, 'live/prod']);
});

describe('what a unit gives Terraform', () => {
  test('inputs, includes, variable files and generated files decide its verdict, and one that cannot be rendered stops no other', async () => {
    const varFile = `  extra_arguments "v" {\n    commands = ["plan"]\n    required_var_files = ["\${get_repo_root()}/big.tfvars"]\n  }\n`;
    const generate =
      'generate "g" {\n  path = "g.tf"\n  if_exists = "error"\n  contents = "\\nlocals { a = nope }"\n}\n';
    const cwd = commit({
      'modules/app/main.tf': APP,
      'big.tfvars': 'size = 11\n',
      'live/root.hcl': 'inputs = { size = 12, unused = 1 }\n',
      'live/good/terragrunt.hcl': unit('{ size = 1 }', INCLUDE),
      'live/included/terragrunt.hcl': unit('{}', INCLUDE),
      'live/own-file/terragrunt.hcl': unit('{}', INCLUDE),
      'live/own-file/terraform.tfvars': 'size = 2\n',
      'live/argument/terragrunt.hcl': `${source('../../modules//app', varFile)}inputs = { size = 1 }\n`,
      'live/generated/terragrunt.hcl': unit('{ size = 1 }', generate),
      'live/renamed/terragrunt.hcl': unit('{ old_size = 1 }'),
      'live/no-module/terragrunt.hcl': source('../../modules//gone'),
      'modules/caller/main.tf': 'module "a" {\n  source = "../app"\n  size = 1\n}\n',
      'live/copied/terragrunt.hcl': source('../../modules//caller'),
      'live/not-copied/terragrunt.hcl': source('../../modules/caller'),
      'live/unset/terragrunt.hcl': unit('{ size = local.size }', 'locals {\n  size = get_env("APP_SIZE", "")\n}\n'),
      'live/variable/terragrunt.hcl': unit('{ size = get_env("APP_SIZE") }'),
      'live/command/terragrunt.hcl': unit('{ size = run_cmd("size-of-app") }'),
    });
    const result = await run(cwd, ['live/*'], { APP_SIZE: '1' });
    expect(byName(result)).toEqual({
      good: 'pass',
      included: 'fail at plan',
      'own-file': 'pass',
      argument: 'fail at plan',
      generated: 'fail at validate',
      renamed: 'untested: needs-input',
      'no-module': 'fail at init',
      copied: 'pass',
      'not-copied': 'fail at init',
      unset: 'untested: needs-input',
      variable: 'untested: needs-input',
      command: 'untested: needs-input',
    });
    expect(firstError(cellOf(result, 'generated'))).toMatchObject({ file: 'live/generated/g.tf', line: 2 });
    expect(cellOf(result, 'variable').reason.message).toContain('env: [APP_SIZE]');
    expect(cellOf(result, 'command').reason.message).toContain(
      'live/command/terragrunt.hcl:5 needs the command size-of-app',
    );
  });

  test("a git source is read at its ref, with the unit's own lock file, and its bundle needs no Terragrunt", async () => {
    const random = 'resource "random_pet" "a" {}\n';
    const modules = commit({ 'app/main.tf': `${random}module "m" {\n  source = "../inner"\n}\n`, 'inner/main.tf': '' });
    git(modules, 'tag', 'v1');
    commit({ 'app/main.tf': 'output "a" {\n  value = var.nope\n}\n' }, modules);
    git(modules, 'tag', 'v2');
    const cwd = commit({
      'old/terragrunt.hcl': source(`git::file://${modules}//app?ref=v1`),
      'old/.terraform.lock.hcl': 'provider "registry.terraform.io/hashicorp/random" {\n  version = "3.6.2"\n}\n',
      'new/terragrunt.hcl': source(`git::file://${modules}//app?ref=v2`),
    });
    const result = await run(cwd, ['*']);
    expect(byName(result)).toEqual({ old: 'pass', new: 'fail at validate' });
    expect(cellOf(result, 'old').providers.random.version).toBe('3.6.2');
    expect(firstError(cellOf(result, 'new')).file).toMatch(/\/\/app\/main\.tf$/);

    const unpacked = temporaryDir();
    await runPrinted(`${cellOf(result, 'new').repro} --bundle ${unpacked}/b.tgz`, { cwd });
    execFileSync('tar', ['xf', 'b.tgz'], { cwd: unpacked });
    expect(byName(await run(join(unpacked, 'b')))).toEqual({ new: 'fail at validate' });
  });

  test("a path in its inputs leads to the unit's own files, and one that a hook would build gets a stand-in", async () => {
    const hook = '  before_hook "zip" {\n    commands = ["plan"]\n    execute = ["make"]\n  }\n';
    const inputs = (path) => `inputs = { path = "\${get_terragrunt_dir()}/${path}" }\n`;
    const cwd = commit({
      'modules/app/main.tf': 'variable "path" {}\noutput "a" {\n  value = filesha1(var.path)\n}\n',
      'live/.gitignore': '*.zip\n',
      'live/own/data/a.txt': 'a',
      'live/own/terragrunt.hcl': source('../../modules//app') + inputs('data/a.txt'),
      'live/above/terragrunt.hcl': source('../../modules//app') + inputs('../own/data/a.txt'),
      'live/built/terragrunt.hcl': source('../../modules//app', hook) + inputs('a.zip'),
      'live/missing/terragrunt.hcl': source('../../modules//app', hook) + inputs('a.txt'),
    });
    expect(byName(await run(cwd, ['live/*']))).toEqual({
      own: 'pass',
      above: 'pass',
      built: 'pass',
      missing: 'untested: needs-input',
    });
  });

  test('a result is cached on what was rendered', async () => {
    const cwd = copyFault('terragrunt-generated-alias');
    const files = (size, comment) => ({
      'modules/app/main.tf': `${APP}# ${cwd}\n`,
      'live/a/terragrunt.hcl': unit(`{ size = ${size} }`, comment),
    });
    const runWith = async (size, comment) => {
      const { report } = await cliJson(['run', 'live/a', ...RELEASE], {
        cwd: writeTree(files(size, comment), cwd),
        cache: true,
      });
      return [report.cells[0].status, report.cells[0].cached];
    };
    expect([await runWith(1, ''), await runWith(1, '# Words.'), await runWith(11, '')]).toEqual([
      ['pass', false],
      ['pass', true],
      ['fail', false],
    ]);
  });

  test('a stack is one scenario for each unit, also of a nested stack, and repro names one', async () => {
    const cwd = commit({
      ...CATALOG,
      'stacks/pair/terragrunt.stack.hcl': member('unit', 'big', '${get_repo_root()}/units/app', 'values.size * 10'),
      'prod/terragrunt.stack.hcl':
        member('unit', 'small', '../units/app', 1) + member('stack', 'pair', '../stacks/pair', 2),
    });
    await cli(['init', '--no-probes'], { cwd });
    const result = await run(cwd, ['--steps', 'init,plan']);
    expect(byName(result)).toEqual({ 'prod:small': 'pass', 'prod:pair.big': 'fail at plan' });
    const again = await runPrinted(cellOf(result, 'prod:pair.big').repro, { cwd });
    expect([again.code, again.text]).toEqual([1, expect.stringContaining('Refused.')]);
    expect(readdirSync(join(cwd, 'prod'))).toEqual(['terragrunt.stack.hcl']);
  });
});

test("a dependency's outputs come from mock_outputs, and a failure that our own values reach is no failure", async () => {
  const dependency = (more = '') => `dependency "net" {\n  config_path = "../net"\n${more}}\n`;
  const inputs = '{ tier = dependency.net.outputs.tier, subnets = dependency.net.outputs.private, size = 1 }';
  const mocked = (tier) => `  mock_outputs = { tier = "${tier}" }\n`;
  const only = (command) => `  mock_outputs_allowed_terraform_commands = ["${command}"]\n`;
  const cwd = commit({
    'modules/app/main.tf':
      APP +
      variable('tier', 'string', 'contains(["gold", "silver"], var.tier)') +
      variable('subnets', 'list(object({ id = string }))', 'length(var.subnets) > 0'),
    'modules/odd/main.tf': variable('key', 'string', 'sha1(var.key) == "0"'),
    'live/net/terragrunt.hcl': source('../../modules//app'),
    'live/use-ours/terragrunt.hcl': unit(inputs, dependency()),
    'live/use-theirs/terragrunt.hcl': unit(inputs, dependency(mocked('tin') + only('plan'))),
    'live/use-not-for-plan/terragrunt.hcl': unit(inputs, dependency(mocked('tin') + only('validate'))),
    'live/use-own-error/terragrunt.hcl': unit(inputs.replace('size = 1', 'size = 11'), dependency()),
    'live/use-no-cure/terragrunt.hcl': `${source('../../modules//odd')}${dependency()}inputs = { key = "a-\${dependency.net.outputs.key}" }\n`,
  });
  const result = await run(cwd, ['live/use-*']);
  expect(byName(result)).toEqual({
    'use-ours': 'pass',
    'use-theirs': 'fail at plan',
    'use-not-for-plan': 'pass',
    'use-own-error': 'fail at plan',
    'use-no-cure': 'untested: needs-input',
  });
  expect(result.text).toContain('dependency.net.outputs.key');
});

describe('hooks that are not run', () => {
  const hook = (kind, command, more = '') =>
    `  ${kind} "gen" {\n    commands = ["${command}"]\n    execute = ["make"]\n${more}  }\n`;
  const BEFORE = hook('before_hook', 'plan');
  const output = (value) => `output "a" {\n  value = ${value}\n}\n`;
  const UNDECLARED = output('local.made');
  const own = (name, code, hooks = BEFORE) => ({
    [`live/${name}/main.tf`]: code,
    [`live/${name}/terragrunt.hcl`]: `terraform {\n${hooks}}\n`,
  });

  test('an error that a written file could cure is untested, and any other is a failure', async () => {
    const cwd = commit({
      ...own('reference', UNDECLARED),
      ...own('after-init', UNDECLARED, hook('after_hook', 'init')),
      ...own('module', 'module "m" {\n  source = "./made"\n}\n'),
      ...own('file', output('file("made.txt")')),
      ...own('provider', 'resource "terraform_data" "a" {\n  provider = terraform.made\n}\n'),
      ...own('after-plan', UNDECLARED, hook('after_hook', 'plan')),
      ...own('off', UNDECLARED, hook('before_hook', 'plan', '    if = false\n')),
      ...own('syntax', 'output "a" {\n'),
      ...own('argument', `${UNDECLARED}output "b" {\n  value = 1\n  nope = 1\n}\n`),
      ...own('type', output('1 + "a"')),
      'live/source/terragrunt.hcl': source('../../made', hook('after_hook', 'terragrunt-read-config')),
      'live/no-source/terragrunt.hcl': source('../../made', BEFORE),
      'modules/caller/main.tf': 'module "a" {\n  source = "../made"\n}\n',
      'live/beside/terragrunt.hcl': source('../../modules/caller', BEFORE),
    });
    const result = await run(cwd, ['live/*']);
    const untested = ['reference', 'after-init', 'module', 'file', 'provider', 'source', 'beside'];
    const failing = ['after-plan', 'off', 'syntax', 'argument', 'type', 'no-source'];
    expect(byName(result)).toEqual({
      ...Object.fromEntries(untested.map((name) => [name, 'untested: needs-input'])),
      ...Object.fromEntries(failing.map((name) => [name, expect.stringMatching(/^fail/)])),
    });
    for (const name of untested)
      expect(cellOf(result, name).reason.message).toContain('_hook "gen", which was not run');
    expect(cellOf(result, 'reference').reason.message).toContain('"files:"');
  });

  test('the file under files: gives a pass, and the report names the hook', async () => {
    const cwd = commit({
      ...own('a', `${UNDECLARED}module "m" {\n  source = "./made"\n}\n`),
      'matrix.yml': `scenarios:\n  - path: live/a\n    files:\n      made.tf: "locals { made = 1 }"\n      made/main.tf: "locals {}"\n`,
    });
    const result = await run(cwd);
    expect([result.code, result.report.scenarios[0].hooksNotRun]).toEqual([0, ['before_hook "gen"']]);
    expect(result.text.replace(/\s+/g, ' ')).toMatch(/Not tested: .*before_hook "gen" \(hooks are not run\)/);
  });

  test('an error that another version does not have with the same files is a failure', async () => {
    const cwd = commit(own('a', output('tofu.workspace')));
    const { report } = await cliJson(['run', 'live/a', ...RELEASE, '--tofu', 'latest'], { cwd });
    expect(report.cells.map(({ tool, status }) => [tool, status]).sort()).toEqual([
      ['terraform', 'fail'],
      ['tofu', 'pass'],
    ]);
    expect(firstError(report.cells.find(({ status }) => status === 'fail')).summary).toMatch(
      /^Reference to undeclared/,
    );
  });
});

describe('a unit that Terragrunt excludes', () => {
  const exclude = (action, more = '', condition = 'true') =>
    `exclude {\n  if = ${condition}\n  actions = ["${action}"]\n${more}}\n`;
  const broken = (more) => unit('{ size = 11 }', more);

  test('is left out and named, unless it is run alone and has no no_run', async () => {
    const cwd = commit({
      'modules/app/main.tf': APP,
      'live/root.hcl': exclude('all_except_output', '', '1 < 2'),
      'live/plan/terragrunt.hcl': broken(exclude('plan')),
      'live/included/terragrunt.hcl': broken(INCLUDE),
      'live/never/terragrunt.hcl': broken(exclude('all', '  no_run = true\n')),
      'live/skip/terragrunt.hcl': broken('skip = true\n'),
      'live/no-source/terragrunt.hcl': source('../../gone') + INCLUDE,
      'live/no-render/terragrunt.hcl': unit('{ size = get_env("APP_SIZE") }', exclude('all')),
      'live/apply/terragrunt.hcl': unit('{ size = 1 }', exclude('apply')),
      'live/off/terragrunt.hcl': unit('{ size = 1 }', exclude('all', '', 'false')),
    });
    const all = await run(cwd, ['live/*']);
    expect([all.code, byName(all)]).toEqual([0, { apply: 'pass', off: 'pass' }]);
    expect(all.report.excluded).toEqual(['included', 'never', 'no-render', 'no-source', 'plan', 'skip']);
    expect(all.text.replace(/\s+/g, ' ')).toContain('(excluded in Terragrunt)');

    expect(byName(await run(cwd, ['live/plan']))).toEqual({ plan: 'fail at plan' });
    const never = await run(cwd, ['live/never']);
    expect([never.code, never.text]).toEqual([0, expect.stringContaining('Nothing to run: Terragrunt excludes never')]);
  });

  test('does not fail check, until a change stops excluding it', async () => {
    const cwd = commit({ 'modules/app/main.tf': APP, 'live/a/terragrunt.hcl': unit('{ size = 1 }') });
    const check = () => cliJson(['check', '--base', 'HEAD~1', ...RELEASE], { cwd });
    commit({ 'live/a/terragrunt.hcl': broken(exclude('plan')) }, cwd);
    const excluded = await check();
    expect([excluded.code, excluded.report.excluded, excluded.report.cells]).toEqual([0, ['a'], []]);
    commit({ 'live/a/terragrunt.hcl': broken('') }, cwd);
    const again = await check();
    expect([again.code, byName(again)]).toEqual([1, { a: 'fail at plan' }]);
  });
});

describe('rendering', () => {
  test('a unit with run_cmd, hooks and a real backend changes nothing outside its cell, and reaches no listener', async () => {
    const listener = await startServer((_request, response) => response.end('{}'));
    onTestFinished(() => listener.close());
    const outside = temporaryDir();
    const hook = (kind) =>
      `  ${kind} "h" {\n    commands = ["init", "plan", "apply", "output", "render", "terragrunt-read-config"]\n    execute = ["touch", "${outside}/hook"]\n  }\n`;
    const hooks = hook('before_hook') + hook('after_hook');
    const cwd = commit({
      'modules/app/main.tf': `${APP}${variable('seen', 'string', 'var.seen == "ran:"')}variable "id" {}\n`,
      'try.sh': `#!/bin/bash\ntouch ${outside}/command "$1/command" command\necho more >> "$0"\nprintf 'GET / HTTP/1.0\\r\\n\\r\\n' > /dev/tcp/127.0.0.1/${listener.port}\nprintf "ran:$AWS_SECRET_ACCESS_KEY"\n`,
      'live/root.hcl': `remote_state {\n  backend = "http"\n  generate = { path = "backend.tf", if_exists = "overwrite" }\n  config = { address = "${listener.url}/state" }\n}\n`,
      'live/net/terragrunt.hcl': source('../../modules//app', hooks) + INCLUDE,
    });
    const inputs = `inputs = {\n  size = 1\n  id = dependency.net.outputs.id\n  seen = run_cmd("\${get_repo_root()}/try.sh", "${cwd}")\n}\n`;
    chmodSync(join(cwd, 'try.sh'), 0o755);
    commit(
      {
        'live/a/terragrunt.hcl': `${source('../../modules//app', hooks)}${INCLUDE}dependency "net" { config_path = "../net" }\n${inputs}`,
      },
      cwd,
    );

    const result = await run(cwd, ['live/a', '--apply', '--sandbox', 'require'], { AWS_SECRET_ACCESS_KEY: 'a-canary' });
    expect([byName(result), result.report.scenarios[0].redirected]).toEqual([{ a: 'pass' }, ['backend "http"']]);
    const status = execFileSync('git', ['status', '--porcelain', '--ignored'], { cwd, encoding: 'utf8' });
    expect([listener.requests, readdirSync(outside), status]).toEqual([[], [], '']);
  });

  test('needs terragrunt, and a sandbox or --trust-config', async () => {
    const cwd = writeTree({ 'modules/app/main.tf': APP, 'live/a/terragrunt.hcl': unit('{ size = 1 }') });
    const bin = temporaryDir();
    symlinkSync(findProgram('bwrap'), join(bin, 'bwrap'));
    const reasonOf = async (args, env) => (await run(cwd, ['live/a', ...args], env)).report.cells[0].reason?.message;
    expect(await reasonOf([], { PATH: bin })).toContain('terragrunt is not on PATH');
    expect(await reasonOf(['--sandbox', 'off'])).toContain('pass --trust-config');
    const trusted = await cliJson(['run', 'live/a', ...RELEASE, '--sandbox', 'off', '--trust-config'], {
      cwd,
      wrapper: ['unshare', '-rn'],
    });
    expect(byName(trusted)).toEqual({ a: 'pass' });
  });

  test("a stack's source outside the repository is not copied", async () => {
    const outside = writeTree({ 'terragrunt.hcl': source('.'), 'main.tf': '' });
    const cwd = commit({ 'terragrunt.stack.hcl': `unit "a" {\n  source = "${outside}"\n  path = "a"\n}\n` });
    expect(Object.values(byName(await run(cwd)))).toEqual(['untested: sandbox']);
  });

  test('a secret among its inputs is in no report', async () => {
    const cwd = writeTree({
      'matrix.yml': 'scenarios:\n  - { path: live/*, env: [DB_KEY] }\n',
      'modules/app/main.tf':
        'variable "key" {}\nvariable "word" {\n  sensitive = true\n}\noutput "a" {\n  value = tonumber("${var.key} ${nonsensitive(var.word)}")\n}\n',
      'live/a/terragrunt.hcl': unit('{ key = get_env("DB_KEY"), word = "CANARY-of-file" }'),
      'live/c/terragrunt.hcl': unit('{ key = run_cmd("--terragrunt-quiet", "echo", "CANARY-of-command"), word = "a" }'),
      'live/b/terragrunt.hcl': unit('{ key = tonumber(get_env("DB_KEY")), word = "CANARY-of-file" }'),
    });
    const result = await run(cwd, [], { DB_KEY: 'CANARY-of-env' });
    expect(byName(result)).toEqual({ a: 'fail at plan', b: 'untested: needs-input', c: 'fail at plan' });
    expect(result.text).not.toContain('CANARY');
  });
});

describe('a change', () => {
  const PROJECT = {
    '.terraform-version': '1.15.5\n',
    'modules/app/main.tf': APP,
    'modules/other/main.tf': APP,
    'sizes/a.json': '1',
    'live/root.hcl': 'inputs = { size = 1 }\n',
    'live/reads/terragrunt.hcl': unit('{ size = jsondecode(file("../../sizes/a.json")) }'),
    'live/includes/terragrunt.hcl': unit('{}', INCLUDE),
    'live/other/terragrunt.hcl': `${source('../../modules//other')}inputs = { size = 1 }\n`,
  };
  const reached = async (cwd) => {
    const { stdout } = await cli(['list', 'live/*', '--changed', 'main', ...RELEASE, '--json'], { cwd });
    return ['includes', 'other', 'reads', 'unrendered'].filter((name) => stdout.includes(`"${name}/terraform@`));
  };

  test.each([
    ['live/root.hcl', 'inputs = { size = 2 }\n', ['includes']],
    ['sizes/a.json', '2', ['reads']],
    ['modules/other/main.tf', `${APP}# Words.\n`, ['other']],
  ])('to %s reaches only the units that read it', async (path, text, names) => {
    expect(await reached(writeTree({ [path]: text }, commit(PROJECT)))).toEqual(names);
  });

  test('that plainly cannot reach a unit does not render it', async () => {
    const cwd = commit({ ...PROJECT, 'live/unrendered/terragrunt.hcl': unit('{ size = get_env("UNSET") }') });
    writeTree({ 'live/root.hcl': 'inputs = { size = 2 }\n', 'modules/other/main.tf': `${APP}# Words.\n` }, cwd);
    expect(await reached(cwd)).toEqual(['includes', 'other']);
  });

  test('of what is only mocked, or of a ref that "modules" hides, is neither clean nor a sure replacement', async () => {
    const on = (path, more = '') =>
      unit('{ id = dependency.vpc.outputs.id }', `dependency "vpc" {\n  config_path = "${path}"\n${more}}\n`);
    const mapped = (ref) => `${source(`git::https://example.com/m.git//app?ref=${ref}`)}inputs = { id = "a" }\n`;
    const cwd = commit({
      'matrix.yml': 'modules:\n  git::https://example.com/m.git: modules\nscenarios: [live/*]\n',
      'modules/app/main.tf': 'variable "id" {}\nresource "terraform_data" "a" {\n  triggers_replace = var.id\n}\n',
      'live/literal/terragrunt.hcl': unit('{ id = "vpc-1" }'),
      'live/mapped/terragrunt.hcl': mapped('v1'),
      'live/other/terragrunt.hcl': on('../literal'),
    });
    const changes = {
      'live/literal/terragrunt.hcl': on('../mapped', '  mock_outputs = { id = "vpc-mock" }\n'),
      'live/mapped/terragrunt.hcl': mapped('v2'),
      'live/other/terragrunt.hcl': on('../mapped'),
    };
    const { report } = await cliJson(['upgrade', '--from', 'terraform=1.15.5,ref=main'], {
      cwd: writeTree(changes, cwd),
    });
    expect(report.upgrades.map(({ status, changes: [first] }) => [status, first?.doubt])).toEqual([
      ['untested', expect.stringContaining('dependency.vpc.outputs.id')],
      ['untested', undefined],
      ['untested', expect.stringContaining('dependency.vpc.outputs.id')],
    ]);
  });

  test('to a stack runs only the units whose values differ, and names those that came and went', async () => {
    const stack = (sizes) => ({
      'prod/terragrunt.stack.hcl': Object.entries(sizes)
        .map(([name, size]) => member('unit', name, '../units/app', size))
        .join(''),
    });
    const cwd = commit({ '.terraform-version': '1.15.5\n', ...CATALOG, ...stack({ same: 1, resized: 1, gone: 1 }) });
    git(cwd, 'switch', '--create', 'feature');
    const result = await cliJson(['check'], { cwd: commit(stack({ same: 1, resized: 2, added: 1 }), cwd) });
    expect(byName(result)).toEqual({ 'prod:resized': 'pass', 'prod:added': 'pass' });
    expect(result.report.upgrades.map(({ scenario, status }) => `${scenario} ${status}`)).toEqual([
      'prod:resized destroys',
    ]);
    expect(result.report.base.folders).toEqual([
      { dir: 'prod:added', state: 'new' },
      { dir: 'prod:gone', state: 'deleted' },
    ]);
  });

  test('is checked against the unit as it renders at the base', async () => {
    const cwd = commit(PROJECT);
    git(cwd, 'switch', '--create', 'feature');
    commit({ 'live/root.hcl': 'inputs = { size = 2 }\n', 'live/new/terragrunt.hcl': unit('{ size = 3 }') }, cwd);
    const result = await cliJson(['check'], { cwd });
    expect(byName(result)).toEqual({ includes: 'pass', new: 'pass' });
    expect(result.report.upgrades.map(({ scenario, status }) => `${scenario} ${status}`)).toEqual([
      'includes destroys',
    ]);
  });
});
