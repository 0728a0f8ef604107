import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { realBinary } from '../helpers/binaries.js';
import { cli, cliJson, verdicts } from '../helpers/cli.js';
import { findProgram, temporaryDir } from '../helpers/environment.js';
import { copyFault } from '../helpers/faults.js';
import { hasSandbox } from '../helpers/isolated.js';
import { startServer } from '../helpers/loopback.js';
import { startPullRequest } from '../helpers/pull-request.js';
import { writeTree } from '../helpers/tree.js';
import { git, repositoryOf } from '../helpers/upgrades.js';

const RUN = ['run', '--terraform', '1.9.8'];
const fillIn = (file, word, value) => writeFileSync(file, readFileSync(file, 'utf8').replace(word, value));

test('no-bubblewrap-default: on a pull request neither module runs, and nothing is posted', async () => {
  const cwd = copyFault('no-bubblewrap-default');
  const place = join(temporaryDir(), 'written');
  fillIn(join(cwd, 'forward/main.tf'), 'PLACE', place);
  const { env, comments } = await startPullRequest();
  const options = { env: { ...env, PATH: temporaryDir() } };

  const environment = await cli([...RUN, 'environment', '--comment', 'a'], { ...options, cwd });
  expect([environment.code, environment.stdout]).toEqual([2, '']);
  expect(environment.text).toMatch(/on a pull request.*bwrap\) is not on PATH.*bubblewrap installed.*--sandbox off/);
  for (const flags of [[], ['--trust-config'], ['--sandbox', 'off']])
    expect((await cli([...RUN, ...flags], { ...options, cwd: join(cwd, 'forward') })).code).toBe(2);
  expect([comments, existsSync(place)]).toEqual([[], false]);
});

test('with no bubblewrap, --comment refuses too, list still lists, and --sandbox off runs and says so under the verdict', async () => {
  await realBinary('terraform', '1.9.8');
  const cwd = writeTree({ 'main.tf': '' });
  const { env, comments } = await startPullRequest();
  const PATH = temporaryDir();
  symlinkSync(findProgram('git'), join(PATH, 'git'));
  expect((await cli([...RUN, '--comment', 'a'], { cwd, env: { PATH } })).code).toBe(2);

  const options = { cwd, env: { ...env, PATH } };
  expect((await cli(['list', '--terraform', '1.9.8', '--offline'], options)).code).toBe(0);
  const { code, stdout } = await cli([...RUN, '--offline', '--sandbox', 'off', '--comment', 'a'], options);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^✓ Passed.*\n\n! The sandbox was off/)]);
  expect(comments[0].split('\n', 4).join()).toContain('The sandbox was off');
});

describe.skipIf(!hasSandbox)('with a sandbox', () => {
  test('matrix-real-beats-require: it needs --trust-config, and is then not called sandboxed', async () => {
    const server = await startServer((_, response) => response.end());
    onTestFinished(server.close);
    const cwd = copyFault('matrix-real-beats-require');
    fillIn(join(cwd, 'main.tf'), 'PORT', server.port);
    const options = { cwd, env: { CANARY_VAR: 'secret' } };
    const words = [...RUN, '--provider', 'external=2.4.0', '--sandbox', 'require'];

    const { code, text } = await cli(words, options);
    expect([code, server.requests]).toEqual([2, []]);
    expect(text).toMatch(/matrix\.yml:1: "mode: real".*matrix\.yml:3: "env".*CANARY_VAR.*--trust-config/);

    const trusted = await cliJson([...words, '--trust-config', '--verbose'], options);
    expect([trusted.report.cells[0].sandboxed, server.count('/secret')]).toEqual([false, 1]);
    expect(trusted.text).toContain('1 run had the network');
    expect(trusted.text).not.toContain('sandboxed)');
  });

  const print = (value) => `output "o" { value = tonumber(${value}) }\n`;
  test.each([
    ['a module call to ../', { 'main.tf': `module "m" { source = "../" }\n${print('file("../key")')}` }],
    ['a .tf symlink', { 'main.tf': print('file("link.tf")') }, 'link.tf'],
    [
      'vars: { base: .. }',
      { 'main.tf': `variable "base" {}\n${print('file("${var.base}/key")')}`, 'matrix.yml': 'vars: { base: .. }' },
    ],
    ['.git/config', { 'main.tf': print('file(".git/config")') }],
    ['a spelled-out path of the system', { 'main.tf': print('file("/etc/passwd")') }],
  ])('%s does not widen it: the cell is untested', async (_, files, link) => {
    const home = writeTree({ key: 'CANARY', 'stray.tf': '', 'repo/.git/config': 'CANARY' });
    const cwd = writeTree(files, join(home, 'repo'));
    if (link) symlinkSync(join(home, 'key'), join(cwd, link));
    const { report, code, text } = await cliJson([...RUN, '--sandbox', 'require', '--verbose'], {
      cwd,
      env: { HOME: home },
    });
    expect([Object.values(verdicts(report)), code]).toEqual([['untested: sandbox'], 3]);
    expect(text).not.toMatch(/CANARY|root:/);
  });

  test('a cache that came with the repository is refused', async () => {
    const cwd = repositoryOf({ 'main.tf': '', 'matrix.yml': 'cacheDir: cache' });
    mkdirSync(join(cwd, 'cache/tfmatrix-v1/results'), { recursive: true });
    writeFileSync(join(cwd, 'cache/tfmatrix-v1/results/a.json'), '{}');
    const list = () =>
      cli(['list', '--terraform', '1.9.8', '--offline'], {
        cwd,
        env: { CI_PIPELINE_SOURCE: 'merge_request_event', TFMATRIX_CACHE_DIR: '' },
      });
    expect((await list()).code).toBe(0);
    git(cwd, 'add', '-A');
    expect(await list()).toMatchObject({ code: 2, text: expect.stringContaining('committed to git') });
  });

  test('a pull request reuses a result of the night before, but only one from a sandbox', async () => {
    const cached = async (cwd, env) =>
      (await cliJson([...RUN, '--offline'], { cwd, env, cache: true })).report.cells[0].cached;
    await realBinary('terraform', '1.9.8');
    for (const [night, isReused] of [
      [{}, true],
      [{ PATH: temporaryDir() }, false],
    ]) {
      const cwd = writeTree({ 'main.tf': `# ${Math.random()}` });
      await cached(cwd, night);
      expect(await cached(cwd, { GITHUB_EVENT_NAME: 'pull_request' })).toBe(isReused);
    }
  });
});
