import { expect, test } from 'vitest';
import { headlineOf } from '../../src/terraform/diagnostics.js';
import { readTextDiagnostics } from '../../src/terraform/text-diagnostics.js';

const NOWHERE = { file: null, line: null, address: null };

test('an error keeps its place and prose, without its snippet or wrapping', () => {
  const output = `Planning failed.

Error: Invalid function
argument

  with module.a.t.b["x"],
  on my dir/main.tf line 13, in resource "t" "b":
  13:   value = tonumber(var.a)
    ├────────────────
    │ var.a is "x"

Invalid value for "v" parameter: cannot
convert.

Try:
  another value

Error: No place
`;
  expect(readTextDiagnostics(output)).toEqual([
    {
      severity: 'error',
      summary: 'Invalid function argument',
      detail: 'Invalid value for "v" parameter: cannot convert.\n\nTry:\n  another value',
      file: 'my dir/main.tf',
      line: 13,
      address: 'module.a.t.b["x"]',
    },
    { severity: 'error', summary: 'No place', detail: '', ...NOWHERE },
  ]);
});

test.each([
  [
    'a warning ends before the ordinary output',
    'Warning: Old\n\nUse the new one.\n\nSuccess! The configuration is valid.\n',
    { severity: 'warning', summary: 'Old', detail: 'Use the new one.', ...NOWHERE },
  ],
  [
    'a warning ends where no empty line follows it too',
    'Warning: Old\n\nUse the new one.\nSuccess! The configuration is valid.\n',
    { detail: 'Use the new one.' },
  ],
  [
    'warnings that are only counted are kept as a count',
    'Warning: Old\n\n  on a.tf line 1:\n   1: a\n\n(and 12 more similar warnings elsewhere)\n',
    { detail: '', similar: 12 },
  ],
  [
    'a place in the prose is taken out of it',
    'Error: Bad block\n\nOn m/main.tf\nline 4: Not expected here.\n',
    { detail: 'Not expected here.', file: 'm/main.tf', line: 4 },
  ],
  [
    'a Go stack is left out',
    'Error: Error in function call\n\nIt panicked\ngoroutine 12 [running]:\nruntime/debug.Stack()\n',
    { detail: 'It panicked' },
  ],
  [
    "init's preamble is no error",
    'Error: OpenTofu encountered problems during initialization, including problems\nwith it.\n\nError: Real\n',
    { summary: 'Real' },
  ],
  ['a quoted heading starts nothing', 'Error: One\n\nIt said Error: Two\n', { detail: 'It said Error: Two' }],
])('%s', (_, output, diagnostic) => {
  expect(readTextDiagnostics(output)).toMatchObject([diagnostic]);
});

test.each([
  [{ summary: 'Bad', block: 't.a', argument: 'x' }, 'Bad ("x" in t.a)'],
  [{ summary: 'module.m.t.a[0]: "x": required', block: 't.a', argument: 'x' }, 'module.m.t.a[0]: "x": required'],
  [{ summary: 't.ab is wrong', block: 't.a' }, 't.ab is wrong (t.a)'],
])('a headline adds only what the summary lacks: %j', (diagnostic, headline) => {
  expect(headlineOf(diagnostic)).toBe(headline);
});

test.each(['Error: It is wrong.', 'Warning: It is wrong.', 'One.\n\nError: Two.\n\nWarning: Three.', '1: One.'])(
  "a module's message %j is never split, and the next error is still found",
  (message) => {
    const error = (summary, line, detail) =>
      `\nError: ${summary}\n\n  on a.tf line ${line}:\n   ${line}: a\n\n${detail}`;
    const output = [
      error('Resource precondition failed', 1, `${message}\n`),
      error('No detail', 2, ''),
      error('Other', 3, 'It is.\n'),
      '\nError: No position\n',
    ];
    expect(readTextDiagnostics(output.join('')).map(({ detail, line }) => [detail, line])).toEqual([
      [message, 1],
      ['', 2],
      ['It is.', 3],
      ['', null],
    ]);
  },
);

test('ordinary output holds none', () => {
  expect(readTextDiagnostics('No changes.\n')).toEqual([]);
});

test('an invalid plan is placed by the address in its detail', () => {
  const output = `Error: Provider produced invalid plan

Provider "registry.terraform.io/hashicorp/kubernetes" planned an invalid
value for module.a.kubernetes_namespace_v1.app.wait_for_default_service_account:
planned value cty.False for a non-computed attribute.
`;
  expect(readTextDiagnostics(output)).toMatchObject([
    { address: 'module.a.kubernetes_namespace_v1.app.wait_for_default_service_account' },
  ]);
});
