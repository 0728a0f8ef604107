import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readGivenState } from '../../src/module/given-state.js';
import { writeTree } from '../helpers/tree.js';

const read = (content) => readGivenState(join(writeTree({ 's.json': content }), 's.json'), 's.json');
const stateOf = (instances, registry = 'registry.terraform.io', version = '1.9.1') =>
  JSON.stringify({
    version: 4,
    terraform_version: version,
    resources: [{ type: 'null_resource', provider: `provider["${registry}/hashicorp/null"]`, instances }],
  });

test('a state in UTF-16 of either byte order is handed on as plain UTF-8', () => {
  const text = stateOf([{ attributes: { id: 'é😀' } }]);
  const wide = Buffer.from(`\ufeff${text}`, 'utf16le');
  for (const bytes of [wide, Buffer.from(wide).swap16()]) expect(Buffer.from(read(bytes).bytes).toString()).toBe(text);
});

test.each([
  ['registry.terraform.io', '1.9.1', { tool: 'terraform', version: '1.9.1' }],
  ['registry.opentofu.org', '1.9.1', { tool: 'tofu', version: '1.9.1' }],
  ['registry.terraform.io', 'no version', undefined],
])('the writer of a state with providers from %s and the version %s', (registry, version, expected) => {
  expect(read(stateOf([], registry, version)).writtenBy).toEqual(expected);
});

test('keys are numbered, however short, unless the code has them', () => {
  const instances = ['x', 'a"b', 'blue', 'ann@example.com'].map((key) => ({
    index_key: key,
    attributes: { tags: { 'Cost-Centre': 1 } },
  }));
  const mask = read(stateOf(instances)).maskerFor('for_each = { blue = 1 }');
  expect(mask('r["x"] r["a\\"b"] r["blue"] r["new"] for ann@example.com, Cost-Centre')).toBe(
    'r["(sensitive 1)"] r["(sensitive 2)"] r["blue"] r["new"] for (sensitive), (sensitive)',
  );
});

// Time is measured in the benchmark. This counts the characters that plain searches read.
test('state-masking-quadratic', () => {
  const includes = String.prototype.includes;
  onTestFinished(() => {
    String.prototype.includes = includes;
  });
  const workFor = (size) => {
    const values = Array.from({ length: size }, (_, index) => `arn:aws:x:${index}-${(index * 7919).toString(36)}-END`);
    const mask = read(stateOf(values.map((id, index) => ({ index_key: `key${index}`, attributes: { id } })))).maskerFor(
      '',
    );
    let searched = 0;
    String.prototype.includes = function (...args) {
      searched += this.length;
      return includes.apply(this, args);
    };
    const masked = values.map((id, index) => mask(`r["new-${index}"] has ${id}, "${id.slice(10)}"`));
    String.prototype.includes = includes;
    expect(masked).toEqual(values.map((_, index) => `r["new-${index}"] has (sensitive), "(sensitive)"`));
    return searched;
  };
  expect(workFor(2000) / workFor(200)).toBeLessThan(12);
});
