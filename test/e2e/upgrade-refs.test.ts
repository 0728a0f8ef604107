import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli } from '../helpers/cli.js';
import { clones, NO_CLONES } from '../helpers/clones.js';
import { projectDir, temporaryDir } from '../helpers/environment.js';
import { slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';
import { git, outcomes, repositoryOf, upgrade } from '../helpers/upgrades.js';

const main = (text) => ({ 'main.tf': text });
const stored = (dir) => main(readFileSync(join(projectDir, 'test', dir, 'main.tf'), 'utf8'));
const RELEASED = '--from ref=last-tag,terraform=1.9.8';

describe('upgrade-rename', () => {
  const run = (name, flags = '') =>
    upgrade(
      repositoryOf(stored('lifecycle/upgrade-rename/old'), stored(`lifecycle/upgrade-rename/${name}`)),
      `. --from ref=v1,terraform=1.5.7,aws=5.100.0 --to terraform=1.5.7 --to terraform=1.15.5 --to tofu=1.11.5${flags}`,
    );
  const actions = ({ report }) =>
    report.upgrades.map(({ status, changes }) => [status, ...changes.map(({ action }) => action)].join(' '));

  test('destroys the VPC and replaces the subnet', async () => {
    const found = await run('new');
    expect(actions(found)).toEqual(Array(3).fill('destroys delete replace create'));
    expect(found.report.upgrades[0].changes[1].attributes).toEqual(['vpc_id']);
  });
  slowTest('with the faked plan, calls the subnet an update', async () =>
    expect(actions(await run('new', ' --provider-mode aws=faked'))[0]).toBe('destroys delete update create'),
  );
  test.each(['', ' --provider-mode aws=faked'])('is clean with a moved block%s', async (flags) =>
    expect(actions(await run('new-moved', flags))).toEqual(Array(3).fill('clean move')),
  );
});

test('rename-nothing-changed destroys, and is clean with the block that is suggested', async () => {
  const cwd = repositoryOf(stored('faults/rename-nothing-changed/v1'), stored('faults/rename-nothing-changed/v2'));
  const before = git(cwd, 'status', '--porcelain');
  const run = await upgrade(cwd, `. ${RELEASED}`);
  expect([run.code, ...outcomes(run)]).toEqual([1, 'destroys; delete terraform_data.old; create terraform_data.new']);
  expect([git(cwd, 'status', '--porcelain'), existsSync(join(cwd, '.terraform'))]).toEqual([before, false]);
  const [{ from, moved }] = run.report.upgrades;
  expect(from.ref).toBe('v1');
  writeTree({ 'moved.tf': moved[0].text }, cwd);
  expect(outcomes(await upgrade(cwd, `. ${RELEASED}`))).toEqual(['clean; move terraform_data.new']);
});

test('no moved block is suggested that would not spare the object', async () => {
  const [old, now] = ['a', 'b'].map((name) =>
    main(`resource "terraform_data" "${name}" { triggers_replace = "${name}" }`),
  );
  const { report } = await upgrade(repositoryOf(old, now), `. ${RELEASED}`);
  expect(report.upgrades[0]).toMatchObject({ status: 'destroys', moved: [] });
});

test('an example stays as it was while the module moves, and the block goes into the module', async () => {
  const version = (name, key) => ({
    'main.tf': `variable "key" {}\nresource "terraform_data" "${name}" { triggers_replace = [var.key, path.module, path.cwd] }`,
    'examples/a/main.tf': `module "m" {\n source = "../.."\n key = "${key}"\n}`,
  });
  expect(outcomes(await upgrade(repositoryOf(version('a', 'x'), version('a', 'y')), `examples/a ${RELEASED}`))).toEqual(
    ['identical'],
  );
  const { report } = await upgrade(repositoryOf(version('a', 'x'), version('b', 'y')), `examples/a ${RELEASED}`);
  expect(report.upgrades[0].moved).toEqual([
    { dir: '.', text: 'moved {\n  from = terraform_data.a\n  to   = terraform_data.b\n}\n' },
  ]);
});

test('an example that names its module by a remote source moves only once matrix.yml maps that', async () => {
  const caller = { 'examples/a/main.tf': 'module "m" { source = "acme/m/aws" }' };
  const cwd = repositoryOf(
    { ...main('resource "terraform_data" "a" {}\noutput "o" { value = 1 }'), ...caller },
    main(''),
  );
  const run = (folder) =>
    upgrade(
      writeTree(
        { 'matrix.yml': `terraform: [1.9.8]\nscenarios: [examples/a]\nmodules: { acme/m/aws: ${folder} }` },
        cwd,
      ),
      RELEASED,
    );
  expect((await run('.')).report.upgrades[0]).toMatchObject({
    status: 'destroys',
    breaks: [{ kind: 'output-removed' }],
  });
  expect(outcomes(await run(writeTree(main(''))))).toEqual(['untested: module-unavailable']);
});

test('the breaks of an interface are named, and fail the run only with --fail-on changes', async () => {
  const cwd = repositoryOf(
    main(`terraform { required_version = ">= 1.0" }
      variable "gone" { default = 1 }
      variable "needed" { default = 1 }
      variable "narrow" {
        type = string
        default = "1"
      }
      variable "wide" {
        type = number
        default = 1
      }
      variable "other" { default = { a = 1, b = 2 } }
      variable "same" { default = { a = 1, b = 2 } }
      output "gone" { value = 1 }`),
    main(`terraform { required_version = ">= 1.3" }
      variable "needed" {}
      variable "narrow" {
        type = number
        default = 1
      }
      variable "wide" {
        type = string
        default = "1"
      }
      variable "other" { default = { a = 1, b = 3 } }
      variable "same" { default = { b = 2, a = 1 } }
      variable "optional" { default = null }`),
  );
  const run = await upgrade(cwd, `. ${RELEASED}`);
  expect(run.report.upgrades[0].breaks.map(({ kind, name }) => `${kind} ${name}`)).toEqual([
    'variable-removed gone',
    'variable-required needed',
    'variable-narrowed narrow',
    'default-changed other',
    'output-removed gone',
    'pin-tightened terraform',
  ]);
  expect([run.code, (await upgrade(cwd, `. ${RELEASED} --fail-on changes`)).code]).toEqual([0, 1]);
});

test('a caller that the new module refuses fails', async () => {
  const caller = { 'examples/a/main.tf': 'module "m" {\n source = "../.."\n old = 1\n}' };
  const cwd = repositoryOf({ ...main('variable "old" {}'), ...caller }, main('variable "new" { default = 1 }'));
  expect((await upgrade(cwd, `examples/a ${RELEASED}`)).report.upgrades[0]).toMatchObject({
    status: 'fail',
    breaks: [{ kind: 'variable-removed', dir: '.' }],
  });
});

test('a provider that only the old version used is there to destroy its objects', async () => {
  const cwd = repositoryOf(main('resource "null_resource" "n" {}'), main('output "o" { value = 1 }'));
  expect(outcomes(await upgrade(cwd, `. ${RELEASED}`))).toEqual(['destroys; delete null_resource.n']);
});

test('a ref that the clone lacks gets the fix', async () => {
  const { code, text } = await cli(['upgrade', '.', '--from', 'ref=v9'], { cwd: repositoryOf(main(''), main('')) });
  expect([code, text]).toEqual([2, expect.stringContaining('git fetch --unshallow --tags')]);
});

describe.skipIf(!clones)(`public modules (${NO_CLONES})`, () => {
  const run = (repo, tag, words) => {
    const cwd = temporaryDir();
    git(cwd, 'clone', '--shared', '--branch', tag, join(clones, repo), '.');
    return upgrade(cwd, words);
  };
  test.each([
    ['terraform-aws-vpc', 'v5.21.0'],
    ['terraform-aws-s3-bucket', 'v4.11.0'],
  ])('%s %s is clean from aws 5 to 6', async (repo, tag) =>
    expect(
      outcomes(await run(repo, tag, 'examples/complete --from terraform=1.5.7,aws=5.100.0 --to aws=6.46.0')),
    ).toEqual(['clean']),
  );

  test('terraform-aws-vpc 4 starts to manage three default resources', async () => {
    const { report } = await run(
      'terraform-aws-vpc',
      'v3.19.0',
      'examples/simple-vpc --from ref=v3.19.0,terraform=1.5.7,aws=4.67.0 --to ref=v4.0.2',
    );
    expect(
      report.upgrades[0].changes.flatMap(({ action, address }) => (action === 'update' ? [] : `${action} ${address}`)),
    ).toEqual(
      ['network_acl.this', 'route_table.default', 'security_group.this'].map(
        (name) => `create module.vpc.aws_default_${name}[0]`,
      ),
    );
  });
});
