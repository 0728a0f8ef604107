import { execFileSync } from 'node:child_process';
import { basename, join } from 'node:path';
import { temporaryDir } from './environment.js';

export const clones = process.env.TFMATRIX_TEST_CLONES;

export const NO_CLONES = 'set TFMATRIX_TEST_CLONES to a folder with clones of the public modules';

/** A public repository at one commit, in a temporary folder. */
export function checkOut(repo, commit) {
  const cwd = temporaryDir();
  execFileSync('sh', ['-c', 'git -C "$1" archive "$2" | tar -x', 'sh', join(clones, basename(repo)), commit], { cwd });
  return cwd;
}
