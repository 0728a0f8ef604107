import { expect, test } from 'vitest';
import { readLegacyErrors, readLegacyWarnings } from '../../src/terraform/legacy-diagnostics.js';

test.each([
  [
    'Error: Error parsing /a b/main.tf: At 7:21: Unknown token: 7:21 IDENT',
    '/a b/main.tf',
    7,
    'Unknown token: 7:21 IDENT',
  ],
  ['Error: Error loading m/a.tf.json: bad key', 'm/a.tf.json', null, 'bad key'],
  [
    'Error: Error loading a.tf: 1 error occurred:\n\t* variable[a]: invalid key: b',
    'a.tf',
    null,
    'variable[a]: invalid key: b',
  ],
])('%s has a place', (stderr, file, line, summary) => {
  expect(readLegacyErrors(`There are some problems with the configuration.\n\n${stderr}\n`)).toEqual([
    { severity: 'error', summary, detail: '', file, line, address: null },
  ]);
});

test('nested lists give one error a leaf, with its address once', () => {
  const stderr = `
Error: Error running plan: 2 errors occurred:
\t* t.a: 1 error occurred:
\t* t.a: t.a: list is empty in:

\${var.a[0]}
\t* output.b: no such key
`;
  expect(readLegacyErrors(stderr)).toMatchObject([
    { summary: 't.a: list is empty', detail: '${var.a[0]}', address: 't.a' },
    { summary: 'output.b: no such key', detail: '', address: 'output.b' },
  ]);
});

test.each([
  ['module.a.module.b.data.t.c[0]: wrong', 'module.a.module.b.data.t.c'],
  ["resource 't.a' config: unknown variable", 't.a'],
  ['module a.b: output "c": wrong', 'module.a.module.b.output.c'],
  ['variable "a": wrong', 'var.a'],
  ["provider config 'aws': wrong", 'provider.aws'],
  ['Required variable not set: a', null],
])('%s is about %s', (text, address) => {
  expect(readLegacyErrors(`Error: ${text}\n`)).toMatchObject([{ summary: text, address }]);
});

test('a warning is one line', () => {
  expect(readLegacyWarnings('\nWarning: t.a: "b": [DEPRECATED]\n\nRefreshing state\n')).toMatchObject([
    { severity: 'warning', summary: 't.a: "b": [DEPRECATED]', detail: '', address: 't.a' },
  ]);
});
