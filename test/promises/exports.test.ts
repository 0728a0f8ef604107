import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as library from '../../src/index.js';
import { projectDir } from '../helpers/environment.js';
import { stored } from './support.js';

test('every export is still there', () => {
  const kinds = Object.fromEntries(Object.entries(library).map(([name, value]) => [name, typeof value]));
  expect(kinds).toMatchObject(stored('08f4655/exports.json'));
});

test('the package keeps its entry points', () => {
  expect(JSON.parse(readFileSync(join(projectDir, 'package.json'), 'utf8'))).toMatchObject({
    bin: { tfmatrix: 'dist/cli/main.js' },
    exports: {
      '.': { types: './dist/index.d.ts', default: './dist/index.js' },
      './schemas/*': './schemas/*',
      './package.json': './package.json',
    },
  });
});

test('errors keep their class, name and code', async () => {
  const error = await library.loadMatrix({ cwd: projectDir, config: 'absent.yml' }).catch((error) => error);
  expect([error instanceof library.UsageError, error.name]).toEqual([true, 'UsageError']);
  expect(new library.Trouble('timeout', 'slow')).toMatchObject({ name: 'Trouble', code: 'timeout', message: 'slow' });
});
