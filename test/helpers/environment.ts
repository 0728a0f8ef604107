import { accessSync, constants, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const projectDir = fileURLToPath(new URL('../..', import.meta.url)).replace(/\/$/, '');

/** Real binaries are downloaded once, into the project's cache, and shared by all tests. */
export const sharedCacheDir = process.env.TFMATRIX_TEST_CACHE ?? join(projectDir, 'cache');

export function findProgram(name) {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((dir) => join(dir, name))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

/** With a conda client at hand the tests aim nothing at the release sites, unless TFMATRIX_TEST_SOURCE says so. */
export const testSource =
  process.env.TFMATRIX_TEST_SOURCE ?? (['micromamba', 'mamba', 'conda'].some(findProgram) ? 'conda-forge' : 'official');

/** A folder that is removed when the current test ends. */
export function temporaryDir() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'tfm-test-')));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}
