import { expect, test } from 'vitest';
import { readExpression } from '../../src/inputs/expression-hints.js';
import { matching } from '../../src/inputs/matching.js';
import { readMessage } from '../../src/inputs/message-hints.js';
import { partsOf } from '../../src/inputs/slot.js';
import { applyChanges } from '../../src/model/values.js';
import { writeAdvice } from '../../src/report/advice.js';
import { treeOf } from '../helpers/module-tree.js';

const slot = (value, type = 'string') => ({
  path: ['vars', 'a'],
  base: value,
  owner: 'var',
  providers: [],
  name: 'a',
  type,
  value,
  seed: 0,
});
const first = (hints, some) => hints.flatMap((hint) => hint.values(some))[0];

test.each([
  ['contains(local.tiers, lower(var.a))', slot('mock'), 'gold'],
  ['contains(keys(local.sizes), var.a)', slot('mock'), 's'],
  ['local.sizes[var.a]', slot('mock'), 's'],
  ['"x" == var.a', slot('mock'), 'x'],
  ['var.a > 10', slot(1, 'number'), 11],
  ['length(var.a) <= 3', slot('mock'), 'moc'],
  ['length(var.a) == 2', slot(['x'], ['list', 'string']), ['x', 'x1']],
  ['startswith(var.a, "sg-")', slot('mock'), 'sg-mock'],
  ['cidrhost(var.a, 1)', slot('mock'), '10.0.0.0/16'],
  ['keys(var.a)', slot(['x'], 'dynamic'), { mock: 'x' }],
  ['var.a.port', slot('mock', 'dynamic'), { port: 443 }],
])('%s asks of its variable', async (text, some, value) => {
  const { root } = await treeOf({ 'main.tf': 'locals {\n tiers = ["gold"]\n sizes = { s = var.b }\n}' });
  expect(
    first(
      readExpression(text, root).filter(({ subject }) => subject === 'a'),
      some,
    ),
  ).toEqual(value);
});

test.each([
  ['expected type to be one of ["gp2" "io1"], got mock', slot('mock'), 'gp2'],
  ['Attribute a value must be one of: ["x y" "z"], got: "mock"', slot('mock'), 'x y'],
  ['Valid Values: [customer aws ]', slot('mock'), 'customer'],
  ['expected a to be in the range (60 - 1209600), got 1', slot(1, 'number'), 60],
  ['"name" cannot be longer than 3 characters', slot('mock'), 'moc'],
  [
    'Expected a Server ID that matched: > /subscriptions/1/servers/x However',
    slot('mock'),
    '/subscriptions/1/servers/x',
  ],
  ['"schema" is not a JSON array: json: cannot unmarshal object', slot('{}'), '[]'],
  ['"a": one of `a,b` must be specified', slot('mock'), undefined],
])('%s', async (message, some, value) => expect(first(await readMessage(message), some)).toEqual(value));

test.each([
  '^[a-z][a-z0-9-]{2,62}$',
  '^arn:aws:iam::\\d{12}:role/.+$',
  '^gs://',
  '^(25[0-5]|1?\\d?\\d)(\\.\\d{1,3}){3}$',
])('a text is made for %s', (pattern) => expect(matching(pattern)[0]).toMatch(new RegExp(pattern)));

test.each(['((a{999}){999}){999}', '(', 'a{99999999}'])('none is made for %s', (pattern) =>
  expect(matching(pattern)).toEqual([]),
);

test('each part of a value can be changed alone, an optional attribute and a key too', () => {
  const type = ['map', ['object', { n: ['set', 'string'], o: 'bool' }, ['o']]];
  const changed = partsOf(slot({ k: { n: ['x', 'y'] } }, type)).map(
    (part) => applyChanges({ vars: {} }, [{ ...part, value: '!' }]).vars.a,
  );
  expect(changed).toEqual([
    '!',
    { k: '!' },
    { k: { n: '!' } },
    { k: { n: ['!'] } },
    { k: { n: ['x', 'y'], o: '!' } },
    { '!': { n: ['x', 'y'] } },
  ]);
});

test('advice names each key once', () => {
  const suspects = [
    'mocks:\n  data.t: { "a": { "b": 1 } }',
    'vars:\n  v: 1',
    'mocks:\n  data.t: { "a": { "c": 2 } }',
    'vars:\n  v: 1',
  ].map((yaml) => ({ yaml }));
  expect(writeAdvice('a #1', suspects)).toBe(
    'scenarios:\n  - path: "a #1"\n    mocks:\n      data.t: { "a": { "b": 1, "c": 2 } }\n    vars:\n      v: 1',
  );
});
