import { basename, dirname, relative } from 'node:path';
import { STACK_FILE, UNIT_FILE } from '../../config/units.js';
import { isConfigFile } from '../../hcl/file-names.js';
import type { BaseFolder } from '../../model/base.js';
import type { Repository } from '../../module/checkout.js';
import { namesIn } from '../../support/disk.js';
import { isInside } from '../../support/paths.js';

/** The folders under `baseDir` that have gained their first Terraform file since a commit, or lost their last. */
export async function findNewAndDeleted(
  repository: Repository,
  commit: string,
  changed: readonly string[],
  baseDir: string,
): Promise<BaseFolder[]> {
  const foldersOf = (paths: readonly string[]): Set<string> =>
    new Set(paths.filter((path) => isCode(basename(path)) && isInside(baseDir, path)).map(dirname));
  const touched = foldersOf(changed);
  const before = touched.size > 0 ? foldersOf(await repository.listAt(commit)) : touched;
  return [...touched].sort().flatMap((path): BaseFolder[] => {
    const isThere = namesIn(path).some(isCode);
    return isThere === before.has(path)
      ? []
      : [{ dir: relative(baseDir, path) || '.', state: isThere ? 'new' : 'deleted' }];
  });
}

function isCode(name: string): boolean {
  return isConfigFile(name) || name === UNIT_FILE || name === STACK_FILE;
}
