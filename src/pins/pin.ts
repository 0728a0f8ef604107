import { isTofuFile } from '../hcl/file-names.js';
import type { Position } from '../hcl/syntax.js';
import { quote } from '../support/words.js';
import type { Tool } from '../versions/version.js';

export interface DeclaredPin extends Position {
  readonly constraint: string;
  /** Set for one in OpenTofu's `language` block, which applies only to OpenTofu, in any file. */
  readonly block?: 'language' | undefined;
}

/** A pin as it is written in a file. */
export interface FolderPin extends DeclaredPin {
  /** `core` for `required_version` and a `language` block, else `provider`. */
  readonly kind: 'core' | 'provider';
  /** The provider's name, `required_version` or `opentofu`. */
  readonly name: string;
  /**
   * What an override file must match to replace it: `required_providers`, `provider`, `provider.ALIAS`, `language` or
   * empty.
   */
  readonly slot: string;
  /** The tools that read its file: only OpenTofu reads `x.tofu`, and it then skips `x.tf`. */
  readonly readBy: readonly Tool[];
  readonly override: boolean;
}

/**
 * A local module folder, or one that `modules:` maps a remote module to. Paths are relative to the folder of
 * matrix.yml.
 */
export interface FolderInfo {
  readonly dir: string;
  /** The local folders that it calls. */
  readonly calls: readonly string[];
  /** In the order that Terraform reads them. */
  readonly pins: readonly FolderPin[];
  /** The remote source that `modules:` maps to it. Absent where the scenario calls it by its path. */
  readonly mappedFrom?: string | undefined;
}

/** Pins to judge in place of the declared ones. */
export interface ProposedPins {
  readonly core: string | null;
  readonly providers: Readonly<Record<string, string>>;
}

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
