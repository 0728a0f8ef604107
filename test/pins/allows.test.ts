import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { answeringDirs, checkConstraints, effectivePins, ownPins, proposedConstraints } from '../../src/pins/allows.js';
import { describeFolders } from '../../src/pins/read.js';
import { treeOf } from '../helpers/module-tree.js';
import { casesDir, RECORDED } from '../helpers/recorded.js';
import { release } from '../helpers/releases.js';
import { folder } from '../verdict/fixtures.js';

const MODERN = release('1.9.8');
const constraintsOf = (pins) => pins.map(({ constraint }) => constraint);

test.each(['override-required-version', 'required-version-in-two-files', 'tofu-own-required-version'])(
  'the pins of %s admit the releases that were recorded to pass',
  async (name) => {
    const dir = join(casesDir, name);
    const files = Object.fromEntries(readdirSync(dir).map((file) => [file, readFileSync(join(dir, file))]));
    const folders = describeFolders(await treeOf(files));
    const admits = (at) =>
      checkConstraints(constraintsOf(effectivePins(folders, '.', at.tool, at)), at.tool, at.version, at) === 'allows';
    const binaries = Object.keys(RECORDED[name]);
    expect(binaries).toHaveLength(27);
    expect(binaries.filter((binary) => admits(release(binary)))).toEqual(
      binaries.filter((binary) => RECORDED[name][binary].result === 'pass'),
    );
  },
);

test.each([
  ['0.11.14', ['override']],
  ['0.12.31', ['first', 'second', 'override']],
  ['0.13.7', ['override']],
  ['tofu@1.12.0', ['tofu']],
])('%s enforces %j', (text, expected) => {
  const at = release(text);
  const override = { constraint: 'override', file: 'override.tf', override: true };
  const pins = ['first', 'second', { constraint: 'tofu', file: 'a.tofu' }, override];
  expect(constraintsOf(ownPins(folder('.', pins), at.tool, at))).toEqual(expected);
});

test.each([
  ['1.15.5', ['1.1']],
  ['tofu@1.7.3', ['1.1', '1.2', '1.3']],
  ['tofu@1.11.5', ['1.2', '1.3', '1.5']],
  ['tofu@1.12.0', ['1.2', '1.3', '1.4', '1.5']],
])('beside language blocks, %s enforces %j', async (text, expected) => {
  const pinned = (constraint) => `terraform {\n  required_version = "${constraint}"\n}\n`;
  const tree = await treeOf({
    'a.tf': `${pinned('1.1')}language {\n  compatible_with {\n    opentofu = "1.2"\n    other = "9"\n  }\n}\n`,
    'b.tf.json': '{"language": {"compatible_with": {"opentofu": "1.3"}}}',
    'c.tofu': pinned('1.4'),
    'override.tofu': pinned('1.5'),
  });
  const at = release(text);
  expect(constraintsOf(effectivePins(describeFolders(tree), '.', at.tool, at))).toEqual(expected);
});

test("an override replaces a provider's pin only in its own slot", () => {
  const pins = [
    { name: 'aws', slot: 'required_providers', constraint: 'kept' },
    { name: 'aws', slot: 'provider', constraint: 'replaced' },
    { name: 'tls', slot: 'provider', constraint: 'other' },
    { name: 'aws', slot: 'provider', constraint: 'override', file: 'override.tf', override: true },
  ];
  expect(constraintsOf(ownPins(folder('.', pins), 'aws', MODERN))).toEqual(['kept', 'override']);
});

const FOLDERS = [
  folder('root', [], ['a', 'b']),
  folder('a', ['pin a'], ['leaf']),
  folder('b', [], ['leaf']),
  folder('leaf', [], ['deep']),
  folder('deep', ['pin deep']),
];

test.each([
  ['root', ['pin a', 'pin deep'], ['root']],
  ['b', ['pin deep'], ['root']],
  ['leaf', ['pin deep'], ['a', 'root']],
  ['deep', ['pin deep'], ['deep']],
])('%s is bound by %j, and %j answer for it', (dir, pins, answering) => {
  expect(constraintsOf(effectivePins(FOLDERS, dir, 'terraform', MODERN))).toEqual(pins);
  expect(answeringDirs(FOLDERS, dir, 'terraform', MODERN)).toEqual(answering);
});

test.each([
  [[], 'terraform', 'allows'],
  [['>= 1', '< 2'], 'terraform', 'allows'],
  [['>= 1', '< 1.5'], 'terraform', 'excludes'],
  [['< 1.5', 'one'], 'terraform', 'malformed'],
  [['~> 1.9'], 'aws', 'allows'],
  [['~> 1.8.0'], 'aws', 'excludes'],
])('%j on %s 1.9.8: %s', (constraints, subject, verdict) => {
  expect(checkConstraints(constraints, subject, '1.9.8', MODERN)).toBe(verdict);
});

test.each([
  ['>= 1', 'terraform', '1.9.8', ['>= 1']],
  [null, 'terraform', '1.9.8', undefined],
  ['>= 1', 'tofu', 'tofu@1.12.0', []],
  ['>= 1', 'aws', '1.9.8', ['~> 5']],
  ['>= 1', 'constructor', '1.9.8', undefined],
])('with --pin %s, %s on %s is proposed %j', (core, subject, at, expected) => {
  expect(proposedConstraints({ core, providers: { aws: '~> 5' } }, subject, release(at))).toEqual(expected);
});
