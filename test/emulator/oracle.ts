import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { groupBy } from '../../src/support/collections.js';
import { realBinary, realProvider } from '../helpers/binaries.js';
import { sharedCacheDir, temporaryDir } from '../helpers/environment.js';
import { ISOLATED } from '../helpers/isolated.js';
import { writeTree } from '../helpers/tree.js';
import { filesOf } from './cases.js';

const run = promisify(execFile);

export const TERRAFORM = '1.15.5';
const MOTO = '5.1.22';
const PORT = '5000';

/** aws 4 does not read AWS_ENDPOINT_URL, so each service is named. */
const SERVICES = `acm apigateway apigatewayv2 autoscaling backup cloudwatch cognitoidp dynamodb
  ec2 ecr ecs efs elbv2 events glue iam kinesis kms logs rds route53 s3
  secretsmanager sns sqs ssm sts`.split(/\s+/);

const PROVIDER = `provider "aws" {
  region                  = "us-east-1"
  access_key              = "dummy"
  secret_key              = "dummy"
  skip_metadata_api_check = true
  s3_use_path_style       = true
  max_retries             = 2
  endpoints {
    # The account's id goes in front of this host, so it is no address. Such calls reach moto as their proxy.
    s3control = "http://moto.invalid"
${SERVICES.map((service) => `    ${service} = "http://127.0.0.1:${PORT}"`).join('\n')}
  }
}`;

/** Applies old/, and plans new/ over its state. The provider mostly sleeps, hence the parallelism. */
const SCRIPT = `set -e
for side in old new; do terraform -chdir=$side init -plugin-dir=../plugins; done
terraform -chdir=old apply -auto-approve -parallelism=100
cp old/terraform.tfstate new/
terraform -chdir=new plan -parallelism=100 -out=plan
terraform -chdir=new show -json plan > plan.json`;

/** Installs moto from conda-forge into the cache that all tests share. */
async function installMoto() {
  const prefix = join(sharedCacheDir, `moto-${MOTO}`);
  const server = join(prefix, 'bin/moto_server');
  if (!existsSync(server))
    await run('micromamba', [
      'create',
      '-qy',
      '-p',
      prefix,
      '--override-channels',
      '-c',
      'conda-forge',
      `moto=${MOTO}`,
    ]);
  return server;
}

/**
 * What the bare binary and the real provider plan for each case against the emulator: a list of changes by the case's
 * name. The cases of one pair of versions are modules of one root.
 */
export async function askEmulator(cases) {
  const server = await installMoto();
  const pairs = [...groupBy(cases, ({ from, to }) => `${from} ${to}`).values()];
  const answers = await Promise.all(
    pairs.map(async (pair) => {
      const plan = await planPair(pair, server);
      return pair.map(({ name }) => [name, changesOf(plan, name)]);
    }),
  );
  return Object.fromEntries(answers.flat());
}

async function planPair(cases, server) {
  const [{ from, to }] = cases;
  const cwd = temporaryDir();
  writeRoot(join(cwd, 'old'), cases, 'oldCode', from);
  writeRoot(join(cwd, 'new'), cases, 'newCode', to);
  for (const version of new Set([from, to])) {
    const platform = `linux_${process.arch.replace('x64', 'amd64')}`;
    const dir = join(cwd, 'plugins/registry.terraform.io/hashicorp/aws', version, platform);
    mkdirSync(dir, { recursive: true });
    symlinkSync((await realProvider('aws', version)).path, join(dir, `terraform-provider-aws_v${version}`));
  }
  mkdirSync(join(cwd, 'bin'));
  symlinkSync((await realBinary('terraform', TERRAFORM)).path, join(cwd, 'bin/terraform'));

  const env = {
    HOME: cwd,
    PATH: `${join(cwd, 'bin')}:${process.env.PATH}`,
    CHECKPOINT_DISABLE: '1',
    AWS_EC2_METADATA_DISABLED: 'true',
    HTTP_PROXY: `http://127.0.0.1:${PORT}`,
    TF_CLI_ARGS: '-no-color',
  };
  const withMoto = [process.execPath, fileURLToPath(new URL('with-moto.mjs', import.meta.url)), server, PORT];
  const [program, ...words] = [...ISOLATED, ...withMoto, 'sh', '-c', SCRIPT];
  await run(program, words, { cwd, env, maxBuffer: 2 ** 26, timeout: 1_800_000 });
  return JSON.parse(readFileSync(join(cwd, 'plan.json'), 'utf8'));
}

function writeRoot(dir, cases, side, version) {
  const main = [
    `terraform {\n  required_providers {\n    aws = { version = "${version}" }\n  }\n}`,
    PROVIDER,
    ...cases.map(({ name }) => `module "${name}" {\n  source = "./${name}"\n}`),
  ];
  writeTree({ 'main.tf': main.join('\n'), ...filesOf(cases, side) }, dir);
}

/** The changes in one module of a plan. */
function changesOf(plan, name) {
  return plan.resource_changes
    .filter(({ module_address, mode }) => module_address === `module.${name}` && mode === 'managed')
    .filter(({ change }) => change.actions[0] !== 'no-op')
    .map(({ address, change: { actions } }) => ({
      address: address.slice(`module.${name}.`.length),
      action: actions.length > 1 ? 'replace' : actions[0],
    }));
}
