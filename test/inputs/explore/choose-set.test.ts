import { expect, test } from 'vitest';
import { SetChooser } from '../../../src/inputs/explore/choose-set.js';
import { call } from '../../helpers/module-tree.js';
import { resource, variable, viewOf } from './support.js';

const ON = variable('a', 'bool', 'false');
const TEXT = variable('a', 'string', '"x"');
const NAMES = variable('a', 'list(string)', '[]');
const RULES = variable('a', 'map(object({ port = number, on = optional(bool, false) }))', '{}');
const anyText = expect.stringMatching(/./);

/** The variables of each set that is chosen, if every one works. */
async function chooseAll(files, { goal = 'blocks', fixed = [], settings } = {}) {
  const chooser = await SetChooser.create(await viewOf(files, settings), 0, fixed);
  const soFar = { goal, fixed, avoided: [], working: [{}], planned: [], spent: [] };
  for (let set = chooser.choose(soFar); set && soFar.working.length < 10; set = chooser.choose(soFar)) {
    soFar.working.push(set.vars);
    soFar.spent.push(...set.aims.map(({ id }) => id));
  }
  return soFar.working.slice(1);
}

test.each([
  ['count = var.a ? 1 : 0', ON, { a: true }],
  ['count = var.a ? 0 : 1', variable('a', 'bool', 'true'), { a: false }],
  ['count = "${var.a == "true" ? 1 : 0}"', 'variable "a" { default = "false" }\n', { a: 'true' }],
  ['count = var.a && !var.b ? 1 : 0', ON + variable('b', 'bool', 'true'), { a: true, b: false }],
  ['count = var.a > 2 ? 1 : 0', variable('a', 'number', '0'), { a: 3 }],
  ['count = var.a == "y" ? 1 : 0', TEXT, { a: 'y' }],
  ['count = contains(["y", "z"], lower(var.a)) ? 1 : 0', TEXT, { a: 'y' }],
  ['count = startswith(var.a, "sg-") ? 1 : 0', TEXT, { a: 'sg-x' }],
  ['count = can(regex("^db-[0-9]+$", var.a)) ? 1 : 0', TEXT, { a: expect.stringMatching(/^db-\d+$/) }],
  ['count = { x = 0, y = 1 }[var.a]', TEXT, { a: 'y' }],
  ['count = var.a != null ? 1 : 0', variable('a', 'string', 'null'), { a: anyText }],
  ['count = length(var.a)', NAMES, { a: [anyText] }],
  ['count = length(var.a) > 1 ? 1 : 0', NAMES, { a: [anyText, anyText] }],
  ['count = contains(var.a, "y") ? 1 : 0', NAMES, { a: ['y'] }],
  ['for_each = toset(var.a)', NAMES, { a: [anyText] }],
  ['for_each = var.a', RULES, { a: { mock: { port: expect.any(Number) } } }],
  ['for_each = { for k, v in var.a : k => v if v.on }', RULES, { a: { mock: { port: expect.any(Number), on: true } } }],
  ['count = lookup(var.a, "on", false) ? 1 : 0', variable('a', 'any', '{}'), { a: { on: true } }],
  [
    'count = try(var.a.b.on, false) ? 1 : 0',
    variable('a', 'object({ b = optional(object({ on = bool })) })', 'null'),
    { a: { b: { on: true } } },
  ],
  ['count = local.c', `${ON}locals {\nb = !var.a\nc = local.b ? 0 : 1\n}\n`, { a: true }],
  ['count = length(data.a_b.d)', `${ON}data "a_b" "d" { count = var.a ? 1 : 0 }\n`, { a: true }],
  [
    'for_each = { for v in flatten([for g in var.a : [for n in g.names : { n = n }]]) : v.n => v }',
    variable('a', 'list(object({ names = optional(list(string), []) }))', '[]'),
    { a: [{ names: [anyText] }] },
  ],
])('%s is switched on', async (gate, declarations, vars) => {
  expect(await chooseAll(declarations + resource('r', gate))).toEqual([vars]);
});

test.each([
  ['is always off', 'count = 0'],
  ['is already on', 'count = var.a ? 0 : 1'],
  ['contradicts itself', 'count = var.a && !var.a ? 1 : 0'],
  ['only Terraform can work out', 'count = data.a_b.c.on ? 1 : 0'],
])('no set is chosen for a gate that %s', async (_, gate) => {
  expect(await chooseAll(ON + resource('r', gate))).toEqual([]);
});

test('a gate is followed through a module call that has a gate of its own', async () => {
  const files = {
    'main.tf': ON + variable('b', 'string', '"x"') + call('m', './m', 'count = var.a ? 1 : 0\na = var.b'),
    'm/main.tf': TEXT + resource('r', 'count = var.a == "y" ? 1 : 0'),
  };
  expect(await chooseAll(files)).toEqual([{ a: true, b: 'y' }]);
});

test('blocks that go together share a set, and those that exclude each other do not', async () => {
  const gates = ['var.a == "y"', 'var.a == "z"', 'var.b'].map((test, index) =>
    resource(`r${index}`, `count = ${test} ? 1 : 0`),
  );
  const sets = await chooseAll(TEXT + variable('b', 'bool', 'false') + gates.join(''));
  expect(sets).toMatchObject([{ a: 'y', b: true }, { a: 'z' }]);
});

test('a set also has what its block reads, and what a validation asks for', async () => {
  const size = 'variable "c" {\ndefault = 0\nvalidation { condition = !var.a || var.c >= 5 }\n}\n';
  const text =
    ON +
    variable('b', 'object({ name = string })', 'null') +
    size +
    resource('r', 'count = var.a ? 1 : 0\nname = var.b.name');
  expect(await chooseAll(text)).toEqual([{ a: true, b: { name: anyText }, c: 5 }]);
});

test('a value that the user gave is never changed, nor is a fixed one', async () => {
  const text = ON + resource('r', 'count = var.a ? 1 : 0');
  expect(await chooseAll(text, { settings: { vars: { a: false } } })).toEqual([]);
  expect(await chooseAll(text, { fixed: ['a'] })).toEqual([]);
});

test("an example's value goes before a generated one", async () => {
  const files = {
    'main.tf': NAMES + resource('r', 'count = length(var.a)'),
    'examples/e/main.tf': call('m', '../..', 'a = ["from-example"]'),
  };
  expect(await chooseAll(files)).toEqual([{ a: ['from-example'] }]);
});

test('each listed value is tried, and an optional one both set and null', async () => {
  const listed = 'variable "a" {\ndefault = "x"\nvalidation { condition = contains(["x", "y", "z"], var.a) }\n}\n';
  const sets = await chooseAll(listed + variable('b', 'string', '""') + resource('r', 'a = var.a\nb = var.b'), {
    goal: 'values',
  });
  expect(sets.map(({ a }) => a)).toEqual(expect.arrayContaining(['y', 'z']));
  expect(sets.map(({ b }) => b)).toEqual(expect.arrayContaining([anyText, null]));
});
