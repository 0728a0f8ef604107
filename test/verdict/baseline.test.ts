import { expect, test } from 'vitest';
import { conclude } from '../../src/verdict/conclude.js';
import { cell, observeOne, untested } from './fixtures.js';

const steady = cell('m', '1.3.9');
const latest = (at, status, more = {}) => cell('m', at, status, { selector: 'latest', ...more });
const NONE = { newlyFailing: [], fixed: [], newlyReleased: [], newlyUntested: [] };

function compare(before, after, { pin = '>= 1.0', oldPin = pin, ...more } = {}) {
  const baseline = conclude(observeOne(oldPin, [steady, ...before], more));
  return conclude(observeOne(pin, [steady, ...after], more), { baseline, onlyNew: true });
}

test('a new release that breaks the module is new and failing', () => {
  const broken = latest('1.10.0', 'fail');
  expect(compare([latest('1.9.8', 'pass')], [broken])).toMatchObject({
    changes: { ...NONE, newlyReleased: [broken.id], newlyFailing: [broken.id] },
    exitCode: 1,
  });
});

test('a new release that fails as the last one did is no news, unless its error differs', () => {
  const report = compare([latest('1.10.0', 'fail')], [latest('1.10.1', 'fail')]);
  expect(report).toMatchObject({ changes: { newlyFailing: [] }, findings: [{ severity: 'warning' }], exitCode: 0 });
  expect(compare([latest('1.10.0', 'fail')], [latest('1.10.1', 'fail', { step: 'init' })]).exitCode).toBe(1);
});

test('a failure is new once the pin admits it', () => {
  const failing = [cell('m', '1.10.0', 'fail')];
  expect(compare(failing, failing, { oldPin: '< 1.10' }).exitCode).toBe(1);
  expect(compare([latest('1.10.0', 'fail')], [latest('1.10.1', 'fail')], { pin: '!= 1.10.0' }).exitCode).toBe(1);
});

test('a new provider version is followed like a new release', () => {
  const broken = cell('m', '1.9.8 aws@5.1.0', 'fail');
  expect(compare([cell('m', '1.9.8 aws@5.0.0')], [broken]).changes.newlyFailing).toEqual([broken.id]);
  expect(compare([cell('m', '1.9.8 aws@5.0.0', 'fail')], [broken]).changes).toEqual({
    ...NONE,
    newlyReleased: [broken.id],
  });
});

test('a fix is seen in the same cell and in the next release', () => {
  expect(compare([latest('1.10.1', 'fail')], [latest('1.10.1', 'pass')]).changes.fixed).toHaveLength(1);
  expect(compare([latest('1.10.1', 'fail')], [latest('1.10.2', 'pass')]).changes.fixed).toHaveLength(1);
});

test('only a newly untested cell or an outage gives 3', () => {
  const gone = untested('m', '1.9.8', 'download');
  expect(compare([cell('m', '1.9.8')], [gone])).toMatchObject({ changes: { newlyUntested: [gone.id] }, exitCode: 3 });
  expect(compare([gone], [gone]).exitCode).toBe(0);
  expect(compare([], [], { outages: [{ subject: 'terraform', selector: 'latest', message: '' }] }).exitCode).toBe(3);
});

test('old trouble counts without onlyNew, and without a baseline', () => {
  const observations = observeOne('>= 1.0', [steady, cell('m', '1.10.0', 'fail')]);
  expect(conclude(observations, { baseline: conclude(observations) })).toMatchObject({ changes: NONE, exitCode: 1 });
  expect(conclude(observations, { baseline: null, onlyNew: true })).toMatchObject({ changes: null, exitCode: 1 });
});
