import { expect, test } from 'vitest';
import { renderBugReport, renderReproduction } from '../../../src/report/commands/repro.js';
import { cell, untested } from '../../verdict/fixtures.js';

const render = (one, more = {}) => renderReproduction({ cell: one, logs: [], bundle: null, ...more });

test.each([
  [cell('m', '1.5.7'), '\n✓ m on Terraform 1.5.7 passes\n'],
  [
    cell('m', '1.5.7', 'fail', { pin: 'excludes' }),
    '\n✗ m on Terraform 1.5.7 fails at plan (the pin already excludes this version)\n  main.tf:3 Broken\n',
  ],
  [untested('m', '1.5.7', 'timeout'), '\n? m on Terraform 1.5.7 is untested: timeout\n'],
])('the result of cell %#', (one, text) => {
  expect(render(one)).toBe(text);
});

test('shows what to supply, how much was packed, and where the logs are', () => {
  const one = untested('m', '1.5.7', 'needs-input', { suspects: [{ yaml: 'vars:\n  a: 1' }] });
  const bundle = { file: 'bug.tgz', packed: ['main.tf'], leftOut: [{ file: 'id_rsa', why: 'a key' }] };
  expect(render(one, { bundle, logs: ['trace.log'] })).toMatch(
    /\n {4}vars:\n {6}a: 1\nPacked 1 file into bug\.tgz.*\nSaved trace\.log\n$/,
  );
});

test.each([
  [{ keepPins: false, steps: ['init', 'validate', 'plan'] }, 'tfmatrix run'],
  [{ keepPins: true, steps: ['init', 'plan'] }, 'tfmatrix run --keep-pins --steps init,plan'],
])('a bug report for %j repeats it with %s, and its log cannot end its fence', (settings, command) => {
  const text = renderBugReport(cell('m', '1.5.7', 'fail', { log: '```\nlog' }), settings);
  expect(text).toContain(`\n${command}\n`);
  expect(text).toContain('````text\n```\nlog\n````');
});
