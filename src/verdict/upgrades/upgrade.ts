import type { Side } from '../../config/matrix.js';
import type { Cell } from '../cell/cell.js';

export const UPGRADE_STATUSES = ['clean', 'changes', 'destroys', 'fail', 'untested'] as const;

/** The gravest first. `forget` is what a `removed` block does. */
export const ACTIONS = ['delete', 'replace', 'update', 'forget', 'create', 'move'] as const;

/** What an upgrade does to one resource instance. */
export interface UpgradeChange {
  readonly address: string;
  readonly action: (typeof ACTIONS)[number];
  /** Those that force a replacement, or that an update changes. */
  readonly attributes: readonly string[];
  /** Its address before. */
  readonly from?: string | undefined;
  /** Why it may come from something of ours, or be graver than it shows. */
  readonly doubt?: string | undefined;
}

export const BREAK_KINDS = [
  'variable-removed',
  'variable-required',
  'variable-narrowed',
  'default-changed',
  'output-removed',
  'pin-tightened',
] as const;

/** A change to a module's interface that its callers may notice. */
export interface Break {
  readonly kind: (typeof BREAK_KINDS)[number];
  /** Of the module. */
  readonly dir: string;
  /** The variable, output, tool or provider. */
  readonly name: string;
  readonly message: string;
}

/** What one new side does to what the old side deployed. The fields of a cell are those of the side where it ended. */
export interface Upgrade
  extends Pick<Cell, 'scenario' | 'step' | 'reason' | 'diagnostics' | 'suspects' | 'log' | 'cached' | 'durationMs'> {
  /** From the sides as they were written, so it stays while `latest` moves. */
  readonly id: string;
  /** These three have every version that ran. */
  readonly from: Side;
  readonly via: readonly Side[];
  readonly to: Side;
  readonly status: (typeof UPGRADE_STATUSES)[number];
  readonly changes: readonly UpgradeChange[];
  /** The changes that the old side also shows against itself. */
  readonly leftOut: number;
  readonly breaks: readonly Break[];
  /** `moved` blocks with which a run showed that an object is kept, by module folder. */
  readonly moved: readonly { readonly dir: string; readonly text: string }[];
  /** Where it fails: the releases to apply on the way, with which it does not. */
  readonly stops?: { readonly via: readonly Side[]; readonly status: Upgrade['status'] } | undefined;
  readonly repro: string;
}

export function isDestructive({ action }: Pick<UpgradeChange, 'action'>): boolean {
  return action === 'delete' || action === 'replace';
}

/** `onChanges` is `--fail-on changes`. */
export function turnsRed({ status, breaks }: Upgrade, onChanges: boolean): boolean {
  return status === 'destroys' || status === 'fail' || (onChanges && (status === 'changes' || breaks.length > 0));
}
