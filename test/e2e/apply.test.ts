import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli, cliJson, firstError, verdicts } from '../helpers/cli.js';
import { projectDir, temporaryDir } from '../helpers/environment.js';
import { copyFault } from '../helpers/faults.js';
import { sample, slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';

const SIX = ['--terraform', '0.11.14,0.12.31,0.13.7,1.5.7,1.15.5', '--tofu', '1.11.5'];
const AWS = ['--provider', 'aws=2.70.0'];
const module = (main, files = {}) => writeTree({ 'main.tf': main, ...files });
const apply = (cwd, flags, options = {}) =>
  cliJson(['run', ...(existsSync(join(cwd, 'matrix.yml')) ? [] : ['.']), '--apply', '--no-probes', ...flags], {
    cwd,
    ...options,
  });
const results = ({ report }) => Object.values(verdicts(report));
/** A shard keeps what each cell planned and applied. */
async function outputsOf(cwd, flags, options) {
  const { report } = await apply(cwd, [...flags, '--shard', '1/1'], options);
  expect(report.cells.map((cell) => firstError(cell)?.summary ?? cell.reason?.message ?? cell.step)).toEqual(
    report.cells.map(() => 'destroy'),
  );
  return report.cells.map(({ id }) =>
    Object.fromEntries(
      Object.entries(report.plans[id].values).flatMap(([at, { value }]) =>
        at.startsWith('output.') ? [[at.slice(7), value]] : [],
      ),
    ),
  );
}

describe('each case gives its expected.txt', () => {
  const [P, A] = ['pass', 'fail at apply'];
  test.each(
    sample([
      ['apply-basic', [P, P, P, P, P, P], undefined],
      ['apply-data-depends-on', ['fail at replan', 'fail at replan', P, P, P, P], 'The plan after apply is not empty'],
      ['apply-division', [P, A, A, A, A, A], 'must be a whole number, got 10.5'],
      ['apply-duplicate-ids', ['fail at init', P, P, P, P, P], 'illegal char'],
      ['apply-negative-index', [A, A, A, 'fail at validate', P, P], 'element'],
      ['apply-short-circuit', ['fail at init', A, A, A, P, P], 'Invalid index'],
      ['apply-substr-too-long', [A, P, P, P, P, P], "'offset + length' cannot be larger"],
      ['destroy-provider-from-resource', [P, P, P, P, P, P], undefined],
      ['destroy-provisioner-substr', ['fail at destroy', P, P, P, P, P], "'offset + length' cannot be larger"],
    ]),
  )('%s', async (name, expected, error) => {
    // A failure that a mocked id reaches needs its retry. The proposed pin excludes them all, which spares repeats and blame.
    const flags = ['run', '.', '--apply', '--pin', '>= 2.0', ...SIX, ...AWS];
    const run = await cliJson(flags, { cwd: join(projectDir, 'test/lifecycle', name) });
    expect(results(run)).toEqual(expected);
    expect(run.report.differences).toEqual([]);
    const last = run.report.cells.findLast(({ status }) => status === 'fail');
    expect(last && JSON.stringify(firstError(last))).toEqual(error && expect.stringContaining(error));
  });

  test.each(
    sample([
      ['with the faked plan', ['--provider-mode', 'aws=faked', ...AWS], {}],
      ['with an inferred schema', ['--provider-mode', 'aws=inferred'], {}],
      ['through the stub', AWS, { TFMATRIX_FORCE_STUB: '1' }],
    ]),
  )('apply-basic %s', async (_, flags, env) => {
    const outputs = await outputsOf(join(projectDir, 'test/lifecycle/apply-basic'), [...SIX, ...flags], { env });
    expect(outputs).toEqual(Array(6).fill({ ip: outputs[0].ip }));
    expect(outputs[0].ip).toMatch(/^10\.0\.\d+\.\d+$/);
  });
});

describe('the rows of faults/', () => {
  test('list-variable-from-environment', async () => {
    const options = { env: { TF_VAR_ports: '[80,443]' } };
    const run = await apply(
      copyFault('list-variable-from-environment'),
      ['--terraform', '1.9.8,1.10.0,1.10.2'],
      options,
    );
    expect([results(run), run.code]).toEqual([['pass', 'fail at apply', 'pass'], 1]);
  });

  test('file-appears-during-apply', async () => {
    const flags = ['--terraform', '1.5.7,1.11.2,1.13.5,1.15.5', '--tofu', '1.11.5', '--provider', 'local=2.9.0'];
    const cwd = copyFault('file-appears-during-apply');
    expect(results(await apply(cwd, flags))).toEqual(['pass', 'pass', 'fail at apply', 'fail at apply', 'pass']);
    expect(existsSync(join(cwd, 'bundle.txt'))).toBe(false);
  });

  test('destroy-with-validation is repeated until it fails, and is then flaky', async () => {
    const cwd = copyFault('destroy-with-validation');
    const kinds = [];
    // One run in some hundreds fails every repeat too.
    for (let tries = 0; tries < 40 && !kinds.includes('flaky'); tries++) {
      const { report } = await cliJson(['run', '.', '--apply', '--terraform', '1.8.5,1.9.1,1.9.6'], { cwd });
      expect([report.cells[0].status, report.cells[2].status]).toEqual(['pass', 'pass']);
      kinds.push(...report.findings.map(({ kind }) => kind));
    }
    expect(kinds.at(-1)).toBe('flaky');
    expect(kinds.length).toBeLessThan(3);
  });
});

describe('faked values', () => {
  test("have the cloud's shape, differ between instances, and are the same on every release and run", async () => {
    const cwd = module(`
      provider "aws" { region = "eu-west-1" }
      resource "aws_eip" "e" { count = 4 }
      resource "aws_iam_role" "r" {
        name               = "app"
        assume_role_policy = "{}"
      }
      resource "aws_sns_topic" "t" { name = "alerts" }
      resource "aws_vpc" "v" { cidr_block = "10.0.0.0/16" }
      output "eips" { value = "\${join(" ", aws_eip.e.*.id)}" }
      output "ips" { value = "\${join(" ", aws_eip.e.*.public_ip)}" }
      output "role" { value = "\${aws_iam_role.r.id} \${aws_iam_role.r.arn}" }
      output "topic" { value = "\${aws_sns_topic.t.id}" }
      output "vpc" { value = "\${aws_vpc.v.id} \${aws_vpc.v.arn}" }`);
    const [first, ...others] = [
      ...(await outputsOf(cwd, [...SIX, ...AWS])),
      ...(await outputsOf(cwd, ['--terraform', '1.9.8', '--provider', 'aws=5.100.0'])),
    ];
    expect(first).toEqual({
      eips: expect.stringMatching(/^(eipalloc-[0-9a-f]{17} ?){4}$/),
      ips: expect.stringMatching(/^(198\.18\.\d+\.\d+ ?){4}$/),
      role: 'app arn:aws:iam::123456789012:role/app',
      topic: 'arn:aws:sns:eu-west-1:123456789012:alerts',
      vpc: expect.stringMatching(/^(vpc-[0-9a-f]{17}) arn:aws:ec2:eu-west-1:123456789012:vpc\/\1$/),
    });
    expect(new Set(`${first.eips} ${first.ips}`.split(' ')).size).toBe(8);
    expect(others).toEqual(Array(6).fill(first));
  });

  test('an error that may rest on one is untested, until mocks: gives it', async () => {
    const cwd = module(`
      resource "aws_vpc" "v" { cidr_block = "10.0.0.0/16" }
      output "part" { value = split("/", aws_vpc.v.id)[1] }`);
    const flags = ['--terraform', '0.12.31,1.15.5', ...AWS];
    const doubtful = await apply(cwd, flags);
    expect([results(doubtful), doubtful.code]).toEqual([Array(2).fill('untested: needs-input'), 3]);
    const [{ name, yaml }] = doubtful.report.cells[0].suspects;
    expect(name).toBe('aws_vpc.id');
    writeTree({ 'matrix.yml': yaml.replace(/"vpc-\w+"/, 'a/b') }, cwd);
    expect(await outputsOf(cwd, flags)).toEqual([{ part: 'b' }, { part: 'b' }]);
  });

  test('an error or a second plan that rests on none is a failure', async () => {
    const cwd = writeTree({
      'error/main.tf': `
        resource "terraform_data" "a" { input = "no-slash" }
        output "part" { value = split("/", terraform_data.a.output)[1] }`,
      'restless/main.tf': 'resource "aws_sns_topic" "t" { display_name = uuid() }',
      'through/main.tf': `
        resource "aws_vpc" "v" { cidr_block = "10.0.0.0/16" }
        resource "terraform_data" "a" { input = aws_vpc.v.id }
        output "part" { value = split("/", terraform_data.a.output)[1] }`,
      'matrix.yml': 'scenarios: [error, restless, through]',
    });
    const run = await apply(cwd, ['--terraform', '1.15.5', ...AWS]);
    expect(results(run)).toEqual(['fail at apply', 'fail at replan', 'untested: needs-input']);
    expect(firstError(run.report.cells[1]).detail).toBe('It would update aws_sns_topic.t, for "display_name".');
  });

  test('what the provider finds wrong with an object that we faked counts against no version', async () => {
    const cwd = module(`
      resource "google_compute_instance" "i" {
        name         = "a"
        machine_type = "e2-medium"
        boot_disk { source = "disk" }
        network_interface { subnetwork = "projects/other/regions/us-central1/subnetworks/a" }
      }`);
    const run = await apply(cwd, ['--terraform', '1.15.5', '--provider', 'google=3.0.0,7.33.0']);
    expect([results(run), run.report.cells[1].step]).toEqual([['pass', 'untested: faked-state'], 'replan']);
  });

  test("an Azure id has the shape that the provider's own parser wants", async () => {
    const cwd = module(`
      resource "azurerm_monitor_data_collection_endpoint" "e" {
        name                = "endpoint"
        resource_group_name = "group"
        location            = "eastus"
      }
      resource "azurerm_monitor_data_collection_rule_association" "a" {
        target_resource_id          = azurerm_monitor_data_collection_endpoint.e.id
        data_collection_endpoint_id = azurerm_monitor_data_collection_endpoint.e.id
      }
      output "id" { value = azurerm_monitor_data_collection_endpoint.e.id }`);
    const [{ id }] = await outputsOf(cwd, ['--terraform', '1.15.5', '--provider', 'azurerm=4.74.0']);
    expect(id).toMatch(/^\/subscriptions\/.*\/providers\/Microsoft\.Insights\/dataCollectionEndpoints\/mock\w+$/);
  });
});

test('outputs after apply join the differences, but not those of chance', async () => {
  const cwd = module(`
    resource "null_resource" "a" {}
    resource "random_id" "r" { byte_length = 8 }
    output "half" { value = "\${(length(null_resource.a.id) + 1) / 2}" }
    output "dice" { value = "\${random_id.r.hex}" }`);
  const { report } = await apply(cwd, [
    '--terraform',
    '0.11.14,1.15.5',
    '--provider',
    'null=2.1.2',
    '--provider',
    'random=2.2.1',
  ]);
  expect(report.differences.map(({ address, values }) => [address, values.map(({ value }) => value)])).toEqual([
    ['output.half', ['9', 9.5]],
  ]);
});

test("a failure on an unlucky random value is flaky, and not the fault of the provider's version", async () => {
  const cwd = module(`
    variable "unlucky" { default = "." }
    resource "random_id" "r" {
      byte_length = 8
      lifecycle {
        postcondition {
          condition     = length(regexall(var.unlucky, self.hex)) == 0
          error_message = self.hex
        }
      }
    }`);
  const hex = firstError((await apply(cwd, ['--terraform', '1.15.5'])).report.cells[0]).detail;
  const { report } = await cliJson(['run', '.', '--apply', '--terraform', '1.15.5', '--var', `unlucky=${hex}`], {
    cwd,
  });
  expect(report.cells).toMatchObject([{ status: 'fail', step: 'apply', blame: [] }]);
  expect(report.findings.filter(({ severity }) => severity === 'error').map(({ kind }) => kind)).toEqual(['flaky']);
});

test('types that only compute are really applied, and none waits', async () => {
  const cwd = module(`
    resource "random_password" "p" { length = 37 }
    resource "tls_private_key" "k" { algorithm = "ED25519" }
    data "tls_public_key" "k" { private_key_pem = tls_private_key.k.private_key_pem }
    resource "time_rotating" "t" { rotation_days = 1 }
    resource "time_sleep" "s" {
      create_duration  = "1h"
      destroy_duration = "1h"
    }
    resource "terraform_data" "check" {
      lifecycle {
        prevent_destroy = true
        precondition {
          condition     = length(random_password.p.result) == 37 && data.tls_public_key.k.algorithm == "ED25519" && time_rotating.t.year > 2025
          error_message = "Faked."
        }
      }
    }`);
  expect(results(await apply(cwd, ['--terraform', '1.15.5', '--timeout', '60']))).toEqual(['pass']);
});

test('protocol 6 applies, with an import and an ephemeral variable', async () => {
  const cwd = module(`
    variable "token" { ephemeral = true }
    resource "helm_release" "app" {
      name  = "app"
      chart = "app"
      set   = [{ name = "a", value = "b" }]
    }
    import {
      to = helm_release.old
      id = "default/old"
    }
    resource "helm_release" "old" {
      name  = "old"
      chart = "old"
    }
    output "chart" { value = helm_release.app.metadata.chart }`);
  const flags = ['--terraform', '1.15.5', '--tofu', '1.11.5', '--provider', 'helm=3.1.2', '--var', 'token=secret-one'];
  expect(await outputsOf(cwd, flags)).toEqual(Array(2).fill({ chart: expect.stringMatching(/^mock/) }));
});

test('with a provider that is set to real, nothing is applied', async () => {
  const target = join(temporaryDir(), 'written');
  const cwd = module(`resource "local_file" "f" {\n  filename = "${target}"\n  content = "x"\n}`, {
    'a.tftest.hcl': 'run "a" {}',
  });
  const flags = ['--provider-mode', 'local=real', '--sandbox', 'off'];
  for (const steps of ['destroy', 'test']) {
    const run = await cliJson(['run', '.', '--terraform', '1.15.5', '--steps', steps, ...flags], { cwd });
    expect([results(run), run.code]).toEqual([['untested: unsafe'], 3]);
  }
  const input = 'terraform apply -auto-approve\n';
  const shell = await cli(['repro', '.', '1.15.5', '--apply', '--shell', ...flags], {
    cwd,
    input,
    env: { SHELL: '/bin/sh' },
  });
  expect([shell.code, shell.stderr]).toEqual([2, expect.stringContaining('apply is refused: local is set to real')]);
  expect(existsSync(target)).toBe(false);
});

describe('the other commands', () => {
  const scenario = join(projectDir, 'scenarios/sub-module-pins');

  slowTest('pin and bisect find the release that breaks an upload', async () => {
    const bisected = await cliJson(['bisect', '.', '--no-config', '--apply', '--good', '0.13.7', '--bad', '1.5.7'], {
      cwd: scenario,
    });
    expect(bisected.report).toMatchObject({ change: 'broke', error: 'file provisioner error' });
    const pinned = await cliJson(['pin', '.', '--no-config', '--apply', '--terraform', '0.13.7,1.3.9,1.5.7'], {
      cwd: scenario,
    });
    expect(results(pinned)).toEqual(expect.arrayContaining(['pass', 'fail at apply']));
    expect(pinned.report.pins[0].suggested).toContain('~> 0.13.0');
  });

  slowTest('a bundle applies again, and a baseline knows its failure', async () => {
    const dir = temporaryDir();
    const packed = await cli(['repro', '.', '1.5.7', '--no-config', '--apply', '--bundle', join(dir, 'bug.tgz')], {
      cwd: scenario,
    });
    expect(packed.text).toContain('fails at apply');
    execFileSync('tar', ['-xzf', 'bug.tgz'], { cwd: dir });
    const flags = [
      'run',
      '--pin',
      '>= 0.13',
      '--no-probes',
      '--baseline',
      'last.json',
      '--only-new',
      '--json',
      'last.json',
    ];
    const [first, second] = [await cli(flags, { cwd: join(dir, 'bug') }), await cli(flags, { cwd: join(dir, 'bug') })];
    expect([first.code, second.code]).toEqual([1, 0]);
    expect(JSON.parse(readFileSync(join(dir, 'bug/last.json'), 'utf8')).cells[0]).toMatchObject({
      status: 'fail',
      step: 'apply',
    });
  });

  test('terraform apply works in a repro shell', async () => {
    const input = 'terraform apply -auto-approve -no-color && terraform state list\n';
    const flags = ['--no-config', '--apply', '--shell'];
    const { code, stdout } = await cli(['repro', '.', '0.13.7', ...flags], {
      cwd: scenario,
      input,
      env: { SHELL: '/bin/sh' },
    });
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(/6 added[\s\S]*module\.bastion\.null_resource\.bastion\n/),
    ]);
  });

  test('init writes apply: true, and --steps sets it aside', async () => {
    const cwd = module('resource "terraform_data" "a" {}');
    await cli(['init'], { cwd });
    const stepOf = async (...flags) =>
      (await cliJson(['run', '--terraform', '1.5.7', ...flags], { cwd })).report.cells[0].step;
    expect([await stepOf(), await stepOf('--steps', 'plan'), await stepOf('--steps', 'replan')]).toEqual([
      'destroy',
      'plan',
      'replan',
    ]);
  });
});
