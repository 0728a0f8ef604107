import { existsSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { listCache } from '../../src/install/maintenance.js';
import { cachePath } from '../../src/support/cache-layout.js';
import { realProvider } from '../helpers/binaries.js';
import { cli, cliJson, startCli, verdicts } from '../helpers/cli.js';
import { temporaryDir } from '../helpers/environment.js';
import { startProviderRegistry } from '../helpers/provider-registry.js';
import { startReleaseSite } from '../helpers/release-site.js';
import { writeTree } from '../helpers/tree.js';
import { closing } from '../install/support.js';

/** Too small for any executable, and large enough for all else. */
const TINY = '5MB';

const moduleOf = (length, extra = '') => `variable "named" {
  type    = bool
  default = false
}
resource "random_pet" "a" { length = ${length} }
resource "random_id" "b" {
  count       = var.named ? 1 : 0
  byte_length = max(4, 2)
}
${extra}`;

/** A module, with loopback servers for Terraform and these versions of the random provider, and an empty cache. */
async function setUp(versions = ['3.6.3']) {
  const site = await closing(startReleaseSite({ terraform: ['1.9.8'] }));
  const registry = await closing(startProviderRegistry());
  for (const version of versions) await registry.add('random', version);
  const cwd = writeTree({ 'main.tf': moduleOf(2) });
  const cacheDir = temporaryDir();
  const TF_CLI_CONFIG_FILE = join(writeTree({ rc: registry.cliConfig() }), 'rc');
  const options = (limit = '') => ({
    cwd,
    env: { ...site.env, TF_CLI_CONFIG_FILE, TFMATRIX_CACHE_DIR: cacheDir, TFMATRIX_CACHE_MAX: limit },
  });
  const matrix = ['.', '--terraform', '1.9.8', '--provider', `random=${versions}`];
  return {
    site,
    registry,
    cacheDir,
    options,
    matrix,
    run: (flags = [], limit = '') => cliJson(['run', ...matrix, ...flags], { ...options(limit), cache: true }),
    prune: (...flags) => cli(['cache', 'prune', ...flags], options()),
    write: (text) => writeTree({ 'main.tf': text }, cwd),
    downloads: () => ({ terraform: site.count('.zip'), provider: registry.count('.zip') }),
    stored: () => listCache(cacheDir).entries.map(({ version }) => version),
  };
}

const statuses = ({ report }) => Object.values(verdicts(report));

test('after a drop, a night downloads only what has to start', async () => {
  const { run, prune, write, downloads, stored, options } = await setUp();
  const first = await run(['--apply']);
  expect(first.report.probes.map(({ asks }) => asks)).toContain('explore');
  expect((await prune('--max-size', TINY)).text).toMatch(
    /Dropped to fit the limit of 5.0 MB: terraform 1.9.8 .*random/,
  );
  expect(stored()).toEqual([]);
  expect((await cli(['cache', 'ls'], options('3 gb'))).text).toMatch(/limit is 3.0 GB. Dropped .* terraform 1.9.8/);

  const { code, report } = await run(['--apply']);
  expect([code, [...report.cells, ...report.probes].filter(({ cached }) => !cached)]).toEqual([0, []]);
  expect(report.cells[0].sha256).toBe(first.report.cells[0].sha256);
  expect(downloads()).toEqual({ terraform: 1, provider: 1 });

  write(moduleOf(2, 'output "a" { value = 1 }\n'));
  expect(statuses(await run())).toEqual(['pass']);
  expect(downloads()).toEqual({ terraform: 2, provider: 1 });

  write(moduleOf(2, 'resource "random_string" "c" { length = -1 }\n'));
  expect(statuses(await run(['--no-probes']))).toEqual(['fail at validate']);
  expect(downloads()).toEqual({ terraform: 2, provider: 2 });
  expect(stored()).toEqual(['1.9.8', '3.6.3']);
});

test('a week-old cache that is in use loses nothing to pruning by age', async () => {
  const { run, prune, write, downloads, cacheDir } = await setUp();
  await run();
  await prune('--max-size', TINY);
  for (const path of readdirSync(cacheDir, { recursive: true })) utimesSync(join(cacheDir, path), 1e9, 1e9);
  await run();
  await prune('--older-than', '7');
  write(moduleOf(2, '# changed\n'));
  expect(statuses(await run())).toEqual(['pass']);
  expect(downloads().provider).toBe(1);
});

test('a provider that comes back as another build is tested afresh, and no answer is filed under the old one', async () => {
  const { run, prune, write, registry, cacheDir } = await setUp();
  const old = (await run(['--no-probes'])).report.cells[0].providers.random.sha256;
  const answers = readdirSync(cachePath(cacheDir, 'schemas', old));
  await prune('--max-size', TINY);
  await registry.add('random', '3.6.3', { build: '3.5.1' });

  // The old build's schema has this type, and the new one's lacks it.
  write(moduleOf(2, 'resource "random_bytes" "c" { length = 4 }\n'));
  const after = await run(['--no-probes']);
  expect(statuses(after)).toEqual(['fail at validate']);
  expect(after.report.cells[0].providers.random.sha256).toBe((await realProvider('random', '3.5.1')).sha256);
  expect(readdirSync(cachePath(cacheDir, 'schemas', old))).toEqual(answers);
});

test('a dropped provider that cannot be downloaded leaves the cell untested, and is never mocked instead', async () => {
  const { run, prune, write, registry, stored } = await setUp();
  await run(['--no-probes']);
  await prune('--max-size', '100MB');
  expect(stored()).toEqual(['3.6.3']);
  await prune('--max-size', TINY);
  expect(statuses(await run(['--no-probes', '--offline']))).toEqual(['pass']);

  write(moduleOf(3));
  expect(statuses(await run(['--no-probes', '--offline']))).toEqual(['untested: unavailable']);
  registry.fail('.zip', 404);
  expect(statuses(await run(['--no-probes']))).toEqual(['untested: download']);
});

test('many versions under a small limit are each downloaded once, and only a little ahead', async () => {
  const versions = ['3.5.0', '3.5.1', '3.6.0', '3.6.1', '3.6.2', '3.6.3'];
  const { matrix, options, downloads, cacheDir, stored } = await setUp(versions);
  const { done } = startCli(['run', ...matrix, '--no-probes', '--jobs', '1'], options(TINY));
  let ahead = 0;
  const sampler = setInterval(() => {
    // In this order, so that a job that ends in between cannot add to the difference.
    const { provider } = downloads();
    const results = cachePath(cacheDir, 'results');
    ahead = Math.max(ahead, provider - (existsSync(results) ? readdirSync(results).length : 0));
  }, 5);
  const { code } = await done.finally(() => clearInterval(sampler));
  expect([code, downloads().provider, stored()]).toEqual([0, versions.length, []]);
  expect([1, 2]).toContain(ahead);
});

test('pruning spares what another process has in use, until that process dies', async () => {
  const { matrix, options, registry, prune, stored, cacheDir, run } = await setUp();
  registry.fail('.zip', 'stall', 1);
  const { child, done } = startCli(['run', ...matrix], options());
  await vi.waitUntil(() => registry.count('.zip') === 1, 120_000);
  await prune('--max-size', '0');
  await prune('--all');
  expect(stored()).toEqual(['1.9.8']);
  child.kill('SIGKILL');
  await done;
  await prune('--max-size', '0');
  expect(stored()).toEqual([]);
  expect(statuses(await run(['--no-probes']))).toEqual(['pass']);
  expect(readdirSync(cachePath(cacheDir, 'work'))).toEqual([]);
});

test('a run gives its verdicts while another process drops all that it may', async () => {
  const { run, prune } = await setUp(['3.5.1', '3.6.3']);
  let isRunning = true;
  const running = run(['--apply', '--no-probes']).finally(() => {
    isRunning = false;
  });
  while (isRunning) expect((await prune('--max-size', '0')).code).toBe(0);
  expect(statuses(await running)).toEqual(['pass', 'pass']);
});

test('fetch gets dropped executables back, and keeps them for offline runs, above the limit', async () => {
  const { run, matrix, options, stored } = await setUp();
  await run(['--no-probes'], TINY);
  expect(stored()).toEqual([]);
  const { code, text } = await cli(['fetch', ...matrix], options(TINY));
  expect([code, text]).toEqual([0, expect.stringContaining("do not fit the cache's size limit")]);
  expect(statuses(await run(['--offline', '--apply', '--no-probes'], TINY))).toEqual(['pass']);
  expect(stored()).toEqual(['1.9.8', '3.6.3']);
});

test('a bad size is exit 2, and names where it came from', async () => {
  const options = { cwd: writeTree({ 'main.tf': '' }), env: { TFMATRIX_CACHE_MAX: '10' } };
  for (const [words, where] of [
    [['run', '.'], 'TFMATRIX_CACHE_MAX'],
    [['cache', 'ls'], 'TFMATRIX_CACHE_MAX'],
    [['cache', 'prune', '--max-size', 'lots'], '--max-size'],
  ])
    expect(await cli([...words, '--cache-dir', temporaryDir()], options)).toMatchObject({
      code: 2,
      text: expect.stringContaining(`${where} takes a size with its unit`),
    });
});
