import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createPhraseFinder, createSubstringTest } from '../../src/support/text-search.js';
import { forAll } from '../helpers/property.js';

const letters = (minLength, maxLength) =>
  fc.string({ unit: fc.constantFrom(...'abcé'), minLength, maxLength, size: 'max' });

test('the index of a long text answers as a plain search does', () => {
  const [text] = fc.sample(letters(20_000, 20_000), { seed: 1, numRuns: 1 });
  const holds = createSubstringTest(text);
  const parts = [...fc.sample(letters(1, 12), { seed: 1, numRuns: 1000 }), text.slice(0, 20), text.slice(-20)];
  expect(parts.map(holds)).toEqual(parts.map((part) => text.includes(part)));
});

test('the longest phrase is found at each place', () => {
  forAll(fc.array(letters(1, 6), { maxLength: 20 }), letters(0, 60), (phrases, text) => {
    const expected = [...text].flatMap((_, start) => {
      const [phrase] = phrases.filter((some) => text.startsWith(some, start)).sort((a, b) => b.length - a.length);
      return phrase ? { start, end: start + phrase.length, phrase } : [];
    });
    expect(createPhraseFinder(phrases)(text)).toEqual(expected);
  });
});
