import { expect, test } from 'vitest';
import { attributeOf } from '../../src/hcl/query.js';
import { scanExpression, scanHcl } from '../../src/hcl/scan.js';
import { staticString } from '../../src/module/static-value.js';

const FILES = [
  scanHcl(
    'main.tf',
    `
variable "flavour" { default = "basic" }
variable "on" { default = true }
variable "major" { default = 2 }
variable "none" { default = null }
variable "list" { default = ["a"] }
variable "required" {}
variable "replaced" { default = "first" }
locals {
  base = "./modules"
  path = "\${local.base}/\${var.flavour}"
  loop = "a\${local.loop}\${local.loop}"
}`,
  ),
  scanHcl('override.tf', 'variable "replaced" { default = "last" }'),
];
const read = (text, given = {}) => staticString(scanExpression(text), FILES, given);

test.each([
  ['"./a"', './a'],
  ['("./a")', './a'],
  ['var.flavour', 'basic'],
  ['var.replaced', 'last'],
  ['local.path', './modules/basic'],
  ['"${local.path}"', './modules/basic'],
  ['"./v${var.major}"', './v2'],
  ['"./é\\u0041$${a}${ var.flavour }"', './éA${a}basic'],
  ['var.on ? "./a" : var.required', './a'],
  ['var.flavour == "full" ? "./a" : "./b"', './b'],
  ['var.flavour != "full" ? "./a" : "./b"', './a'],
  ['"./a%{ if var.on }/b%{ endif }"', './a/b'],
  ['"./a%{ if var.flavour == "full" }/b%{ endif }"', './a'],
])('%s gives %s', (text, value) => {
  expect(read(text)).toBe(value);
});

test.each([
  'null',
  '12',
  'true',
  '["./a"]',
  'var.major',
  'var.none',
  'var.required',
  'var.undeclared',
  'var.list[0]',
  'local.loop',
  'path.module',
  '"./${var.none}"',
  '"./${var.list}"',
  '"./${var.required}"',
  'upper(var.flavour)',
  'var.required ? "./a" : "./b"',
  'var.flavour ? "./a" : "./b"',
  'var.none == "a" ? "./a" : "./b"',
  '"./a" +',
])('%s gives no string', (text) => {
  expect(read(text)).toBeUndefined();
});

test('no expression gives no string', () => {
  expect(staticString(undefined, FILES, {})).toBeUndefined();
});

test('a given value wins over the default, whatever its type', () => {
  expect(read('local.path', { flavour: 'full' })).toBe('./modules/full');
  expect(read('"./v${var.major}"', { major: 3 })).toBe('./v3');
  expect(read('var.flavour', { flavour: null })).toBeUndefined();
  for (const on of [false, 'false']) expect(read('var.on ? "./a" : "./b"', { on })).toBe('./b');
  expect(read('var.flavour ? "./a" : "./b"', { flavour: 'constructor' })).toBeUndefined();
});

test("a comparison that turns on the variable's type is left to Terraform", () => {
  expect(read('var.major == 2 ? "./a" : "./b"', { major: '2' })).toBeUndefined();
  expect(read('var.on == "true" ? "./a" : "./b"', { on: 'true' })).toBeUndefined();
});

test('reads a template in JSON', () => {
  const file = scanHcl('a.tf.json', JSON.stringify({ module: { a: { source: './${var.on ? "a" : "b"}' } } }));
  expect(staticString(attributeOf(file.blocks[0], 'source').value, FILES, {})).toBe('./a');
});
