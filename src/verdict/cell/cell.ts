import type { PlanKind } from '../../config/matrix.js';
import type { SourceName } from '../../install/types.js';
import type { PlannedCell } from '../../matrix/planned-cell.js';
import type { Coverage } from '../../module/coverage.js';
import type { FunctionCall } from '../../module/function-calls.js';
import type { CellProvider } from '../../providers/resolve.js';
import type { Reason } from '../../support/reason.js';
import type { Diagnostic } from '../../terraform/diagnostics.js';
import type { Step, TestRun } from '../../terraform/steps/step.js';
import type { PinVerdict } from '../../versions/constraint.js';

export const STATUSES = ['pass', 'fail', 'crash', 'untested', 'not-applicable'] as const;
export type Status = (typeof STATUSES)[number];

/** An invented input that a failure may come from. */
export interface Suspect {
  readonly kind: 'variable' | 'unset' | 'mock' | 'file';
  /** `var.name`, `data.aws_ami.id`, or the file's path. */
  readonly name: string;
  /** The lines that would supply it, to go under the scenario in matrix.yml. */
  readonly yaml: string;
}

/** One scenario on one binary with one set of provider versions. */
export interface Cell extends Omit<PlannedCell, 'providers'> {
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
  /** For a failure: the tool or providers whose version it counts against. Empty where no run shows one. */
  readonly blame?: readonly string[] | undefined;
  /** It failed as an `expect` entry says. */
  readonly expected: boolean;
  /** The error text of an `expect` entry that covers this cell and was not met (empty for "any error"). */
  readonly unmetExpect: string | null;
  readonly reason: Reason | null;
  readonly diagnostics: readonly Diagnostic[];
  readonly suspects: readonly Suspect[];
  /** The backend, remote states or test files that the release did not check. Absent where no check was due. */
  readonly unchecked?: readonly string[] | undefined;
  /** Each `run` block of its test files. Absent where none was run. */
  readonly tests?: readonly TestRun[] | undefined;
  /** Why its test files were not run although that was asked for: `has no test command`. */
  readonly testsSkipped?: string | undefined;
  /** Calls of functions that its release lacks. Absent where there are none. */
  readonly unknownFunctions?: readonly FunctionCall[] | undefined;
  /** Managed resources in the plan; null without a plan. */
  readonly resources: number | null;
  /** Null without a plan. */
  readonly coverage?: Coverage | null | undefined;
  /** Its tool or listed providers, where `latest` chose their version: no newer one could be had. */
  readonly latest?: readonly string[] | undefined;
  /** Whether it ran in a sandbox. Absent where nothing ran. */
  readonly sandboxed?: boolean | undefined;
  readonly cached: boolean;
  readonly durationMs: number;
  /** The commands and the end of their output, with secrets masked. */
  readonly log: string;
  /** The `tfmatrix repro` command for this cell, quoted for a POSIX shell. Null without a version. */
  readonly repro: string | null;
}

export const QUESTIONS = ['floor', 'blame', 'repeat', 'mocks', 'inputs'] as const;

/** A job that tfmatrix added to settle a question. Every provider whose version it chose counts as listed. */
export interface Probe extends Cell {
  /** Whether the providers' floors pass, which version cures a failure, whether it repeats, whether a mock fits, or whether other inputs plan. */
  readonly asks: (typeof QUESTIONS)[number];
  /** The id of the cell or probe that raised the question. */
  readonly of: string;
  /** By provider: the floor that could not be had, and that this probe's version stood in for. */
  readonly standsInFor: Readonly<Record<string, string>>;
}

export function isFailure(cell: Pick<Cell, 'status'>): boolean {
  return cell.status === 'fail' || cell.status === 'crash';
}

/** Whether Terraform gave a verdict on the cell. */
export function hasVerdict(cell: Pick<Cell, 'status'>): boolean {
  return cell.status === 'pass' || isFailure(cell);
}

/** A report of 0.1.0, or a cell that did not plan, has only the mode to go by. */
export function planKindOf({ plan, mode }: CellProvider): PlanKind {
  return plan ?? (mode === 'real' ? 'real' : 'faked');
}
