// The nightly workflow runs this against the official registry, so that we hear first when a profile stops working.
import { expect, test } from 'vitest';
import { KNOWN_OWNERS } from '../../src/install/conda/namespaces.js';
import { BUILT_IN_PROFILES } from '../../src/providers/profiles/profile.js';
import { cliJson } from '../helpers/cli.js';
import { testSource } from '../helpers/environment.js';
import { slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';

const resource = (type, body = '') => `resource "${type}" "a" {\n${body}\n}\n`;
const network = (provider) => resource('google_compute_network', `provider = ${provider}\nname = "a"`);

/** conda-forge's newest is 2.8.0, from before these arguments. */
const CLOUDFLARE_KEY = testSource === 'official' ? `key_name = "a"\naccount_id = "${'0'.repeat(32)}"` : 'key = "a"';

/** For each profile: a module that makes Terraform configure the provider, with the settings that modules often have. */
const MODULES = {
  archive: resource('archive_file', 'type = "zip"\nsource_file = "main.tf"\noutput_path = "a.zip"'),
  aws: resource('aws_sns_topic'),
  azuread: resource('azuread_application', 'display_name = "a"'),
  azurerm: `provider "azurerm" {\nfeatures {}\n}\n${resource('azurerm_resource_group', 'name = "a"\nlocation = "westeurope"')}`,
  cloudflare: resource('cloudflare_workers_kv', `namespace_id = "a"\nvalue = "a"\n${CLOUDFLARE_KEY}`),
  cloudinit: 'data "cloudinit_config" "a" {\npart { content = "a" }\n}\n',
  github: `provider "github" { owner = "example-org" }\n${resource('github_repository', 'name = "a"')}`,
  google: network('google'),
  'google-beta': network('google-beta'),
  helm: resource('helm_release', 'name = "a"\nchart = "a"'),
  kubernetes: resource('kubernetes_namespace_v1', 'metadata { name = "a" }'),
  local: resource('local_file', 'filename = "a"\ncontent = "a"'),
  null: resource('null_resource'),
  random: resource('random_pet'),
  template: 'data "template_file" "a" { template = "a" }\n',
  time: resource('time_static'),
  tls: resource('tls_private_key', 'algorithm = "ED25519"'),
};

test('every built-in profile has a module here', () => {
  expect(Object.keys(MODULES)).toEqual([...BUILT_IN_PROFILES.keys()].sort());
});

slowTest.for(Object.keys(MODULES))('the newest %s works with its profile', async (name, { skip }) => {
  skip(name === 'google-beta' && testSource === 'conda-forge', 'conda-forge does not have it');
  const source = `${KNOWN_OWNERS.get(name)}/${name}`;
  const cwd = writeTree({
    'versions.tf': `terraform {\nrequired_providers {\n${name} = { source = "${source}" }\n}\n}\n`,
    'main.tf': MODULES[name],
  });
  const flags = ['--terraform', 'latest', '--provider', `${name}=latest`, '--no-probes'];
  const { code, report } = await cliJson(['run', '.', ...flags], { cwd });
  const [{ status, reason, diagnostics, providers }] = report.cells;
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  expect({ code, status, reason, errors }).toEqual({ code: 0, status: 'pass', reason: null, errors: [] });
  expect(providers[name].profileError).toBeUndefined();
  // A Helm release is always mocked.
  expect(providers[name]).toMatchObject({ source: testSource, plan: name === 'helm' ? 'faked' : 'real' });
});
