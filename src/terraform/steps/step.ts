import type { Step } from '../../model/names.js';
import { STEPS } from '../../model/names.js';
import type { PlanSnapshot } from '../../model/plan.js';
import type { CommandRecord, StepUses } from '../../model/record.js';
import type { Capabilities } from '../capabilities.js';
import type { RawDiagnostic } from '../diagnostics.js';
import type { Masking } from '../plan/masking.js';
import type { Printed } from './printed.js';

/** Every other step needs it. Nothing runs providers yet, so a module that cannot be installed fails here. */
export const FIRST_STEP = STEPS[0];

export interface StepContext {
  readonly capabilities: Capabilities;
  /** A person is reading the output, so the command prints Terraform's own text and not JSON. */
  readonly isWatched: boolean;
  readonly pluginDir: string;
  readonly planFile: string;
  readonly stateFile: string;
  readonly ephemeralVariables: readonly string[];
  /** The resource types whose schema is inferred, so that their arguments have no type. */
  readonly inferredTypes: readonly string[];
  /** From `--var`. All other values come from `*.auto.tfvars` files, which every command reads. */
  readonly flagVars: Readonly<Record<string, string>>;
}

/** One Terraform command. */
export interface StepDefinition {
  readonly name: Step;
  arguments(context: StepContext): string[];
  uses(capabilities: Capabilities): StepUses;
  /** When it succeeds, what the working copy hid from it is checked too. A refusal is then this step's failure. */
  readonly hasChecks?: boolean;
  /** It needs `prevent_destroy` lifted, since a module that sets it is not broken. */
  readonly destroys?: boolean;
  /** The same command without output that is only wanted for coverage. It runs if this one crashes or prints too much. */
  readonly quieter?: StepDefinition;
  /** The address of the object that a line of its output says is about to be created. */
  announcedBy?(line: string): string | undefined;
  /** For a command whose output needs more than the usual reading. */
  read?(printed: Printed, readOutput: OutputReader, context: StepContext): Promise<StepOutput>;
  /** Reads what the step leaves behind when it succeeds. `before` is what the steps before it left. */
  readonly readPlan?:
    | ((context: StepContext, masking: Masking, before: PlanSnapshot | null) => Promise<PlanSnapshot | null>)
    | undefined;
}

export type OutputReader = (printed: Printed) => StepOutput;

/**
 * `-json`, if the release has it for this command and no person is reading. With it Terraform does not draw the plan, so
 * only `repro` shows a crash in that drawing.
 */
export function jsonArguments({ capabilities, isWatched }: StepContext, command: keyof Capabilities['json']): string[] {
  return capabilities.json[command] && !isWatched ? ['-json'] : [];
}

export function varArguments(values: Readonly<Record<string, string>>): string[] {
  return Object.entries(values).flatMap(([name, text]) => ['-var', `${name}=${text}`]);
}

/** Whether a provider's version can matter to a failure at this step. */
export function runsProviders(step: Step | null): boolean {
  return step !== FIRST_STEP;
}

export function inStepOrder(steps: readonly (Step | null)[]): Step[] {
  return STEPS.filter((step) => steps.includes(step));
}

/** How one command ended, and what it printed. */
export interface StepOutput
  extends Pick<CommandRecord, 'exitCode' | 'trouble' | 'tests' | 'testedResources' | 'changed'> {
  readonly diagnostics: readonly RawDiagnostic[];
  /** What to show in place of output that is not for people. */
  readonly text?: string;
}

export function isLaterStep(step: Step | null, than: Step | null): boolean {
  return step !== null && than !== null && STEPS.indexOf(step) > STEPS.indexOf(than);
}

/** Either may come from a stored file, or be null for a run that never started. */
export function isSameStep(a: string | null, b: string | null): boolean {
  return a === b;
}
