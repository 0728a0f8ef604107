import { existsSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';

/** No cell sees these. `.git` may hold a token, and our cache holds other projects' modules and results. */
export const PRIVATE_FOLDER = /^(\.git|tfmatrix-v\d+)$/;

/** The top of the git repository that a folder lies in. */
export function repositoryOf(dir: string): string | undefined {
  if (existsSync(join(dir, '.git'))) return dir;
  return dirname(dir) === dir ? undefined : repositoryOf(dirname(dir));
}

/** Whether a real path beneath `top` lies in a private folder. */
export function isPrivate(top: string, path: string): boolean {
  return relative(top, path)
    .split(sep)
    .some((name) => PRIVATE_FOLDER.test(name));
}
