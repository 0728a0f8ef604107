import type { ErrorTrace } from '../model/assumption.js';
import type { Step } from '../model/names.js';
import type { JobRecord, PhaseRecord, RecordedDiagnostic } from '../model/record.js';
import { endingOf } from '../terraform/steps/ending.js';
import { isSameStep } from '../terraform/steps/step.js';

/** An error, which in a record always has a trace. */
export type TracedDiagnostic = RecordedDiagnostic & { readonly trace: ErrorTrace };

/** The command that ended a phase, with its errors. */
export interface FailedCommand {
  readonly step: Step;
  readonly status: 'fail' | 'crash';
  readonly errors: readonly TracedDiagnostic[];
}

/** Undefined where the phase succeeded, never started, or had trouble. */
export function failedCommandOf({ commands }: PhaseRecord): FailedCommand | undefined {
  const last = commands.at(-1);
  if (!last || last.trouble || endingOf(last) === 'succeeded') return undefined;
  // On 0.11 a step that fails may run again with unknown values. If that fails too, the first errors are the real ones.
  const first = commands.find((command) => endingOf(command) !== 'succeeded') ?? last;
  return {
    step: first.step,
    status: endingOf(first) === 'crashed' ? 'crash' : 'fail',
    errors: first.diagnostics.filter((diagnostic): diagnostic is TracedDiagnostic => diagnostic.trace !== undefined),
  };
}

/** Whether a phase ran a step, and that step succeeded. */
export function getsPast({ commands }: PhaseRecord, step: Step): boolean {
  const last = commands.findLast((command) => isSameStep(command.step, step));
  return last !== undefined && !last.trouble && endingOf(last) === 'succeeded';
}

/** The errors of a job that some assumption reaches, in any of its phases. */
export function reachedErrorsOf({ phases }: JobRecord): TracedDiagnostic[] {
  return phases
    .flatMap((phase) => failedCommandOf(phase)?.errors ?? [])
    .filter(({ trace }) => trace.reachedBy.length > 0);
}

/** The names of the providers whose blocks hold a job's errors, or feed them. */
export function providersOfErrors({ phases }: JobRecord): Set<string> {
  return new Set(
    phases.flatMap((phase) => failedCommandOf(phase)?.errors ?? []).flatMap(({ trace }) => trace.providers),
  );
}
