import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { create } from 'tar';
import { describe, expect, test, vi } from 'vitest';
import { sha256 } from '../../../src/support/hash.js';
import { findProgram, temporaryDir, testSource } from '../../helpers/environment.js';
import { startProviderRegistry } from '../../helpers/provider-registry.js';
import { startReleaseSite } from '../../helpers/release-site.js';
import { writeTree } from '../../helpers/tree.js';
import { closing, NULL, openCatalog, SMALL, storedFiles } from '../support.js';

const conda = (env, options) => openCatalog(env, { sources: ['conda-forge'], ...options });

/** A client for the faults that a real one will not produce on demand. It logs its calls. */
function fakeClient(script, name = 'micromamba') {
  const dir = writeTree({ [name]: `#!/bin/sh\necho "$1" >> "$0.calls"\n${script}\n` });
  chmodSync(join(dir, name), 0o755);
  const log = join(dir, `${name}.calls`);
  return { PATH: dir, calls: () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []) };
}

describe.skipIf(testSource !== 'conda-forge')('with a real client', () => {
  test('one file of its own serves both public registries, and no other address', async () => {
    const catalog = conda(process.env);
    expect(await catalog.listProvider(NULL)).toMatchObject({
      official: 'left-out',
      obtainable: expect.arrayContaining(['2.1.2']),
    });
    const binary = await catalog.getProvider(NULL, '2.1.2');
    expect(statSync(binary.path).nlink).toBe(1);
    expect(await catalog.getProvider({ ...NULL, host: 'registry.opentofu.org' }, '2.1.2')).toEqual(binary);
    for (const other of [
      { ...NULL, host: 'registry.test' },
      { ...NULL, namespace: 'acme' },
    ]) {
      expect((await catalog.listProvider(other)).obtainable).toEqual([]);
      await expect(catalog.getProvider(other, '2.1.2')).rejects.toMatchObject({ code: 'provider-unavailable' });
    }
  });

  test('serves a partner provider, and has an empty list for an unknown one', async () => {
    const { listProvider, getBinary, notices } = conda(process.env);
    const openstack = { ...NULL, namespace: 'terraform-provider-openstack', type: 'openstack' };
    expect((await listProvider(openstack)).obtainable).toContain('1.31.0');
    expect((await listProvider({ ...NULL, type: 'vsphere-nope' })).released).toEqual([]);
    await expect(getBinary({ tool: 'terraform', version: '0.11.99' })).rejects.toThrow(
      /conda-forge: it has no terraform 0.11.99/,
    );
    expect(notices()).toEqual([]);
  });
});

describe.skipIf(!findProgram('micromamba'))('on a channel of our own', () => {
  const NAME = 'terraform-provider-null';
  const FILE = `bin/${NAME}`;

  /** Three builds of one version, of which the second in the index is the newest. Each executable holds its build's name. */
  async function openChannel({ isTampered = false, login = '' } = {}) {
    const files = {};
    const packages = {};
    for (const [build, build_number, timestamp] of [
      ['a', 1, 1.6e12],
      ['b', 1, 1.7e12],
      ['c', 0, 1.8e12],
    ]) {
      const record = { name: NAME, version: '1.0.0', build, build_number, timestamp, depends: [], subdir: 'noarch' };
      const cwd = writeTree({ [FILE]: build, 'info/index.json': JSON.stringify(record), 'info/files': `${FILE}\n` });
      chmodSync(join(cwd, FILE), 0o755);
      // The client goes by the content, whatever the name says of its compression.
      const archive = create({ cwd, sync: true }, ['bin', 'info']).read();
      const name = `${NAME}-1.0.0-${build}.tar.bz2`;
      packages[name] = { ...record, size: archive.length, sha256: sha256(isTampered ? 'other' : archive) };
      files[`/conda-forge/noarch/${name}`] = archive;
    }
    files['/conda-forge/noarch/repodata.json'] = JSON.stringify({ info: { subdir: 'noarch' }, packages });
    const asked = [];
    const server = createServer(({ url, headers }, response) => {
      asked.push(url);
      const body = files[url] ?? (url.endsWith('/repodata.json') ? '{"packages":{}}' : undefined);
      const isRefused = login !== '' && headers.authorization !== `Basic ${btoa(login)}`;
      response.writeHead(isRefused ? 401 : body ? 200 : 404).end(isRefused ? '' : body);
    });
    await once(await closing(server.listen(0, '127.0.0.1')), 'listening');
    const HOME = temporaryDir();
    const MAMBA_CHANNEL_ALIAS = `http://${login && `${login}@`}127.0.0.1:${server.address().port}`;
    const catalog = conda({ PATH: process.env.PATH, HOME, MAMBA_CHANNEL_ALIAS, CONDA_PKGS_DIRS: join(HOME, 'pkgs') });
    return { catalog, asked, HOME };
  }

  test("fetches only the newest build, and leaves no copy in the client's cache", async () => {
    const { catalog, asked, HOME } = await openChannel();
    await catalog.listProvider(NULL);
    asked.length = 0;
    expect(readFileSync((await catalog.getProvider(NULL, '1.0.0')).path, 'utf8')).toBe('b');
    expect(asked).toEqual([`/conda-forge/noarch/${NAME}-1.0.0-b.tar.bz2`]);
    expect(readdirSync(HOME, { recursive: true }).filter((path) => path.includes(NAME))).toEqual([]);
    expect(storedFiles(catalog.cacheDir).filter((path) => path.includes(NAME))).toHaveLength(1);
  });

  test('a wrong checksum fails verification', async () => {
    const { catalog } = await openChannel({ isTampered: true });
    await expect(catalog.getProvider(NULL, '1.0.0')).rejects.toMatchObject({ code: 'verification' });
    expect(storedFiles(catalog.cacheDir)).toEqual([]);
  });

  test('a password is used, and is not cached', async () => {
    const { catalog } = await openChannel({ login: 'me:hunter2' });
    expect(readFileSync((await catalog.getProvider(NULL, '1.0.0')).path, 'utf8')).toBe('b');
    const lists = join(catalog.cacheDir, 'tfmatrix-v1/lists');
    const stored = readdirSync(lists).map((name) => readFileSync(join(lists, name), 'utf8'));
    expect(stored.join()).toContain('1.0.0');
    expect(stored.join()).not.toContain('hunter2');
  });
});

test('a failing client is an outage, told once, and never an empty list', async () => {
  const { PATH, calls } = fakeClient('echo "cannot fetch https://me:secret@channel.test/x" >&2; exit 1');
  const catalog = conda({ PATH });
  await expect(catalog.listProvider(NULL)).rejects.toMatchObject({ code: 'provider-unavailable' });
  expect((await catalog.listReleases('terraform')).obtainable).toEqual([]);
  await expect(catalog.getBinary(SMALL)).rejects.toMatchObject({ code: 'unavailable' });
  expect(calls()).toEqual(['search']);
  expect(catalog.notices()).toEqual([
    'conda-forge cannot be reached: micromamba search failed: cannot fetch https://channel.test/x',
  ]);
  await expect(conda({}).listProvider(NULL)).rejects.toThrow(/no micromamba, mamba or conda/);
});

test("reads conda's own format, keeps the list, and reports a failed install as a download", async () => {
  const name = 'terraform-provider-null';
  const list = JSON.stringify({ [name]: [{ name, version: '2.1.2', size: 5 }] });
  const { PATH, calls } = fakeClient(`[ "$1" = search ] && echo '${list}'`, 'conda');
  const { cacheDir, listProvider } = conda({ PATH });
  expect((await listProvider(NULL)).obtainable).toEqual(['2.1.2']);
  await expect(conda({ PATH }, { cacheDir }).getProvider(NULL, '2.1.2')).rejects.toMatchObject({ code: 'download' });
  expect(await conda({ PATH }, { cacheDir, offline: true }).listProvider(NULL)).toMatchObject({
    released: ['2.1.2'],
    obtainable: [],
  });
  expect(calls()).toEqual(['search', 'create', 'create']);
  expect(storedFiles(cacheDir)).toEqual([]);
});

test('an abort ends the client', async () => {
  const { PATH, calls } = fakeClient('exec /bin/sleep 3600');
  const abort = new AbortController();
  const binary = conda({ PATH }, { signal: abort.signal }).getBinary(SMALL);
  await vi.waitUntil(() => calls().length > 0, 60_000);
  abort.abort();
  await expect(binary).rejects.toMatchObject({ code: 'interrupted' });
});

describe('beside the official source', () => {
  const LIST = JSON.stringify({ terraform: [{ name: 'terraform', version: '1.5.7', size: 5 }] });
  const OTHER = { tool: 'terraform', version: '1.5.7' };

  async function openBoth(sources = ['official', 'conda-forge']) {
    const site = await closing(startReleaseSite());
    const registry = await closing(startProviderRegistry());
    await site.add(SMALL.tool, SMALL.version);
    await registry.add('null', '3.2.0');
    const { PATH, calls } = fakeClient(`[ "$1" = search ] && echo '${LIST}'`, 'conda');
    const TF_CLI_CONFIG_FILE = join(writeTree({ rc: registry.cliConfig() }), 'rc');
    return { site, calls, catalog: openCatalog({ ...site.env, PATH, TF_CLI_CONFIG_FILE }, { sources }) };
  }

  test('conda is not asked while that answers, even with a "no"', async () => {
    const { catalog, calls } = await openBoth();
    expect((await catalog.listReleases('terraform')).obtainable).toEqual([SMALL.version]);
    expect((await catalog.listProvider(NULL)).obtainable).toEqual(['3.2.0']);
    expect((await catalog.listProvider({ ...NULL, type: 'random' })).official).toBe('unknown');
    expect((await catalog.getProvider(NULL, '3.2.0')).source).toBe('official');
    expect(await catalog.downloadSize(OTHER)).toBe(null);
    await expect(catalog.getBinary(OTHER)).rejects.toMatchObject({ code: 'unavailable' });
    await expect(catalog.getProvider(NULL, '2.1.2')).rejects.toMatchObject({ code: 'provider-unavailable' });
    expect(calls()).toEqual([]);
  });

  test.each([404, 501])('conda is asked when that answers %i to everything', async (status) => {
    const { site, catalog, calls } = await openBoth();
    site.fail('', status);
    expect((await catalog.listReleases('terraform')).obtainable).toEqual([OTHER.version]);
    await expect(catalog.getBinary(OTHER)).rejects.toMatchObject({ code: 'download' });
    expect(calls()).toEqual(['search', 'create', 'create']);
  });

  test('conda is asked when the user puts it first', async () => {
    const { catalog } = await openBoth(['conda-forge', 'official']);
    expect((await catalog.listReleases('terraform')).obtainable).toEqual([SMALL.version, OTHER.version]);
  });
});
