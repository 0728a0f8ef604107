import { expect, test } from 'vitest';
import { scanHcl } from '../../../src/hcl/scan.js';
import { findReferences } from '../../../src/providers/mock/references.js';
import { usageAt, usageOf } from '../../../src/providers/mock/usage.js';

const referencesIn = (text) =>
  findReferences([scanHcl('main.tf', `resource "x_a" "b" {}\ndata "x_a" "b" {}\n${text}`)]);

test.each([
  ['x_a.b.id', { path: ['id'], field: 'id', shape: null }],
  ['x_a.b[count.index].disk[1].size', { path: ['disk', 1, 'size'], field: 'disk', shape: 'list' }],
  ['"${x_a.b.*.disk.0.size[2]}"', { path: ['disk', 0, 'size'], field: 'disk.0.size', shape: null }],
  ['element(x_a.b[*].id, 0)', { path: ['id'], shape: null }],
  ['join(",", x_a.b.names)', { path: ['names'], shape: 'list' }],
  ['x_a.b["k"].tags["Name"]', { path: ['tags', 'Name'], field: 'tags', shape: 'map' }],
  ['lookup(x_a.b.tags, "Team", "")', { path: ['tags', 'Team'], shape: 'map' }],
  ['try(var.m[x_a.b.key], null)', { path: ['key'] }],
  ['values(x_a.b)', { path: [] }],
])('reads %s', (expression, read) => {
  const references = referencesIn(`output "o" { value = ${expression} }`);
  expect(references.readsOf('resource', 'x_a')).toMatchObject([read]);
  expect(references.readsOf('data', 'x_a')).toEqual([]);
});

test('comments, depends_on and length() read nothing', () => {
  const references = referencesIn('module "m" {\n depends_on = [x_a.b] # x_a.b.id\n n = length(data.x_a.b)\n}');
  expect([...references.readsOf('resource', 'x_a'), ...references.readsOf('data', 'x_a')]).toEqual([]);
});

test('an object that is passed on whole may be read under any loose name', () => {
  const references = referencesIn(`locals {
  all  = x_a.b
  size = [for item in local.all : item.disk[0].size]
  id   = data.x_a.b.id
  more = var.name
}`);
  const whole = usageOf(references, 'resource', 'x_a');
  expect(usageAt(usageAt(whole, 'disk'), 'size')).toBeDefined();
  expect(usageAt(whole, 'name')).toBeUndefined();
  expect(usageAt(usageOf(references, 'data', 'x_a'), 'disk')).toBeUndefined();
});

test('notes what a count reads, and what self does', () => {
  const references = referencesIn(`resource "x_c" "d" {
  count = x_a.b.flag == null ? 0 : 1
  dynamic "disk" { for_each = data.x_a.b.disk }
  lifecycle {
    postcondition { condition = self.ready }
  }
}`);
  expect(references.readsOf('resource', 'x_a')).toMatchObject([{ path: ['flag'], decides: true }]);
  expect(references.readsOf('data', 'x_a')).toMatchObject([{ path: ['disk'], decides: false }]);
  expect(references.readsOf('resource', 'x_c')).toMatchObject([{ path: ['ready'], decides: false }]);
});

test('follows a local that only names a value, within its module', () => {
  const locals = 'locals {\n all = data.x_a.b.outputs\n vpc = local.all.vpc\n loop = local.loop.a\n}';
  const { readsOf } = findReferences([
    scanHcl('main.tf', `data "x_a" "b" {}\n${locals}`),
    scanHcl('outputs.tf', 'output "o" { value = local.vpc.id }'),
    scanHcl('child/main.tf', 'output "o" { value = local.vpc.other }'),
  ]);
  expect(readsOf('data', 'x_a').map(({ field }) => field)).toEqual(['outputs', 'outputs.vpc', 'outputs.vpc.id']);
});
