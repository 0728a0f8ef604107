import type { PinVerdict } from '../versions/core-constraint.js';
import type { Tool } from '../versions/version.js';

export const STEPS = ['init', 'validate', 'plan'] as const;
export type Step = (typeof STEPS)[number];

export const SOURCES = ['installed', 'official', 'conda-forge'] as const;
export type SourceName = (typeof SOURCES)[number];

export const PROVIDER_MODES = ['real', 'mock', 'inferred'] as const;
export type ProviderMode = (typeof PROVIDER_MODES)[number];

export const STATUSES = ['pass', 'fail', 'crash', 'untested', 'not-applicable'] as const;
export type Status = (typeof STATUSES)[number];

export const REASON_CODES = [
  /** No source has the release, or the selector matched none. The only code that --allow-missing excuses. */
  'unavailable',
  'provider-unavailable',
  'module-unavailable',
  /** A source has the file, but fetching it failed. */
  'download',
  /** A bad signature or checksum. */
  'verification',
  'needs-input',
  /** The error may come from an inferred schema. */
  'inference',
  'mock-fault',
  'timeout',
  'interrupted',
  /** Left out by --fail-fast. */
  'skipped',
  /** The machine: a full disk, a read-only cache, a process killed from outside. */
  'system',
  /** For `not-applicable`: the release and the provider share no plugin protocol. */
  'protocol',
  'internal',
] as const;
export type ReasonCode = (typeof REASON_CODES)[number];

export interface Reason {
  readonly code: ReasonCode;
  readonly message: string;
}

export interface Diagnostic {
  readonly severity: 'error' | 'warning';
  readonly summary: string;
  readonly detail: string;
  /** Relative to the folder of matrix.yml. A file of a remote module reads `SOURCE//PATH`. */
  readonly file: string | null;
  readonly line: number | null;
}

/** An invented input that a failure may come from. */
export interface Suspect {
  readonly kind: 'variable' | 'unset' | 'mock' | 'file';
  /** `var.name`, `data.aws_ami.id`, or the file's path. */
  readonly name: string;
  /** The lines that would supply it, to go under the scenario in matrix.yml. */
  readonly yaml: string;
}

export interface CellProvider {
  /** Null for an inferred provider, and for one that could not be resolved. */
  readonly version: string | null;
  readonly mode: ProviderMode;
  /** Whether the version comes from a version list (the provider axis) and not from the module's pins. */
  readonly listed: boolean;
  readonly source: SourceName | null;
  readonly sha256: string | null;
}

/** One scenario on one binary with one set of provider versions. */
export interface Cell {
  /** Stable across runs: `scenario/terraform@1.5.7`, then `/aws@5.1.0` for each listed provider. */
  readonly id: string;
  readonly scenario: string;
  readonly tool: Tool;
  readonly selector: string;
  /** Null where the selector matched nothing. */
  readonly version: string | null;
  readonly source: SourceName | null;
  /** Of the binary that ran. */
  readonly sha256: string | null;
  readonly providers: Readonly<Record<string, CellProvider>>;
  readonly status: Status;
  /** The last step that ran. */
  readonly step: Step | null;
  readonly pin: PinVerdict;
  /** Whose pins shut this cell out: its tool, listed providers, or both. */
  readonly excludedBy: readonly string[];
  /** The local folders that hold its errors. Empty unless a step failed. */
  readonly errorDirs: readonly string[];
  /** It failed as an `expect` entry says. */
  readonly expected: boolean;
  /** The error text of an `expect` entry that covers this cell and was not met (empty for "any error"). */
  readonly unmetExpect: string | null;
  readonly reason: Reason | null;
  readonly diagnostics: readonly Diagnostic[];
  readonly suspects: readonly Suspect[];
  /** Managed resources in the plan; null without a plan. */
  readonly resources: number | null;
  readonly cached: boolean;
  readonly durationMs: number;
  /** The commands and the end of their output, with secrets masked. */
  readonly log: string;
  /** The `tfmatrix repro` command for this cell, quoted for a POSIX shell. Null without a version. */
  readonly repro: string | null;
}

export function isFailure(cell: Pick<Cell, 'status'>): boolean {
  return cell.status === 'fail' || cell.status === 'crash';
}

/** Whether Terraform gave a verdict on the cell. */
export function hasVerdict(cell: Pick<Cell, 'status'>): boolean {
  return cell.status === 'pass' || isFailure(cell);
}
