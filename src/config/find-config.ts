import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

export const CONFIG_NAMES = ['matrix.yml', 'matrix.yaml'] as const;

/** The nearest matrix.yml or matrix.yaml, from `cwd` up to the repository root. */
export function findConfig(cwd: string): string | undefined {
  for (let dir = resolve(cwd); ; dir = dirname(dir)) {
    const found = CONFIG_NAMES.map((name) => join(dir, name)).find((path) => existsSync(path));
    if (found || existsSync(join(dir, '.git')) || dirname(dir) === dir) return found;
  }
}
