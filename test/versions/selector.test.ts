import { expect, test } from 'vitest';
import { parseSelector, resolveSelector, splitSelectorList } from '../../src/versions/selector.js';

const released = ['1.0.11', '1.1.0', '1.1.9', '1.3.0', '1.3.9', '1.3.10', '1.10.0', '1.10.5', '1.11.0-rc1'];
const resolve = (text, obtainable = released, allPatches = false) =>
  resolveSelector(parseSelector(text), { released, obtainable }, allPatches);

test.each([
  ['v1.1.0', ['1.1.0']],
  ['1.1', ['1.1.9']],
  ['1.10', ['1.10.5']],
  ['1.0.X', ['1.0.11']],
  ['Latest', ['1.10.5']],
  ['next', ['1.11.0-rc1']],
  ['>= 1.1, < 1.6', ['1.1.0', '1.1.9', '1.3.10']],
  ['1.2', []],
])('%s is %j', (text, versions) => {
  expect(resolve(text)).toEqual(versions);
});

test('a line takes its newest obtainable release, and never one of another line', () => {
  expect([resolve('1.3', ['1.3.9']), resolve('1.1', ['1.3.9'])]).toEqual([['1.3.9'], ['1.1.9']]);
});

test('a constraint can take every patch', () => {
  expect(resolve('~> 1.3.0', released, true)).toEqual(['1.3.0', '1.3.9', '1.3.10']);
});

test('neighbouring terms with an operator form one constraint', () => {
  expect(splitSelectorList('0.12, >= 1.3,< 1.6, latest,!= 1.0.0')).toEqual([
    '0.12',
    '>= 1.3, < 1.6',
    'latest',
    '!= 1.0.0',
  ]);
});
