import type { Tool } from '../versions/version.js';

export interface Position {
  readonly file: string;
  readonly line: number;
}

export interface DeclaredPin extends Position {
  readonly constraint: string;
}

/** A pin as it stands in a file. */
export interface FolderPin extends DeclaredPin {
  /** `core` for `required_version`, else `provider`. */
  readonly kind: 'core' | 'provider';
  /** The provider's name, or `required_version`. */
  readonly name: string;
  /** What an override file must match to replace it: `required_providers`, `provider`, `provider.ALIAS` or empty. */
  readonly slot: string;
  /** The tools that read its file: only OpenTofu reads `x.tofu`, and it then skips `x.tf`. */
  readonly readBy: readonly Tool[];
  readonly override: boolean;
}

/** A local module folder. Paths are relative to the folder of matrix.yml. */
export interface FolderInfo {
  readonly dir: string;
  /** The local folders that it calls. */
  readonly calls: readonly string[];
  /** In the order that Terraform reads them. */
  readonly pins: readonly FolderPin[];
}

/** A documented change that shows only at apply, and the place in a module that it hits. */
export interface Hazard extends Position {
  readonly scenario: string;
  readonly id: string;
  /** A constraint on Terraform releases. */
  readonly affects: string;
  readonly message: string;
  /** Where the change is documented. */
  readonly source: string;
}

/** What the report keeps of a scenario: enough to judge its pins again without its files. */
export interface ScenarioInfo {
  readonly name: string;
  readonly dir: string;
  /** The scenario's own folder first, then every local module that it reaches. */
  readonly folders: readonly FolderInfo[];
  /** A hash of its files and inputs. */
  readonly digest: string;
  /** Required variables that were given a made-up value. */
  readonly madeUp: readonly string[];
  /** What was pointed at local state, and so not checked: `backend "s3"`, `cloud`, `terraform_remote_state`. */
  readonly redirected: readonly string[];
  readonly declaresResources: boolean;
  /** Every hazard in its files, whether or not the run crosses that release. */
  readonly hazards: readonly Hazard[];
}
