import { dirname, relative } from 'node:path';
import type { Scenario } from '../config/matrix.js';
import { isAutoVarFile } from '../hcl/file-names.js';
import { namesIn } from '../support/disk.js';
import { EXAMPLE_FOLDERS, liesIn } from '../support/folder-names.js';
import { repositoryOf } from '../support/repository.js';
import { backendsOf } from './backends.js';
import type { ModuleTree } from './tree.js';

/**
 * Whether a folder is deployed as it is, and not called by other modules. Nobody passes a root the values that its
 * files leave out, so we may not either.
 */
export function isRootModule({ dir, varFiles }: Scenario, { root }: ModuleTree, baseDir: string): boolean {
  const hasVarFiles = varFiles.length > 0 || namesIn(dir).some(isAutoVarFile);
  return root.unit !== undefined || hasVarFiles || backendsOf(root.files).length > 0 || isExample(dir, baseDir);
}

export function isExample(dir: string, baseDir: string): boolean {
  // Outside git, an example may be run from its own folder, and then only the names just above it tell.
  const top = repositoryOf(dir) ?? (dir === baseDir ? dirname(dirname(dir)) : baseDir);
  return liesIn(EXAMPLE_FOLDERS, relative(top, dir));
}
