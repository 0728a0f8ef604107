import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { readReport } from '../../src/commands/read-report.js';
import { reportJsonSchema } from '../../src/model/report.js';
import { renderTerminal } from '../../src/report/terminal.js';
import { UsageError } from '../../src/support/errors.js';
import { writeTree } from '../helpers/tree.js';
import { mixedReport } from '../report/fixtures.js';

const read = (content) => readReport(join(writeTree({ 'r.json': content }), 'r.json'));
const withCell = (fields) => mixedReport({ cells: [{ ...mixedReport().cells[0], ...fields }] });

test('a report is read as it was written, with or without a byte order mark', () => {
  const values = { a: { value: null }, b: { unknown: true }, c: { sensitive: 'ab12' } };
  const report = mixedReport({ plans: { id: { resources: { 'a.b': 'create' }, values, legacy: false } } });
  expect(read(JSON.stringify(report))).toEqual(report);
  expect(read(`\ufeff${JSON.stringify(report)}\r\n`)).toEqual(report);
});

test('a report with only the documented fields can be shown, and does not read as a pass', () => {
  const cell = {
    id: 'x',
    scenario: 'complete',
    tool: 'terraform',
    selector: '1.3',
    version: '1.3.9',
    source: 'official',
    providers: { aws: { version: '5.100.0', mode: 'mock' } },
    status: 'fail',
    step: 'plan',
    pin: 'allows',
    expected: false,
    reason: null,
    diagnostics: [{ severity: 'error', summary: 'No', detail: '', file: 'main.tf', line: 3 }],
    resources: 31,
    cached: false,
  };
  const report = read(
    JSON.stringify({
      schemaVersion: 1,
      cells: [cell],
      differences: [{ scenario: '', address: 'output.quota', values: [{ cells: [], value: 25000 }] }],
      hazards: [{ scenario: '', id: '', affects: '>= 1.1.0', file: '', line: 1, message: '' }],
      pins: [{ dir: '.', subject: 'terraform', declared: [], suggested: '>= 0.13.0', notRun: ['0.14.0'] }],
    }),
  );
  expect(report).toMatchObject({ exitCode: 3, settings: { proposed: { core: null } }, cells: [{ suspects: [] }] });
  expect(renderTerminal(report, { columns: 80, color: false, allPins: true })).toContain('main.tf:3 No');
});

test.each([
  ['', 'is empty'],
  ['<html>', 'is not JSON'],
  [JSON.stringify(mixedReport()).slice(0, 500), 'is not JSON'],
  ['[]', 'is not a tfmatrix report'],
  ['{"format_version":"1.2"}', 'is not a tfmatrix report'],
  ['{"schemaVersion":2}', 'has schemaVersion 2, and this tfmatrix reads 1'],
  [JSON.stringify(withCell({ status: 'ok' })), 'cells[0].status'],
  [JSON.stringify(withCell({ version: 'new' })), 'cells[0].version: Not a version'],
])('bad file %# is refused with its cause', (content, cause) => {
  expect(() => read(content)).toThrow(UsageError);
  expect(() => read(content)).toThrow(cause);
});

test('a path that is no file is refused with its cause', () => {
  const dir = writeTree({});
  expect(() => readReport(join(dir, 'gone.json'))).toThrow(/gone\.json: there is no such file/);
  expect(() => readReport(dir)).toThrow('it is a folder');
});

test('the JSON Schema and the reader let added fields through, and the schema refuses wrong ones', () => {
  const validate = new Ajv().compile(reportJsonSchema());
  const extended = { ...withCell({ added: 1 }), added: 1 };
  expect(validate(extended)).toBe(true);
  expect(read(JSON.stringify(extended))).toEqual(withCell({}));
  expect(validate(withCell({ status: 'ok' }))).toBe(false);
});
