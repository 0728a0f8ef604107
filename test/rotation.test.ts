import { expect, test } from 'vitest';
import { temporaryDir } from './helpers/environment.js';
import { chooseSample, takeSample } from './helpers/rotation.js';
import { git, repositoryOf } from './helpers/upgrades.js';

test.each([1, 2, 3, 4, 10])('the three samples of %i cases cover them all, and none is empty', (length) => {
  const cases = [...Array(length).keys()];
  const samples = [0, 1, 2].map((turn) => takeSample(cases, turn));
  expect(new Set(samples.flat())).toEqual(new Set(cases));
  for (const sample of samples) expect([Math.floor(length / 3) || 1, Math.ceil(length / 3)]).toContain(sample.length);
});

test('three commits in a row take the three samples', () => {
  const cwd = repositoryOf({});
  const turns = [1, 2, 3].map(() => {
    git(cwd, 'commit', '--allow-empty', '-m', 'a');
    return chooseSample(cwd);
  });
  expect(turns).toEqual([1, 2, 0]);
});

test('a shallow clone goes by its hash, and a folder with no git takes the first sample', () => {
  const cwd = temporaryDir();
  expect(chooseSample(cwd)).toBe(0);
  git(cwd, 'clone', '--depth', '1', `file://${repositoryOf({ a: '' }, { b: '' }, {})}`, '.');
  expect(chooseSample(cwd)).toBe(Number(`0x${git(cwd, 'rev-parse', 'HEAD').slice(0, 8)}`) % 3);
});

test('a sample can be asked for', () => {
  expect(chooseSample('.', '2')).toBe(2);
  expect(() => chooseSample('.', '3')).toThrow('TFMATRIX_TEST_SAMPLE');
});
