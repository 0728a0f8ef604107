import { expect, test } from 'vitest';
import { suggestCures } from '../../../src/inputs/cures.js';
import { suggestExactCures } from '../../../src/inputs/explore/cures.js';
import { editValue } from '../../../src/inputs/explore/edit.js';
import { retreat } from '../../../src/inputs/explore/retreat.js';
import { listRemovable } from '../../../src/inputs/explore/smaller.js';
import { ANY, EMPTY, equalTo, FILLED } from '../../../src/inputs/explore/value.js';
import { FIRST_VALUES } from '../../../src/matrix/cell-job.js';
import { applyChanges, varsOf } from '../../../src/model/values.js';
import { sitesOf } from '../../../src/module/tree.js';
import { resource, variable, viewOf } from './support.js';

const RULE = ['object', { name: 'string', on: 'bool' }, ['on']];
const anyText = expect.stringMatching(/./);

test.each([
  ['an optional attribute keeps the others', RULE, { name: 'n' }, ['on'], FILLED, { name: 'n', on: true }],
  ['what is missing on the way is generated', ['list', RULE], null, [ANY, 'on'], FILLED, [{ name: anyText, on: true }]],
  ['one element changes', ['list', 'string'], ['a', 'b'], [1], equalTo('c'), ['a', 'c']],
  ['a map gets a key', ['map', 'number'], { a: 1 }, ['b'], equalTo(2), { a: 1, b: 2 }],
  ['a value with no type takes the shape of the path', 'dynamic', null, ['a', 0], equalTo(1), { a: [1] }],
  ['an empty object is null', RULE, { name: 'n' }, [], EMPTY, null],
  ['an attribute that the type lacks is refused', RULE, null, ['other'], FILLED, undefined],
  ['a value of another type is refused', 'number', 1, [], equalTo([]), undefined],
])('edit: %s', (_, type, value, path, goal, expected) => {
  const style = { owner: 'var', providers: [], seed: 0 };
  expect(editValue({ name: 'a', type, value }, path, goal, style)).toEqual(expected);
});

const MODULE = [
  variable('on', 'bool', 'false'),
  variable('other', 'bool', 'false'),
  variable('disk', 'object({ name = string, tier = optional(string), zone = optional(string) })', '{ name = "n" }'),
  variable('ports', 'list(number)', '[]'),
  resource('r', 'count = var.on ? 1 : 0\ntier = var.disk.tier\nzone = var.disk.zone'),
  resource('s', 'count = var.other ? 1 : 0'),
].join('');
const SET = { on: true, other: true, disk: { name: 'n', tier: 'wrong', zone: 'z' } };

/** An error of a provider's in the block `a_b.r`. */
async function errorOf(message, sources = [], module = MODULE) {
  const view = await viewOf(module);
  const [site] = sitesOf(view.tree.root, 'resource');
  return { view, seed: 0, site, message, diagnostic: { line: site.block.line }, sources, expressions: [], gates: [] };
}

test('what can be left out of a set comes largest first, and is never a required attribute or the first element', async () => {
  const { tree } = await viewOf(MODULE);
  const places = listRemovable(tree.root, { disk: { name: 'n', tier: 't' }, ports: [1, 2] });
  expect(places).toEqual([['disk'], ['ports'], ['disk', 'tier'], ['ports', 1]]);
});

test('a retreat takes out only the value that an error quotes', async () => {
  const { vars, lost } = retreat([await errorOf('"wrong" is not allowed')], SET, {}, false);
  expect(vars).toEqual({ ...SET, disk: { name: 'n', zone: 'z' } });
  expect(lost).toEqual([[]]);
});

test('for an error that names no value, a retreat switches its block off and no other', async () => {
  const { vars, lost } = retreat([await errorOf('refused')], SET, {}, false);
  expect(vars).toEqual({ other: true, disk: SET.disk });
  expect(lost).toEqual([[expect.stringContaining('a_b.r')]]);
});

test('a retreat by whole variables goes back to the set that it was built on', async () => {
  const error = await errorOf('"wrong" is not allowed', [{ role: 'used', assumption: { name: 'var.disk' } }]);
  expect(retreat([error], SET, { disk: { name: 'old' } }, true).vars).toEqual({ ...SET, disk: { name: 'old' } });
});

test.each([
  ['expected tier to be one of ["Basic" "Premium"], got wrong', SET.disk, { ...SET.disk, tier: 'Basic' }],
  ['"zone": conflicts with another argument', SET.disk, { ...SET.disk, zone: null }],
  ['"zone" is required', { name: 'n' }, { name: 'n', zone: anyText }],
])('the first cure for %s changes that very attribute', async (message, disk, expected) => {
  const values = { vars: {}, explored: { ...SET, disk } };
  const [cure] = await suggestExactCures(await errorOf(message), values);
  expect(varsOf(applyChanges(values, [cure]))).toEqual({ ...SET, disk: expected });
});

test.each([
  [['mock01', 'mock02', 'mock03'], ['READ']],
  [
    ['mock01', 'WRITE'],
    ['READ', 'WRITE'],
  ],
])('the cure for one text of %j leaves out the other generated ones', async (modes, expected) => {
  const module =
    variable('modes', 'list(string)', '[]') +
    resource('r', 'dynamic "grant" {\nfor_each = var.modes\ncontent {\nmode = grant.value\n}\n}');
  const error = await errorOf('expected grant.0.mode to be one of ["READ" "WRITE"], got mock01', [], module);
  const values = { vars: {}, explored: { modes } };
  const [cure] = await suggestExactCures(error, values);
  expect(varsOf(applyChanges(values, [cure]))).toEqual({ modes: expected });
});

test.each([
  ['set(string)', ['premium'], true],
  ['set(string)', ['mock1'], false],
  ['map(object({ on = optional(bool) }))', { mock: { on: true } }, true],
  ['map(object({ name = optional(string) }))', { mock: { name: 'mock1' } }, true],
  ['map(object({ name = string }))', { mock: { name: 'mock1' } }, false],
])("a whole other %s in place of %j is another choice of the caller's: %s", async (type, a, isChoice) => {
  const view = await viewOf(variable('a', type, 'null') + resource('r', 'tier = "premium"'), {
    solved: { ...FIRST_VALUES, explored: { a } },
  });
  const sources = [{ role: 'used', assumption: { kind: 'variable', name: 'var.a', value: a } }];
  const error = { view, seed: 0, message: '', diagnostic: {}, sources, expressions: [], gates: [] };
  const cures = await suggestCures(error, { ...FIRST_VALUES, explored: { a } });
  const whole = cures.filter(({ path }) => path.length === 2);
  expect(new Set(whole.map(({ changesShape }) => changesShape))).toEqual(new Set([isChoice]));
});
