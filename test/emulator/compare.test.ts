import { expect, test } from 'vitest';
import { readCases } from './cases.js';
import { compare } from './compare.js';

test('there are at least 80 cases with different names, over 25 types', () => {
  const cases = ['cases.yml', 'later-cases.yml'].flatMap(readCases);
  expect(new Set(cases.map(({ name }) => name)).size).toBe(cases.length);
  expect(cases.length).toBeGreaterThanOrEqual(80);
  expect(new Set(cases.flatMap(({ oldCode }) => oldCode.match(/resource "\w+"/g))).size).toBeGreaterThanOrEqual(25);
  for (const { name, from, to, oldCode, newCode } of cases) expect(from + oldCode, name).not.toBe(to + newCode);
});

const change = (action, address, doubt) => ({ action, address, doubt });

test.each([
  ['agrees', [], 'clean', [change('move', 'a')]],
  ['agrees', [change('replace', 'a')], 'destroys', [change('replace', 'a')]],
  ['false clean', [change('update', 'a')], 'clean', []],
  ['false clean', [change('replace', 'a')], 'changes', [change('update', 'a', 'if')]],
  ['false clean', [change('delete', 'a'), change('delete', 'b')], 'destroys', [change('delete', 'a')]],
  ['false destroy', [change('update', 'a')], 'destroys', [change('replace', 'a')]],
  ['false destroy', [change('replace', 'a')], 'destroys', [change('replace', 'a'), change('replace', 'b')]],
  ['false failure', [], 'fail', []],
  ['may', [], 'untested', [change('replace', 'a', 'if')]],
  ['untested', [], 'untested', []],
  ['other updates', [], 'changes', [change('update', 'a')]],
])('%s (%#)', (result, planned, status, changes) => {
  expect(compare(planned, { status, changes })).toBe(result);
});
