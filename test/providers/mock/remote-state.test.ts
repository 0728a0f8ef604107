import { expect, test } from 'vitest';
import { checkRemoteStateRules, writeState } from '../../../src/providers/mock/remote-state.js';
import { call, treeOf } from '../../helpers/module-tree.js';

const rule = (outputs, when = {}) => ({
  kind: 'data',
  type: 'terraform_remote_state',
  when,
  values: { outputs },
  origin: 'matrix.yml:3',
});

async function stateOf({ config = 'config = { key = "net" }', reads = [], rules = [], legacy = false }) {
  const uses = reads.map((read) => `"\${data.terraform_remote_state.vpc.${read}}"`);
  const tree = await treeOf({
    'main.tf': `data "terraform_remote_state" "vpc" {\n${config}\n}\nlocals { a = [${uses}] }`,
  });
  return JSON.parse(writeState(tree, tree.root.files[0].blocks[0], rules, legacy));
}

test('what the module reads is made up in its shape, unless it is given', async () => {
  const reads = ['outputs.vpc_id', 'outputs.zones[1]', 'outputs.port'];
  const { version, outputs } = await stateOf({ reads, rules: [rule({ port: 5432, none: null })] });
  expect([version, Object.keys(outputs).sort()]).toEqual([4, ['port', 'vpc_id', 'zones']]);
  expect(outputs).toMatchObject({
    vpc_id: { type: 'string', value: expect.any(String) },
    port: { type: 'number', value: 5432 },
  });
  expect(outputs.zones.value[1]).toEqual(expect.any(String));
});

test.each(['config = { key = "net" }', 'config { key = "net" }'])(
  'the earliest rule that fits %s wins for each output',
  async (config) => {
    const rules = [
      rule({ a: 'other name' }, { name: 'db' }),
      rule({ a: 'other key' }, { config: { key: 'db' } }),
      rule({ a: 'key' }, { config: { key: 'net' } }),
      rule({ a: 'name', b: 'name' }, { name: 'vpc' }),
    ];
    expect((await stateOf({ config, rules })).outputs).toMatchObject({ a: { value: 'key' }, b: { value: 'name' } });
  },
);

const READ = 'data.terraform_remote_state.vpc.outputs';

/** The outputs of a state whose module passes `argument` to a variable of this type. */
async function outputsFor(type, argument, { more = '', rules = [], seed = 0 } = {}) {
  const tree = await treeOf({
    'main.tf': `data "terraform_remote_state" "vpc" {}\n${call('m', './m', `v = ${argument}`)}${more}`,
    'm/main.tf': `variable "v" {}\n${call('n', './n', 'w = var.v')}`,
    'm/n/main.tf': `variable "w" { type = ${type} }`,
  });
  const { outputs } = JSON.parse(writeState(tree, tree.root.files[0].blocks[0], rules, false, seed));
  return Object.fromEntries(Object.entries(outputs).map(([name, { value }]) => [name, value]));
}

const text = expect.any(String);

test.each([
  ['number', `${READ}.a`, '', 1],
  ['object({ id = string, n = optional(number) })', 'local.b', `locals { b = ${READ}.a }`, { id: text }],
  ['bool', 'local.b.on', `locals { b = ${READ}.a }`, { on: false }],
  ['list(number)', `[${READ}.a]`, '', 1],
  ['object({ b = map(number) })', `{ b = try(${READ}.a, {}) }`, '', { mock: 1 }],
  ['list(bool)', `var.x == "" ? [] : ${READ}.a`, '', [false, false, false]],
  ['list(number)', `${READ}.a[*].size`, '', [{ size: 1 }]],
  ['object({ a = number })', READ, '', 1],
  ['object({ n = number })', `${READ}.a`, `output "o" { value = ${READ}.a.id }`, { n: 1, id: text }],
  ['list(any)', `${READ}.a`, `output "o" { value = ${READ}.a[0].id }`, [{ id: text }]],
  ['number', `length(${READ}.a)`, '', [text, text, text]],
  ['number', 'local.b', `locals {\n b = local.b.c\n d = ${READ}.a\n}`, text],
])('an output that reaches a variable of type %s as %s fits it', async (type, argument, more, wanted) => {
  expect((await outputsFor(type, argument, { more })).a).toEqual(wanted);
});

test('a given output is laid over the mocked one, without its filler key', async () => {
  const type = 'object({ id = string, tags = map(string), none = map(string), size = number })';
  const rules = [rule({ a: { tags: { x: 'y' }, none: {} } }), { ...rule({ a: { size: 5 } }), origin: null }];
  const { a } = await outputsFor(type, `${READ}.a`, { rules });
  expect(a).toEqual({ id: text, tags: { x: 'y' }, none: {}, size: 5 });
});

test('what is read from the elements of a given map does not become a key of it', async () => {
  const rules = [rule({ a: { blue: { id: 'b' } } })];
  expect((await outputsFor('string', `${READ}.a[each.key].id`, { rules })).a).toEqual({ blue: { id: 'b' } });
});

test('another seed gives another id of the same shape', async () => {
  const ids = [];
  for (const seed of [0, 1, 2, 2]) ids.push((await outputsFor('string', `${READ}.vpc_id`, { seed })).vpc_id);
  expect(ids).toEqual(Array(4).fill(expect.stringMatching(/^vpc-[0-9a-f]{17}$/)));
  expect(new Set(ids).size).toBe(3);
});

test('0.11 gets a state of version 3, in which everything is text', async () => {
  const rules = [rule({ port: 1, list: [true], map: { a: null } })];
  const { version, modules } = await stateOf({ reads: ['vpc_id'], rules, legacy: true });
  expect([version, modules[0].path]).toEqual([3, ['root']]);
  expect(modules[0].outputs).toEqual({
    vpc_id: { type: 'string', value: expect.any(String) },
    port: { type: 'string', value: '1' },
    list: { type: 'list', value: ['true'] },
    map: { type: 'map', value: { a: '' } },
  });
});

test("a value outside `outputs` is refused, but only in the user's own rule for this type", () => {
  const stray = { ...rule({}), values: { vpc_id: 'a' } };
  expect(() => checkRemoteStateRules([stray])).toThrow(/^matrix\.yml:3: .*"vpc_id"/);
  expect(() => checkRemoteStateRules([rule({}), { ...stray, origin: null }, { ...stray, type: 'a_b' }])).not.toThrow();
});
