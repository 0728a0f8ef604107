import { expect, test } from 'vitest';
import { findSensitive } from '../../src/module/sensitive.js';
import { call, treeOf } from '../helpers/module-tree.js';

async function sensitiveIn(files) {
  const { names, values } = findSensitive(await treeOf(files));
  return [[...names].sort(), values.filter((value) => value !== null).sort()];
}
const MARKED = 'variable "password" { sensitive = true }\nvariable "user" { default = "admin" }\n';

test('a marked variable and its default, and no other', async () => {
  const main = 'variable "a" {\nsensitive = true\ndefault = "x"\n}\nvariable "b" { default = "y" }';
  expect(await sensitiveIn({ 'main.tf': main })).toEqual([['a'], ['x']]);
});

test('the mark goes up through callers that hand a variable straight on', async () => {
  const files = {
    'main.tf': `variable "token" { default = "t" }\n${call('a', './a', 'key = "${var.token}"')}`,
    'a/main.tf': `variable "key" {}\n${call('b', '../b', 'password = var.key\nuser = var.name')}`,
    'b/main.tf': MARKED,
  };
  expect(await sensitiveIn(files)).toEqual([['key', 'password', 'token'], ['t']]);
});

test('a value that is written out is kept, from each call', async () => {
  const main = call('a', './m', 'password = "hunter2"') + call('b', './m', 'password = ["b"]');
  expect(await sensitiveIn({ 'main.tf': main, 'm/main.tf': MARKED })).toEqual([['password'], [['b'], 'hunter2']]);
});
