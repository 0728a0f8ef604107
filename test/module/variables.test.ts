import { expect, test } from 'vitest';
import { definitionsOf, variablesOf } from '../../src/module/variables.js';
import { treeOf } from '../helpers/module-tree.js';

const variablesIn = async (files) => variablesOf((await treeOf(files)).root);

test.each([
  ['number', 'number'],
  ['any', 'dynamic'],
  ['"string"', 'string'],
  ['"list"', ['list', 'string']],
  ['map', ['map', 'string']],
  ['set(map(any))', ['set', ['map', 'dynamic']]],
  ['tuple([bool, string])', ['tuple', ['bool', 'string']]],
  [
    'object({ a = list(number), b = optional(string, "x") })',
    ['object', { a: ['list', 'number'], b: 'string' }, ['b']],
  ],
  ['object(1)', 'dynamic'],
])('type = %s', async (written, type) => {
  expect(await variablesIn({ 'main.tf': `variable "a" { type = ${written} }` })).toEqual([
    { name: 'a', type, fallback: undefined, sensitive: false, ephemeral: false },
  ]);
});

test.each([
  ['default = null', { fallback: { kind: 'literal', value: null } }],
  ['default { a = 1 }', { fallback: { kind: 'object' } }],
  ['sensitive = true', { sensitive: true }],
  ['sensitive = "true"', { sensitive: true }],
  ['ephemeral = true', { sensitive: true }],
  ['sensitive = false', { sensitive: false }],
])('%s', async (body, expected) => {
  expect(await variablesIn({ 'main.tf': `variable "a" {\n${body}\n}` })).toMatchObject([expected]);
});

test('an override replaces only the arguments that it has, whatever its name sorts as', async () => {
  const variables = await variablesIn({
    'a_override.tf.json': '{ "variable": { "a": { "type": "list(bool)" } } }',
    'main.tf': 'variable "a" {\ntype = string\ndefault = []\n}',
  });
  expect(variables).toMatchObject([{ name: 'a', type: ['list', 'bool'], fallback: { text: '[]' } }]);
});

test.each([
  ['var.a', ['1', '4']],
  ['local.a', ['2']],
  ['var.b', []],
  ['local.a.b', []],
  ['module.a', []],
])('%s is defined as %j', async (reference, texts) => {
  const { root } = await treeOf({
    'main.tf': 'variable "a" { default = 1 }\nvariable "b" {}\nlocals {\na = 2\nb = 3\n}',
    'override.tf': 'variable "a" { default = 4 }',
  });
  expect(definitionsOf(reference, root.files).map(({ text }) => text)).toEqual(texts);
});
