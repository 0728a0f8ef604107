import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { projectDir } from '../helpers/environment.js';
import { BREAKS } from './breaks.mjs';

test('the text of each break is found exactly once', () => {
  const countOf = ({ file, text }) => readFileSync(join(projectDir, 'src', file), 'utf8').split(text).length - 1;
  expect(BREAKS.filter((some) => countOf(some) !== 1)).toEqual([]);
});
