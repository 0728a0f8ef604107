import { expect, test } from 'vitest';
import { findHiddenEdits, findReplacing } from '../../../src/providers/mock/mocked-plan.js';
import { UNKNOWN_TEXT } from '../../../src/support/wire/legacy-unknown.js';

const rules = { replaces: ['spec.name'], defaults: { namespace: 'default' } };

test.each([
  [{ spec: [{ name: 'a', size: 2 }] }, []],
  [{ spec: [{ name: 'b', size: 1 }] }, ['spec']],
  [{ spec: UNKNOWN_TEXT }, ['spec']],
  [{ spec: null }, ['spec']],
])('a plan of %j is forced to replace by %j', (planned, names) => {
  expect(findReplacing(rules, { spec: [{ name: 'a', size: 1 }] }, planned)).toEqual(names);
});

test.each([
  ['a removed argument', { a: false }, { a: null }, ['a']],
  ['a new value that equals the mocked one', { a: null }, { a: false }, ['a']],
  ['an argument removed from a block', { a: [{ b: 1, c: 2 }] }, { a: [{ b: 1, c: null }] }, ['a']],
  ['a default spelled out', { namespace: null }, { namespace: 'default' }, []],
  ["a new version's unset arguments", { a: [{ b: 1 }] }, { a: { b: 1, c: null }, d: [] }, []],
])('hidden edits, for %s', (_, oldConfig, config, names) => {
  expect(findHiddenEdits(rules, { oldConfig, config, prior: { a: false }, planned: { a: false } })).toEqual(names);
});
