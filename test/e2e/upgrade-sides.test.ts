import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli, cliJson, firstError } from '../helpers/cli.js';
import { temporaryDir } from '../helpers/environment.js';
import { copyFault } from '../helpers/faults.js';
import { writeTree } from '../helpers/tree.js';
import { git, outcomes, repositoryOf, upgrade } from '../helpers/upgrades.js';

const RELEASED = '--from ref=v1,terraform=1.9.8';
const data = (name) => ({ 'main.tf': `resource "terraform_data" "${name}" {}\n` });
const REPLACED = 'destroys; replace terraform_data.k triggers_replace';

function release(cwd, tag = 'v1') {
  git(cwd, 'init');
  git(cwd, 'add', '-A');
  git(cwd, 'commit', '--allow-empty', '-m', tag);
  git(cwd, 'tag', tag);
  return cwd;
}

test('lock-bump-called-clean: the new side runs the version of its own lock file, and fails', async () => {
  const fault = copyFault('lock-bump-called-clean');
  const cwd = release(join(fault, 'old'));
  cpSync(join(fault, 'new'), cwd, { recursive: true });
  const run = await upgrade(cwd, '. --from ref=v1,terraform=1.15.5');
  const [found] = run.report.upgrades;
  expect([run.code, found.status, firstError(found).summary]).toEqual([1, 'fail', 'Unsupported argument']);
  expect(run.text).toContain(
    'from v1: Terraform 1.15.5, aws 5.100.0 to the working tree: Terraform 1.15.5, aws 6.46.0',
  );
});

test('var-file-not-versioned: each side has its own variable file', async () => {
  const cwd = writeTree({ 'env/prod.tfvars': 'n = "b"\n' }, release(copyFault('var-file-not-versioned')));
  expect(outcomes(await upgrade(cwd, RELEASED))).toEqual([REPLACED]);
});

test.each([
  ['a default', 'variable "n" { default = "a" }', REPLACED, 'so that version runs without'],
  ['no default', 'variable "n" {}', 'identical', "so that version uses the working tree's"],
])('a variable file that the old ref lacks, for a variable with %s', async (_, variable, expected, note) => {
  const main = `${variable}\nresource "terraform_data" "k" { triggers_replace = var.n }`;
  const cwd = repositoryOf({ 'main.tf': main }, { 'new.tfvars': 'n = "b"' });
  git(cwd, 'add', '-A');
  const run = await upgrade(cwd, `. ${RELEASED} --var-file new.tfvars`);
  expect([...outcomes(run), run.text]).toEqual([expected, expect.stringContaining(`no new.tfvars at v1, ${note}`)]);
});

test('env-named-test: a root that is named test is not held at its old code', async () => {
  const cwd = release(copyFault('env-named-test'));
  const path = join(cwd, 'envs/test/main.tf');
  writeFileSync(path, readFileSync(path, 'utf8').replace('"a"', '"b"'));
  const run = await upgrade(cwd, `envs/test ${RELEASED}`);
  expect(outcomes(run)).toEqual(['destroys; replace module.m.terraform_data.k triggers_replace']);
  expect(run.report.upgrades[0].notes).toBeUndefined();
});

describe('a git submodule', () => {
  const submodule = (cwd, ...words) => git(cwd, '-c', 'protocol.file.allow=always', 'submodule', ...words);

  /** A root whose module lies in a submodule of a submodule. The working tree has it at a commit that renames. */
  function movedSubmodule() {
    const inner = repositoryOf(data('old'), data('new'), {});
    const outer = repositoryOf({ 'README.md': '' }, {});
    submodule(outer, 'add', inner, 'inner');
    git(join(outer, 'inner'), 'checkout', 'v1');
    release(outer, 'v2');
    const cwd = release(writeTree({ 'main.tf': 'module "m" { source = "./vendor/m/inner" }\n' }), 'v0');
    submodule(cwd, 'add', outer, 'vendor/m');
    submodule(cwd, 'update', '--init', '--recursive');
    release(cwd);
    git(join(cwd, 'vendor/m/inner'), 'checkout', 'v2');
    return cwd;
  }

  test('that moves to a commit which renames a resource destroys, even after it is replaced by plain files', async () => {
    const cwd = movedSubmodule();
    const expected = ['destroys; delete module.m.terraform_data.old; create module.m.terraform_data.new'];
    expect(outcomes(await upgrade(cwd, `. ${RELEASED} --no-probes`))).toEqual(expected);
    git(cwd, 'rm', '--force', 'vendor/m');
    writeTree(data('new'), join(cwd, 'vendor/m/inner'));
    expect(outcomes(await upgrade(cwd, `. ${RELEASED} --no-probes`))).toEqual(expected);
  });

  test('that is missing on either side is untested, unless nothing uses it', async () => {
    const origin = movedSubmodule();
    const cwd = temporaryDir();
    git(cwd, 'clone', origin, '.');
    const reasonIn = async (dir) => (await upgrade(dir, `. ${RELEASED}`)).report.upgrades[0].reason?.message;
    expect(await reasonIn(cwd)).toContain('lacks the commit that the git submodule vendor/m has at v1');
    submodule(origin, 'deinit', '--force', 'vendor/m');
    expect(await reasonIn(origin)).toContain('the git submodule vendor/m is not checked out');
    release(writeTree(data('a'), cwd), 'v2');
    expect(outcomes(await upgrade(cwd, '. --from ref=v2,terraform=1.9.8'))).toEqual(['identical']);
  });
});

describe('identical sides', () => {
  test.each([RELEASED, '--from terraform=1.9.8', '--from ref=last-tag,terraform=1.9.8'])(
    '%s says that nothing was compared, and never "clean"',
    async (words) => {
      const run = await upgrade(repositoryOf(data('a'), { 'README.md': 'new' }), `. ${words}`);
      expect([run.code, ...outcomes(run), run.report.upgrades[0].log]).toEqual([0, 'identical', '']);
      expect(run.stderr).toContain('Nothing was compared');
      expect(run.stderr).not.toMatch(/clean|nothing is destroyed/);
    },
  );

  test('a side that is named twice is applied and planned', async () => {
    const run = await upgrade(writeTree(data('a')), '. --from terraform=1.9.8 --to terraform=1.9.8');
    expect(run.report.upgrades).toMatchObject([
      { status: 'clean', identical: true, log: expect.stringContaining('Apply complete') },
    ]);
    expect(run.stderr).toContain('Nothing was compared');
    expect(run.stderr).not.toMatch(/clean|nothing is destroyed/);
  });

  test.each([
    ['a sensitive value', { 'terraform.tfvars': 'n = "other-secret"' }, 'var.n'],
    ['a file at a computed path', { 'files/b.txt': 'new' }, 'file("${path.module}/files/${lower("B")}.txt")'],
  ])('sides that differ only in %s are compared', async (_, edit, expression) => {
    const old = {
      'main.tf': `variable "n" { sensitive = true }\nresource "terraform_data" "k" { triggers_replace = ${expression} }`,
      'terraform.tfvars': 'n = "first-secret"',
      'files/b.txt': 'old',
    };
    expect(outcomes(await upgrade(repositoryOf(old, edit), `. ${RELEASED}`))).toEqual([REPLACED]);
  });

  test('two versions of a remote module that is mapped to one folder are not compared', async () => {
    const call = (version) => ({ 'main.tf': `module "m" {\n source = "acme/m/aws"\n version = "${version}"\n}` });
    const mapped = { 'matrix.yml': 'modules: { acme/m/aws: vendor }', 'vendor/main.tf': data('a')['main.tf'] };
    const run = await upgrade(repositoryOf({ ...call('1.0.0'), ...mapped }, call('2.0.0')), RELEASED);
    expect([run.code, run.report.upgrades[0].reason.message]).toEqual([
      3,
      expect.stringMatching(/^nothing was compared/),
    ]);
  });
});

test('last-tag on a clean tagged HEAD is the tag before it', async () => {
  const cwd = repositoryOf(data('a'), data('b'), { 'report.json': '{}' });
  git(cwd, 'tag', 'v2-again');
  const fromRef = async (dir = cwd) =>
    (await upgrade(dir, '. --from ref=last-tag,terraform=1.9.8 --no-probes')).report.upgrades[0];
  expect(await fromRef()).toMatchObject({ from: { ref: 'v1' }, status: 'destroys' });
  writeTree({ 'more.tf': '' }, cwd);
  expect((await fromRef()).from.ref).toMatch(/^v2/);

  const shallow = temporaryDir();
  git(shallow, 'clone', '--depth=1', `file://${cwd}`, '.');
  const refused = await cli(['upgrade', '.', '--from', 'ref=last-tag'], { cwd: shallow });
  expect([refused.code, refused.text]).toEqual([2, expect.stringContaining('--unshallow')]);
  rmSync(join(cwd, 'more.tf'));
  writeTree(data('c'), cwd);
  expect((await fromRef()).from.ref).toMatch(/^v2/);
});

test('a version file of a parent folder moves the release, and reaches an upgrade under --changed', async () => {
  const old = {
    'envs/a/main.tf': data('a')['main.tf'],
    '.terraform-version': '1.5.7\n',
    'matrix.yml': 'terraform: [1.9.8]\nscenarios: [envs/a]\nupgrades: [{ from: ref=v1 }]',
  };
  const cwd = repositoryOf(old, { '.terraform-version': '1.9.8\n' });
  const { report } = await cliJson(['run', '--changed', 'v1', '--no-probes'], { cwd });
  expect(report.upgrades).toMatchObject([
    { status: 'clean', from: { terraform: '1.5.7' }, to: { terraform: '1.9.8' } },
  ]);
  expect(report.upgrades[0].repro).toContain('--from terraform=1.5.7,ref=v1 --to terraform=1.9.8');
});

test('a release that is unavailable still has both sides named, and does not matter where nothing changed', async () => {
  const cwd = repositoryOf({ ...data('a'), '.terraform-version': '1.99.0' }, {});
  expect(outcomes(await upgrade(cwd, '. --from ref=v1'))).toEqual(['identical']);
  expect(
    (await upgrade(writeTree({ '.terraform-version': '1.9.8' }, cwd), '. --from ref=v1')).report.upgrades,
  ).toMatchObject([
    {
      from: { ref: 'v1', terraform: '1.99.0' },
      to: { terraform: '1.9.8' },
      reason: { code: 'unavailable', message: expect.stringContaining('.terraform-version at v1 asks for it') },
    },
  ]);
});

test('a locked provider that is unavailable gets advice that upgrade takes', async () => {
  const lock = 'provider "registry.terraform.io/hashicorp/null" {\n  version = "3.99.0"\n}\n';
  const cwd = repositoryOf({ 'main.tf': 'resource "null_resource" "a" {}' }, { '.terraform.lock.hcl': lock });
  git(cwd, 'add', '-A');
  const { report } = await upgrade(cwd, `. ${RELEASED},null=3.2.0`);
  expect(report.upgrades[0].reason.message).toContain('Name another with null=VERSION in --from or --to');
});
