import { expect, test } from 'vitest';
import { allowsNothing, isMalformed } from '../../src/pins/validity.js';
import { release } from '../helpers/releases.js';

const releases = { terraform: ['0.12.0', '0.12.1', '1.0.0', '1.1.0', '1.2.0'], tofu: ['1.0.5'] };

test.each([
  [['>= 1.1', '< 1.0'], 'terraform', true],
  [['>= 1.1', '< 1.0'], 'aws', true],
  [['~> 0.12.5'], 'terraform', true],
  [['~> 0.12.5'], 'aws', false],
  [['~> 0.12.5'], 'tofu', false],
  [['~> 0.12.1'], 'terraform', false],
  [['1.0.5'], 'terraform', false],
  [['1.0.6'], 'terraform', true],
  [['1.1.6'], 'terraform', false],
  [['>= 3'], 'terraform', false],
  [['< 0.11'], 'terraform', false],
])('%j on %s allows nothing: %s', (constraints, subject, empty) => {
  expect(allowsNothing(constraints, subject, release('1.2.0'), releases)).toBe(empty);
});

test('the answer follows the reader and the release list', () => {
  const empty = (at) => allowsNothing(['~> 1', '>= 2'], 'aws', release(at), releases);
  expect([empty('0.12.31'), empty('0.13.7')]).toEqual([false, true]);
  expect([releases, {}].map((list) => allowsNothing(['1.0.6'], 'terraform', release('1.2.0'), list))).toEqual([
    true,
    false,
  ]);
});

test.each([
  ['< 0.1', 'terraform', '1.9.8', false],
  ['~= 1.3', 'terraform', '1.9.8', true],
  ['>= 1.0.0-rc1', 'terraform', '1.2.4', false],
  ['>= 1.0.0-rc1', 'terraform', '1.2.5', true],
  ['latest', 'aws', '1.9.8', true],
])('%j on %s, read by %s, is malformed: %s', (constraint, subject, at, malformed) => {
  expect(isMalformed(constraint, subject, release(at))).toBe(malformed);
});
