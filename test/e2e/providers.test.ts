import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { realBinary, realProvider } from '../helpers/binaries.js';
import { cli, cliJson, firstError, verdicts } from '../helpers/cli.js';
import { temporaryDir } from '../helpers/environment.js';
import { startProviderRegistry } from '../helpers/provider-registry.js';
import { startReleaseSite } from '../helpers/release-site.js';
import { sample, slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';

const statuses = (report) => Object.values(verdicts(report));
const nullResource = (pin) => `provider "null" {\n  version = "${pin}"\n}\nresource "null_resource" "a" {}\n`;
const requires = (name, pin) => `terraform {\n  required_providers {\n    ${name} = { version = "${pin}" }\n  }\n}\n`;

test.each(
  sample([
    ['1.15.5', '5.100.0'],
    ['0.11.14', '2.70.0'],
  ]),
)("on %s, mistakes fail with aws %s's own message", async (version, aws) => {
  const cwd = writeTree({
    'cidr/main.tf': 'resource "aws_vpc" "a" {\n  cidr_block = "10.0.0.0/99"\n}\n',
    'good/main.tf': 'resource "aws_vpc" "a" {\n  cidr_block = "10.0.0.0/16"\n}\n',
    'missing/main.tf': 'resource "aws_subnet" "a" {\n  cidr_block = "10.0.0.0/24"\n}\n',
    'typo/main.tf': 'resource "aws_vpc" "a" {\n  cidr_block = "10.0.0.0/16"\n  tagz = "a"\n}\n',
  });
  const { report } = await cliJson(
    ['run', 'cidr', 'good', 'missing', 'typo', '--terraform', version, '--provider', `aws=${aws}`],
    { cwd },
  );
  expect(statuses(report)).toEqual(['fail at validate', 'pass', 'fail at validate', 'fail at validate']);
  const [cidr, , missing, typo] = report.cells.map((cell) => JSON.stringify(firstError(cell)));
  expect(cidr).toMatch(/invalid CIDR address.*"line":2/);
  expect(missing).toMatch(/vpc_id.*required/);
  expect(typo).toMatch(/tagz.*"line":3/);
  const isNotExercised = ({ findings }) => findings.some(({ kind }) => kind === 'provider-not-exercised');
  const faked = await cliJson(
    ['run', 'good', '--terraform', version, '--provider', `aws=${aws}`, '--provider-mode', 'aws=faked'],
    { cwd },
  );
  expect([report, faked.report].map(isNotExercised)).toEqual([false, true]);
});

test('a misspelt name under mocks is a config error with the nearest match', async () => {
  const cwd = writeTree({
    'main.tf': 'data "aws_region" "a" {}\n',
    'matrix.yml': 'mocks:\n  data.aws_region: { nmae: x }\n',
  });
  const { code, stderr } = await cli(['run', '--terraform', '1.9.8', '--provider', 'aws=5.100.0'], { cwd });
  expect(code).toBe(2);
  expect(stderr).toMatch(/matrix\.yml:2: .*Did you mean "name"/);
});

test('each release gets the version that it would pick', async () => {
  const cwd = writeTree({
    'open/main.tf': nullResource('< 3.1'),
    'locked/main.tf': nullResource('< 3.1'),
    'locked/.terraform.lock.hcl':
      'provider "registry.terraform.io/hashicorp/null" {\n  version = "2.1.2"\n  hashes = ["h1:other"]\n}\n',
  });
  const { report } = await cliJson(['run', 'open', 'locked', '--terraform', '0.11.14,0.13.7,1.9.8'], { cwd });
  expect(report.cells.map(({ status, providers }) => `${status} ${providers.null.version}`)).toEqual(
    ['2.1.2', '3.0.0', '3.0.0', '2.1.2', '3.0.0', '2.1.2'].map((version) => `pass ${version}`),
  );
});

test('a listed version that shares no protocol is not applicable, unless init fails first', async () => {
  const cwd = writeTree({
    'a/main.tf': nullResource('~> 1.0'),
    'b/main.tf': 'resource "null_resource" "a" {\n  count = true ? 1 : 0\n}\n',
  });
  const { report } = await cliJson(['run', 'a', 'b', '--terraform', '0.11.14', '--provider', 'null=2.1.2,3.0.0'], {
    cwd,
  });
  expect(statuses(report)).toEqual(['pass', 'not-applicable: protocol', 'fail at init', 'fail at init']);
  expect(report.cells[0].pin).toBe('excludes');
});

test('pins that nothing satisfies fail the cell and name both lines, though reattach would let them by', async () => {
  const cwd = writeTree({
    'main.tf': `${requires('aws', '~> 4.0')}module "m" {\n  source = "./m"\n}\n`,
    'm/main.tf': requires('aws', '>= 5.0'),
  });
  const { code, report } = await cliJson(['run', '.', '--terraform', '1.9.8'], { cwd });
  expect([code, ...statuses(report)]).toEqual([1, 'fail at init']);
  expect(report.cells[0].diagnostics.map(({ file, line }) => `${file}:${line}`)).toEqual(['main.tf:3', 'm/main.tf:3']);
});

test('an error that an inferred schema may cause is untested', async () => {
  const cwd = writeTree({
    'main.tf': 'resource "acme_a" "a" {\n  rule = "x"\n}\nresource "acme_a" "b" {\n  rule {}\n}\n',
  });
  const { report } = await cliJson(['run', '.', '--terraform', '1.9.8', '--provider-mode', 'acme=inferred'], { cwd });
  expect(statuses(report)).toEqual(['untested: inference']);
});

test("a registry's provider runs, its unknown one fails, and its outage is untested", async () => {
  const [site, registry] = await Promise.all([startReleaseSite({ terraform: ['0.13.7'] }), startProviderRegistry()]);
  onTestFinished(() => site.close());
  await registry.add('null', '2.1.2');
  const cwd = writeTree({
    'known/main.tf': nullResource('~> 2.0'),
    'unknown/main.tf': 'resource "acme_a" "a" {}\n',
    rc: registry.cliConfig(),
  });
  const env = { ...site.env, TF_CLI_CONFIG_FILE: join(cwd, 'rc'), TFMATRIX_CACHE_DIR: temporaryDir() };
  const { report } = await cliJson(['run', 'known', 'unknown', '--terraform', '0.13.7'], { cwd, env });
  expect(statuses(report)).toEqual(['pass', 'fail at init']);
  expect(report.cells[0].providers.null).toMatchObject({ version: '2.1.2', plan: 'real', source: 'official' });
  const fullyListed = async () =>
    (await cliJson(['run', 'known', '--terraform', '0.13.7', '--provider', 'null=2.1.2'], { cwd, env })).report
      .fullyListed;
  expect(await fullyListed()).toEqual(['null']);
  await registry.close();
  expect(await fullyListed()).toBeUndefined();
  const stale = await cliJson(['run', 'known', '--terraform', '0.13.7'], { cwd, env });
  expect([stale.code, ...statuses(stale.report), stale.report.outages]).toMatchObject([
    3,
    'pass',
    [{ subject: 'null' }],
  ]);
  expect(statuses((await cliJson(['run', 'unknown', '--terraform', '0.13.7'], { cwd, env })).report)).toEqual([
    'untested: provider-unavailable',
  ]);
});

test("a remote module is scanned for providers, and its pin's refusal is its caller's failure", async () => {
  const remote = writeTree({
    'part/main.tf': `terraform {\n  required_version = ">= 0.12"\n}\nmodule "b" {\n  source = "../base"\n}\n`,
    'base/main.tf': nullResource('2.1.2'),
  });
  execFileSync(
    'sh',
    ['-c', 'git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm t'],
    { cwd: remote },
  );
  const cwd = writeTree({
    'git/main.tf': `module "a" {\n  source = "git::file://${remote}//part"\n}\n`,
    'mapped/main.tf': 'module "a" {\n  source = "acme/thing/null//base"\n  version = "~> 1.0"\n}\n',
    'matrix.yml': `terraform: [0.11.14, 1.9.8]\nscenarios: [git, mapped]\nmodules:\n  acme/thing/null: ${remote}\n`,
  });
  const { code, report } = await cliJson(['run'], { cwd });
  expect([code, ...statuses(report)]).toEqual([1, 'fail at init', 'pass', 'pass', 'pass']);
  expect(report.cells.map(({ resources }) => resources)).toEqual([null, 1, 1, 1]);
  expect(report.cells[0].errorDirs).toEqual(['git']);
});

test('a remote module that cannot be had is untested', async () => {
  const cwd = writeTree({ 'main.tf': 'module "a" {\n  source = "http://127.0.0.1:1/a.zip"\n}\n' });
  const { code, report } = await cliJson(['run', '.', '--terraform', '1.9.8'], { cwd });
  expect([code, ...statuses(report)]).toEqual([3, 'untested: module-unavailable']);
});

slowTest('on 0.11 a placeholder default fails a plan, but not a run that only validates', async () => {
  const vpc = (extra) =>
    `variable "cidr" {\n  default = "0.0.0.0/0"\n}\nresource "aws_vpc" "a" {\n  cidr_block = "\${var.cidr}"\n${extra}}\n`;
  const cwd = writeTree({ 'a/main.tf': vpc(''), 'b/main.tf': vpc('  tagz = "a"\n') });
  const run = async (...flags) =>
    statuses(
      (await cliJson(['run', 'a', 'b', '--terraform', '0.11.14', '--provider', 'aws=2.70.0', ...flags], { cwd }))
        .report,
    );
  expect(await run()).toEqual(['fail at validate', 'fail at validate']);
  expect(await run('--steps', 'validate')).toEqual(['pass', 'fail at validate']);
  expect(await run('--steps', 'validate', '--var', 'cidr=0.0.0.0/0')).toEqual(['fail at validate', 'fail at validate']);
});

test('a list that is passed to one() is faked with one element', async () => {
  const cwd = writeTree({
    'main.tf':
      'data "aws_ssoadmin_instances" "a" {}\noutput "a" {\n  value = one(data.aws_ssoadmin_instances.a.arns)\n}\n',
  });
  expect(
    statuses((await cliJson(['run', '.', '--terraform', '1.9.8', '--provider', 'aws=5.100.0'], { cwd })).report),
  ).toEqual(['pass']);
});

test('offline, a provider that is not cached is untested and not inferred', async () => {
  const cwd = writeTree({ 'main.tf': 'resource "acme_a" "a" {}\n' });
  const env = { TFMATRIX_SOURCE: 'official,conda-forge' };
  await realBinary('terraform', '1.9.8');
  expect(statuses((await cliJson(['run', '.', '--terraform', '1.9.8', '--offline'], { cwd, env })).report)).toEqual([
    'untested: provider-unavailable',
  ]);
});

test('a string that the module decodes is faked as JSON with the keys that it reads', async () => {
  const reader = (type, attribute, argument) =>
    `data "${type}" "a" {\n  ${argument} = "a"\n}\nlocals {\n  secret = jsondecode(data.${type}.a.${attribute})\n}\noutput "a" {\n  value = [local.secret.user, cidrhost(jsondecode(data.${type}.a.${attribute})["cidr"], 1)]\n  sensitive = true\n}\n`;
  const cwd = writeTree({
    'a/main.tf': reader('aws_secretsmanager_secret_version', 'secret_string', 'secret_id'),
    'b/main.tf': reader('acme_a', 'reply', 'uri'),
  });
  const flags = ['--terraform', '1.9.8', '--provider', 'aws=5.100.0', '--provider-mode', 'acme=inferred'];
  expect(statuses((await cliJson(['run', 'a', 'b', ...flags], { cwd })).report)).toEqual(['pass', 'pass']);
});

test("a pin ends at the next major after a major's last release, unless a fork shares the provider's name", async () => {
  const from = (source) =>
    `terraform {\n  required_providers {\n    null = { source = "${source}", version = "~> 2.0.0" }\n  }\n}\n`;
  const cwd = writeTree({
    'own/main.tf': `${from('hashicorp/null')}resource "null_resource" "a" {}\n`,
    'fork/main.tf': from('acme/null'),
  });
  const run = async (...dirs) =>
    (await cliJson(['run', ...dirs, '--terraform', '1.9.8', '--provider', 'null=2.1.2', '--offline'], { cwd })).report;
  await Promise.all([realBinary('terraform', '1.9.8'), realProvider('null', '2.1.2')]);
  const suggested = ({ pins }) => pins.find(({ dir, subject }) => dir === 'own' && subject === 'null').suggested;
  expect(suggested(await run('own'))).toBe('>= 2.0.0, < 3.0.0');
  expect(suggested(await run('own', 'fork'))).toBe('>= 2.0.0, <= 2.1.2');
});
