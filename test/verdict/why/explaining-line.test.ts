import { expect, test } from 'vitest';
import { explainingLine } from '../../../src/verdict/why/explain.js';

const lineOf = (summary, detail) => explainingLine({ severity: 'error', summary, detail, file: 'main.tf', line: 1 });

test.each([
  ['Operation failed', 'Error during operation: argument must not be null.', 'argument must not be null'],
  [
    'file provisioner error',
    'Upload failed: scp: ~/.ssh: No such file or directory',
    'scp: ~/.ssh: No such file or directory',
  ],
  ['remote-exec provisioner error', 'Failed to upload script: scp: ambiguous target', 'scp: ambiguous target'],
  [
    'Invalid value for variable',
    'Too small. See the manual.\n\nThis was checked by the validation rule at main.tf:3,3-13.',
    'Too small. See the manual.',
  ],
  [
    'Resource precondition failed',
    'Error: no tier.\n\n  panic: not a real one',
    'Error: no tier. panic: not a real one',
  ],
  ['panic: value is null', '', ''],
  [
    'Error in function call',
    'Call to function "templatefile" failed: panic in function implementation: value is not known',
    'Call to function "templatefile" failed: panic in function implementation: value is not known',
  ],
  [
    'Plugin did not respond',
    'The plugin encountered an error.\n\npanic: index out of range\n\tmain.go:3',
    'panic: index out of range',
  ],
  ['output.a: list is empty', '${var.a[0]}', ''],
  ['Invalid index', '├────────────────\n│ var.a is empty\n\nThe key is missing.', 'The key is missing'],
  ['Broken', 'Broken.', ''],
  ['Broken', '2 errors occurred:\n\t* first cause\n\t* second cause', 'first cause'],
  [
    'Broken',
    'An unexpected error was encountered. This is always an error in the provider. Please report it:\n\nno such zone',
    'no such zone',
  ],
  ['Broken', 'These are missing:\n  - size', 'These are missing: size'],
  ['Broken', 'Got "Mr. A", e.g. B. Try again.', 'Got "Mr. A", e.g. B'],
  ['Broken', 'A 5" disk is too small. Try again.', 'A 5" disk is too small'],
  [
    'Unsupported block type',
    'Blocks of type "a" are not expected here. Did you mean to define argument "a"? If so, use the equals sign.',
    'Blocks of type "a" are not expected here. Did you mean to define argument "a"?',
  ],
  [
    'Invalid value for input variable',
    'The given value is not suitable for var.a declared at main.tf:1,1-13: attribute "b" is required.',
    'The given value is not suitable for var.a: attribute "b" is required',
  ],
  [
    'Invalid count argument',
    'The "count" value depends on resource attributes that cannot be determined until apply, so Terraform cannot predict how many instances will be created. To work around this, use -target.',
    'The "count" value depends on resource attributes that cannot be determined until apply',
  ],
  [
    'Output refers to sensitive values',
    'To reduce the risk of accidentally exporting sensitive data, mark it.\n\nIf you do intend to export this data, add:\n    sensitive = true',
    '',
  ],
])('%s: %j gives %j', (summary, detail, line) => {
  expect(lineOf(summary, detail)).toBe(line);
});

test.each(['word ', '😀', '"', 'a. ', ' '])('a huge detail of %j gives one short line', (piece) => {
  for (const summary of ['Broken', 'Invalid value for variable']) {
    const line = lineOf(summary, `a${piece.repeat(50_000)}a`);
    expect([...line].length).toBeLessThanOrEqual(160);
    expect(line).toMatch(/^a(?:[^\p{Cs}\n]*…| a)$/u);
  }
});
