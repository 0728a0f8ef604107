import { expect, test } from 'vitest';
import { createMasker } from '../../../src/support/secrets.js';
import { logOf } from '../../../src/terraform/steps/log.js';
import { readOutput } from '../../../src/terraform/steps/output.js';
import { readPrinted } from '../../../src/terraform/steps/printed.js';

const read = (exitCode, stderr, own = '', stdout = '', args = []) =>
  readOutput(readPrinted({ exitCode, stderr, stdout, signal: null }, args, false), (words) => own.includes(words));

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
  const { diagnostics, trouble } = read(11, stderr);
  expect([diagnostics[0].summary, trouble]).toEqual(['panic: value is null', null]);
});

test("the warning of 1.16 on attached providers is not the module's", () => {
  const stdout = 'Warning: Unmanaged providers are in effect\n\nSome are set.\n\nWarning: Deprecated\n\nIt is.\n';
  expect(read(0, '', '', stdout).diagnostics.map(({ summary }) => summary)).toEqual(['Deprecated']);
});

const jsonLines = (...messages) => messages.map((message) => `${JSON.stringify(message)}\n`).join('');
const at = (filename, line) => ({ filename, start: { line, byte: line * 10 } });
const readJson = (exitCode, stdout, stderr = '') => read(exitCode, stderr, '', stdout, ['-json']);

test.each([
  ['Resource precondition failed', null],
  ['Invalid value for variable', null],
  ['Test assertion failed', null],
  ['Error in function call', { code: 'system', message: 'no space left on device' }],
])('words about the machine under "%s" give the trouble %j', (summary, trouble) => {
  const diagnostic = { severity: 'error', summary, detail: 'no space left on device', range: at('a.tf', 1) };
  expect(readJson(1, jsonLines({ diagnostic })).trouble).toEqual(trouble);
});

test("a check block's message is not read as a panic", () => {
  const stdout = 'Warning: Check block assertion failed\n\n  on a.tf line 1:\n   1: a\n\npanic: TERRAFORM CRASH\n';
  expect(read(3, '', '', stdout).trouble.code).toBe('system');
});

test('JSON warnings are grouped as text groups them', () => {
  const warning = (summary, range) => ({ diagnostic: { severity: 'warning', summary, detail: 'One.\n\nTwo.', range } });
  const stdout = jsonLines(
    ...[at('a/a.tf', 1), at('z.tf', 9), at('z.tf', 2)].map((range) => warning('Old', range)),
    ...[1, 2].map((line) => warning('Check block assertion failed', at('c.tf', line))),
  );
  expect(
    readJson(0, stdout).diagnostics.map(({ file, line, detail, similar }) => [file, line, detail, similar]),
  ).toEqual([
    ['c.tf', 1, 'One.', undefined],
    ['c.tf', 2, 'One.', undefined],
    ['z.tf', 2, 'One.', 2],
  ]);
});

test('a deprecation with other advice is kept, and the first still counts them all', () => {
  const stdout = jsonLines(
    ...['Use b.', 'Use b.', 'Use c.'].map((detail, index) => ({
      diagnostic: { severity: 'warning', summary: 'Argument is deprecated', detail, range: at('a.tf', index + 1) },
    })),
  );
  expect(readJson(0, stdout).diagnostics.map(({ line, similar }) => [line, similar])).toEqual([
    [1, 2],
    [3, undefined],
  ]);
});

test("validate's document, OpenTofu's plain errors and text on stderr are all read", () => {
  const diagnostics = [{ severity: 'error', summary: 'In JSON', range: at('a.tf', 3) }];
  const document = `${JSON.stringify({ valid: false, diagnostics }, null, 2)}\n`;
  expect(readJson(1, document, 'Error: In text\n').diagnostics).toMatchObject([
    { summary: 'In text', file: null },
    { summary: 'In JSON', file: 'a.tf', line: 3 },
  ]);
  const plain = jsonLines({ '@level': 'error', '@message': 'It cannot be done.' });
  expect(readJson(1, plain).diagnostics).toMatchObject([{ summary: 'It cannot be done.' }]);
});

test("a log has none of JSON's outputs, provisioner lines or values of a variable file", () => {
  const snippet = { code: 'a = "hunter2"', start_line: 1 };
  const stdout = jsonLines(
    { type: 'outputs', '@message': 'Outputs: 1', outputs: { a: { value: 'hunter2' } } },
    { type: 'provision_progress', '@message': 'a.b: hunter2', hook: {} },
    { diagnostic: { severity: 'error', summary: 'Bad', detail: 'It is.', range: at('a.tfvars', 1), snippet } },
  );
  const printed = readPrinted({ exitCode: 1, stdout: `${stdout}{"value":"hunter2`, stderr: '' }, ['-json'], false);
  expect(createMasker([])(logOf(printed))).toBe('Error: Bad\n\n  on a.tfvars line 1:\n   1: (sensitive)\n\nIt is.\n');
});
