import { expect, test } from 'vitest';
import { chooseVersion } from '../../src/providers/choose.js';
import { listing, release } from '../helpers/releases.js';

const address = { host: 'example.com', namespace: 'hashicorp', type: 'aws' };
const VERSIONS = ['2.70.0', '4.0.0', '5.0.0', '6.0.0-beta1'];
const lock = (version) => ({ version, file: '.terraform.lock.hcl', line: 2 });

function choose({ pins = [], at = '1.9.8', lists = { hashicorp: listing(VERSIONS) }, ...more }) {
  const declared = pins.map((constraint, index) => ({ constraint, file: 'main.tf', line: index + 1 }));
  const catalog = lists && { listProvider: async ({ namespace }) => lists[namespace] ?? listing([]) };
  return chooseVersion({ name: 'aws', address, pins: declared, ...more }, release(at), catalog);
}

test.each([
  ['the newest stable one', {}, '5.0.0'],
  ['the newest that all pins admit', { pins: ['>= 2', '< 5'] }, '4.0.0'],
  ['a prerelease that a pin names', { pins: ['6.0.0-beta1'] }, '6.0.0-beta1'],
  ['what a proposal admits', { proposed: '< 5' }, '4.0.0'],
  ['the locked one', { locked: lock('4.0.0') }, '4.0.0'],
  [
    'a listed one, over the lock and a proposal',
    { listed: '2.70.0', locked: lock('4.0.0'), proposed: '> 4' },
    '2.70.0',
  ],
  ['one that 0.11 can speak to', { at: '0.11.14' }, '2.70.0'],
  [
    'a released one that is not at hand',
    { lists: { hashicorp: listing(VERSIONS, { obtainable: ['4.0.0'] }) } },
    '5.0.0',
  ],
  [
    'one at hand when the registry is down',
    { lists: { hashicorp: listing(VERSIONS, { obtainable: ['4.0.0'], official: 'unreachable' }) } },
    '4.0.0',
  ],
])('takes %s', async (_, wanted, version) => {
  expect(await choose(wanted)).toMatchObject({ kind: 'version', version, address });
});

test('a fixed version asks for no list', async () => {
  expect(await choose({ listed: '4.0.0' })).toMatchObject({ listing: null });
});

test('only a release without sources looks in the former namespace', async () => {
  const lists = { 'terraform-providers': listing(['1.0.0']) };
  expect(await choose({ lists, at: '0.12.31' })).toMatchObject({
    version: '1.0.0',
    address: { namespace: 'terraform-providers' },
  });
  expect(await choose({ lists, at: '0.13.7' })).toMatchObject({ kind: 'refused' });
});

test.each([
  [{ pins: ['> 5', '< 4'], lists: null }, /can satisfy/, [1, 2]],
  [{ pins: ['> 1', '< 4'], locked: lock('5.0.0') }, /refuse 5\.0\.0, which \.terraform\.lock\.hcl:2/, [2]],
  [{ pins: ['> 7'] }, /No release/, [1]],
  [{ pins: ['> 3'], at: '0.11.14' }, /for Terraform 0\.11/, [1]],
  [
    {
      address: { ...address, host: 'registry.terraform.io' },
      lists: { hashicorp: listing([], { official: 'unknown' }) },
    },
    /no provider .*hashicorp\/aws/,
    [null],
  ],
])('refuses %j', async (wanted, summary, lines) => {
  expect(await choose(wanted)).toMatchObject({
    kind: 'refused',
    diagnostics: lines.map((line) => ({ severity: 'error', summary: expect.stringMatching(summary), line })),
  });
});

test('"no such provider" from a private registry may mean a missing token', () =>
  expect(choose({ lists: { hashicorp: listing([], { official: 'unknown' }) } })).rejects.toMatchObject({
    code: 'provider-unavailable',
    message: expect.stringContaining('TF_TOKEN_example_com'),
  }));

test('is absent when nobody was asked', async () => {
  for (const lists of [null, { hashicorp: listing([], { official: 'left-out' }) }])
    expect(await choose({ lists })).toEqual({ kind: 'absent' });
});

test.each([
  ['unreachable', VERSIONS, '1.9.8'],
  ['left-out', VERSIONS, '1.9.8'],
  ['unknown', [], '0.12.31'],
])("a list that is %s is our trouble, and not the module's failure", async (official, versions, at) => {
  const chosen = choose({ pins: ['> 7'], at, lists: { hashicorp: listing(versions, { official }) } });
  await expect(chosen).rejects.toMatchObject({ name: 'Trouble', code: 'provider-unavailable' });
});
