import { expect, onTestFinished, test, vi } from 'vitest';
import { generateFirstValues } from '../../src/inputs/first-values.js';
import { findHazards } from '../../src/module/hazards/find-hazards.js';
import { variablesOf } from '../../src/module/variables.js';
import { call, treeOf } from '../helpers/module-tree.js';

const upload = (path) => `resource "a_b" "c" {\nprovisioner "file" {\ndestination = ${path}\n}\n}\n`;

test.each([
  ['a literal source', false, call('a', './a')],
  ['a source in a variable', false, 'variable "a" { default = "./a" }\nmodule "a" { source = var.a }'],
  ['a variable with no type', false, 'variable "a" {}\noutput "a" { value = merge(var.a, { b = "${var.a.b}c" }) }'],
  ['another validation', false, 'variable "a" {\nvalidation { condition = length(var.a) > 1 }\n}'],
  ['a split on 0.11', false, 'variable "a" {}\noutput "a" { value = "${split(",", var.a)}" }'],
  ['a literal path', false, upload('"~/a"')],
  ['a path that nothing can expand', false, `${upload('"/opt/${var.a}"')}terraform { required_version = "~> 1.0" }`],
  ['a path that a shell may expand', true, upload('"~/${var.a}"')],
  ['a computed source', true, call('a', './${var.a}')],
  ['a list of choices', true, 'variable "a" {\nvalidation { condition = contains(["b"], var.a) }\n}'],
])('%s needs the parser: %s', async (_, needed, text) => {
  const getExpressionAst = vi.fn(async () => null);
  vi.doMock('@cdktf/hcl2json', () => ({ getExpressionAst }));
  onTestFinished(() => vi.doUnmock('@cdktf/hcl2json'));
  const tree = await treeOf({ 'main.tf': text });
  await findHazards('m', tree.root.files);
  await generateFirstValues(variablesOf(tree.root), tree, '/', 0);
  expect(getExpressionAst.mock.calls.length > 0).toBe(needed);
});
