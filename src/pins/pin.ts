import { isTofuFile } from '../hcl/file-names.js';
import type { DeclaredPin, FolderInfo } from '../model/scenario.js';
import { quote } from '../support/words.js';

/** Whether a core pin is OpenTofu's own, and not one that it takes from Terraform. */
export function isTofuPin({ file, block }: Pick<DeclaredPin, 'file' | 'block'>): boolean {
  return block !== undefined || isTofuFile(file);
}

export function citePin({ constraint, file, line }: DeclaredPin): string {
  return `${quote(constraint)} (${file}:${line})`;
}

/** A root folder, and every local module that it reaches. */
export interface PinnedTree {
  readonly dir: string;
  readonly folders: readonly FolderInfo[];
}
