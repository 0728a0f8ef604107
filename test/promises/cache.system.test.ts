import {
  appendFileSync,
  constants,
  copyFileSync,
  readdirSync,
  readFileSync,
  renameSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { fetchAll, listCache, pruneCache, verifyCache } from '../../src/index.js';
import { cli, cliJson } from '../helpers/cli.js';
import { sharedCacheDir, testSource } from '../helpers/environment.js';
import { BUILDS, copyOf, fixture, resultsOf } from './support.js';

const ENTRIES = [
  { name: 'terraform', version: '1.9.8', source: 'conda-forge' },
  { name: 'registry.terraform.io/hashicorp/null', version: '3.3.0', source: 'conda-forge' },
];
const ITEMS = { '413294e': { schemas: 4, results: 1 }, '08f4655': { schemas: 7, results: 4 } };
const ID = 'app/terraform@1.9.8/null@3.3.0';

let real = [];
beforeAll(async () => {
  const options = { cwd: fixture('project'), cacheDir: sharedCacheDir, sources: [testSource] };
  await fetchAll({ ...options, scenarios: ['known'], terraform: ['1.9.8'] });
  real = listCache(sharedCacheDir).entries;
});

/** The old cache with its executables back. Another platform's build of a release has another hash and folder. */
function oldCache(build) {
  const dir = copyOf(`${build}/cache`);
  for (const { name, version, path, sha256 } of listCache(dir).entries) {
    const own = real.find((entry) => entry.name === name && entry.version === version && entry.source === testSource);
    copyFileSync(own.path, path, constants.COPYFILE_FICLONE);
    const record = join(dirname(path), 'entry.json');
    writeFileSync(record, readFileSync(record, 'utf8').replace(sha256, own.sha256));
    renameSync(dirname(path), join(dirname(path), '..', basename(dirname(own.path))));
  }
  return dir;
}

const runOffline = (cacheDir, cwd, ...flags) =>
  cliJson(['run', '--offline', '--source', 'conda-forge,official', '--cache-dir', cacheDir, ...flags], {
    cwd,
    cache: true,
  });
const itemsOf = ({ areas }) => Object.fromEntries(areas.map(({ area, items }) => [area, items]));
const filesIn = (dir) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));

describe.each(BUILDS)('a cache of %s', (build) => {
  const { schemas, results } = ITEMS[build];

  test('is listed whole', async () => {
    const dir = oldCache(build);
    expect(listCache(dir).entries).toMatchObject(ENTRIES);
    expect(itemsOf(listCache(dir))).toMatchObject({
      binaries: 1,
      providers: 1,
      lists: 3,
      schemas,
      modules: 1,
      results,
    });
    expect(await cli(['cache', 'ls', '--cache-dir', dir])).toMatchObject({
      code: 0,
      text: expect.stringContaining('1.9.8'),
    });
  });

  test('verifies, and a damaged executable is found', async () => {
    const dir = oldCache(build);
    expect(await verifyCache(dir)).toMatchObject({ intact: ENTRIES, removed: [] });
    appendFileSync(listCache(dir).entries[1].path, 'x');
    expect((await cli(['cache', 'verify', '--cache-dir', dir])).code).toBe(1);
    expect(listCache(dir).entries).toMatchObject([ENTRIES[0]]);
  });

  test('serves the binary, the provider and a remote module offline, beside its old result', async () => {
    const [dir, cwd] = [oldCache(build), copyOf('offline')];
    const { code, report } = await runOffline(dir, cwd);
    expect([code, resultsOf(report)]).toEqual([0, [[ID, 'pass', 'plan']]]);
    expect(report.cells[0]).toMatchObject({ resources: 1, providers: { null: { version: '3.3.0', mode: 'mock' } } });

    appendFileSync(join(cwd, 'app/main.tf'), 'output "a" { value = var.absent }\n');
    expect(resultsOf((await runOffline(dir, cwd)).report)).toEqual([[ID, 'fail', 'validate']]);
  });

  test('is pruned by last use, down to nothing', async () => {
    const dir = oldCache(build);
    const [used] = listCache(dir).entries;
    const longAgo = new Date('2020-01-01');
    for (const file of filesIn(dir)) if (dirname(file) !== dirname(used.path)) utimesSync(file, longAgo, longAgo);
    expect(itemsOf(await pruneCache(dir, { olderThanDays: 30 }))).toMatchObject({
      binaries: 0,
      providers: 1,
      results,
    });
    expect(listCache(dir).entries).toMatchObject([ENTRIES[0]]);
    expect([(await cli(['cache', 'prune', '--all', '--cache-dir', dir])).code, filesIn(dir)]).toEqual([0, []]);
  });
});

test('a scenario is solved beside the solution that 08f4655 stored for it', async () => {
  const dir = oldCache('08f4655');
  expect(filesIn(dir).filter((file) => readFileSync(file).includes('"solution":'))).toHaveLength(1);
  const { code, report } = await runOffline(dir, copyOf('features'), '--scenario', 'solved');
  expect([code, report.scenarios[0].solved.vars]).toEqual([0, { code: expect.stringMatching(/^\d{3}$/) }]);
});
