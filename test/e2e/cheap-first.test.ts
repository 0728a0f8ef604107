import { expect, test } from 'vitest';
import { run } from '../../src/index.js';
import { cliJson } from '../helpers/cli.js';
import { sharedCacheDir, temporaryDir, testSource } from '../helpers/environment.js';
import { writeTree } from '../helpers/tree.js';

const requires = (name, pin) =>
  `terraform {\n  required_providers {\n    ${name} = { source = "hashicorp/${name}", version = "${pin}" }\n  }\n}\n`;

test('cached schemas lead to the two versions around a false minimum, and a second night repeats nothing', async () => {
  // random_bytes is from random 3.6.0, and bcrypt_hash from 3.2.0.
  const cwd = writeTree({
    'bytes/main.tf': `${requires('random', '>= 3.0.0')}resource "random_bytes" "a" { length = 1 }\n`,
    'hash/main.tf': `${requires('random', '>= 3.0.0')}resource "random_password" "a" { length = 9 }
output "hash" {\n  value = random_password.a.bcrypt_hash\n  sensitive = true\n}\n`,
  });
  const env = { TFMATRIX_CACHE_DIR: temporaryDir() };
  const search = async (dir, cache) => {
    const { report } = await cliJson(['run', dir, '--terraform', '1.9.8', '--no-explore'], { cwd, env, cache });
    const { suggested } = report.pins.find(({ subject }) => subject === 'random');
    const tried = report.probes.map(({ providers }) => providers.random.version);
    return { suggested, tried, isCached: report.probes.every(({ cached }) => cached) };
  };

  const first = await search('bytes', true);
  const other = await search('hash', true);
  expect([first.suggested, first.isCached, first.tried.length > 3]).toEqual(['>= 3.6.0', false, true]);
  expect(await search('bytes', true)).toEqual({ ...first, isCached: true });
  expect(await search('bytes', false)).toMatchObject({ suggested: '>= 3.6.0', tried: ['3.0.0', '3.6.0', '3.5.1'] });
  const again = await search('hash', false);
  expect([again.suggested, again.tried.length]).toEqual([other.suggested, 3]);
});

test('a missing input is solved before any version is run that the matrix does not list', async () => {
  const cwd = writeTree({
    'main.tf': `${requires('random', '>= 3.6.0')}variable "text" { type = string }
resource "random_pet" "a" { keepers = { a = jsonencode(jsondecode(var.text)) } }\n`,
  });
  const probes = [];
  const onEvent = ({ probe }) => probe && probes.push(`${probe.asks} ${probe.version} ${probe.status}`);
  const options = { cwd, cacheDir: sharedCacheDir, sources: [testSource], cache: false, explore: false, onEvent };
  await run({ ...options, dirs: ['.'], terraform: ['1.9.8'] });
  expect(probes).toEqual(['inputs 1.9.8 pass', 'floor 1.9.8 pass']);
});

test('a pin search stops below two minors that fail at validate, and goes on as its note says', async () => {
  const cwd = writeTree({ 'main.tf': `${requires('random', '>= 2.0')}resource "random_bytes" "a" { length = 1 }\n` });
  const search = async (bound) => {
    const { report } = await cliJson(['pin', '.', '--provider', bound, '--no-explore'], { cwd, cache: true });
    const minors = new Set(report.cells.map(({ providers }) => providers.random.version.replace(/\.\d+$/, '')));
    const failing = [...minors].filter((minor) => Number(minor) < 3.6);
    return { ...report, failing, suggested: report.pins.find(({ subject }) => subject === 'random').suggested };
  };
  const short = await search('random');
  expect([short.failing, short.suggested]).toEqual([['3.4', '3.5'], '>= 3.6.0']);
  const [, bound] = /random before 3\.4\.\d were not run.*--provider '(.*)'/.exec(short.notices.join('\n'));
  const whole = await search(bound);
  expect([whole.failing, whole.suggested]).toEqual([expect.arrayContaining(['2.3', '3.0', '3.1']), '>= 3.6.0']);
  expect(whole.notices.join()).not.toContain('were not run');
});
