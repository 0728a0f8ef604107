import { expect, test } from 'vitest';
import { renderFirstMatrix } from '../../../src/report/commands/init.js';

test('names the folders, and the next command', () => {
  expect(renderFirstMatrix('matrix.yml', ['.', 'examples/a'])).toBe(
    'Wrote matrix.yml, which tests 2 folders: the root folder, examples/a.\nReview it, then run: tfmatrix run\n',
  );
});

test('the command finds a matrix.yml in another folder', () => {
  expect(renderFirstMatrix('../my repo/matrix.yml', ['a'])).toContain(
    "tfmatrix run --config '../my repo/matrix.yml'\n",
  );
});
