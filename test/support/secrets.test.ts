import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createMasker, MASK } from '../../src/support/secrets.js';
import { forAll, textOf } from '../helpers/property.js';

test('a secret is masked as written and as quoted, whatever it holds', () => {
  forAll(textOf(...'\\^$.*+?()[]{}|"\n\t-'), fc.boolean(), (inside, quoted) => {
    const secret = `x${inside}y`;
    const shown = quoted ? JSON.stringify(secret).slice(1, -1) : secret;
    expect(createMasker([secret])(`<${shown}> <${shown}>`)).toBe(`<${MASK}> <${MASK}>`);
  });
});

test('a secret is masked inside the base64 of a longer text, wherever it starts', () => {
  for (const user of ['a:', 'ab:', 'abc:'])
    expect(createMasker(['Canary-Pw-2001'])(btoa(`${user}Canary-Pw-2001!`))).toMatch(/^.{3,6}\(sensitive\).{1,5}$/);
});

test.each([
  [['two words'], 'two\n  words!', `${MASK}!`],
  [['abc', 'abcdef'], 'abcdef abc', `${MASK} ${MASK}`],
  [['first line\nend'], 'first line, end', `${MASK}, end`],
  [['a.c'], 'abc', 'abc'],
  [['', ' \n'], 'a b', 'a b'],
  [[], 'a', 'a'],
])('%j turns %j into %j', (secrets, text, masked) => {
  expect(createMasker(secrets)(text)).toBe(masked);
});
