import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { matrixJsonSchema } from '../../src/config/json-schema.js';
import { FULL, load } from './support.js';

const isValid = new Ajv({ allowUnionTypes: true }).compile(matrixJsonSchema());

test.each([
  [FULL, true],
  ['', true],
  ['x-anchors: [1]\nterraform: 1.10\nvars:\nscenarios: { path: ., x-note: a, env: A, expect: { tofu: 1 } }', true],
  ['providers: { "*": { mode: mock } }\nmocks: { data.a_b: { when: { a: 1 }, values: { b: 2 } } }', true],
  ['terrafrom: 1.5', false],
  ['version: 2', false],
  ['scenarios: [{ name: a }]', false],
  ['providers: { aws: { mode: fake } }', false],
  ['mocks: { aws_vpc.main: {} }', false],
  ['scenarios: [{ path: ., files: { /a: b } }]', false],
])('agrees with the loader (%#)', async (config, valid) => {
  const loaded = await load(config).catch(() => undefined);
  expect([isValid(parse(config)), loaded !== undefined]).toEqual([valid, valid]);
});

test('describes its keys', () => {
  expect(JSON.stringify(matrixJsonSchema())).toContain('"description":"A folder or a glob');
});
