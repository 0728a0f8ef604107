import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli, runPrinted } from '../helpers/cli.js';
import { copyFault } from '../helpers/faults.js';
import { writeTree } from '../helpers/tree.js';
import { outcomes, repositoryOf, upgrade } from '../helpers/upgrades.js';

const lock = (version) => `provider "registry.terraform.io/hashicorp/random" {\n  version = "${version}"\n}\n`;
const pinned = (constraint, code = 'resource "random_pet" "p" {}') =>
  `terraform {\n  required_providers {\n    random = { version = "${constraint}" }\n  }\n}\n${code}\n`;
const versionsOf = ({ report }, key) => report.upgrades.map(({ from, to }) => [from[key], to[key]]);
/** Before 1.5 there is no such function. */
const STRCONTAINS = 'output "o" { value = strcontains("a", "a") }\n';

test('migration-blocker-is-green: one line blocks aws 6, and the old provider says how to fix it', async () => {
  const cwd = copyFault('migration-blocker-is-green');
  const { code, stdout } = await cli(['upgrade', '.', '--to', 'aws=6.46.0'], { cwd });
  expect([code, ...stdout.split('\n').slice(0, 5)]).toEqual([
    1,
    '✗ aws 5.100.0 → 6.46.0 is blocked by 1 line.',
    '',
    '✗ aws_eip: Unsupported argument "vpc"',
    "    fix    Use domain instead (aws 5.100.0's deprecation warning)",
    '    at     main.tf:9',
  ]);
  expect(stdout).toMatch(/pins +"~> 5.100" at main.tf:4\n +locks +Run terraform init -upgrade/);

  const main = join(cwd, 'main.tf');
  writeFileSync(main, readFileSync(main, 'utf8').replace('vpc = true', 'domain = "vpc"'));
  expect(outcomes(await upgrade(cwd, '. --to aws=6.46.0'))).toEqual(['clean']);
});

describe('with no --from', () => {
  test('each root starts from its own lock file, or else from the newest version that its pins allow', async () => {
    const cwd = writeTree({
      'current/main.tf': pinned('~> 3.0'),
      'current/.terraform.lock.hcl': lock('3.6.2'),
      'locked/main.tf': pinned('~> 3.5.0'),
      'locked/.terraform.lock.hcl': lock('3.5.0'),
      'pinned/main.tf': pinned('~> 3.5.0'),
      'unused/main.tf': 'output "o" { value = 1 }',
    });
    const run = await upgrade(cwd, '* --to random=3.6.2');
    expect([run.code, ...outcomes(run)]).toEqual([0, 'identical', 'clean', 'clean', 'identical']);
    expect(versionsOf(run, 'random').slice(0, 3)).toEqual([
      ['3.6.2', '3.6.2'],
      ['3.5.0', '3.6.2'],
      ['3.5.1', '3.6.2'],
    ]);
    expect(run.report.upgrades[2].notes).toEqual([expect.stringContaining('no lock file names a version of random')]);
    expect(run.text).toContain('current already on it locked ready pinned ready unused not used');
    expect(run.text).toContain('change 2 pins and 1 lock file');
  });

  test('a root that says nothing of its version is not taken to be on the new one already', async () => {
    const cwd = writeTree({
      'good/main.tf': pinned('>= 3.0'),
      'bad/main.tf': pinned('>= 3.0', 'resource "random_pet" "p" { x = 1 }'),
    });
    const run = await upgrade(cwd, 'good bad --to random=latest');
    expect([run.code, ...outcomes(run)]).toEqual([1, 'untested: needs-input', 'fail at plan']);
    expect(run.report.upgrades[0].planOnly).toMatchObject({ oldSide: 'not-applied', newSide: 'plans' });
    expect(run.text).toContain('Name it with --from random=VERSION');
    expect(run.text).toContain('good plans* bad 1 edit*');
    expect((await runPrinted(run.report.upgrades[1].repro, { cwd })).code).toBe(1);
  });

  test('a version file gives the release, and a shared module is named once, with its roots', async () => {
    const call = 'module "m" { source = "../../shared" }';
    const cwd = writeTree(
      { '.terraform-version': '1.5.7', 'envs/a/main.tf': call, 'envs/b/main.tf': call, 'shared/main.tf': STRCONTAINS },
      repositoryOf({}),
    );
    const run = await upgrade(cwd, 'envs/* --to terraform=1.3.9 --to terraform=1.9.8');
    expect(outcomes(run)).toEqual(['fail at plan', 'clean', 'fail at plan', 'clean']);
    expect(run.text).toContain('Terraform 1.5.7 → 1.3.9 is blocked by 1 line in 2 of 2 roots.');
    expect(run.text).toMatch(/why Before Terraform 1\.5, .* at shared\/main.tf:1, a module of a, b /);
    expect(run.text).toContain('Terraform 1.3.9 Terraform 1.9.8 a 1 edit ready b 1 edit ready');
    expect(run.text).toContain('Set the version in .terraform-version');
  });

  test('a root whose other provider is unavailable is listed, until --provider names a version', async () => {
    const cwd = writeTree({
      '.terraform-version': '1.5.7',
      'a/main.tf': pinned('~> 3.0'),
      'a/.terraform.lock.hcl': lock('3.0.99'),
      'b/main.tf': 'output "o" { value = 1 }',
    });
    const lacking = await upgrade(cwd, 'a b --to terraform=1.9.8');
    expect([lacking.code, ...outcomes(lacking)]).toEqual([3, 'untested: provider-unavailable', 'clean']);
    expect(lacking.text).toContain('Provider unavailable: 1 root lacks random 3.0.99 in a');
    const named = await upgrade(cwd, 'a b --to terraform=1.9.8 --provider random=3.6.2');
    expect([named.code, versionsOf(named, 'random')[0]]).toEqual([0, ['3.6.2', '3.6.2']]);
  });

  test('an unavailable provider does not hide what blocks the rest of its root', async () => {
    const cwd = writeTree({
      '.terraform-version': '1.5.7',
      'main.tf': pinned('~> 3.0', `resource "random_pet" "p" {}\n${STRCONTAINS}`),
      '.terraform.lock.hcl': lock('3.0.99'),
    });
    const run = await upgrade(cwd, '. --to terraform=1.3.9');
    const [{ unavailable, repro }] = run.report.upgrades;
    expect([run.code, ...outcomes(run), unavailable]).toEqual([1, 'fail at plan', ['random 3.0.99']]);
    expect((await runPrinted(repro, { cwd })).text).toContain('strcontains');
  });
});

test('a root that plans only over its own state is not called broken', async () => {
  const main =
    'resource "terraform_data" "a" {}\nresource "terraform_data" "b" { count = length(terraform_data.a.id) }';
  const run = await upgrade(writeTree({ 'main.tf': main }), '. --from terraform=1.5.7 --to terraform=1.9.8');
  expect([run.code, ...outcomes(run)]).toEqual([3, 'untested: faked-state']);
  expect(run.text).not.toContain('broken');
});

test('--changed runs only the roots that a change reaches, and one that is untested is still exit 3', async () => {
  const files = { '.terraform-version': '1.5.7', 'a/main.tf': STRCONTAINS, 'b/main.tf': STRCONTAINS };
  const cwd = repositoryOf(files, {});
  const words = 'a b --to terraform=1.9.8 --changed v1';
  const none = await upgrade(cwd, words);
  expect([none.code, none.report.upgrades]).toEqual([0, undefined]);

  writeTree({ 'b/main.tf': 'output "o" { value = local.missing }' }, cwd);
  const one = await upgrade(cwd, words);
  expect([one.code, one.report.unreached.scenarios, ...outcomes(one)]).toEqual([3, ['a'], 'untested: old-side']);
  expect(one.text).toContain('already broken');

  writeTree({ ...files, '.terraform-version': '1.5.6' }, cwd);
  expect((await upgrade(cwd, `${words} --offline`)).report.upgrades).toHaveLength(2);
});

test('a folder that the old ref lacks is planned, and the others are upgraded', async () => {
  const cwd = repositoryOf({ 'a/main.tf': STRCONTAINS }, { 'a/main.tf': `${STRCONTAINS}\n`, 'b/main.tf': STRCONTAINS });
  const run = await upgrade(cwd, 'a b --from ref=v1,terraform=1.9.8');
  expect(run.report.upgrades.map(({ status, planOnly, to }) => [status, planOnly?.oldSide, to.terraform])).toEqual([
    ['clean', undefined, '1.9.8'],
    ['untested', 'absent', '1.9.8'],
  ]);
  expect(run.text).not.toMatch(/nothing is destroyed/i);
});
