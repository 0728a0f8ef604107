import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Budget } from '../../../src/inputs/explore/budget.js';
import { SetChooser } from '../../../src/inputs/explore/choose-set.js';
import { FUNCTIONS } from '../../../src/inputs/explore/functions.js';
import { UNKNOWN } from '../../../src/inputs/explore/value.js';
import { matching } from '../../../src/inputs/matching.js';
import { forAll } from '../../helpers/property.js';
import { predictorOf, viewOf } from './support.js';

/** Locals that are each made from the one before, which `#` stands for. The last is `local.last`. */
function chain(length, first, next) {
  const locals = Array.from({ length }, (_, index) => `l${index + 1} = ${next.replaceAll('#', `local.l${index}`)}`);
  return `locals {\nl0 = ${first}\n${locals.join('\n')}\nlast = local.l${length}\n}\n`;
}
const nested = (depth, inner, wrapper) =>
  Array.from({ length: depth }).reduce((text) => wrapper.replace('#', () => text), inner);
const only = (text) => `locals {\nlast = ${text}\n}\n`;
const GATED = 'variable "on" { default = false }\nresource "a_b" "c" { count = var.on ? 1 : 0 }\n';
const FIRST = { goal: 'blocks', fixed: [], working: [{}], planned: [], spent: [], avoided: [] };
const chooseIn = async (text) => (await SetChooser.create(await viewOf(text), 0, [])).choose(FIRST);

test.each([
  ['a long chain of locals', chain(1000, '1', 'abs(#)')],
  ['deep expressions that read each other', chain(20, '1', nested(190, '#', 'abs(#)'))],
  ['deep templates that read each other', chain(20, '1', nested(90, '#', '"a${#}"'))],
  ['a text that doubles', chain(60, '"a"', '"${#}${#}"')],
  ['a list that doubles', chain(60, '[1]', 'concat(#, #)')],
  ['a tree that doubles', chain(60, '[1]', 'flatten([[#], [#]])')],
  ['a text that is squared', chain(9, '"aa"', 'replace(#, "a", #)')],
  ['a separator that is squared', chain(9, '"aaa"', 'join(#, split("", #))')],
  ['locals that read each other', 'locals {\na = local.last\nlast = local.a\n}\n'],
  ['a huge range', only('range(1e15)')],
  ['a huge count', `resource "a_b" "huge" { count = 1e15 }\n${only('a_b.huge')}`],
  ['a huge product', only(`setproduct(${'range(200), '.repeat(30)})`)],
  ['nested loops', only(nested(30, '1', 'length([for v in range(200) : #])'))],
  ['a huge pattern', only(`regex("(${'a'.repeat(100)}){1000}", "a")`)],
])('%s is unknown, and the rest of the module is explored', async (_, text) => {
  expect((await predictorOf(text))('local.last')).toBe(UNKNOWN);
  expect((await chooseIn(text + GATED)).vars).toEqual({ on: true });
});

test.each([
  ['locals that are read in very many ways', chain(40, '1', 'max(#, #)'), 1],
  ['nested tries that all fail', only(`can(${nested(100, '[][0]', 'try(#)')})`), false],
  ['a pattern that backtracks', only(`can(regex("^(a|a)*(a*)*b$", "${'a'.repeat(500)}"))`), false],
  ['a value that is nested ever deeper', chain(100, '1', '[#]').replace('local.l100\n', 'length(local.l100)\n'), 1],
])('%s are worked out', async (_, text, value) => {
  expect((await predictorOf(text))('local.last')).toBe(value);
});

test('nested dynamic blocks, and defaults that multiply, leave the module explored', async () => {
  const blocks = nested(40, 'a = 1', 'dynamic "d" {\nfor_each = [1, 2, 3]\ncontent {\n#\n}\n}');
  const type = nested(30, 'string', 'list(object({ a = optional(#, [{}, {}, {}]) }))');
  const text = `${GATED}variable "v" {\ntype = ${type}\ndefault = [{}]\n}\nresource "a_b" "d" {\nv = var.v\n${blocks}\n}\n`;
  expect((await chooseIn(text)).vars).toEqual({ on: true });
});

test('`__proto__` is a name like any other', async () => {
  const text = 'variable "a" { default = {} }\nresource "a_b" "c" { count = try(var.a.__proto__.on, false) ? 1 : 0 }';
  expect(JSON.stringify((await chooseIn(text)).vars)).toBe('{"a":{"__proto__":{"on":true}}}');
  expect({}.on).toBeUndefined();
});

test("a module's steps run out, however cheap each expression is", () => {
  const budget = new Budget(2);
  const allowed = [1, 2, 3].map(() => [budget.enter(), budget.leave()][0]);
  expect(allowed).toEqual([true, true, false]);
});

test('no text is generated for a pattern whose repeats multiply', () => {
  expect(matching(nested(40, 'a', '(#)+'))).toEqual([]);
});

test('no expression crashes a prediction or a choice, whatever its types are', async () => {
  const names = [...Object.keys(FUNCTIONS).filter((name) => /^\w/.test(name)), 'lookup', 'try', 'can', 'regex'];
  const { expression } = fc.letrec((tie) => {
    const part = tie('expression');
    const shapes = [
      'A[B]',
      'A ? B : A',
      '(A == B)',
      '(A < B)',
      '(A + B)',
      '(A || B)',
      '[A, B]',
      '{ (A) = B }',
      'A[*]',
      '"${A}-"',
      '{ for k, v in A : B => v }',
      'merge(A...)',
      'contains(keys(A), B)',
    ];
    return {
      expression: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom('null', '1', '-1.5', '"a"', 'true', '[]', '[a.b]', '{ toString = 1 }', 'var.a', 'var.b', 'a.b'),
        fc.tuple(fc.constantFrom(...names), fc.array(part, { maxLength: 3 })).map(([name, args]) => `${name}(${args})`),
        fc
          .tuple(fc.constantFrom(...shapes), part, part)
          .map(([shape, A, B]) => shape.replace(/[AB]/g, (some) => ({ A, B })[some])),
      ),
    };
  });
  const variables = 'variable "a" { default = {} }\nvariable "b" {\ntype = list(string)\ndefault = []\n}\n';
  const predict = await predictorOf(variables);
  forAll(fc.array(expression, { minLength: 20 }), (texts) => expect(() => texts.map(predict)).not.toThrow());
  const gates = fc.sample(expression, { seed: 1, numRuns: 600 });
  const blocks = gates.map((gate, index) => `resource "a_b" "r${index}" {\ncount = ${gate}\n}\n`);
  expect((await chooseIn(variables + blocks.join('') + GATED)).vars.on).toBe(true);
});
