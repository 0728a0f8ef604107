import { expect, test } from 'vitest';
import { excuseKnownFindings, failsInNewWay, findChanges } from '../../src/verdict/baseline.js';
import { conclude } from '../../src/verdict/conclude.js';
import { cell, observeOne } from './fixtures.js';

const error = (more) => ({
  severity: 'error',
  summary: 'No',
  detail: 'No "f" at main.tf:3,1-9.',
  file: 'main.tf',
  line: 3,
  block: 't.a',
  argument: 'x',
  ...more,
});
const red = (errors, at = '1.3.9') => ({ ...cell('m', at, 'fail', { diagnostics: errors.map(error) }), pin: 'allows' });

test.each([
  ['a moved line', false, [{ line: 9, detail: 'No "f" at main.tf:9,3-11.' }]],
  ['a block that moved to another file', false, [{ file: 'other.tf' }]],
  ['a report that names no block', false, [{ block: undefined, argument: undefined }]],
  ['a second error of the same words', true, [{}, { line: 4 }]],
  ['another block', true, [{ block: 't.b' }]],
  ['another argument', true, [{ argument: 'y' }]],
  ['another module', true, [{ file: 'child/main.tf' }]],
  ['another cause', true, [{ detail: 'No "g" at main.tf:3,1-9.' }]],
])('%s is new: %s', (_, isNew, errors) => {
  expect(failsInNewWay(red(errors), red([{}]), true)).toBe(isNew);
});

test('fewer errors are no news, nor are the new words of another release', () => {
  expect(failsInNewWay(red([{}]), red([{}, { block: 't.b' }]), true)).toBe(false);
  expect(failsInNewWay(red([{ detail: 'There is no "f".' }]), red([{}]), false)).toBe(false);
  expect(failsInNewWay(red([{ detail: 'There is no "g".' }]), red([{}]), false)).toBe(true);
});

const floor = (at, more = {}) => ({ ...red([more], at), asks: 'floor', of: 'host', standsInFor: {} });
const blame = { ...floor('1.3.9 aws@4.0.0'), asks: 'blame', of: red([]).id };

test.each([
  ['a floor that failed alike, on another release', 'warning', [floor('1.9.8 aws@3.0.0')], floor('1.10.0 aws@3.0.0')],
  ['a floor that was not tried', 'error', [], floor('1.9.8 aws@3.0.0')],
  ['a floor that passed', 'error', [{ ...floor('1.9.8 aws@3.0.0'), status: 'pass' }], floor('1.9.8 aws@3.0.0')],
  ['a floor with another error', 'error', [floor('1.9.8 aws@3.0.0')], floor('1.9.8 aws@3.0.0', { block: 't.b' })],
  ['a lower floor', 'error', [floor('1.9.8 aws@3.0.0')], floor('1.9.8 aws@2.0.0')],
  ['a look into an old failure', 'warning', [], blame],
])('the finding on %s is an %s', (_, severity, before, probe) => {
  const baseline = { ...conclude(observeOne('>= 1.0', [red([{}])])), probes: before };
  const changes = findChanges(baseline.cells, baseline, [probe]);
  const findings = ['too-loose', 'broken', 'flaky'].map((kind) => ({
    finding: { kind, severity: 'error', cells: [probe.id] },
    identities: [],
  }));
  expect(excuseKnownFindings(findings, changes, []).map((one) => one.severity)).toEqual(Array(3).fill(severity));
});
