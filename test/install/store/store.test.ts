import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { listCache, pruneCache, verifyCache } from '../../../src/install/maintenance.js';
import { withWorkDir } from '../../../src/install/store/work-area.js';
import { cachePath, cacheRoot } from '../../../src/support/cache-layout.js';
import { namesIn } from '../../../src/support/disk.js';
import { sha256OfFile } from '../../../src/support/files.js';
import { projectDir, temporaryDir } from '../../helpers/environment.js';
import { startProviderRegistry } from '../../helpers/provider-registry.js';
import { writeTree } from '../../helpers/tree.js';
import { closing, NULL, openCatalog, storedFiles } from '../support.js';

async function filledCache() {
  const registry = await closing(startProviderRegistry());
  await registry.add('null', '2.1.2');
  const env = { TF_CLI_CONFIG_FILE: join(writeTree({ rc: registry.cliConfig() }), 'rc') };
  const cacheDir = temporaryDir();
  const get = (dir = cacheDir) => openCatalog(env, { cacheDir: dir }).getProvider(NULL, '2.1.2');
  return { registry, cacheDir, get, binary: await get() };
}

const recordOf = (path) => join(dirname(path), 'entry.json');

function alterQuietly(path) {
  const { atime, mtime } = statSync(path);
  writeFileSync(path, readFileSync(path).fill(7, 900, 999));
  utimesSync(path, atime, mtime);
}

test.each([
  ['truncated', 2, (path) => truncateSync(path, 1000)],
  ['altered, with its size and time kept', 2, alterQuietly],
  ['deleted', 2, (path) => rmSync(path)],
  ['without a readable record', 2, (path) => truncateSync(recordOf(path), 20)],
  ['merely touched and no longer executable', 1, (path) => chmodSync(path, 0o644)],
])('an entry that is %s is put right', async (_, downloads, damage) => {
  const { registry, get, binary } = await filledCache();
  damage(binary.path);
  expect(await get()).toEqual(binary);
  expect(await sha256OfFile(binary.path)).toBe(binary.sha256);
  expect(statSync(binary.path).mode & 0o100).toBe(0o100);
  expect(registry.count('.zip')).toBe(downloads);
});

test('a cache that cannot be written is an error that names it', async () => {
  const { get } = await filledCache();
  const cacheDir = join(writeTree({ file: '' }), 'file');
  await expect(get(cacheDir)).rejects.toMatchObject({ code: 'system', message: expect.stringContaining(cacheDir) });
});

test('lists entries, and verifying removes the damaged ones', async () => {
  const { cacheDir, binary } = await filledCache();
  const entry = { name: 'registry.terraform.io/hashicorp/null', version: '2.1.2', ...binary };
  expect(listCache(cacheDir).entries).toMatchObject([entry]);
  expect(await verifyCache(cacheDir)).toMatchObject({ intact: [entry], removed: [] });
  alterQuietly(binary.path);
  expect(await verifyCache(cacheDir)).toMatchObject({ intact: [], removed: [{ entry }] });
  expect(storedFiles(cacheDir)).toEqual([]);
});

test('prunes by last use, and a module only as a whole', async () => {
  const { cacheDir, get, binary } = await filledCache();
  const root = writeTree({ 'results/a/old': '', 'results/a/new': '', 'modules/m/old.tf': '' }, cacheRoot(cacheDir));
  const age = (...paths) => paths.map((path) => utimesSync(path, 1000, 1000));
  age(recordOf(binary.path), join(root, 'results/a/old'), join(root, 'modules/m/old.tf'));
  await get();
  const pruned = await pruneCache(cacheDir, { olderThanDays: 30 });
  expect(pruned.areas.filter(({ items }) => items > 0)).toEqual([{ area: 'results', items: 1, bytes: 0 }]);
  expect(['results/a/old', 'results/a/new', 'modules/m/old.tf'].map((path) => existsSync(join(root, path)))).toEqual([
    false,
    true,
    true,
  ]);
  age(recordOf(binary.path));
  expect((await pruneCache(cacheDir, { olderThanDays: 30 })).entries).toMatchObject([binary]);
  expect(existsSync(binary.path)).toBe(false);
});

test('a lease from another machine counts only while it is renewed', async () => {
  const { cacheDir, binary } = await filledCache();
  const lease = openCatalog({}, { cacheDir }).lease(NULL, '2.1.2');
  const [name] = namesIn(cachePath(cacheDir, 'work'));
  await lease.release();
  const foreign = cachePath(cacheDir, 'work', name.replace(/lease\.\w+/, 'lease.00000000'));
  writeFileSync(foreign, '');
  expect((await pruneCache(cacheDir, { olderThanDays: null })).entries).toEqual([]);
  expect((await pruneCache(cacheDir, { olderThanDays: 30, maxBytes: 0 })).entries).toEqual([]);
  utimesSync(foreign, 1000, 1000);
  expect((await pruneCache(cacheDir, { olderThanDays: 30, maxBytes: 0 })).dropped).toMatchObject([binary]);
});

test("the Action's hash ignores a restore and a use, and sees a drop", async () => {
  const { cacheDir, get } = await filledCache();
  const hashOf = (dir) => String(execFileSync(process.execPath, [join(projectDir, 'scripts/hash-cache.mjs'), dir]));
  const restored = temporaryDir();
  cpSync(cacheDir, restored, { recursive: true });
  await get(restored);
  expect(hashOf(restored)).toBe(hashOf(cacheDir));
  await pruneCache(restored, { olderThanDays: 30, maxBytes: 1e6 });
  expect(hashOf(restored)).not.toBe(hashOf(cacheDir));
});

test("pruning everything spares the user's files, what links point at, and work in progress", async () => {
  const cacheDir = writeTree({ 'mine/file': '', 'results/file': '', 'tfmatrix-v1/schemas/a/b': 'x' });
  mkdirSync(cachePath(cacheDir, 'lists'));
  for (const path of [cachePath(cacheDir, 'results'), cachePath(cacheDir, 'lists', 'link')])
    symlinkSync(join(cacheDir, 'mine'), path);
  await withWorkDir(cacheDir, async (dir) => {
    await pruneCache(cacheDir, { olderThanDays: null });
    expect(existsSync(dir)).toBe(true);
  });
  expect(listCache(cacheDir).areas.filter(({ items }) => items > 0)).toEqual([]);
  const linked = temporaryDir();
  symlinkSync(cacheDir, cacheRoot(linked));
  await pruneCache(linked, { olderThanDays: null });
  expect(['mine/file', 'results/file'].map((path) => existsSync(join(cacheDir, path)))).toEqual([true, true]);
});
