import { expect, test } from 'vitest';
import { findForcingValues, findNewDefaults, indexValues } from '../../src/engine/upgrades/plan-values.js';
import { fingerprint } from '../../src/terraform/plan/masking.js';

const ADDRESS = 'module.m["a.b"].t.r["x].y"]';
const UNKNOWN = { unknown: true };
const SECRET = { sensitive: 'abcd' };
const planOf = (leaves, address = ADDRESS) =>
  indexValues({
    legacy: false,
    values: Object.fromEntries(
      Object.entries(leaves).map(([name, leaf]) => [
        `${address}.${name}`,
        typeof leaf === 'object' && !Array.isArray(leaf) ? leaf : { value: leaf },
      ]),
    ),
  });

test.each([
  ['a changed value', { a: 1, ab: 1 }, { a: 2, ab: 2 }, [{ attribute: 'a', before: 1, after: 2 }]],
  ['one that was unset', { id: UNKNOWN }, { a: 2 }, [{ attribute: 'a', before: null, after: 2 }]],
  ['one from the cloud', { a: UNKNOWN }, { 'a[0].b': 2 }, [{ attribute: 'a[0].b', after: 2 }]],
  ['one that is not known yet', { a: 1 }, { a: UNKNOWN }, [{ attribute: 'a', before: 1 }]],
  ['a block that was absent', { a: [] }, { 'a[0].b': 2 }, [{ attribute: 'a[0].b', before: null, after: 2 }]],
  ['no part that stays', { 'a.b': 1, 'a.c': UNKNOWN }, { 'a.b': 1, 'a.c': UNKNOWN }, []],
  ['no part of an old secret', { a: SECRET }, { 'a.b': 1 }, []],
  ['no part of a new secret', { 'a.b': 1 }, { a: SECRET }, []],
])('a replacement shows %s', (_, old, now, values) =>
  expect(findForcingValues({ address: ADDRESS, forcedBy: ['a'] }, planOf(now), planOf(old))).toEqual(values),
);

test('a replacement shows nothing where the plan does not say what forces it', () =>
  expect(findForcingValues({ address: ADDRESS, attributes: ['a'] }, planOf({ a: 2 }), planOf({ a: 1 }))).toEqual([]));

test('a replacement shows only the nested attribute that forces it, also after a move', () => {
  const change = { address: ADDRESS, from: 't.old', attributes: ['a'], forcedBy: ['a.b'] };
  const old = planOf({ 'a[0].b': 1, 'a[0].c': 1 }, 't.old');
  expect(findForcingValues(change, planOf({ 'a[0].b': 2, 'a[0].c': 2 }), old)).toEqual([
    { attribute: 'a[0].b', before: 1, after: 2 },
  ]);
});

test.each([
  ['gets it', {}, 20, [], 1],
  ['had it before', { 'a[0].b': 20 }, 20, [], 0],
  ['sets another value', {}, 30, [], 0],
  ['has it masked', {}, SECRET, [], 0],
  ['is new', {}, 20, [{ address: ADDRESS, action: 'create' }], 0],
])('a new default, for an object that %s', (_, old, value, changes, count) => {
  const addedDefaults = [{ type: 't', attribute: 'a.b', fingerprint: fingerprint('20') }];
  const phase = { providers: [{ mock: { addedDefaults } }] };
  expect(findNewDefaults(phase, changes, planOf({ 'a[0].b': value }), planOf(old))).toEqual(
    Array(count).fill({ address: ADDRESS, attribute: 'a[0].b', value: 20 }),
  );
});
