import { existsSync } from 'node:fs';
import { basename, dirname, relative } from 'node:path';
import { listStackMembers, membersOf, STACK_FILE, UNIT_FILE } from '../../config/units.js';
import { isConfigFile } from '../../hcl/file-names.js';
import { scanHcl } from '../../hcl/scan.js';
import type { BaseFolder } from '../../model/base.js';
import type { Repository } from '../../module/checkout.js';
import { namesIn } from '../../support/disk.js';
import { isInside } from '../../support/paths.js';

/**
 * The folders under `baseDir` that have gained their first Terraform file since a commit, or lost their last.
 * A unit that a Terragrunt stack has gained or lost is among them, as `FOLDER:NAME`. */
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
  const folders = [...touched].sort().flatMap((path): BaseFolder[] => {
    const isThere = namesIn(path).some(isCode);
    return isThere === before.has(path)
      ? []
      : [{ dir: relative(baseDir, path) || '.', state: isThere ? 'new' : 'deleted' }];
  });
  const stacks = changed.filter(
    (path) => basename(path) === STACK_FILE && before.has(dirname(path)) && existsSync(path),
  );
  const members = stacks.map(async (path): Promise<BaseFolder[]> => {
    const old = membersOf(scanHcl(path, await repository.readAt(commit, path)));
    const now = listStackMembers(dirname(path));
    return [...now.filter((name) => !old.includes(name)), ...old.filter((name) => !now.includes(name))].map((name) => ({
      dir: `${relative(baseDir, dirname(path)) || '.'}:${name}`,
      state: now.includes(name) ? 'new' : 'deleted',
    }));
  });
  return [...folders, ...(await Promise.all(members)).flat()];
}

function isCode(name: string): boolean {
  return isConfigFile(name) || name === UNIT_FILE || name === STACK_FILE;
}
