import fc from 'fast-check';
import { expect, test } from 'vitest';
import { constantOf } from '../../src/hcl/query.js';
import { scanExpression } from '../../src/hcl/scan.js';
import { quoteHcl, readString, writeHclValue } from '../../src/hcl/strings.js';
import { forAll, textOf } from '../helpers/property.js';

const awkward = textOf('"', '\\', '\n', '\r', '\0', '$', '%', '{', '}', '${', '$${', 'u0041');

test.each([
  ['string', '"a\\n\\"\\\\n"', 'literal', 'a\n"\\n'],
  ['string', '"\\u00e9\\U0001F600\\q"', 'literal', 'é😀\\q'],
  ['string', '"$${a} %%{b}"', 'literal', '${a} %{b}'],
  ['string', '"$${a} ${b}\\t"', 'template', '$${a} ${b}\t'],
  ['string', '"%{ if a }b%{ endif }"', 'template', '%{ if a }b%{ endif }'],
  ['heredoc', '<<E\n  a\\n\nE', 'literal', '  a\\n\n'],
  ['heredoc', '<<-E\n    a\n\n  b\n  E', 'literal', '  a\n\nb\n'],
  ['heredoc', '<<E\nE', 'literal', ''],
])('the %s %j is a %s', (token, text, kind, value) => {
  expect(readString({ kind: token, text })).toEqual({ kind, value });
});

test('quoted text is one line with no template, and reads back the same', () => {
  forAll(awkward, (text) => {
    expect(quoteHcl(text)).not.toMatch(/[\r\n]|[$%]\{/);
    expect(scanExpression(quoteHcl(text))).toMatchObject({ kind: 'literal', value: text });
  });
});

test('a written value reads back the same', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(awkward, fc.integer(), fc.boolean(), fc.constantFrom(null, 1.5, 1e21, -1e-7)),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(awkward, tie('value'), { maxKeys: 3 }),
    ),
  }));
  forAll(value, (json) => expect(constantOf(scanExpression(writeHclValue(json, false)))).toEqual(json));
});

test('null is an empty string for 0.11, at any depth', () => {
  expect(writeHclValue({ a: [null, 1] }, true)).toBe('{ a = ["", 1] }');
});
