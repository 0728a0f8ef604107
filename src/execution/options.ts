import type { CatalogOptions } from '../install/types.js';
import type { ProposedPins } from '../model/scenario.js';
import type { SandboxMode } from '../support/sandbox.js';

/** The choices that shape every job of a run. */
export interface ExecutionOptions extends CatalogOptions {
  readonly keepPins: boolean;
  readonly proposed: ProposedPins;
  readonly jobs: number;
  /** For each step. */
  readonly timeoutMs: number;
  readonly sandbox: SandboxMode;
  /** Why one is required, as words that follow "a sandbox is required". */
  readonly sandboxCause: string;
  /** Whether `--trust-config` was given, which lets Terragrunt render a unit with no sandbox. */
  readonly rendersUnconfined?: boolean;
  /** The run starts from a state of the user's, so nothing that rests on its values is stored. */
  readonly isPrivate?: boolean;
  /** False runs every job again, and replaces what was stored. */
  readonly reuse: boolean;
}
