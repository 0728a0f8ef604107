import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { realProvider } from '../../helpers/binaries.js';
import { sharedCacheDir, temporaryDir } from '../../helpers/environment.js';
import { planWith, startHost } from './cell.js';
import { openCell, startHost as startLegacyHost } from './netrpc/cell.js';

const BODIES = {
  aws: 'data "aws_caller_identity" "a" {}',
  google: 'data "google_client_config" "a" {}',
  azurerm: 'data "azurerm_client_config" "a" {}',
  kubernetes: 'data "kubernetes_secret" "a" {\nmetadata { name = "a" }\n}',
  github: 'data "github_user" "a" { username = "a" }',
  helm: 'resource "helm_release" "a" {\nname = "a"\nchart = "a"\n}',
};
const moduleOf = (name, settings) => `provider "${name}" {\n${settings}\n}\n${BODIES[name]}\n`;

/** The errors of a plan, and whether the mock says that the provider rejected its settings. */
async function validate(release, provider, settings) {
  const [name, version] = provider.split(' ');
  const binaries = { [name]: await realProvider(name, version, name === 'github' ? 'integrations' : 'hashicorp') };
  let result: { errors: string; session };
  if (release === '0.11.14') {
    const { run, session } = await openCell(startLegacyHost(sharedCacheDir).host, moduleOf(name, settings), binaries);
    result = { errors: (await run('plan -input=false -no-color')).stderr, session };
  } else result = await planWith(startHost(), release, moduleOf(name, settings), binaries);
  const { rejected, fallbacks } = result.session.facts()[0];
  expect([...result.session.faults(), ...fallbacks]).toEqual([]);
  return { errors: result.errors, rejected };
}

test.each([
  ['0.11.14', 'google 2.18.1', 'credentials = "a.json"\naccess_token = "secret"', 'conflicts with'],
  ['0.12.31', 'google 2.18.1', 'credentials = "a.json"\naccess_token = "secret"', 'conflicts with'],
  ['1.9.8', 'google 7.33.0', 'credentials = "a.json"\naccess_token = "secret"', 'access_token'],
  [
    '1.9.8',
    'aws 5.100.0',
    'assume_role {\nrole_arn = "arn:aws:iam::123456789012:role/a"\nduration = "1 day"\n}',
    'duration',
  ],
  ['1.9.8', 'kubernetes 3.1.0', 'config_path = "~/a"\nconfig_paths = ["~/b"]', 'conflicts with'],
])('on %s, %s rejects %j', async (release, provider, settings, message) => {
  const { errors, rejected } = await validate(release, provider, settings);
  expect(errors).toContain(message);
  expect(errors).not.toMatch(/placeholder|invalid ARN|JSON/);
  expect(rejected).toEqual(['provider']);
});

test.each([
  ['a region from the environment', '0.11.14', 'aws 1.60.0', 'profile = "work"'],
  ['a region from the environment', '0.13.7', 'aws 2.70.0', 'profile = "work"'],
  ['a key file on another machine', '0.11.14', 'google 2.18.1', 'credentials = "/home/me/key.json"'],
  ['a key file on another machine', '1.9.8', 'google 7.33.0', 'credentials = "/home/me/key.json"'],
  ['a role', '1.9.8', 'aws 5.100.0', 'assume_role {\nrole_arn = "arn:aws:iam::123456789012:role/a"\n}'],
  ['a token from the environment', '1.9.8', 'aws 5.100.0', 'assume_role_with_web_identity {\nduration = "1h"\n}'],
  ['a nested setting from the environment', '1.9.8', 'github 5.45.0', 'app_auth {\nid = "1"\n}'],
  ['no features block', '1.9.8', 'azurerm 2.1.0', 'environment = "public"'],
  ['a nested attribute', '1.9.8', 'helm 3.1.2', 'kubernetes = { config_path = "~/.kube/config" }'],
])('%s is no failure on %s with %s', async (_, release, provider, settings) => {
  expect(await validate(release, provider, settings)).toEqual({ errors: '', rejected: [] });
});

test('a second run starts no provider, although its secret has changed', async () => {
  const real = await realProvider('kubernetes', '3.1.0');
  const broken = { ...real, path: join(temporaryDir(), 'provider') };
  writeFileSync(broken.path, '#!/bin/sh\nexit 1\n');
  chmodSync(broken.path, 0o755);
  const cacheDir = temporaryDir();
  for (const [token, binary] of Object.entries({ first: real, second: broken })) {
    const module = moduleOf('kubernetes', `token = "${token}"\nconfig_path = "/${token}"`);
    const { errors, faults, session } = await planWith(startHost({ cacheDir }), '1.9.8', module, {
      kubernetes: binary,
    });
    expect([errors, faults, session.facts()[0].fallbacks]).toEqual(['', [], []]);
  }
});
