import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { disarm } from '../../src/execution/provisioners/disarm.js';
import { applyEdits, originalLine } from '../../src/hcl/edit.js';
import { blocksOf, constantOf } from '../../src/hcl/query.js';
import { scanHcl } from '../../src/hcl/scan.js';
import { forAll } from '../helpers/property.js';

const steer = () => ({ interpreter: () => ['record'], bastion: () => ({ bastion_host: 'ours' }) });
const resource = (body) => `resource "a" "b" {\n${body}\n}\n`;

function disarmed(text, { name = 'main.tf', others = [], legacy = false } = {}) {
  const file = scanHcl(name, text);
  const result = disarm(file, [file, ...others.map((other) => scanHcl('override.tf', other))], legacy, steer);
  return result && { ...result, file: scanHcl(name, applyEdits(text, result.edits)) };
}
const valuesOf = ({ attributes }) => Object.fromEntries(attributes.map(({ name, value }) => [name, constantOf(value)]));
const provisionersIn = ({ file }) => file.blocks.flatMap((block) => blocksOf(block, 'provisioner'));
const connectionIn = (result) => valuesOf(provisionersIn(result)[0].blocks[0]);

test("a local-exec gets our interpreter in place of its own, and the module's folder", () => {
  const result = disarmed(
    resource('provisioner "local-exec" {\ncommand = "x"\ninterpreter = [\n"sh"]\nworking_dir = var.a\n}'),
  );
  expect(valuesOf(provisionersIn(result)[0])).toEqual({ command: 'x', interpreter: ['record'], working_dir: '.' });
});

test("a connection leads to our bastion, and needs none of the resource's keys, from whichever file", () => {
  const remote = 'provisioner "remote-exec" { inline = [] }';
  const inherited = 'connection {\nhost = "a"\nprivate_key = file("k")\nproxy_host = "p"\n}';
  const steered = { private_key: '', proxy_host: '', bastion_host: 'ours' };
  expect(connectionIn(disarmed(resource(`${inherited}\n${remote}`)))).toEqual(steered);
  expect(connectionIn(disarmed(resource(remote), { others: [resource(inherited)] }))).toEqual(steered);
  expect(connectionIn(disarmed(resource(remote)))).toEqual({ host: '', bastion_host: 'ours' });
  expect(connectionIn(disarmed(resource(remote), { legacy: true }))).toEqual({ bastion_host: 'ours' });
  const own = disarmed(resource('provisioner "file" {\nconnection = { Bastion_Host = "theirs" }\n}'), { legacy: true });
  expect(constantOf(provisionersIn(own)[0].attributes[0].value)).toEqual({ Bastion_Host: 'ours' });
});

test('JSON stays JSON, in a removed block too', () => {
  const provisioner = [{ 'local-exec': {} }, { file: { connection: { host: 'a' } } }, { chef: { a: 1 } }];
  const { file, skipped } = disarmed(JSON.stringify({ removed: [{ provisioner }] }), { name: 'a.tf.json' });
  expect(JSON.parse(file.text).removed[0].provisioner).toEqual([
    { 'local-exec': { interpreter: ['record'] } },
    { file: { connection: { host: 'a', bastion_host: 'ours' } } },
    { chef: [] },
  ]);
  expect(skipped).toEqual([{ line: 1, why: 'it is a chef provisioner' }]);
});

test.each(['type = "winrm"', 'type = var.kind', 'target_platform = "windows"'])('with %s it is taken out', (line) => {
  const result = disarmed(resource(`connection {\n${line}\n}\nprovisioner "file" {\n}`));
  expect([provisionersIn(result), result.skipped.length]).toEqual([[], 1]);
});

describe('nothing is vouched for in a file with', () => {
  test.each([
    ['a provisioner as an argument', resource('provisioner = [{ local-exec = { command = "x" } }]')],
    ['one among the labels', 'resource "a" "b" "provisioner" "local-exec" { command = "x" }'],
    ['one in a nested resource', 'resource {\na {\nb {\nprovisioner "local-exec" {}\n}\n}\n}'],
    ['one with no label', resource('provisioner {\nlocal-exec { command = "x" }\n}')],
    ['what looks like one inside a text', 'locals {\na = <<T\nprovisioner "local-exec" {\nT\n}'],
    ['a syntax error', `${resource('provisioner "local-exec" {}')}}`],
  ])('%s', (_, text) => expect(disarmed(text)).toBeNull());
});

test('the word alone is no provisioner, and its case is no hiding place', () => {
  const harmless = `# provisioner "local-exec" {\n${resource('tags = { Provisioner = "terraform" }\nstorage_provisioner = "ebs"')}`;
  expect(disarmed(harmless).edits).toEqual([]);
  expect(disarmed('Resource "a" "b" {\nPROVISIONER local-exec {}\n}').file.text).toContain('interpreter');
});

test('every line of the module is traced back to its own number', () => {
  const piece = fc.constantFrom(
    'provisioner "local-exec" { command = "x" }',
    'provisioner "local-exec" {\ninterpreter = [\n"a",\n]\nMARK = 1\n}',
    'provisioner "file" {\nconnection {\nMARK = 1\n}\nMARK = 1\n}',
    'provisioner "chef" {\n\n}',
    'MARK = 1',
  );
  forAll(fc.array(piece), (pieces) => {
    const text = resource(pieces.join('\n'))
      .split('\n')
      .map((line, index) => line.replace('MARK', `line${index + 1}`))
      .join('\n');
    const { edits, file } = disarmed(text);
    for (const [index, line] of file.text.split('\n').entries())
      if (line.startsWith('line')) expect(`line${originalLine(text, edits, index + 1)} = 1`).toBe(line);
  });
});
