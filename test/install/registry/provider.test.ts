import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { readCliConfig } from '../../../src/install/cli-config.js';
import { realProvider } from '../../helpers/binaries.js';
import { startProviderRegistry } from '../../helpers/provider-registry.js';
import { createSigner } from '../../helpers/publishing.js';
import { writeTree } from '../../helpers/tree.js';
import { closing, NULL, openCatalog, storedFiles } from '../support.js';

async function registryWithNull(options = {}, extraConfig = '') {
  const registry = await closing(startProviderRegistry());
  const paths = await registry.add('null', '2.1.2', options);
  const config = registry.cliConfig([NULL.host, 'registry.opentofu.org', 'my-registry.test']) + extraConfig;
  return { registry, paths, env: { TF_CLI_CONFIG_FILE: join(writeTree({ rc: config }), 'rc') } };
}

test('lists and installs a provider, and remembers both for offline runs', async () => {
  const { registry, env } = await registryWithNull({ protocols: ['4.0', '5.1', '5.2'] });
  const { cacheDir, listProvider, getProvider } = openCatalog(env);
  const listing = { released: ['2.1.2'], obtainable: ['2.1.2'], official: 'answered', protocols: { '2.1.2': [4, 5] } };
  expect(await listProvider(NULL)).toEqual(listing);
  const [binary, real] = [await getProvider(NULL, '2.1.2'), await realProvider('null', '2.1.2')];
  expect([binary.source, binary.sha256, basename(binary.path)]).toEqual(['official', real.sha256, basename(real.path)]);
  await expect(getProvider(NULL, '9.9.9')).rejects.toMatchObject({ code: 'provider-unavailable' });

  const asked = registry.requests.length;
  const offline = openCatalog(env, { cacheDir, offline: true });
  expect(await offline.listProvider(NULL)).toEqual({ ...listing, official: 'left-out' });
  expect(await offline.getProvider(NULL, '2.1.2')).toEqual(binary);
  expect(registry.requests).toHaveLength(asked);
  // A run that means the real registry does not get the stand-in's file.
  expect((await openCatalog({}, { cacheDir, offline: true }).listProvider(NULL)).released).toEqual([]);
});

test('tells "no such provider" from a refusal and from an outage of a network mirror', async () => {
  const mirror =
    'provider_installation {\n network_mirror {\n url = "https://127.0.0.1:1/"\n include = ["corp/*"]\n }\n}';
  const { registry, env } = await registryWithNull({}, mirror);
  registry.fail('/null/versions', 401);
  const { listProvider, notices } = openCatalog(env);
  expect((await listProvider({ ...NULL, type: 'nope' })).official).toBe('unknown');
  expect((await listProvider(NULL)).official).toBe('unreachable');
  expect((await listProvider({ ...NULL, namespace: 'corp', type: 'own' })).official).toBe('unreachable');
  expect(notices()).toEqual([
    expect.stringContaining('TF_TOKEN_registry_terraform_io'),
    expect.stringContaining('https://127.0.0.1:1'),
  ]);
});

test('sends the token to the API and not with the files', async () => {
  const { registry, env } = await registryWithNull({}, 'credentials "my-registry.test" { token = "outranked" }');
  await openCatalog({ ...env, TF_TOKEN_my__registry_test: 'secret' }).getProvider(
    { ...NULL, host: 'my-registry.test' },
    '2.1.2',
  );
  const sent = registry.requests.map(({ path, headers }) => `${path.split('/')[1]} ${headers.authorization}`);
  expect(new Set(sent)).toEqual(new Set(['v1 Bearer secret', 'files undefined']));
});

const NO_KEYS = { signing_keys: { gpg_public_keys: [] } };

test.each([
  ['a tampered zip', {}, ({ files }, { archive }) => files.set(archive, 'tampered')],
  ['a tampered checksum file', {}, ({ files }, { sums }) => files.set(sums, `${files.get(sums)}\n`)],
  [
    'a wrong key',
    {},
    async ({ files }, paths) => files.set(paths.signature, await (await createSigner()).sign(files.get(paths.sums))),
  ],
  ['a hash that is not the signed one', { shasum: '0'.repeat(64) }, () => {}],
  ['no key', NO_KEYS, () => {}],
])('refuses %s', async (_, fields, spoil) => {
  const { registry, paths, env } = await registryWithNull({ fields });
  await spoil(registry, paths);
  const { getProvider, cacheDir } = openCatalog(env);
  await expect(getProvider(NULL, '2.1.2')).rejects.toMatchObject({ code: 'verification' });
  expect(storedFiles(cacheDir)).toEqual([]);
});

test("says so when OpenTofu's registry has no key for a provider", async () => {
  const { getProvider, notices } = openCatalog((await registryWithNull({ fields: NO_KEYS })).env);
  await getProvider({ ...NULL, host: 'registry.opentofu.org' }, '2.1.2');
  expect(notices()).toEqual([expect.stringContaining('only its checksum is verified')]);
});

test('refuses an address that is not one', async () => {
  await expect(openCatalog({}, { offline: true }).getProvider({ ...NULL, namespace: '..' }, '2.1.2')).rejects.toThrow(
    /not a provider address/,
  );
});

test('reads tokens from every file of the CLI configuration, unless one file is named', () => {
  const HOME = writeTree({
    '.terraformrc':
      '\uFEFF# mine\r\ncredentials "A.test:443" {\r\n  token = "a"\r\n}\r\nplugin_cache_dir = "${HOME}/cache"\r\n',
    '.terraform.d/credentials.tfrc.json': JSON.stringify({ credentials: { 'b.test': { token: 'b' } } }),
    '.tofurc': 'credentials "café.test" { token = "c" }\ncredentials "d.test" { token = "d" }',
    broken: '\ncredentials "a.test" {',
  });
  const config = readCliConfig({ HOME });
  expect(Object.fromEntries(config.tokens)).toEqual({
    'a.test': 'a',
    'b.test': 'b',
    'xn--caf-dma.test': 'c',
    'd.test': 'd',
  });
  expect(config.pluginCaches).toEqual([`${HOME}/cache`]);
  expect([...readCliConfig({ HOME, TF_CLI_CONFIG_FILE: join(HOME, '.terraformrc') }).tokens.keys()]).toEqual([
    'a.test',
  ]);
  expect(() => readCliConfig({ TF_CLI_CONFIG_FILE: join(HOME, 'broken') })).toThrow(/broken:2: .*syntax error/);
});
