import { expect, test } from 'vitest';
import { renderBisection } from '../../../src/report/commands/bisect.js';
import { cell, untested } from '../../verdict/fixtures.js';

const BASE = {
  subject: 'terraform',
  from: '1.0.0',
  to: '1.3.0',
  skipped: [],
  error: null,
  output: null,
  releaseNotes: {},
};
const linesOf = (more, options) =>
  renderBisection({ ...BASE, ...more }, options)
    .split('\n')
    .map((line) => line.trim().replace(/ +/g, ' '))
    .filter(Boolean);

test('a break names its release, error and notes, and how to see it', () => {
  const cells = [cell('m', '1.0.0'), cell('m', '1.3.0', 'crash', { repro: 'repro new' })];
  expect(linesOf({ change: 'broke', error: 'Boom', releaseNotes: { '1.3.0': 'notes' }, cells })).toEqual([
    'm starts to fail in Terraform 1.3.0.',
    'Boom',
    '1.0.0 passes',
    '1.3.0 crashes at plan notes',
    'See it: repro new',
  ]);
});

test("a provider's fix is shown on the version that fails", () => {
  const cells = [cell('m', '1.9.8 aws@1.0.0', 'fail', { repro: 'repro old' }), cell('m', '1.9.8 aws@1.3.0')];
  expect(linesOf({ subject: 'aws', change: 'fixed', cells })).toEqual([
    'm starts to pass in provider aws 1.3.0.',
    '1.0.0 fails at plan',
    '1.3.0 passes',
    'See it: repro old',
  ]);
});

test('skipped releases widen the answer, and each says why', () => {
  const cells = [untested('m', '1.1.0', 'unavailable'), cell('m', '1.2.0'), cell('m', '1.2.1', 'fail')];
  const output = { name: 'a', from: '1', to: 1 };
  expect(linesOf({ change: 'changed', output, skipped: ['1.1.0', '1.2.0', '1.2.1'], cells })).toEqual([
    'Output "a" changes after Terraform 1.0.0, and no later than 1.3.0.',
    '1.0.0 "1"',
    '1.1.0 skipped: unavailable',
    '1.2.0 skipped: another value',
    '1.2.1 skipped: another failure',
    '1.3.0 1',
  ]);
});

test('neighbours that were skipped for one reason share a line, unless verbose', () => {
  const skipped = ['1.1.0', '1.1.1', '1.2.0'];
  const cells = [
    cell('m', '1.0.0'),
    ...skipped.map((one) => untested('m', one, 'unavailable')),
    cell('m', '1.3.0', 'fail'),
  ];
  const shown = (options) =>
    linesOf({ change: 'broke', skipped, cells }, options).filter((line) => line.includes('skipped'));
  expect(shown()).toEqual(['1.1.0 to 1.2.0 skipped: unavailable']);
  expect(shown({ verbose: true })).toEqual(skipped.map((version) => `${version} skipped: unavailable`));
});
