import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { projectDir } from '../helpers/environment.js';
import { stored } from './support.js';

const { inputs, outputs } = parse(readFileSync(join(projectDir, 'action.yml'), 'utf8'));
const promised = stored('08f4655/action.json');

test('every input keeps its default, and none is required', () => {
  const entries = Object.entries(inputs);
  expect(Object.fromEntries(entries.map(([name, input]) => [name, input.default]))).toMatchObject(promised.inputs);
  expect(entries.filter(([, { required }]) => required)).toEqual([]);
});

test('every output still has a value', () => {
  expect(promised.outputs.filter((name) => !outputs[name]?.value)).toEqual([]);
});
