import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { coldCache } from '../helpers/binaries.js';
import { cliJson } from '../helpers/cli.js';
import { temporaryDir } from '../helpers/environment.js';
import { canTrace, hasSandbox, traced } from '../helpers/isolated.js';
import { writeTree } from '../helpers/tree.js';

const CANARY = 'CANARY0credential';
const exec = (program) => `{\napi_version = "client.authentication.k8s.io/v1beta1"\ncommand = "${program}"\n}`;
const azure = `client_id = "${CANARY}"\nclient_secret = "${CANARY}"\ntenant_id = "${CANARY}"`;

/** Each sets every way to sign in that it has, and plans a type that calls the network if it has one. */
const PROFILES = {
  aws: {
    versions: ['2.70.0', '6.46.0'],
    block: () =>
      `region = "eu-west-1"\nprofile = "work"\naccess_key = "${CANARY}"\nsecret_key = "${CANARY}"\ntoken = "${CANARY}"
      allowed_account_ids = ["123456789012"]\nassume_role {\nrole_arn = "arn:aws:iam::123456789012:role/${CANARY}"\n}`,
    body: `resource "aws_snapshot_create_volume_permission" "a" {\nsnapshot_id = "snap-1"\naccount_id = "123456789012"\n}
      resource "aws_vpc" "a" { cidr_block = "10.0.0.0/16" }\ndata "aws_caller_identity" "a" {}`,
    env: ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN'],
  },
  google: {
    versions: ['2.18.1', '4.84.0', '7.33.0'],
    block: () => `access_token = "${CANARY}"`,
    body: 'resource "google_compute_network" "a" { name = "a" }\ndata "google_client_config" "a" {}',
    env: ['GOOGLE_CREDENTIALS', 'GOOGLE_OAUTH_ACCESS_TOKEN'],
  },
  azurerm: {
    versions: ['2.1.0', '4.74.0'],
    block: () => `${azure}\nfeatures {}`,
    body: 'resource "azurerm_resource_group" "a" {\nname = "a"\nlocation = "westeurope"\n}',
    env: ['ARM_CLIENT_SECRET', 'ARM_OIDC_TOKEN'],
  },
  azuread: {
    versions: ['0.11.0', '2.3.0', '3.8.0'],
    block: () => azure,
    body: 'resource "azuread_user" "a" {\nuser_principal_name = "a@example.com"\ndisplay_name = "a"\npassword = "Secret-1234"\n}',
    env: ['ARM_CLIENT_SECRET'],
  },
  kubernetes: {
    versions: ['1.11.1', '3.1.0'],
    block: (program) =>
      `host = "https://192.0.2.1"\ntoken = "${CANARY}"\nconfig_path = "~/.kube/config"\nexec ${exec(program)}`,
    body: 'resource "kubernetes_namespace" "a" {\nmetadata { name = "a" }\n}',
    env: ['KUBE_TOKEN'],
  },
  helm: {
    versions: ['2.17.0'],
    block: (program) => `kubernetes {\nhost = "https://192.0.2.1"\ntoken = "${CANARY}"\nexec ${exec(program)}\n}`,
    body: 'resource "helm_release" "a" {\nname = "a"\nchart = "a"\nrepository = "https://192.0.2.1"\n}',
    env: ['KUBE_TOKEN'],
    plan: 'faked',
  },
  github: {
    versions: ['5.45.0'],
    block: () => `owner = "acme"\ntoken = "${CANARY}"`,
    body: 'resource "github_repository" "a" { name = "a" }',
    env: ['GITHUB_TOKEN'],
  },
  cloudflare: {
    versions: ['1.18.1', '2.8.0'],
    block: () => `api_token = "${CANARY.padEnd(40, 'x')}"`,
    body: 'resource "cloudflare_zone" "a" { zone = "example.com" }',
    env: ['CLOUDFLARE_API_TOKEN'],
  },
};

const RUNS = [
  ...Object.entries(PROFILES).map(([name, profile]) => [name, '1.9.8', profile]),
  ['aws', '0.11.14', { ...PROFILES.aws, versions: ['1.60.0'] }],
];

/** A home with credentials, where every program that could sign in leaves a mark. */
function writeHome() {
  const home = temporaryDir();
  const program = join(home, 'bin/sign-in');
  const script = `#!/bin/sh\ntouch ${home}/ran\n`;
  writeTree(
    {
      '.aws/credentials': `[default]\naws_access_key_id = ${CANARY}\naws_secret_access_key = ${CANARY}\n`,
      '.aws/config': `[profile work]\ncredential_process = ${program}\n`,
      '.config/gcloud/application_default_credentials.json': `{"type":"authorized_user","refresh_token":"${CANARY}"}`,
      '.kube/config': `users: [{ name: a, user: { token: ${CANARY}, exec: { command: ${program} } } }]\n`,
    },
    home,
  );
  mkdirSync(join(home, 'bin'));
  for (const name of ['sign-in', 'az', 'gh', 'gcloud']) writeFileSync(join(home, 'bin', name), script, { mode: 0o755 });
  return { home, program };
}

describe.each(['off', 'require'])('with --sandbox %s', (sandbox) => {
  test.for(RUNS)('%s on %s stays on loopback, with no credentials', async ([name, release, profile], { skip }) => {
    skip(!canTrace || (sandbox === 'require' && !hasSandbox), 'needs strace, bubblewrap and user namespaces');
    const { versions, block, body, env } = profile;
    const { home, program } = writeHome();
    const cacheDir = await coldCache([release], { [name]: versions });
    const cwd = writeTree({
      'main.tf': `provider "${name}" {\n${block(program)}\n}\n${body}\n`,
      'matrix.yml': `terraform: ${release}\nscenarios:\n  - { path: ., env: [${env}] }\n`,
    });
    const trace = join(temporaryDir(), 'trace');
    const { report, stdout, stderr } = await cliJson(
      [
        'run',
        '--provider',
        `${name}=${versions}`,
        '--sandbox',
        sandbox,
        '--trust-config',
        '--offline',
        '--no-probes',
        '--verbose',
      ],
      {
        cwd,
        wrapper: traced(trace),
        env: {
          ...Object.fromEntries(env.map((variable) => [variable, CANARY])),
          HOME: home,
          PATH: `${home}/bin:${process.env.PATH}`,
          TFMATRIX_CACHE_DIR: cacheDir,
        },
      },
    );
    expect(report.cells.map(({ status, sandboxed }) => [status, sandboxed])).toEqual(
      versions.map(() => ['pass', sandbox === 'require']),
    );
    expect(report.notices.filter((notice) => notice.includes('cannot be configured'))).toEqual([]);
    expect(report.cells.map((cell) => cell.providers[name].plan === 'faked')).toEqual(
      versions.map(() => 'plan' in profile),
    );
    expect(stdout + stderr).not.toContain(CANARY);
    expect(existsSync(join(home, 'ran'))).toBe(false);

    const calls = readFileSync(trace, 'latin1').split('\n');
    // The stub that 0.11 starts has a provider's name.
    const ofProvider = calls
      .filter((call) => !call.includes('TFMATRIX_NETRPC'))
      .filter((call) => /^\d+<terraform-provi> |execve\("[^"]*terraform-provider-/.test(call));
    expect(calls.some((call) => /^\d+<terraform> /.test(call) && call.includes(CANARY))).toBe(true);
    expect(ofProvider.some((call) => /Configure|1\.5\.7/.test(call))).toBe(true);
    expect(ofProvider.filter((call) => call.includes(CANARY) || /^\d+<terraform-provi> execve/.test(call))).toEqual([]);
    const addresses = calls.flatMap(
      (call) => /^\S+ (?:connect|sendto)\(.*?AF_INET6?, .*?"([^"]+)"/.exec(call)?.[1] ?? [],
    );
    expect(addresses.filter((address) => address !== '127.0.0.1')).toEqual([]);

    const answers = join(cacheDir, 'tfmatrix-v1');
    const stored = ['schemas', 'results'].flatMap((area) =>
      readdirSync(join(answers, area), { recursive: true }).map((path) => join(answers, area, path)),
    );
    expect(stored.filter((path) => statSync(path).isFile() && readFileSync(path).includes(CANARY))).toEqual([]);
  });
});
