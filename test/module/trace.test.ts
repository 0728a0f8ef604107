import { expect, test } from 'vitest';
import { siteAt } from '../../src/module/locate.js';
import { argumentsAt, traceOrigins } from '../../src/module/trace.js';
import { call, treeOf } from '../helpers/module-tree.js';

const FILES = {
  'values.tf': `
variable "a" {}
variable "b" {}
variable "on" {}
locals {
  one  = var.a
  two  = "\${local.one}-x"
  loop = local.loop
}
resource "t" "set" { name = var.b }
resource "t" "gated" { count = var.on }
data "t" "asked" { filter { name = var.a } }
${call('m', './m', 'input = var.b\ncount = var.on')}`,
  'm/main.tf': 'variable "input" {}\noutput "echo" { value = var.input }\noutput "fixed" { value = 1 }\n',
};

const nameOf = ({ kind, name, site, path }) =>
  kind === 'variable' ? `var.${name}` : kind === 'attribute' ? [...site.block.labels, ...path].join('.') : kind;

async function originsAt(files, file, line, withGates = false) {
  const tree = await treeOf({ ...FILES, ...files });
  const site = siteAt(tree, file, line);
  return traceOrigins(tree, site, argumentsAt(site, line, ''), withGates)
    .filter(({ kind }) => kind !== 'expression')
    .map(nameOf);
}

test.each([
  ['"text"', []],
  ['local.two', ['var.a']],
  ['local.loop', []],
  ['t.set.name', ['var.b']],
  ['t.set.tags["k"]', ['t.set.tags.k']],
  ['t.gated[0].id', ['t.gated.id', 'var.on']],
  ['data.t.asked.id', ['t.asked.id', 'var.a']],
  ['module.m[0].echo', ['var.on', 'var.b']],
  ['module.m[0].fixed', ['var.on']],
  ['module.m', ['var.on', 'var.b']],
  ['self.id', ['t.x.id']],
  ['terraform.workspace', ['workspace']],
  ['basename(path.cwd)', []],
])('%s comes from %j', async (value, origins) => {
  expect(await originsAt({ 'main.tf': `resource "t" "x" {\nv = ${value}\n}` }, 'main.tf', 2)).toEqual(origins);
});

test('an iterator comes from what is repeated', async () => {
  const main = `resource "t" "x" {
  for_each = var.a
  v = each.value
  dynamic "rule" {
    for_each = var.b
    iterator = it
    content {
      v = it.value
    }
  }
}`;
  expect(await originsAt({ 'main.tf': main }, 'main.tf', 3)).toEqual(['var.a']);
  expect(await originsAt({ 'main.tf': main }, 'main.tf', 8)).toEqual(['var.b']);
});

test("with gates, a caller's count is an origin too, and depends_on never is", async () => {
  const files = { 'm/more.tf': 'resource "t" "x" {\nv = var.input\ndepends_on = [t.x]\n}' };
  expect(await originsAt(files, 'm/more.tf', 1)).toEqual(['var.b']);
  expect(await originsAt(files, 'm/more.tf', 1, true)).toEqual(['var.b', 'var.on']);
});

test('an error in a variable comes from what it was given', async () => {
  expect(await originsAt({}, 'm/main.tf', 1)).toEqual(['var.b']);
});

test.each([
  [3, '"a" is wrong', ['b']],
  [1, '"a" is wrong', ['a']],
  [1, 'wrong', ['a', 'b']],
])('an error on line %i that says %s is about %j', async (line, message, names) => {
  const site = siteAt(await treeOf({ 'main.tf': 'resource "t" "x" {\na = 1\nb = 2\n}' }), 'main.tf', line);
  expect(argumentsAt(site, line, message).map(({ name }) => name)).toEqual(names);
});

test('every expression on the way is an origin, and so is a default', async () => {
  const tree = await treeOf({
    'main.tf': 'output "o" { value = local.a }\nlocals { a = [var.b, timestamp()] }\nvariable "b" { default = "x" }\n',
  });
  const site = siteAt(tree, 'main.tf', 1);
  expect(traceOrigins(tree, site, site.block.attributes).flatMap(({ text }) => text ?? [])).toEqual([
    'local.a',
    '[var.b, timestamp()]',
    '"x"',
  ]);
});
