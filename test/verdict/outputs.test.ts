import { expect, test } from 'vitest';
import { outputOf } from '../../src/verdict/outputs.js';
import { isSameError } from '../../src/verdict/same-error.js';
import { showsError } from '../../src/verdict/status.js';
import { cell, plan, secret, UNKNOWN, untested } from './fixtures.js';

test('a failure, a crash and a missing input show an error, and our own trouble does not', () => {
  const cells = ['fail', 'crash', 'pass'].map((status) => cell('m', '1.5.7', status));
  const others = ['needs-input', 'timeout'].map((code) =>
    untested('m', '1.5.7', code, { diagnostics: cells[0].diagnostics }),
  );
  expect([...cells, ...others].map(showsError)).toEqual([true, true, false, true, false]);
});

test.each([
  [{ summary: 'OpenTofu crashed at 0xbeef', detail: 'other' }, true],
  [{ file: null, line: null }, true],
  [{ summary: 'Terraform stopped at 0xc0' }, false],
  [{ block: 't.b' }, false],
  [{ file: 'child/main.tf' }, false],
])('an error that differs in %j has the same heading and place: %s', (change, same) => {
  const wanted = { summary: 'Terraform crashed at 0xc0', detail: '', file: 'main.tf', line: 3, block: 't.a' };
  expect(isSameError({ ...wanted, ...change }, wanted, 'heading')).toBe(same);
});

test.each([
  [{ 'output.a': 1, 'output.ab': 2 }, 1, true],
  [{ 'output.a.k': UNKNOWN, 'output.a[0]': null }, { '.k': '(known after apply)', '[0]': null }, true],
  [{ 'output.a': UNKNOWN }, '(known after apply)', false],
  [{ 'output.a': secret('hash') }, '(sensitive)', true],
])('%j shows as %j', (values, shown, known) => {
  expect(outputOf(plan(values), 'a')).toMatchObject({ shown, known });
});

test('an output is told by its values, secrets included, and not by their order', () => {
  const keyOf = (values) => outputOf(plan(values), 'a')?.key;
  expect(keyOf({ 'output.a.x': 1, 'output.a.y': 2 })).toBe(keyOf({ 'output.a.y': 2, 'output.a.x': 1 }));
  expect(keyOf({ 'output.a': secret('one') })).not.toBe(keyOf({ 'output.a': secret('two') }));
  expect(keyOf({ 'output.ab': 1 })).toBeUndefined();
});
