import { ExtData, encode } from '@msgpack/msgpack';
import { expect, test } from 'vitest';
import { expandFlatmap } from '../../../src/terraform/plan/flatmap.js';
import { decodePlanned } from '../../../src/terraform/plan/msgpack-value.js';
import { UNKNOWN } from '../../../src/terraform/plan/planned.js';
import { takeSnapshot } from '../../../src/terraform/plan/snapshot.js';

const HIDDEN = { sensitive: expect.stringMatching(/^[0-9a-f]{4}$/) };
const unknown = new ExtData(0, Uint8Array.of(0));
const planned = (value) => decodePlanned(encode(value));

function snapshotOf(value, { name = 'x_t.a', sensitivePaths = [], ...masking } = {}) {
  const plan = { resources: [{ name, action: 'create', value, sensitivePaths }], outputs: [], legacy: false };
  return takeSnapshot(plan, { secrets: [], sensitiveNames: new Set(), paths: {}, ...masking });
}

test('hides values by the names on their path', () => {
  const value = { master_password: 'a', env: { API_TOKEN: 'b', clientSecret: 'c' }, pem: ['d'], secretary: 'e' };
  expect(snapshotOf(planned(value), { sensitiveNames: new Set(['pem']) }).values).toEqual({
    'x_t.a.master_password': HIDDEN,
    'x_t.a.env.API_TOKEN': HIDDEN,
    'x_t.a.env.clientSecret': HIDDEN,
    'x_t.a.pem': HIDDEN,
    'x_t.a.secretary': { value: 'e' },
  });
});

test('a secret leaks from no value, map key or instance key', () => {
  const value = { url: 'db://hush&"@host', json: '{"a":"hush\\u0026\\""}', pin: 98765, tags: { 'is-hush&"': 'v' } };
  const snapshot = snapshotOf(planned(value), { name: 'x_t.a["hush&\\""]', secrets: ['hush&"', '98765', ''] });
  expect(JSON.stringify(snapshot)).not.toMatch(/hush|98765/);
  expect(Object.values(snapshot.values)).toEqual([HIDDEN, HIDDEN, { value: 'v' }, HIDDEN]);
});

test('a mark that leads into a set hides the set', () => {
  const sensitivePaths = [
    ['rule', null, 'key'],
    ['names', 'b'],
  ];
  const { values } = snapshotOf(planned({ rule: [{ key: 'a' }], names: ['b'], open: 1 }), { sensitivePaths });
  expect(values).toEqual({ 'x_t.a.rule': HIDDEN, 'x_t.a.names': HIDDEN, 'x_t.a.open': { value: 1 } });
});

test('hidden values differ when their contents do, and not by workspace', () => {
  const hide = (token, dir) => snapshotOf(planned({ token }), { paths: { [dir]: '.' } }).values;
  expect(hide('/one/key', '/one')).toEqual(hide('/two/key', '/two'));
  expect(hide('/one/key', '/one')).not.toEqual(hide('/one/other', '/one'));
});

test('replaces the longest path first, in values and keys', () => {
  const paths = { '/w (1)': 'WORK', '/w (1)/root': '$&' };
  expect(snapshotOf(planned({ files: { '/w (1)/a': '/w (1)/root/b:/w (1)/c' } }), { paths }).values).toEqual({
    'x_t.a.files["WORK/a"]': { value: '$&/b:WORK/c' },
  });
});

test('leaves null attributes out and keeps empty collections', () => {
  expect(snapshotOf(planned({ a: null, block: [{ b: null }], list: [] })).values).toEqual({
    'x_t.a.block[0]': { value: {} },
    'x_t.a.list': { value: [] },
  });
});

test('a list that could be a set with an unknown member is unknown', () => {
  expect(planned(['a', 'b', unknown])).toBe(UNKNOWN);
  expect(planned(['b', 'a', unknown])).toEqual(['b', 'a', UNKNOWN]);
  expect(planned([Buffer.from('["list","string"]'), ['a', unknown]])).toEqual(['a', UNKNOWN]);
});

test.each([
  ['blocks', { 'l.#': '1', 'l.0.m.%': '1', 'l.0.m.a.b': 'v' }, [{ m: { 'a.b': 'v' } }]],
  ['a set of strings', { 'l.#': '2', 'l.111': 'b', 'l.222': 'a' }, ['a', 'b']],
  ['a set of one block', { 'l.#': '1', 'l.~111.port': '22' }, [{ port: '22' }]],
  ['a set of blocks, whose order is lost', { 'l.#': '2', 'l.111.port': '22', 'l.222.port': '80' }, unknown],
  ['a computed size', { 'l.%': UNKNOWN }, unknown],
  ['an empty list', { 'l.#': '0' }, []],
])('expands a flatmap of %s', (_, flat, expected) => {
  expect(expandFlatmap(Object.entries(flat))).toEqual(planned({ l: expected }));
});
