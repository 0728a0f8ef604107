import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Invocation } from './measure.js';
import { JOBS, projectDir, writeFiles } from './sides.js';

export const RELEASED = '08f4655';

/** A built checkout of tfmatrix. */
export interface Build {
  readonly name: string;
  readonly dir: string;
  /** The released build has neither exploration nor a flag to turn it off. */
  readonly explores: boolean;
}

export const TODAY: Build = { name: 'today', dir: projectDir, explores: true };

/** The released commit, which is built once and kept in `cache/`. */
export function buildReleased(): Build {
  const dir = join(projectDir, 'cache', `build-${RELEASED}`);
  if (!existsSync(join(dir, 'dist/cli/main.js'))) {
    mkdirSync(dir, { recursive: true });
    unpack(projectDir, RELEASED, dir);
    execFileSync('npm', ['ci'], { cwd: dir, stdio: 'pipe' });
  }
  return { name: RELEASED, dir, explores: false };
}

function unpack(repository: string, commit: string, cwd: string): void {
  execFileSync('sh', ['-c', 'git -C "$1" archive "$2" | tar -x', 'sh', repository, commit], { cwd });
}

/** A public repository at one commit, as a new repository with one commit. `clones` holds each clone under its name. */
export function checkOut(clones: string, repository: string, commit: string): string {
  const dir = writeFiles({});
  unpack(join(clones, basename(repository)), commit, dir);
  return commitAll(dir);
}

export function commitAll(cwd: string): string {
  for (const words of [
    ['init', '--initial-branch', 'main'],
    ['add', '-A'],
    ['commit', '-m', 'base'],
  ])
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...words], { cwd, stdio: 'pipe' });
  return cwd;
}

/** An empty cache of ours, and one of conda's. Remove `dir` to free both. */
export function emptyCaches(): { readonly dir: string; readonly env: Readonly<Record<string, string>> } {
  const dir = writeFiles({});
  return { dir, env: { TFMATRIX_CACHE_DIR: join(dir, 'tfmatrix'), CONDA_PKGS_DIRS: join(dir, 'conda') } };
}

export function commandLine(build: Build, words: readonly string[]): Invocation['words'] {
  return [process.execPath, join(build.dir, 'dist/cli/main.js'), ...words, '--jobs', JOBS];
}
