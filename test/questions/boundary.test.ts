import fc from 'fast-check';
import { expect, test } from 'vitest';
import { searchBoundaries } from '../../src/questions/boundary.js';
import { answer, outcomesFrom } from '../helpers/questions.js';
import { TERRAFORM } from '../verdict/fixtures.js';

/** Searches between two known ends. `truth` has the outcome of each version, by its index. */
function search(truth, more = {}) {
  const versions = truth.map((_, index) => String(index));
  const tried = [];
  const known = new Map([0, truth.length - 1].map((index) => [String(index), truth[index]]));
  const outcomesOf = outcomesFrom((version) => truth[tried[tried.push(Number(version)) - 1]]);
  return { outcomes: answer(searchBoundaries({ versions, known, outcomesOf, ...more })), tried };
}

test('finds the nearest testable version on each side of a change, in few tries', () => {
  const side = fc.array(fc.constantFrom(true, true, true, false), { maxLength: 40, size: 'max' });
  const property = fc.property(side, side, (older, newer) => {
    const as = (testable, word) => testable.map((is) => (is ? word : null));
    const truth = ['old', ...as(older, 'old'), ...as(newer, 'new'), 'new'];
    const { outcomes, tried } = search(truth);
    for (let index = truth.lastIndexOf('old'); index <= truth.indexOf('new'); index++)
      expect(outcomes.get(String(index))).toBe(truth[index]);
    expect(new Set([0, truth.length - 1, ...tried]).size).toBe(tried.length + 2);
    expect(tried.filter((index) => truth[index]).length).toBeLessThanOrEqual(Math.ceil(Math.log2(truth.length)));
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('needs at most 8 runs between the ends of the whole list of releases', () => {
  for (let change = 1; change < TERRAFORM.length; change++)
    expect(search(TERRAFORM.map((_, index) => (index < change ? 'old' : 'new'))).tried.length).toBeLessThanOrEqual(8);
});

test('a third outcome between two gives two changes', () => {
  expect([...search([...'aaabbbccc']).outcomes.keys()]).toEqual(expect.arrayContaining(['2', '3', '5', '6']));
});

test('likely versions go first', () => {
  expect(search([...'aabbbbbbbb'], { likely: new Set(['1', '2']) }).tried).toEqual([2, 1]);
});

test('it gives up after too many versions that cannot be tested', () => {
  expect(search(['a', ...Array(30).fill(null), 'b'], { mostUntested: 3 }).tried).toHaveLength(3);
});

test('what is expected chooses where to look, and two runs confirm it', () => {
  const truth = [...'aaaaaaaaaaabbbbbbbbbbbbbbbbbbb'];
  const expecting = (...indexes) => ({ expected: new Map(indexes.map((index) => [String(index), truth[index]])) });
  expect(search(truth, expecting(3, 10, 11, 20)).tried).toEqual([11, 10]);
  expect(search(truth, expecting(3, 9, 12, 20)).tried).toEqual([11, 10]);
});

test('a wrong expectation costs runs, and never moves the change', () => {
  const index = fc.integer({ min: 1, max: 62 });
  const property = fc.property(index, fc.array(fc.tuple(index.map(String), fc.constantFrom('a', 'b'))), (at, pairs) => {
    const truth = Array.from({ length: 64 }, (_, own) => (own < at ? 'a' : 'b'));
    const { outcomes, tried } = search(truth, { expected: new Map(pairs) });
    expect([outcomes.get(String(at - 1)), outcomes.get(String(at))]).toEqual(['a', 'b']);
    expect(tried.length).toBeLessThanOrEqual(12);
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});
