import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { coldCache } from '../helpers/binaries.js';
import { cli, cliJson, firstError, verdicts } from '../helpers/cli.js';
import { projectDir, temporaryDir } from '../helpers/environment.js';
import { copyFault } from '../helpers/faults.js';
import { canTrace, traced } from '../helpers/isolated.js';
import { sample, slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';

const AWS = ['3.74.1', '4.67.0', '5.100.0', '6.46.0'];
const CALLS_NETWORK =
  'resource "aws_snapshot_create_volume_permission" "a" {\nsnapshot_id = "snap-1"\naccount_id = "123456789012"\n}\n';
const run = (cwd, ...flags) =>
  cliJson(['run', ...(existsSync(join(cwd, 'matrix.yml')) ? [] : ['.']), '--no-probes', ...flags], { cwd });
const lifecycle = (name) => join(projectDir, 'test/lifecycle', name);
const module = (main, files = {}) => writeTree({ 'main.tf': main, ...files });
/** The number of resources of a pass, else the error. */
const outcomes = ({ cells }) =>
  cells.map((cell) => (cell.status === 'pass' ? cell.resources : `${cell.status}: ${firstError(cell)?.summary}`));
const failure = (text) => expect.stringMatching(new RegExp(`^fail: .*${text}`));
const all = (outcome) => AWS.map(() => outcome);

describe('each case gives its expected.txt', () => {
  const identical = failure('"tags" are identical to those in the "default_tags"');
  test.each(
    sample([
      ['plan-calls-network', all(1), 1],
      ['plan-default-in-count', all(2), 1],
      ['plan-duplicate-default-tags', [identical, identical, 1, 1], 1],
      ['plan-dynamodb-unindexed', all(failure('all attributes must be indexed')), 1],
      ['plan-ebs-iops', all(failure("'iops' must not be set when 'type' is 'gp2'")), 1],
      ['plan-policy-duplicate-sid', all(failure('duplicate Sid')), 1],
      ['plan-tags-all-for-each', all(3), 'untested: Invalid for_each argument'],
    ]),
  )('%s', async (name, real, faked) => {
    const { report } = await run(lifecycle(name), '--terraform', '1.5.7', '--provider', `aws=${AWS}`);
    expect(outcomes(report)).toEqual(real);
    const one = ['--provider', 'aws=5.100.0'];
    const others = await run(lifecycle(name), '--terraform', '0.12.31,1.15.5', '--tofu', '1.11.5', ...one);
    expect(outcomes(others.report)).toEqual([real[2], real[2], real[2]]);
    const before = await run(lifecycle(name), '--terraform', '1.5.7', ...one, '--provider-mode', 'aws=faked');
    expect(outcomes(before.report)).toEqual([faked]);
    expect(before.report.cells[0].providers.aws).toMatchObject({ mode: 'faked', plan: 'faked' });
  });

  test('plan-azurerm-storage', async () => {
    const flags = [lifecycle('plan-azurerm-storage'), '--terraform', '1.5.7', '--provider', 'azurerm=4.74.0'];
    expect(outcomes((await run(...flags)).report)).toEqual([failure('`access_tier` is only available')]);
    expect(outcomes((await run(...flags, '--provider-mode', 'azurerm=faked')).report)).toEqual([2]);
  });
});

slowTest('single-node-failover plans with aws 5.58.0, and no later', async () => {
  const { report, code } = await run(
    copyFault('single-node-failover'),
    '--terraform',
    '1.9.8',
    '--provider',
    'aws=5.58.0,5.66.0,6.46.0',
  );
  expect([Object.values(verdicts(report)), code]).toEqual([['pass', 'fail at plan', 'fail at plan'], 1]);
});

test("the module's region, default tags and aliases count, on every protocol", async () => {
  const cwd = module(`
    provider "aws" { region = "eu-west-1" }
    provider "aws" {
      alias  = "china"
      region = "cn-north-1"
    }
    data "aws_partition" "a" {}
    data "aws_partition" "b" { provider = "aws.china" }
    resource "aws_iam_role" "r" { assume_role_policy = "{}" }
    resource "aws_sns_topic" "t" { name = "\${data.aws_partition.a.partition}-\${data.aws_partition.b.partition}" }`);
  const flags = ['--terraform', '0.11.14,0.12.31,1.15.5', '--provider', 'aws=2.70.0', '--shard', '1/1', '--json', '-'];
  for (const env of [{}, { TFMATRIX_FORCE_STUB: '1' }]) {
    const { plans, cells } = JSON.parse(
      (await cli(['run', '.', '--no-cache', '--no-probes', ...flags], { cwd, env })).stdout,
    );
    expect(
      cells.map(({ id }) => ['aws_sns_topic.t.name', 'aws_iam_role.r.path'].map((at) => plans[id]?.values[at]?.value)),
    ).toEqual(Array(3).fill(['aws-aws-cn', '/']));
  }
});

test.each(['0.11.14', '1.15.5'])('mocks: wins over a real plan and a real read on %s', async (release) => {
  const cwd = module(
    `data "aws_region" "a" {}
    resource "aws_iam_role" "r" { assume_role_policy = "{}" }
    resource "aws_sns_topic" "t" { name = "\${data.aws_region.a.name}-\${aws_iam_role.r.unique_id}" }`,
    { 'matrix.yml': 'mocks:\n  data.aws_region: { name: mars-1 }\n  aws_iam_role: { unique_id: ID }\n' },
  );
  const { report } = await run(cwd, '--terraform', release, '--provider', 'aws=2.70.0', '--shard', '1/1');
  expect(Object.values(report.plans)[0].values).toMatchObject({
    'aws_sns_topic.t.name': { value: 'mars-1-ID' },
    'aws_iam_role.r.path': { value: '/' },
  });
  expect(report.cells[0].providers.aws).toMatchObject({ plan: 'mixed', faked: ['aws_iam_role', 'data.aws_region'] });
});

test.each(['0.11.14', '1.15.5'])("faked values lie in the module's region on %s", async (release) => {
  const cwd = module(`provider "aws" { region = "eu-west-1" }
    data "aws_availability_zones" "a" {}
    resource "aws_sns_topic" "t" { name = "\${data.aws_availability_zones.a.names[1]}" }`);
  const { report } = await run(cwd, '--terraform', release, '--provider', 'aws=2.70.0', '--shard', '1/1');
  expect(Object.values(report.plans)[0].values['aws_sns_topic.t.name']).toEqual({ value: 'eu-west-1b' });
});

describe('a failure that may come from a value of ours is untested', () => {
  const byRegion = `data "aws_region" "a" {}\noutput "a" { value = { "eu-west-1" = 1 }[data.aws_region.a.name] }\n`;
  const flags = ['--terraform', '1.9.8', '--provider', 'aws=5.100.0'];
  const judge = async (main, files) => (await run(module(main, files), ...flags)).report.cells[0];

  test("the profile's region, until the advice is followed", async () => {
    const { status, suspects } = await judge(byRegion);
    expect([status, suspects.map(({ name }) => name)]).toEqual(['untested', ['aws region']]);
    const withRegion = (region) => judge(byRegion, { 'matrix.yml': suspects[0].yaml.replace('us-east-1', region) });
    expect([(await withRegion('eu-west-1')).status, (await withRegion('us-east-1')).status]).toEqual(['pass', 'fail']);
  });

  test("a made-up region, but not the module's own", async () => {
    const madeUp = await judge(`variable "region" {}\nprovider "aws" { region = var.region }\n${byRegion}`);
    expect([madeUp.status, madeUp.suspects.map(({ name }) => name)]).toEqual(['untested', ['var.region']]);
    expect((await judge(`provider "aws" { region = "us-east-1" }\n${byRegion}`)).status).toBe('fail');
  });

  test.each([
    ['its own tags', '', 'tags = { Env = var.env }'],
    ["the provider's tags", 'provider "aws" {\ndefault_tags { tags = { Env = var.env } }\n}', ''],
  ])('a value that the real plan works out from %s, but not an unknown one', async (_, provider, tags) => {
    const vpc = `variable "env" {}\n${provider}\nresource "aws_vpc" "v" {\ncidr_block = "10.0.0.0/16"\n${tags}\n}\n`;
    const derived = await judge(`${vpc}output "a" { value = { prod = 1 }[aws_vpc.v.tags_all.Env] }`);
    expect([derived.status, derived.suspects.map(({ name }) => name)]).toEqual(['untested', ['var.env']]);
    expect((await judge(`${vpc}resource "terraform_data" "a" { count = length(aws_vpc.v.owner_id) }`)).status).toBe(
      'fail',
    );
  });

  test('a faked argument that the error does not name', async () => {
    const { status, suspects } = await judge(`data "aws_ssm_parameter" "key" { name = "key" }
      resource "aws_dynamodb_table" "t" {
        name         = "orders"
        billing_mode = "PAY_PER_REQUEST"
        hash_key     = data.aws_ssm_parameter.key.insecure_value
        attribute {
          name = "id"
          type = "S"
        }
      }`);
    expect([status, suspects.map(({ name }) => name)]).toEqual(['untested', ['data.aws_ssm_parameter.insecure_value']]);
  });
});

describe('falls back', () => {
  const noticeOf = (text) => [expect.stringMatching(text)];

  test('for a type that calls the network, and keeps the real plan of the rest', async () => {
    const cwd = module(CALLS_NETWORK);
    writeTree({ 'more.tf': readFileSync(join(lifecycle('plan-default-in-count'), 'main.tf')) }, cwd);
    const { report } = await run(cwd, '--terraform', '1.15.5', '--provider', 'aws=6.46.0');
    expect([outcomes(report), report.notices]).toEqual([
      [3],
      noticeOf(/^aws_snapshot_create_volume_permission is mocked .* calls the network/),
    ]);
    expect(report.cells[0].providers.aws).toMatchObject({
      plan: 'mixed',
      faked: ['aws_snapshot_create_volume_permission'],
    });
  });

  test('for all objects of a type that would retry for ever, whichever came first', async () => {
    const app = (name, plan, more = '') => `resource "azurerm_linux_function_app" "${name}" {
      name = "${name}"
      resource_group_name = "g"
      location = "westeurope"
      storage_account_name = "account"
      service_plan_id = ${plan}
      site_config {}
      ${more}
    }\n`;
    const id =
      '"/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/g/providers/Microsoft.Web/serverFarms/p"';
    const cwd = module(
      `resource "terraform_data" "a" {}\n${app('first', 'terraform_data.a.id')}${app('second', id, 'depends_on = [azurerm_linux_function_app.first]')}`,
    );
    const { report } = await run(cwd, '--terraform', '1.9.8', '--provider', 'azurerm=4.74.0', '--shard', '1/1');
    expect([outcomes(report), report.notices]).toEqual([
      [3],
      noticeOf(/^azurerm_linux_function_app is mocked .* network/),
    ]);
    expect(Object.values(report.plans)[0].values).not.toHaveProperty(['azurerm_linux_function_app.first.enabled']);
  });

  test('for a type that panics', async () => {
    const cwd = module(`resource "terraform_data" "a" { input = [1] }
      resource "aws_glue_job" "a" {
        name     = "a"
        role_arn = "arn:aws:iam::123456789012:role/a"
        dynamic "command" {
          for_each = terraform_data.a.output
          content { script_location = "s3://a/b" }
        }
      }`);
    const { report } = await run(cwd, '--terraform', '1.9.8', '--provider', 'aws=6.46.0');
    expect([outcomes(report), report.notices]).toEqual([[2], noticeOf(/is mocked on aws 6.46.0: it ended in a panic/)]);
  });

  test("where the error in configure is the profile's", async () => {
    const cwd = module('resource "kubernetes_namespace" "a" {\nmetadata { name = "a" }\n}', {
      'matrix.yml': 'providers:\n  kubernetes: { profile: { settings: { load_config_file: true } } }\n',
    });
    const { report } = await run(cwd, '--terraform', '1.9.8', '--provider', 'kubernetes=1.11.0,1.11.1');
    expect(report.cells.map(({ status, providers }) => [status, providers.kubernetes.plan])).toEqual([
      ['pass', 'faked'],
      ['pass', 'real'],
    ]);
    expect(report.notices).toEqual(noticeOf(/^kubernetes 1.11.0 cannot be configured offline.*\.kube\/config/));
  });

  test("for a setting of the user's profile that does not fit, and names it", async () => {
    const cwd = module('resource "aws_sns_topic" "a" {}', {
      'matrix.yml': 'providers:\n  aws: { profile: { settings: { max_retries: lots } } }\n',
    });
    const { report } = await run(cwd, '--terraform', '1.9.8', '--provider', 'aws=5.100.0');
    expect([outcomes(report), report.notices]).toEqual([[1], noticeOf(/provider.max_retries must be a number/)]);
  });

  slowTest('where no other version takes the settings, and does not keep that result', async () => {
    const scenario = join(projectDir, 'scenarios/kubernetes-provider');
    const flags = [
      'run',
      scenario,
      '--terraform',
      '1.9.8',
      '--provider',
      'kubernetes=1.11.0',
      '--provider',
      'null=2.1.2',
      '--no-probes',
    ];
    const env = { TFMATRIX_CACHE_DIR: await coldCache(['1.9.8'], { kubernetes: ['1.11.0'], null: ['2.1.2'] }) };
    const alone = await cliJson([...flags, '--offline'], { cwd: scenario, env, cache: true });
    expect([outcomes(alone.report), alone.report.notices]).toEqual([[2], noticeOf(/cannot be configured offline/)]);
    const beside = await cliJson(flags, { cwd: scenario, env, cache: true });
    expect(outcomes(beside.report)).toEqual([failure('no configuration has been provided')]);
  });
});

test('a provider with no profile is faked, until matrix.yml gives it one', async () => {
  const main =
    'data "external" "a" { program = ["/bin/sh", "-c", "echo $REPLY"] }\noutput "a" { value = data.external.a.result.said }';
  const profile = `{ forward: data.external, env: { REPLY: '{"said":"real"}' } }`;
  const said = async (files) => {
    const { report } = await run(
      module(main, files),
      '--terraform',
      '1.9.8',
      '--provider',
      'external=2.4.0',
      '--shard',
      '1/1',
    );
    return [report.cells[0].providers.external.plan, Object.values(report.plans)[0].values['output.a'].value];
  };
  expect(await said()).toEqual(['faked', expect.stringMatching(/^mock/)]);
  expect(await said({ 'matrix.yml': `providers:\n  external:\n    profile: ${profile}\n` })).toEqual(['real', 'real']);
});

test('a repeated run starts no provider, and what is stored holds no value of a plan', async ({ skip }) => {
  skip(!canTrace, 'needs strace and user namespaces');
  const cwd = module(CALLS_NETWORK);
  const secret = 'resource "aws_ssm_parameter" "a" {\nname = "a"\ntype = "SecureString"\nvalue = "CANARY-value"\n}\n';
  writeTree({ 'secret.tf': secret }, cwd);
  const cacheDir = await coldCache(['1.9.8'], { aws: ['5.100.0'] });
  const starts = async () => {
    const trace = join(temporaryDir(), 'trace');
    const flags = ['run', '.', '--terraform', '1.9.8', '--provider', 'aws=5.100.0', '--offline', '--no-probes'];
    const { report } = await cliJson(flags, { cwd, wrapper: traced(trace), env: { TFMATRIX_CACHE_DIR: cacheDir } });
    expect([outcomes(report), report.cells[0].providers.aws.plan]).toEqual([[2], 'mixed']);
    return readFileSync(trace, 'latin1').match(/execve\("[^"]*terraform-provider-aws/g)?.length ?? 0;
  };
  expect([(await starts()) > 0, await starts()]).toEqual([true, 0]);
  const answers = join(cacheDir, 'tfmatrix-v1/schemas');
  const files = readdirSync(answers, { recursive: true }).map((path) => join(answers, path));
  expect(files.filter((path) => statSync(path).isFile() && readFileSync(path).includes('CANARY'))).toEqual([]);
});

describe.each(['auto', 'off'])('with --sandbox %s', (sandbox) => {
  test.each([
    ['1.9.8', '2.8.0'],
    ['0.11.14', '1.3.0'],
  ])('archive-overwrites-outside leaves the file alone on %s', async (release, version) => {
    const cwd = copyFault('archive-overwrites-outside');
    const [out, main] = [join(cwd, 'build/fn.zip'), join(cwd, 'm/main.tf')];
    const legacy = readFileSync(main, 'utf8').replace('var.out', '"${var.out}"');
    writeTree({ 'm/main.tf': legacy }, cwd);
    for (const path of [out, `${'../'.repeat(20)}${out}`]) {
      const flags = [
        '--terraform',
        release,
        '--provider',
        `archive=${version}`,
        '--sandbox',
        sandbox,
        '--var',
        `out=${path}`,
      ];
      const { report } = await cliJson(['run', 'm', '--no-probes', ...flags], { cwd });
      expect([outcomes(report), report.cells[0].providers.archive.faked]).toEqual([[0], undefined]);
      expect(readFileSync(out, 'utf8')).toBe('my release\n');
    }
  });

  test('command-at-plan runs no command', async () => {
    const cwd = copyFault('command-at-plan');
    const flags = [
      '--terraform',
      '1.15.5',
      '--provider',
      'local=2.9.0',
      '--sandbox',
      sandbox,
      '--var',
      `marker=${cwd}/ran`,
    ];
    const { report } = await run(cwd, ...flags);
    expect([outcomes(report), report.cells[0].providers.local.faked]).toEqual([[0], ['data.local_command']]);
    expect(existsSync(join(cwd, 'ran'))).toBe(false);
  });
});
