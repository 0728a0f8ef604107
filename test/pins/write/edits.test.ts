import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyPatch } from 'diff';
import { expect, test } from 'vitest';
import { planPinChange } from '../../../src/commands/pin-edits.js';
import { applyPinEdits } from '../../../src/pins/write/edits.js';
import { UsageError } from '../../../src/support/errors.js';
import { writeTree } from '../../helpers/tree.js';
import { folder, observe, scenario } from '../../verdict/fixtures.js';
import { plan, WITHOUT_PIN } from './support.js';

const pinned = (constraint) => `terraform {\n  required_version = "${constraint}"\n}\n`;
const read = (dir, file) => readFileSync(join(dir, file), 'utf8');

const planned = (files, more) =>
  Object.fromEntries(plan(writeTree(files), more).map(({ file, after }) => [file, after]));

test("a language block is rewritten as OpenTofu's pin, and never as Terraform's", () => {
  const both = (terraform, tofu) => `${pinned(terraform)}language {\n  compatible_with { opentofu = "${tofu}" }\n}\n`;
  const files = { 'main.tf': both('>= 1.0', '>= 1.13') };
  expect(planned(files, { subject: 'tofu', constraint: '>= 1.12' })).toEqual({ 'main.tf': both('>= 1.0', '>= 1.12') });
  expect(planned(files, { constraint: '>= 1.5' })).toEqual({ 'main.tf': both('>= 1.5', '>= 1.13') });
});

test('only the constraint strings change, in the folder and in the modules that it calls', () => {
  const root = '\uFEFF# required_version = "0.1"\r\nterraform {\r\n\trequired_version   = "~> 0.13.0" # why\r\n}';
  const latin = Buffer.from(`# caf\xe9\n${pinned('~> 0.13.0')}`, 'latin1');
  const json = '{"terraform": [{"required_version": "~> 0.13.0"}]}';
  const others = { 'c/main.tf': '', 'unused/v.tf': pinned('0.1'), 'main.tofu': pinned('0.1') };
  const dir = writeTree({ 'main.tf': root, 'a/v.tf': latin, 'b/v.tf.json': json, ...others });
  chmodSync(join(dir, 'main.tf'), 0o775);
  const edits = plan(dir, { calls: ['a', 'b', 'c'] });
  expect(edits.map(({ file }) => file)).toEqual(['main.tf', 'a/v.tf', 'b/v.tf.json']);
  for (const { before, after, diff } of edits) expect(applyPatch(before, diff)).toBe(after);
  applyPinEdits(edits);
  expect(read(dir, 'main.tf')).toBe(root.replace('~> 0.13.0', '>= 1.5'));
  expect(readFileSync(join(dir, 'a/v.tf'), 'latin1')).toBe(`# caf\xe9\n${pinned('>= 1.5')}`);
  expect(read(dir, 'b/v.tf.json')).toBe(json.replace('~> 0.13.0', '>= 1.5'));
  expect(statSync(join(dir, 'main.tf')).mode & 0o777).toBe(0o775);
  expect(plan(dir, { calls: ['a', 'b', 'c'] })).toEqual([]);
});

test('a file shared through a symlink is written once, and the link stays', () => {
  const dir = writeTree({ 'v.tf': pinned('0.1'), 'a/main.tf': '' });
  symlinkSync('../v.tf', join(dir, 'a/v.tf'));
  const edits = plan(dir, { calls: ['a'] });
  applyPinEdits(edits);
  expect([edits.length, read(dir, 'a/v.tf'), lstatSync(join(dir, 'a/v.tf')).isSymbolicLink()]).toEqual([
    1,
    pinned('>= 1.5'),
    true,
  ]);
});

test('a root with no pin gets one, in its terraform block if it has one', () => {
  expect(WITHOUT_PIN.slice(0, 4).map((files) => planned(files))).toEqual([
    { 'versions.tf': pinned('>= 1.5') },
    { 'versions.tf': `# nothing yet\n\n${pinned('>= 1.5')}` },
    { 'main.tf': 'terraform { # settings\r\n    required_version = ">= 1.5"\r\n    backend "local" {}\r\n}\r\n' },
    { 'main.tf': pinned('>= 1.5').trim() },
  ]);
});

test('a provider is pinned under any local name, and only where it has an entry', () => {
  const entry = (version) =>
    `terraform {\n  required_providers {\n    k = {${version} source = "hashicorp/kubernetes" }\n    aws = "1.0"\n  }\n}\n`;
  const block = (version) => `provider "k" { version = "${version}" }\n`;
  const more = { subject: 'kubernetes' };
  const wanted = entry(' version = ">= 1.5",');
  expect(planned({ 'v.tf': entry(' version = "1.0",') + block('1.0') }, more)).toEqual({
    'v.tf': wanted + block('>= 1.5'),
  });
  expect(planned({ 'v.tf': entry('') }, more)).toEqual({ 'v.tf': wanted });
  expect(() => planned({ 'v.tf': pinned('1.0') }, more)).toThrow(/no required_providers entry for kubernetes/);
});

test('OpenTofu gets a .tofu pin that hides no .tf file, unless a .tf pin would narrow it', () => {
  const more = { subject: 'tofu', constraint: '>= 1.9' };
  expect(planned({ 'v.tf': pinned('1.0'), 'v.tofu': pinned('1.0') }, more)).toEqual({ 'v.tofu': pinned('>= 1.9') });
  expect(planned({ 'versions.tf': pinned('>= 1.0') }, more)).toEqual({ 'versions-tofu.tofu': pinned('>= 1.9') });
  expect(() => planned({ 'main.tf': `${pinned('>= 1.10')}locals {}` }, more)).toThrow(
    /still obey ">= 1.10" \(main.tf:2\)/,
  );
});

test.each([
  [/v\.tf:2: required_version is not a plain string/, 'terraform {\n  required_version = var.v\n}', {}],
  [/v\.tf:\d.*No pin was written/, 'terraform {\n  required_version = "1.0\n', {}],
  [/~= is no operator/, pinned('1.0'), { constraint: '~= 1' }],
])('it refuses with %s', (message, text, more) => {
  expect(() => planned({ 'v.tf': text }, more)).toThrow(message);
});

test('nothing is written when a file changed meanwhile, or when one write fails', () => {
  const dir = writeTree({ 'v.tf': pinned('0.1'), 'a/v.tf': pinned('0.1') });
  const edits = plan(dir, { calls: ['a'] });
  const unwritable = { ...edits[1], before: null, path: join(dir, 'absent/v.tf') };
  expect(() => applyPinEdits([...edits, unwritable])).toThrow(UsageError);
  expect([read(dir, 'v.tf'), read(dir, 'a/v.tf')]).toEqual([pinned('0.1'), pinned('0.1')]);
  writeFileSync(join(dir, 'a/v.tf'), pinned('0.2'));
  expect(() => applyPinEdits(edits)).toThrow(/a\/v\.tf changed after it was read/);
  expect(read(dir, 'v.tf')).toBe(pinned('0.1'));
});

test('the pins of several subjects in one file are written together', () => {
  const text = (core, aws, tls) =>
    `terraform {\n${core}  required_providers {\n    aws = { version = "${aws}" }\n    tls = { version = "${tls}" }\n  }\n}\n`;
  const baseDir = writeTree({ 'main.tf': text('', '>= 1', '>= 2') });
  const pins = Object.entries({ terraform: '>= 1.5.7', aws: '>= 5.83.0', tls: '< 4.0.0' }).map(
    ([subject, suggested]) => ({
      dir: '.',
      subject,
      suggested,
      declared: [],
    }),
  );
  const report = { ...observe([scenario('m', [folder('.')])], []), pins };
  const { edits } = planPinChange({ report, dir: '.', baseDir, subjects: pins.map(({ subject }) => subject) });
  expect(edits).toMatchObject([
    { before: text('', '>= 1', '>= 2'), diff: expect.stringContaining('+  required_version') },
  ]);
  applyPinEdits(edits);
  expect(readFileSync(join(baseDir, 'main.tf'), 'utf8')).toBe(
    text('  required_version = ">= 1.5.7"\n', '>= 5.83.0', '< 4.0.0'),
  );
});
