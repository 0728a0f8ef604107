import { expect, test } from 'vitest';
import { readStepResult } from '../../src/terraform/step-result.js';

const read = (exitCode, stderr) =>
  readStepResult({ exitCode, stderr, stdout: '', signal: null, timedOut: false }, false);

test.each([
  ['Error: Failed to write plan file\n\nwrite plan: no space left\non device', 'system'],
  ['Error: Failed to load plugin schemas\n\nfork/exec a: permission denied', 'system'],
  ['Error: Failed to download module\n\ndial tcp: i/o timeout', 'module-unavailable'],
])('%j is no verdict', (stderr, code) => {
  expect(read(1, stderr)).toMatchObject({ status: 'untested', reason: { code } });
});

test("the same words in the user's own source line are still a failure", () => {
  const stderr =
    'Error: Invalid value\n\n  on a b/main.tf line 2, in locals:\n   2:   a = "no space left on device"\n\nIt is\nwrong.\n';
  expect(read(1, stderr)).toMatchObject({
    status: 'fail',
    diagnostics: [{ summary: 'Invalid value', detail: 'It is wrong.', file: 'a b/main.tf', line: 2 }],
  });
});

test('the exit code decides, whatever was printed', () => {
  expect(read(0, 'Error: Unsupported block type\n').status).toBe('pass');
  expect(read(127, 'not found').status).toBe('untested');
});
