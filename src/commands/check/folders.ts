import { basename, dirname, relative } from 'node:path';
import { hasTerraformFiles } from '../../config/folders.js';
import { isConfigFile } from '../../hcl/file-names.js';
import type { BaseFolder } from '../../model/base.js';
import type { Repository } from '../../module/checkout.js';
import { isInside } from '../../support/paths.js';

/** The folders under `baseDir` that have gained their first Terraform file since a commit, or lost their last. */
export async function findNewAndDeleted(
  repository: Repository,
  commit: string,
  changed: readonly string[],
  baseDir: string,
): Promise<BaseFolder[]> {
  const foldersOf = (paths: readonly string[]): Set<string> =>
    new Set(paths.filter((path) => isConfigFile(basename(path)) && isInside(baseDir, path)).map(dirname));
  const touched = foldersOf(changed);
  const before = touched.size > 0 ? foldersOf(await repository.listAt(commit)) : touched;
  return [...touched].sort().flatMap((path): BaseFolder[] => {
    const isThere = hasTerraformFiles(path);
    return isThere === before.has(path)
      ? []
      : [{ dir: relative(baseDir, path) || '.', state: isThere ? 'new' : 'deleted' }];
  });
}
