import { expect, test } from 'vitest';
import { readOutput } from '../../../src/terraform/steps/output.js';

const read = (exitCode, stderr, own = '') =>
  readOutput({ exitCode, stderr, stdout: '', signal: null, timedOut: false }, false, (words) => own.includes(words));

test.each([
  ['Error: Failed to write plan file\n\nwrite plan: no space left\non device', 'system'],
  ['Error: Failed to load plugin schemas\n\nfork/exec a: permission denied', 'system'],
  ['Error: Failed to download module\n\ndial tcp: i/o timeout', 'module-unavailable'],
])('%j is no verdict', (stderr, code) => {
  expect(read(1, stderr)).toMatchObject({ trouble: { code } });
});

test("the same words in the user's own source line are still a failure", () => {
  const stderr =
    'Error: Invalid value\n\n  on a b/main.tf line 2, in locals:\n   2:   a = "no space left on device"\n\nIt is\nwrong.\n';
  expect(read(1, stderr)).toMatchObject({
    trouble: null,
    diagnostics: [{ summary: 'Invalid value', detail: 'It is wrong.', file: 'a b/main.tf', line: 2 }],
  });
});

test('the exit code decides, whatever was printed', () => {
  expect(read(0, 'Error: Unsupported block type\n')).toEqual({ exitCode: 0, diagnostics: [], trouble: null });
  expect(read(127, 'not found').trouble.code).toBe('system');
});

test("the machine's words are the module's only where it wrote them, in an error about its code", () => {
  const [words, at] = ['too many open files', '  on main.tf line 2:\n\n'];
  const codeOf = (position, own) => read(1, `Error: Invalid value\n\n${position}It has ${words}.\n`, own).trouble?.code;
  expect([codeOf(at, words), codeOf(at, ''), codeOf('', words)]).toEqual([undefined, 'system', 'system']);
});

test('a Go program that runs out of memory has not crashed', () => {
  expect(read(2, 'fatal error: runtime: out of memory\n').trouble.code).toBe('system');
  expect(read(2, 'fatal error: concurrent map writes\n')).toMatchObject({
    trouble: null,
    diagnostics: [{ summary: 'panic: concurrent map writes' }],
  });
});

const BANNER = `${'!'.repeat(27)} TERRAFORM CRASH ${'!'.repeat(28)}`;
test.each(['', '\n'])('a panic is read with %j before its stack, as 1.1.0 and later releases print it', (gap) => {
  const stderr = `\n${BANNER}\n\nIt crashed.\n\n${BANNER}\n\nvalue is null${gap}goroutine 7 [running]:\nmain.f()\n`;
  const { diagnostics, trouble } = readOutput({ exitCode: 11, stdout: '', stderr }, false, () => false);
  expect([diagnostics[0].summary, trouble]).toEqual(['panic: value is null', null]);
});

test("the warning of 1.16 on attached providers is not the module's", () => {
  const stdout = 'Warning: Unmanaged providers are in effect\n\nSome are set.\n\nWarning: Deprecated\n\nIt is.\n';
  expect(
    readOutput({ exitCode: 0, stdout, stderr: '' }, false, () => false).diagnostics.map(({ summary }) => summary),
  ).toEqual(['Deprecated']);
});
