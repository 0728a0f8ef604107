import { execFile, execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { generate } from 'selfsigned';
import { describe, expect, onTestFinished, test } from 'vitest';
import { PLATFORM } from '../../src/install/platform.js';
import { sha256 } from '../../src/support/hash.js';
import { realBinary, realProvider } from '../helpers/binaries.js';
import { cliJson, verdicts } from '../helpers/cli.js';
import { sharedCacheDir, temporaryDir, testSource } from '../helpers/environment.js';
import { startFileServer } from '../helpers/loopback.js';
import { startProviderRegistry } from '../helpers/provider-registry.js';
import { archiveOf } from '../helpers/publishing.js';
import { sample } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';
import { optionalProgram } from '../report/readers.js';

const HOST = 'registry.example.test';
const PROVIDER = `terraform {\n required_providers { null = { source = "${HOST}/acme/null" } }\n}\nresource "null_resource" "a" {}\n`;
const VERSIONS = { terraform: '1.15.5', tofu: '1.11.5' };
const altNames = [
  { type: 7, ip: '127.0.0.1' },
  { type: 2, value: HOST },
];
const { private: key, cert } = await generate([{ name: 'commonName', value: 'test' }], {
  algorithm: 'sha256',
  extensions: [
    { name: 'basicConstraints', cA: true },
    { name: 'subjectAltName', altNames },
  ],
});
const tls = { key, cert };

const closing = async (starting) => {
  const server = await starting;
  onTestFinished(server.close);
  return server;
};

/** Whether the bare binary's `init` accepts a module, and our verdict on it, from the same home and environment. */
async function compare(main, { rc = '', home: files = {}, env: more = {}, tool = 'terraform', flags = [] } = {}) {
  // Whatever is not on loopback goes to this, which has nothing.
  const dead = await closing(startFileServer());
  const home = writeTree({ '.terraformrc': rc, 'ca.pem': tls.cert, ...files });
  for (const name of Object.keys(files)) chmodSync(join(home, name), 0o700);
  const env = {
    HOME: home,
    PATH: process.env.PATH,
    TF_CLI_CONFIG_FILE: join(home, '.terraformrc'),
    CHECKPOINT_DISABLE: '1',
    SSL_CERT_FILE: join(home, 'ca.pem'),
    NODE_EXTRA_CA_CERTS: join(home, 'ca.pem'),
    HTTP_PROXY: dead.url,
    HTTPS_PROXY: dead.url,
    NO_PROXY: '',
    no_proxy: '',
    AWS_EC2_METADATA_DISABLED: 'true',
    GCE_METADATA_HOST: `127.0.0.1:${dead.port}`,
    TFMATRIX_TERRAFORM_MIRROR: dead.url,
    TFMATRIX_TOFU_MIRROR: dead.url,
    ...more,
  };
  const [{ path }] = await Promise.all([realBinary(tool, VERSIONS[tool]), realBinary('tofu', VERSIONS.tofu)]);
  const bare = await promisify(execFile)(path, ['init', '-input=false'], {
    cwd: writeTree({ 'main.tf': main }),
    env,
  }).then(
    () => 'accepted',
    () => 'refused',
  );
  const cache = temporaryDir();
  mkdirSync(join(cache, 'tfmatrix-v1'));
  symlinkSync(join(sharedCacheDir, 'tfmatrix-v1/binaries'), join(cache, 'tfmatrix-v1/binaries'));
  // With no conda client on PATH, what is cached of that source is still used.
  const ours = { ...env, PATH: '/usr/bin:/bin', TFMATRIX_CACHE_DIR: cache, TFMATRIX_SOURCE: `${testSource},official` };
  const { report } = await cliJson(['run', '.', `--${tool}`, VERSIONS[tool], '--no-probes', ...flags], {
    cwd: writeTree({ 'main.tf': main }),
    env: ours,
  });
  return {
    both: [bare, ...Object.values(verdicts(report))],
    why: report.cells[0].reason?.message,
    fullyListed: report.fullyListed,
  };
}
const AGREED = ['accepted', 'pass'];

async function registryWith(signer) {
  const registry = await closing(startProviderRegistry(undefined, signer));
  const paths = await registry.add('null', '3.2.0', { namespace: 'acme' });
  return { registry, paths, rc: registry.cliConfig([HOST]) };
}

/** Answers only a request with this header, and others with a status. */
const guard = (server, ending, authorization, status) =>
  server.fail(ending, (request, response) => {
    const content = request.headers.authorization === authorization && server.files.get(request.url);
    response.writeHead(content ? 200 : status, { 'content-type': 'application/json' }).end(content || '');
  });

describe.skipIf(!optionalProgram(['gpg']))("a provider's signing key", () => {
  function gpgSigner({ algorithm = 'rsa2048', digest = 'SHA256', expires = 'never', signedAt = '20200102T000000' }) {
    const home = temporaryDir();
    const gpg = (at, words, input) =>
      execFileSync('gpg', ['--homedir', home, '--batch', '--passphrase', '', '--faked-system-time', at, ...words], {
        input,
        stdio: 'pipe',
      });
    onTestFinished(() => execFileSync('gpgconf', ['--homedir', home, '--kill', 'gpg-agent']));
    gpg('20200101T000000', ['--cert-digest-algo', digest, '--quick-generate-key', 'test', algorithm, 'sign', expires]);
    return {
      publicKey: gpg(signedAt, ['--armor', '--export']).toString(),
      sign: async (text) => gpg(signedAt, ['--digest-algo', digest, '--detach-sign'], text),
    };
  }

  test.each(
    sample([
      ['that has expired', { expires: '1y' }],
      ['that is DSA', { algorithm: 'dsa2048' }],
      ['that signs with SHA-1', { digest: 'SHA1' }],
    ]),
  )('%s is accepted', async (_, key) =>
    expect((await compare(PROVIDER, await registryWith(gpgSigner(key)))).both).toEqual(AGREED),
  );

  test('that did not sign is refused', async () => {
    const signer = { ...gpgSigner({}), publicKey: gpgSigner({ expires: '1y' }).publicKey };
    expect((await compare(PROVIDER, await registryWith(signer))).both).toEqual(['refused', 'untested: verification']);
  });
});

describe('a private registry', () => {
  const helper = (token) => ({
    '.terraform.d/plugins/terraform-credentials-vault': `#!/bin/sh\n[ "$*" = "-x get ${HOST}" ] && echo '{"token":"${token}"}' || echo '{}'\n`,
  });

  test.each([
    ['no token', '', {}, ['refused', 'untested: provider-unavailable']],
    ['the token of a credentials helper', 'credentials_helper "vault" {\n args = ["-x"]\n}\n', helper('t0'), AGREED],
    [
      'a credentials block, which beats the helper',
      `credentials_helper "vault" {\n args = ["-x"]\n}\ncredentials "${HOST}" {\n token = "t0"\n}\n`,
      helper('old'),
      AGREED,
    ],
  ])('that hides behind 404, with %s', async (_, config, home, expected) => {
    const { registry, rc } = await registryWith();
    guard(registry, '/versions', 'Bearer t0', 404);
    const { both, why } = await compare(PROVIDER, { rc: rc + config, home });
    expect([both, why]).toEqual([
      expected,
      config ? undefined : expect.stringContaining('TF_TOKEN_registry_example_test'),
    ]);
  });

  test('that has no such module may want a token too', async () => {
    const server = await closing(startFileServer());
    const rc = `host "${HOST}" {\n services = { "modules.v1" = "${server.url}/" }\n}\n`;
    expect(await compare(`module "m" { source = "${HOST}/acme/m/aws" }`, { rc })).toEqual({
      both: ['refused', 'untested: module-unavailable'],
      why: expect.stringContaining('TF_TOKEN_'),
    });
  });

  test.each([
    ['machine 127.0.0.1 login me password pw\n', AGREED],
    ['', ['refused', 'untested: download']],
  ])('whose archive wants a login, with the .netrc %j', async (netrc, expected) => {
    const { registry, paths, rc } = await registryWith();
    guard(registry, paths.archive, `Basic ${btoa('me:pw')}`, 401);
    expect(
      (await compare(PROVIDER, { rc, home: { '.netrc': netrc.replace('127.0.0.1', `127.0.0.1:${registry.port}`) } }))
        .both,
    ).toEqual(expected);
  });

  test('behind a socks5 proxy, which looks its name up', async () => {
    const registry = await closing(startProviderRegistry(tls));
    await registry.add('null', '3.2.0', { namespace: 'acme' });
    const proxy = createServer((socket) =>
      socket
        .on('error', () => {})
        .once('data', () => {
          socket.write(Buffer.of(5, 0));
          socket.once('data', (request) => {
            if (!request.includes(HOST)) return socket.destroy();
            socket.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
            socket.pipe(connect(registry.port, '127.0.0.1').on('error', () => {})).pipe(socket);
          });
        }),
    );
    await new Promise((resolve) => proxy.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void proxy.close());
    expect(
      (await compare(PROVIDER, { env: { HTTPS_PROXY: `socks5://127.0.0.1:${proxy.address().port}` } })).both,
    ).toEqual(AGREED);
  });
});

test.each(
  sample([
    ['h1', AGREED],
    ['zh', AGREED],
    ['none', AGREED],
    ['wrong', ['refused', 'untested: verification']],
  ]),
)('a network mirror with the hash %s', async (kind, expected) => {
  const [mirror, { path }] = await Promise.all([closing(startFileServer(tls)), realProvider('null', '3.2.0')]);
  const zip = await archiveOf(path);
  const h1 = (content) =>
    `h1:${Buffer.from(sha256(`${sha256(content)}  ${path.split('/').at(-1)}\n`), 'hex').toString('base64')}`;
  const hashes = { h1: [h1(readFileSync(path))], zh: [`zh:${sha256(zip)}`], none: [], wrong: [h1('other')] }[kind];
  const base = `/m/${HOST}/acme/null`;
  mirror.files.set(`${base}/index.json`, '{"versions":{"3.2.0":{}}}').set(`${base}/p.zip`, zip);
  mirror.files.set(`${base}/3.2.0.json`, JSON.stringify({ archives: { [PLATFORM]: { url: 'p.zip', hashes } } }));
  guard(mirror, '.json', 'Bearer t0', 401);
  const rc = `provider_installation {\n network_mirror {\n url = "${mirror.url}/m/"\n }\n}\ncredentials "127.0.0.1:${mirror.port}" {\n token = "t0"\n}\n`;
  const { both, fullyListed } = await compare(PROVIDER, { rc, flags: ['--provider', 'null=3.2.0'] });
  expect(both).toEqual(expected);
  // A mirror may lack releases, so no pin is rounded on its word.
  expect(fullyListed).toBeUndefined();
});

describe('a module source that a binary fetches for us', () => {
  const PACKAGE = { 'sub/main.tf': 'output "o" { value = 1 }' };
  const uses = (source) => `module "m" { source = "${source}" }\noutput "o" { value = module.m.o }`;
  const tar = (flag) => execFileSync('tar', ['-c', flag, '-C', writeTree(PACKAGE), 'sub']);

  test.each(
    sample([
      ['an xz archive', '/m.tar.xz', () => tar('--xz'), (url) => `${url}/m.tar.xz//sub`],
      ['a bzip2 archive', '/m.tar.bz2', () => tar('--bzip2'), (url) => `${url}/m.tar.bz2//sub`],
      [
        's3',
        '/bucket/m.tgz',
        () => tar('--gzip'),
        (url) => `s3::${url}/bucket/m.tgz//sub?aws_access_key_id=a&aws_access_key_secret=CANARY`,
      ],
      [
        'gcs',
        '/bucket/m.tgz',
        () => tar('--gzip'),
        () => 'gcs::https://www.googleapis.com/storage/v1/bucket/m.tgz//sub',
      ],
    ]),
  )('%s', async (_, path, content, sourceAt) => {
    const server = await closing(startFileServer());
    const env = { STORAGE_EMULATOR_HOST: server.url };
    const missing = await compare(uses(sourceAt(server.url)), { env });
    expect([missing.both, missing.why]).toEqual([
      ['refused', 'untested: module-unavailable'],
      expect.not.stringContaining('CANARY'),
    ]);
    server.files.set(path, content());
    expect((await compare(uses(sourceAt(server.url)), { env })).both).toEqual(AGREED);
  });

  test.skipIf(!optionalProgram(['hg']))('hg', async () => {
    const cwd = writeTree(PACKAGE);
    for (const words of [['init'], ['commit', '-A', '-u', 't', '-m', 'a']]) execFileSync('hg', words, { cwd });
    expect((await compare(uses(`hg::file://${cwd}//sub`))).both).toEqual(AGREED);
  });

  test.each([
    ['tofu', AGREED],
    ['terraform', ['refused', 'fail at init']],
  ])('oci, on %s', async (tool, expected) => {
    const server = await closing(startFileServer(tls));
    const zip = await archiveOf(join(writeTree(PACKAGE), 'sub/main.tf'));
    const describeBlob = (mediaType, content) => ({
      mediaType,
      digest: `sha256:${sha256(content)}`,
      size: content.length,
    });
    const type = 'application/vnd.oci.image.manifest.v1+json';
    const layers = [describeBlob('archive/zip', zip)];
    const manifest = JSON.stringify({
      schemaVersion: 2,
      mediaType: type,
      artifactType: 'application/vnd.opentofu.modulepkg',
      config: describeBlob('application/vnd.oci.empty.v1+json', '{}'),
      layers,
    });
    const headers = {
      'content-type': type,
      'content-length': manifest.length,
      'docker-content-digest': `sha256:${sha256(manifest)}`,
    };
    for (const name of ['latest', headers['docker-content-digest']])
      server.fail(`/v2/acme/m/manifests/${name}`, (_, response) => response.writeHead(200, headers).end(manifest));
    server.files.set(`/v2/acme/m/blobs/${layers[0].digest}`, zip).set('/v2/', '{}');
    expect((await compare(uses(`oci://127.0.0.1:${server.port}/acme/m`), { tool })).both).toEqual(expected);
  });
});
