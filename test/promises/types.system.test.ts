import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { projectDir } from '../helpers/environment.js';
import { writeTree } from '../helpers/tree.js';
import { fixture } from './support.js';

const OLD = readFileSync(fixture('08f4655/public-types.d.ts'), 'utf8');
const NAMES = [...OLD.matchAll(/^export (?:interface|type) (\w+)/gm)].map((match) => match[1]);
const own = (name) => readFileSync(join(projectDir, 'test/promises/types', name), 'utf8');

/** A program builds options, and reads every other named type. */
const flowOf = (name) => (/(Options|Request)$/.test(name) ? 'in' : 'out');

const COMPARISON = `
import type * as New from 'tfmatrix';
import type { Broken } from './broken.js';
import type * as Old from './old.js';
type None<Paths extends never> = Paths;
export type Values = None<Broken<typeof Old, typeof New>>;
${NAMES.map((name) => `export type ${name} = None<Broken<Old.${name}, New.${name}, '${flowOf(name)}', '${name}'>>;`).join('\n')}
`;

/** The errors of tsc, with `tfmatrix` standing for a file of declarations. */
function compile(declarations) {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: 'nodenext',
    target: 'es2023',
    types: [],
    paths: { tfmatrix: [declarations] },
  };
  const cwd = writeTree({
    'package.json': '{ "type": "module" }',
    'tsconfig.json': JSON.stringify({ compilerOptions }),
    'old.d.ts': OLD,
    'broken.d.ts': own('broken.d.ts'),
    'consumer.ts': own('consumer.ts'),
    'comparison.ts': COMPARISON,
  });
  const { status, stdout, stderr } = spawnSync(join(projectDir, 'node_modules/.bin/tsc'), { cwd, encoding: 'utf8' });
  return { status, errors: stdout + stderr };
}

function compileEdited(from, to) {
  expect(OLD).toContain(from);
  return compile(join(writeTree({ 'index.d.ts': OLD.replace(from, to) }), 'index.d.ts'));
}

test('every field can still be read, every option passed, and every result passed back', () => {
  expect(compile(join(projectDir, 'dist/index.d.ts'))).toEqual({ status: 0, errors: '' });
});

test.each([
  ['an optional option', 'interface StoreOptions {', 'interface StoreOptions { more?: boolean;'],
  ['a required field of a report', 'interface Observations {', 'interface Observations { more: boolean;'],
  ['a required field of a cell', 'readonly errorDirs:', 'readonly more: boolean; readonly errorDirs:'],
  ['a required field of a search', 'interface PinSearch {', 'interface PinSearch { more: boolean;'],
  ['a value to a field that was optional', 'readonly takenFrom?: string | undefined', 'readonly takenFrom: string'],
  ['a status', "'fail', 'crash', ", "'fail', 'crash', 'more', "],
  ['an event', 'type RunEvent = ', "type RunEvent = { type: 'more' } | "],
  ['an optional parameter', 'renderHtml(report: Report', 'renderHtml(report: Report, title?: string'],
])('the check lets us add %s', (_, from, to) => {
  expect(compileEdited(from, to)).toEqual({ status: 0, errors: '' });
});

test.each([
  ['readonly failFast?', 'readonly failSoon?', '.failFast'],
  ['readonly releaseNotes:', 'readonly notes:', '.releaseNotes'],
  ['interface MergeOptions extends BaselineOptions {', 'interface MergeOptions { more: number;', '.more'],
  ['renderJunit(report: Report', 'renderJunit(report: Report & { more: number }', '.renderJunit().0'],
  ['readonly breaks:', 'readonly broken:', '.breaks'],
  ['readonly asks:', 'readonly question:', '.asks'],
  ['readonly resolved: string', 'readonly resolved: string | null', '.resolved'],
  ['readonly received: number', 'readonly received: string', '.received'],
  ["'fail', 'crash', ", "'fail', ", '.status'],
  ["type: 'download-end'", "type: 'downloaded'", 'RunEvent'],
  ['Promise<Fetched[]>', 'Promise<readonly Fetched[]>', '.fetchAll=>'],
  ['renderHtml(report: Report): string', 'renderHtml(report: Report): Promise<string>', '.renderHtml=>'],
  ['fetchAll(options?:', 'fetchAll(options:', '.fetchAll().0'],
  ['export interface Changes', 'interface Changes', 'Changes'],
])('the check refuses %s becoming %s', (from, to, path) => {
  expect(compileEdited(from, to).errors).toContain(path);
});
