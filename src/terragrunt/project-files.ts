import { lstatSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isTerragruntFile, UNIT_FILE } from '../config/units.js';
import { readHclFile, type SourceFile } from '../hcl/read.js';
import { namesIn } from '../support/disk.js';
import { statOf } from '../support/files.js';
import { isInside } from '../support/paths.js';
import { isPrivate, PRIVATE_FOLDER } from '../support/repository.js';

/** What Terragrunt and Terraform leave behind. Neither reads it as a part of a unit. */
export const LEFTOVER = /^\.(terraform|terragrunt-cache|terragrunt-stack)$/;

export interface ProjectScan {
  /** Every file that Terragrunt may read as its own. `path` is absolute. */
  readonly files: readonly SourceFile[];
  /** The folders that the sandbox hides. */
  readonly hidden: readonly string[];
}

/** Follows no link to a folder, nor one to a file outside `top`. */
export function scanProject(top: string): ProjectScan {
  const files: SourceFile[] = [];
  const hidden: string[] = [];
  const visit = (dir: string): void => {
    for (const name of namesIn(dir)) {
      const path = join(dir, name);
      if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) {
        if (PRIVATE_FOLDER.test(name)) hidden.push(path);
        else if (!LEFTOVER.test(name) && name !== 'node_modules') visit(path);
      } else if (isTerragruntFile(name) && isFileOf(top, path)) files.push(readHclFile(path));
    }
  };
  visit(top);
  return { files, hidden };
}

/** Whether a path leads to a file that lies in `top`, and not in one of its private folders. */
export function isFileOf(top: string, path: string): boolean {
  const real = statOf(path)?.isFile() ? realpathSync(path) : undefined;
  return real !== undefined && isInside(top, real) && !isPrivate(top, real);
}

/** The Terragrunt files that one may include or read, going by the names in them. It comes first. */
export function findRelatedFiles(own: SourceFile, all: readonly SourceFile[]): SourceFile[] {
  const related = new Set([own]);
  for (const { text } of related) {
    const isNamed = createNameTest(text, dirname(own.path));
    for (const file of all) if (file.path !== own.path && isNamed(file.path)) related.add(file);
  }
  return [...related];
}

/** Tells whether a text that is rendered for the unit in `dir` may name a Terragrunt file. */
export function createNameTest(text: string, dir: string): (path: string) => boolean {
  const code = text.replace(/^\s*(#|\/\/).*/gm, '');
  const elsewhere = code.replace(/\bfind_in_parent_folders\(\s*"[\w.-]+"\s*\)/g, '');
  const computesName = /(\}|%s|")\.hcl/.test(code);
  return (path) => {
    const name = basename(path);
    if (computesName || elsewhere.includes(name)) return true;
    return isInside(dirname(path), dir) && (name === UNIT_FILE || code.includes(name));
  };
}
