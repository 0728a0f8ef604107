import type { Position } from '../hcl/syntax.js';
import type { FunctionCall } from '../module/function-calls.js';
import type { MisfitPart } from '../providers/mock/rules.js';
import type { MockFacts } from '../providers/mock/types.js';
import type { Reason } from '../support/reason.js';
import type { PlanSnapshot } from '../terraform/plan/plan-snapshot.js';
import type { Step, StepOutput, StepUses } from '../terraform/steps/step.js';
import type { Job, Supplied } from './job.js';

/** Its diagnostics have the user's paths, and no secrets. */
export interface StepFacts extends StepOutput {
  readonly step: Step;
  readonly uses: StepUses;
  /** For a command that checked something for its step: what. The errors of our making are left out, and its exit code is as without them. */
  readonly check?: string;
}

/** What the steps of a phase did. This is all that the result cache holds. */
export interface PhaseFacts {
  /** Every command that ran, in order. */
  readonly steps: readonly StepFacts[];
  /** Of what the working copy keeps from `init`, what the release did not check. Absent where no check was due. */
  readonly unchecked?: readonly string[] | undefined;
  /** After an apply, with its outputs and what its provisioners would have done. */
  readonly plan: PlanSnapshot | null;
  /** The provisioners that could not be steered, and were left out. */
  readonly skipped: readonly (Position & { readonly why: string })[];
  readonly misfits: readonly MisfitPart[];
  /** By the name of each mocked provider. */
  readonly mocks: Readonly<Record<string, MockFacts>>;
  /** Also those that go into an attribute which a schema marks sensitive. */
  readonly sensitiveVariables?: readonly string[];
  readonly sandboxed: boolean;
  readonly log: string;
  readonly durationMs: number;
}

/** What a job recorded, with no opinion. */
export interface JobFacts<Ran extends Job = Job> {
  readonly job: Ran;
  /** These two go by phase, as far as the job got. */
  readonly supplied: readonly Supplied[];
  readonly phases: readonly PhaseFacts[];
  /** The calls, in its first phase's code, of functions that the binary lacks. */
  readonly unknownFunctions?: readonly FunctionCall[] | undefined;
  /** What kept the job from running, or from running to its end. */
  readonly trouble: Reason | null;
  /** How often it ran. Facts from the cache have 0. */
  readonly runs: number;
}

export function troubleOf(phases: readonly PhaseFacts[]): Reason | null {
  return phases.flatMap(({ steps }) => steps.at(-1)?.trouble ?? [])[0] ?? null;
}
