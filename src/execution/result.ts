import type { FunctionCall } from '../model/diagnostic.js';
import type { Reason } from '../model/parts.js';
import type { CommandRecord, MisfitPart, MockFacts, PhaseRecord } from '../model/record.js';
import type { StepOutput } from '../terraform/steps/step.js';
import type { Supplied } from './job.js';

/** A command as it ran: its diagnostics are not yet placed in the module's blocks, nor traced. */
export type StepResult = StepOutput & Pick<CommandRecord, 'step' | 'uses' | 'check'>;

/** What the steps of a phase did. This is all that the result cache holds, and the engine makes the record from it. */
export interface PhaseResult extends Pick<PhaseRecord, 'unchecked' | 'plan' | 'log' | 'durationMs'> {
  /** Every command that ran, in order. */
  readonly steps: readonly StepResult[];
  readonly skipped: PhaseRecord['skippedProvisioners'];
  readonly misfits: readonly MisfitPart[];
  /** By the name of each mocked provider. */
  readonly mocks: Readonly<Record<string, MockFacts>>;
  /** Also those that go into an attribute which a schema marks sensitive. */
  readonly sensitiveVariables?: readonly string[];
  readonly sandboxed: boolean;
}

/** What came of a job. */
export interface JobResult {
  /** These two go by phase, as far as the job got. */
  readonly supplied: readonly Supplied[];
  readonly phases: readonly PhaseResult[];
  /** The calls, in its first phase's code, of functions that the binary lacks. */
  readonly unknownFunctions?: readonly FunctionCall[] | undefined;
  /** What kept the job from running, or from running to its end. */
  readonly trouble: Reason | null;
  /** How often it ran. A result from the cache has 0. */
  readonly runs: number;
}

export function troubleOf(phases: readonly PhaseResult[]): Reason | null {
  return phases.flatMap(({ steps }) => steps.at(-1)?.trouble ?? [])[0] ?? null;
}
