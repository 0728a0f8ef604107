import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { mergeReports } from '../../src/index.js';
import { cli, cliJson, runPrinted, verdicts } from '../helpers/cli.js';
import { temporaryDir } from '../helpers/environment.js';
import { writeTree } from '../helpers/tree.js';
import { git } from '../helpers/upgrades.js';

const BACKEND = 'terraform {\n  backend "s3" {}\n}\n';
const data = (name = 'a') => `resource "terraform_data" "${name}" {}\n`;
const pin = (constraint) => `terraform {\n  required_version = "${constraint}"\n}\n`;
const call = (source) => `module "m" {\n  source = "${source}"\n}\n`;
const output = (name, value) => `output "${name}" {\n  value = ${value}\n}\n`;
const lock = (version) => `provider "registry.terraform.io/hashicorp/random" {\n  version = "${version}"\n}\n`;
const ROOTS = {
  '.terraform-version': '1.9.8\n',
  'live/a/main.tf': BACKEND + call('../../modules/shared'),
  'live/b/main.tf': BACKEND + data(),
  'modules/shared/main.tf': data(),
};

function commit(cwd, files) {
  writeTree(files, cwd);
  git(cwd, 'add', '-A');
  git(cwd, 'commit', '--allow-empty', '-m', 'change');
  return cwd;
}

/** A repository on a branch that has made these changes to `main`. */
function branchOf(base, changes = {}, cwd = temporaryDir()) {
  git(cwd, 'init', '--initial-branch', 'main');
  commit(cwd, base);
  git(cwd, 'switch', '--create', 'feature');
  return commit(cwd, changes);
}

const check = (cwd, args = [], env = {}) => cliJson(['check', ...args], { cwd, env });
const upgrades = ({ report }) => (report.upgrades ?? []).map(({ scenario, status }) => `${scenario} ${status}`);

describe('what it checks', () => {
  test('only the root that a change reaches, on the release that it uses, with the upgrade from the default branch', async () => {
    const cwd = branchOf(ROOTS, { 'modules/shared/main.tf': data('renamed'), 'README.md': 'Words.' });
    const result = await check(cwd);
    expect([result.code, verdicts(result.report), upgrades(result)]).toEqual([
      1,
      { 'a/terraform@1.9.8': 'pass' },
      ['a destroys'],
    ]);
    expect(result.report.probes).toEqual([]);
    expect(result.stderr).toMatch(
      /^✗ The upgrade would destroy 1 resource\.\n\n~ Changed since main: code in modules\/shared\/main\.tf\n/m,
    );
  });

  test('from where the branch left the base, whatever the base has gained since', async () => {
    const cwd = branchOf(ROOTS, { 'live/b/main.tf': BACKEND + data() + output('o', 1) });
    git(cwd, 'switch', 'main');
    commit(cwd, { 'live/b/more.tf': data('later') });
    git(cwd, 'switch', 'feature');
    const result = await check(cwd);
    expect([result.code, upgrades(result)]).toEqual([0, ['b clean']]);
  });

  test.each([
    ['with no change', {}, {}],
    ['on a schedule', { 'live/b/x.tf': output('o', 1) }, { GITHUB_EVENT_NAME: 'schedule' }],
  ])('everything %s', async (_, changes, env) => {
    const cwd = writeTree({ 'an-earlier-report.json': '{}' }, branchOf(ROOTS, changes));
    const { code, report } = await check(cwd, [], env);
    expect([code, Object.keys(verdicts(report)), report.base]).toEqual([
      0,
      ['a/terraform@1.9.8', 'b/terraform@1.9.8'],
      undefined,
    ]);
  });

  test('nothing, where the change reaches nothing', async () => {
    const { code, text } = await cli(['check'], { cwd: branchOf(ROOTS, { 'README.md': 'Words.' }) });
    expect([code, text]).toEqual([0, expect.stringContaining('Nothing to run: no change since main reaches')]);
  });

  test('a module on the oldest and newest release that its pin allows', async () => {
    const cwd = branchOf(
      { 'main.tf': pin('>= 1.5.7, <= 1.9.8') + data() },
      { 'main.tf': pin('>= 1.3.9, <= 1.9.8') + data() },
    );
    const { code, report, text } = await check(cwd);
    expect([code, Object.values(verdicts(report))]).toEqual([1, ['fail at validate', 'pass']]);
    expect(text).toContain(
      'Changed since main: required_version ">= 1.5.7, <= 1.9.8" → ">= 1.3.9, <= 1.9.8" in main.tf',
    );
  });

  test('the releases of matrix.yml, where it lists some', async () => {
    const cwd = branchOf(
      { ...ROOTS, 'matrix.yml': 'terraform: [1.5.7]\nscenarios: [live/*]' },
      { 'live/b/x.tf': output('o', 1) },
    );
    expect(verdicts((await check(cwd)).report)).toEqual({ 'b/terraform@1.5.7': 'pass' });
  });
});

describe('the base', () => {
  const change = { 'live/b/x.tf': output('o', 1) };

  test("is the pull request's, and one that the clone lacks is an error", async () => {
    const cwd = branchOf(ROOTS, change);
    const env = { GITHUB_BASE_REF: 'release' };
    const refused = await cli(['check', '--sandbox', 'off'], { cwd, env });
    expect([refused.code, refused.text]).toEqual([2, expect.stringMatching(/origin\/release.*fetch-depth: 0/)]);
    git(cwd, 'update-ref', 'refs/remotes/origin/release', 'main');
    expect((await check(cwd, ['--sandbox', 'off'], env)).report.base.ref).toBe('origin/release');
  });

  test('is the branch that origin/HEAD names, or the one that --base does', async () => {
    const cwd = branchOf(ROOTS, change);
    git(cwd, 'update-ref', 'refs/remotes/origin/trunk', 'main');
    git(cwd, 'symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/trunk');
    expect((await check(cwd)).report.base.ref).toBe('origin/trunk');
    expect((await check(cwd, ['--base', 'HEAD~1'])).report.base.ref).toBe('HEAD~1');
  });
});

describe('a version that moves', () => {
  test('in a lock file is run, and is named first', async () => {
    const main = `${BACKEND}resource "random_bytes" "key" {\n  length = 8\n}\n`;
    const files = (version) => ({
      'main.tf': main,
      '.terraform-version': '1.9.8',
      '.terraform.lock.hcl': lock(version),
    });
    const { code, text } = await cli(['check'], { cwd: branchOf(files('3.6.0'), files('3.4.1')) });
    expect([code, text]).toEqual([1, expect.stringContaining('Changed since main: the locked random 3.6.0 → 3.4.1')]);
    expect(text.match(/Invalid resource type/g)).toHaveLength(1);
  });

  test("in a root's pin breaks no caller, and a lock file that only gains hashes is named last", async () => {
    const files = (constraint, comment) => ({
      '.terraform-version': '1.9.8',
      '.terraform.lock.hcl': comment,
      'main.tf': BACKEND + pin(constraint) + data() + comment,
    });
    const { code, report, text } = await check(branchOf(files('>= 1.5', ''), files('>= 1.9', '# new\n')));
    expect([code, report.upgrades[0].breaks ?? []]).toEqual([0, []]);
    expect(text).toMatch(/since main: required_version .*changed: code in .*changed: only hashes/);
  });

  test('in a version file, past what required_version allows, fails', async () => {
    const base = { 'main.tf': BACKEND + pin('~> 1.9.0') + data(), '.terraform-version': '1.9.8' };
    const cwd = branchOf(base, { '.terraform-version': '1.15.5' });
    const { code, text } = await cli(['check'], { cwd });
    expect([code, text]).toEqual([
      1,
      expect.stringMatching(/Terraform 1\.9\.8 → 1\.15\.5 in \.terraform-version.*make the two agree/),
    ]);
    commit(cwd, { 'more.tf': output('o', 1) });
    expect((await cli(['check', '--base', 'HEAD~1'], { cwd })).code).toBe(0);
  });
});

describe('a folder', () => {
  test('that is new or deleted is said to be so, and is no failure', async () => {
    const cwd = branchOf(ROOTS, { 'live/c/main.tf': BACKEND + data(), 'live/c/.terraform.lock.hcl': lock('3.6.0') });
    rmSync(join(cwd, 'live/b'), { recursive: true });
    const result = await check(commit(cwd, {}));
    expect([result.code, verdicts(result.report), upgrades(result)]).toEqual([0, { 'c/terraform@1.9.8': 'pass' }, []]);
    expect(result.text).toMatch(/Deleted, .*: live\/b .*New, so there is no upgrade to plan: live\/c/);
    expect(result.report.base.moved).toEqual([]);
  });

  const broken = { ...ROOTS, 'live/b/bad.tf': output('old', 'var.absent') };

  test('that is already broken at the base does not fail the change, also when the report is read again', async () => {
    const { code, report, text } = await check(branchOf(broken, { 'live/b/x.tf': output('o', 1) }));
    expect([code, mergeReports([report]).exitCode, report.base.folders]).toEqual([
      0,
      0,
      [{ dir: 'live/b', state: 'broken' }],
    ]);
    expect(text).toMatch(/no failure is new since main.*as it already does at main: live\/b\/bad\.tf:2/);
  });

  test('that fails is compared with, and run again at, one copy of the base', async () => {
    const broken = BACKEND + output('o', 'var.missing');
    const cwd = branchOf({ ...ROOTS, 'live/b/main.tf': broken }, { 'live/b/main.tf': broken + data() });
    const GIT_TRACE = join(temporaryDir(), 'trace');
    const { report } = await check(cwd, [], { GIT_TRACE });
    expect(verdicts(report.base.runs)).toEqual({ 'b/terraform@1.9.8': 'fail at validate' });
    const traced = readFileSync(GIT_TRACE, 'utf8');
    expect([traced.match(/git checkout-index/g)?.length, traced.match(/--ignored/g)?.length]).toEqual([1, 1]);
  });

  test('that is already broken fails for a new error, and passes once it is mended', async () => {
    const cwd = branchOf(broken, { 'live/b/x.tf': output('new', 'local.absent') });
    expect((await check(cwd)).code).toBe(1);
    const mended = await check(commit(cwd, { 'live/b/x.tf': '', 'live/b/bad.tf': output('old', 1) }));
    expect([mended.code, verdicts(mended.report)]).toEqual([0, { 'b/terraform@1.9.8': 'pass' }]);
  });

  test('that plans only once it is deployed is untested, and not broken', async () => {
    const counted = 'resource "terraform_data" "b" {\n  count = length(terraform_data.a.id)\n}\n';
    const base = { ...ROOTS, 'live/b/counted.tf': counted };
    const { code, report, text } = await check(branchOf(base, { 'live/b/x.tf': output('o', 1) }));
    expect([code, report.base.folders]).toEqual([3, []]);
    expect(text).toContain('live/b/counted.tf:2 needs a value that is known only once the root is deployed');
  });

  test('that cannot be tested is never a pass, though it could not at the base either', async () => {
    const cwd = branchOf({ ...ROOTS, '.terraform-version': '1.9.99' }, { 'live/b/x.tf': output('o', 1) });
    expect((await check(cwd)).code).toBe(3);
  });
});

test("a root's variable files are found, and the printed command has the one that fails", async () => {
  const main = `${BACKEND}variable "size" {\n  type = number\n}\n${data()}`;
  const base = {
    'main.tf': main,
    '.terraform-version': '1.9.8',
    'env/dev.tfvars': 'size = 1',
    'env/prod.tfvars': 'size = 2',
  };
  const cwd = branchOf(base, { 'env/prod.tfvars': 'size = "two"' });
  const { code, report } = await check(cwd);
  expect([code, report.cells.map(({ scenario, status }) => [scenario.split(':')[1], status])]).toEqual([
    1,
    [['prod', 'fail']],
  ]);
  expect((await runPrinted(report.cells[0].repro, { cwd })).code).toBe(1);
});

test.each([
  ['terraform_data.b[0].id', 1, { b: false }],
  ['var.b ? terraform_data.b[0].id : null', 1, { create: false }],
  ['var.create && var.b ? terraform_data.b[0].id : null', 0, undefined],
])('a new output of %s is tried with each flag that switches its resource off', async (value, code, vars) => {
  const flags = ['create', 'b'].map((name) => `variable "${name}" {\n  type    = bool\n  default = true\n}\n`);
  const optional = 'resource "terraform_data" "b" {\n  count = var.create && var.b ? 1 : 0\n}\n';
  const base = { 'main.tf': pin('= 1.9.8') + flags.join('') + data() + optional };
  const result = await check(branchOf(base, { 'outputs.tf': output('id', value) }));
  expect([result.code, result.report.upgrades[0].vars]).toEqual([code, vars]);
});

test('a new output fails for a flag that lies in an object beside generated texts', async () => {
  const main = `variable "app" {
  type = object({ name = string, has_b = optional(bool, true), has_c = optional(bool, false) })
}
resource "terraform_data" "b" {
  count = var.app.has_b ? 1 : 0
  input = var.app.name
}
resource "terraform_data" "c" {
  count = var.app.has_b && var.app.has_c ? 1 : 0
}
`;
  const base = { 'main.tf': pin('= 1.9.8') + main + data() };
  const { code, report } = await check(branchOf(base, { 'outputs.tf': output('name', 'terraform_data.b[0].input') }));
  expect([code, report.upgrades[0].vars.app.has_b]).toEqual([1, false]);
});

test('an example that names its own module is reached only by the files that it reads', async () => {
  const base = {
    'main.tf': pin('= 1.9.8') + data() + output('text', 'file("${path.module}/text")'),
    text: 'a',
    'modules/other/main.tf': pin('= 1.9.8') + data(),
    'examples/basic/main.tf': call('acme/thing/null'),
  };
  const cwd = branchOf(base, { 'README.md': 'Words.', 'modules/other/more.tf': output('o', 1) });
  git(cwd, 'remote', 'add', 'origin', 'https://git.example/acme/terraform-null-thing.git');
  const reached = async (...args) =>
    (await check(cwd, ['--no-probes', ...args])).report.scenarios.map(({ dir }) => dir);
  expect(await reached()).toEqual(['modules/other']);
  commit(cwd, { text: 'b' });
  expect(await reached('--base', 'HEAD~1')).toEqual(['.', 'examples/basic']);
});

test('an example that names its own module by its registry address runs against the working tree', async () => {
  const base = {
    'main.tf': pin('= 1.9.8') + data() + output('id', 1),
    'examples/basic/main.tf': call('acme/thing/null') + output('id', 'module.m.id'),
  };
  const cwd = branchOf(base, { 'main.tf': pin('= 1.9.8') + data() });
  git(cwd, 'remote', 'add', 'origin', 'https://git.example/Acme/terraform-null-thing.git');
  const { code, report } = await check(cwd, ['--offline', '--no-probes']);
  const example = report.cells.find(({ scenario }) => scenario === 'basic');
  expect([code, example.status]).toEqual([1, 'fail']);
  expect((await runPrinted(`${example.repro} --offline`, { cwd })).text).toContain('Unsupported attribute');

  await cli(['init', '--no-probes'], { cwd });
  expect(readFileSync(join(cwd, 'matrix.yml'), 'utf8')).toContain('modules:\n  acme/thing/null: .\n');
});

test("a Terragrunt unit that runs a command is not reached by another folder's code, but is by its own module's and by a script", async () => {
  const unit = 'terraform {\n  source = "../../modules/shared"\n}\ninputs = { a = run_cmd("no-such-command") }\n';
  const base = { ...ROOTS, 'units/app/terragrunt.hcl': unit };
  const isRun = async (changes) =>
    (await check(branchOf(base, changes), ['--no-probes'])).report.cells.some(({ scenario }) => scenario === 'app');
  expect(await isRun({ 'live/b/x.tf': output('o', 1), 'live/b/README.md': 'Words.' })).toBe(false);
  expect(await isRun({ 'modules/shared/x.tf': output('o', 1) })).toBe(true);
  expect(await isRun({ 'scripts/values.sh': 'echo 1' })).toBe(true);
});
