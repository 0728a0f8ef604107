import { readFileSync, realpathSync } from 'node:fs';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { loadMatrix, matrixJsonSchema } from '../../src/index.js';
import { fixture, stored } from './support.js';

const FILES = [
  ['413294e', 'project', 'matrix.yml'],
  ['413294e', 'project', 'selectors.yml'],
  ['08f4655', 'features', 'matrix.yml'],
];

test.each(FILES)('of %s, %s/%s loads to what it did', async (build, dir, config) => {
  const cwd = realpathSync(fixture(dir));
  const loaded = stored(`${build}/loaded.json`);
  const matrix = JSON.parse(JSON.stringify(await loadMatrix({ cwd, config })).replaceAll(cwd, '<project>'));
  expect(matrix).toMatchObject(loaded[config]);
  // A new field may join these, but no new entry.
  const maps = ({ vars, flagVars, files, modules, providers }) => [
    vars,
    flagVars,
    files,
    modules,
    Object.keys(providers),
  ];
  expect(matrix.scenarios.map(maps)).toEqual(loaded[config].scenarios.map(maps));
});

test.each(FILES)("of %s, the editors' schema accepts %s/%s", (_, dir, config) => {
  const validate = new Ajv({ strict: false }).compile(matrixJsonSchema());
  validate(parse(readFileSync(fixture(dir, config), 'utf8'), { merge: true }));
  expect(validate.errors).toBeNull();
});
