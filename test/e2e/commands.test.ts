import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { matrixJsonSchema, reportJsonSchema } from '../../src/index.js';
import { cli } from '../helpers/cli.js';
import { projectDir, temporaryDir } from '../helpers/environment.js';
import { slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';

test.each([
  '',
  'check',
  'run',
  'upgrade',
  'pin',
  'bisect',
  'repro',
  'report',
  'init',
  'list',
  'fetch',
  'cache',
  'cache ls',
  'cache verify',
  'cache prune',
])('"%s --help" has examples', async (words) => {
  const { code, stdout } = await cli([...words.split(' ').filter(Boolean), '--help']);
  expect([code, stdout]).toEqual([0, expect.stringContaining(`Examples:\n  tfmatrix ${words}`)]);
});

test.each([
  ['run --terrafrom 1.5', /Did you mean --terraform/],
  ['run --terraform 0.10', /0\.11/],
  ['run --terraform one', /"one"/],
  ['run --jobs 0', /--jobs takes/],
  ['run --timeout soon', /--timeout takes/],
  ['run --steps plna', /Did you mean "plan"/],
  ['run --source conda', /Did you mean "conda-forge"/],
  ['run --terraform 1.9.8 --shard 3/2', /--shard takes/],
  ['run --pin ~=1.3', /~=/],
  ['run --pin 1 --keep-pins', /--keep-pins/],
  ['run --var nmae=1', /Did you mean "name"/],
  ['run --provider aws', /NAME=VALUE/],
  ['run --json - --junit -', /both write/],
  ['run --json main.tf/a', /cannot write/],
  ['run --resolved junk', /--resolved/],
  ['run --baseline main.tf', /main\.tf/],
  ['report absent.json', /absent\.json/],
  ['repro .', /name a release/],
  ['bisect --good tofu@1.9.1 --bad terraform@1.9.8', /one tool or provider/],
])('%s is exit 2, with the cause', async (words, message) => {
  const { code, stdout, stderr } = await cli(words.split(' '), {
    cwd: writeTree({ 'main.tf': 'variable "name" {}\n' }),
  });
  expect([code, stdout, stderr]).toEqual([2, '', expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test('--debug shows the stack, and NO_COLOR beats FORCE_COLOR', async () => {
  expect((await cli(['run', '--jobs', '0', '--debug'])).stderr).toMatch(/^\s+at /m);
  const run = async (env) =>
    (await cli(['run', '--scenario', 'templated-*', '--terraform', '0.13.7'], { env })).stdout.includes('\x1b[');
  expect([await run({ FORCE_COLOR: '1', NO_COLOR: '' }), await run({ FORCE_COLOR: '1', NO_COLOR: '1' })]).toEqual([
    true,
    false,
  ]);
});

slowTest('init, fetch, an offline run and prune work together', async () => {
  const cwd = writeTree({
    'main.tf': 'resource "null_resource" "a" {}\n',
    'examples/a/main.tf': 'module "a" {\n  source = "../.."\n}\n',
  });
  const env = { TFMATRIX_CACHE_DIR: writeTree({ 'mine.txt': 'kept' }, temporaryDir()) };
  const call = (...args) => cli(args, { cwd, env });
  expect([(await call('init')).code, (await call('init')).code]).toEqual([0, 2]);
  expect((await call('run', '--terraform', '0.11.14', '--offline')).code).toBe(3);
  expect((await call('fetch', '--terraform', '0.11.14')).stdout).toMatch(
    /✓ +terraform 0\.11\.14[\s\S]*✓ +provider null 2\.1\.2/,
  );
  expect((await call('run', '--terraform', '0.11.14', '--offline', '--verbose')).text).toContain('2 passed');
  // The release, and the newest null that it speaks to. With no pin, null has no minimum version to fetch.
  expect((await call('cache', 'verify')).stdout).toBe('✓ 2 executables intact, 0 damaged.\n');
  await call('cache', 'prune');
  expect((await call('cache', 'ls')).stdout).toMatch(/^ +terraform +0\.11\.14/m);
  await call('cache', 'prune', '--all');
  expect((await call('cache', 'ls')).stdout).toContain('holds nothing');
  expect(readFileSync(join(env.TFMATRIX_CACHE_DIR, 'mine.txt'), 'utf8')).toBe('kept');
});

test.each([
  ['matrix', matrixJsonSchema],
  ['report', reportJsonSchema],
])('schemas/%s.schema.json is what the validator gives (npm run schemas)', async (name, generate) => {
  await expect(`${JSON.stringify(generate(), null, 2)}\n`).toMatchFileSnapshot(
    join(projectDir, `schemas/${name}.schema.json`),
  );
});
