import { describe, expect, test } from 'vitest';
import { scanHcl } from '../../../../src/hcl/scan.js';
import { findAssumed } from '../../../../src/providers/mock/grpc/stored/assumed.js';
import { isIgnored } from '../../../../src/providers/mock/grpc/stored/ignored.js';
import { packOrigin, unpackOrigin, updateOrigin } from '../../../../src/providers/mock/grpc/stored/origin.js';
import { restate } from '../../../../src/providers/mock/grpc/stored/other-plan.js';
import { listSettings } from '../../../../src/providers/mock/grpc/stored/settings.js';
import { UNKNOWN } from '../../../../src/support/wire/cty-msgpack.js';

const attribute = (type, computed = true) => ({ type, computed, optional: true, sensitive: false });
const settingOf = (type, views, computed = true) =>
  listSettings(
    { attributes: { a: attribute(type, computed) }, blocks: {} },
    Object.fromEntries(Object.entries(views).map(([view, a]) => [view, { a }])),
  )[0];
const MOCKED = { oldConfig: null, oldPlanned: UNKNOWN };
/** The SHA-1 of "echo hello". */
const HASH = '2e26648e784ec7a0cf4d08534ddda41df35f1a30';

describe('a stored value is an assumption', () => {
  test.each([
    ['bool', false, false, true],
    ['number', 0, 20, 21],
    ['string', '', '7.0', '7.1'],
    [['set', 'string'], [], [], ['other']],
  ])('where the new side sets a %j that we mocked', (type, stored, config, differing) =>
    expect(findAssumed(settingOf(type, { ...MOCKED, stored, config, planned: config }), false)).toMatchObject({
      source: 'cloud',
      matching: config,
      differing,
    }),
  );

  test('where the new provider stops computing it', () => {
    const views = { ...MOCKED, stored: '', config: null, planned: '', written: '' };
    expect(findAssumed(settingOf('string', views, false), true)).toMatchObject({ differing: 'other' });
    expect(findAssumed(settingOf('string', views, true), true)).toBeUndefined();
  });

  test.each([
    ['a hash of the argument', { stored: HASH }, true, 'refresh'],
    ["the old provider's form of the same argument", { stored: 'ECHO', oldConfig: 'echo hello' }, true, 'refresh'],
    ['a hash of another argument', { stored: HASH, config: 'echo bye', planned: 'echo bye' }, true, undefined],
    ['a hash that the same provider wrote', { stored: HASH }, false, undefined],
  ])('or not, where it is %s', (_, views, isRefreshed, source) => {
    const all = { config: 'echo hello', planned: 'echo hello', written: views.stored, ...views };
    expect(findAssumed(settingOf('string', all), isRefreshed)?.source).toBe(source);
  });

  test.each([
    ['the module wrote it', { oldConfig: false, oldPlanned: false }],
    ["it is in the user's state", {}],
    ["it is the old provider's default", { oldConfig: null, oldPlanned: false }],
  ])('never where %s', (_, old) =>
    expect(
      findAssumed(settingOf('bool', { ...old, stored: false, config: true, planned: true }), false),
    ).toBeUndefined(),
  );
});

test('the blocks of a set are paired by what they have in common', () => {
  const block = { attributes: { name: attribute('string', false), on: attribute('bool') }, blocks: {} };
  const disks = (...items) => ({ disk: items.map(([name, on]) => ({ name, on })) });
  const settings = listSettings(
    { attributes: {}, blocks: { disk: { nesting: 'set', block } } },
    { stored: disks(['a', false], ['b', false]), config: disks(['b', true], ['a', null]), planned: undefined },
  );
  expect(settings.filter(({ config }) => config === true)).toMatchObject([
    { name: 'disk.on', path: ['disk', 1, 'on'], configPath: ['disk', 0, 'on'] },
  ]);
});

test.each([
  ['no change', { a: 2, b: 1 }, { a: 2, b: 1 }, { a: 1, b: 1 }],
  ["only the module's change", { a: 2, b: 1 }, { a: 2, b: 3 }, { a: 1, b: 3 }],
  ['a change to the value that we stored', { a: 2, b: 1 }, { a: 1, b: 1 }, { a: 2, b: 1 }],
])('a plan over other stored values gives Terraform %s', (_, other, planned, expected) =>
  expect(restate({ a: 1, b: 1 }, other, planned, ['object', { a: 'number', b: 'number' }])).toEqual(expected),
);

test("an origin leaves the provider's own bytes as they were, and outlasts an update", () => {
  const own = Buffer.from('{"schema_version":"1"}');
  const origin = { config: { a: null, b: null }, planned: { a: UNKNOWN, b: UNKNOWN } };
  const unpacked = unpackOrigin(packOrigin(own, origin));
  expect([Buffer.from(unpacked.own), unpackOrigin(own)]).toEqual([own, { own, origin: undefined }]);
  const { planned } = updateOrigin(unpacked.origin, { config: { a: null, b: 1 }, planned: { a: 0, b: 1 } });
  expect(planned).toMatchObject({ a: { type: 0 }, b: 1 });
});

test.each([
  [['lifecycle { ignore_changes = [a] }', ''], true],
  [['lifecycle { ignore_changes = all }'], true],
  [['lifecycle { ignore_changes = [ab] }'], false],
  [['lifecycle { ignore_changes = [a] }', 'a = false'], false],
])('an argument of the resources %j is ignored: %s', (bodies, expected) => {
  const { blocks } = scanHcl('main.tf', bodies.map((body) => `resource "t" "r" {\n${body}\n}`).join('\n'));
  expect(isIgnored(settingOf('bool', { stored: false, config: false, planned: false }), blocks)).toBe(expected);
});
