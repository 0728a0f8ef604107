import { expect, test } from 'vitest';
import { plainText } from '../../src/report/text.js';

test.each([
  ['\x1b[31mred\x1b]0;title\x07', '\\x1b[31mred\\x1b]0;title\\x07'],
  ['a\x9b2Jb\0', 'a\\x9b2Jb\\x00'],
  ['over\rwrite', 'over\\x0dwrite'],
  ['left\u202eright', 'left\\u202eright'],
  ['::error::x', '\\::error::x'],
  ['a\r\n  ::stop-commands::x', 'a\n  \\::stop-commands::x'],
  ['see ##[group]x and ##vso[task.complete]', 'see ##\\[group]x and ##vso\\[task.complete]'],
])('%j is spelt out', (text, expected) => {
  expect(plainText(text)).toBe(expected);
  expect(plainText(expected)).toBe(expected);
});

test('ordinary text is left alone', () => {
  const text = 'provider::aws::arn_parse 100% 日本語 👩‍💻\n\tindented';
  expect(plainText(text)).toBe(text);
});
