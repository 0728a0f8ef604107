import { DEFAULT_STEPS, STEPS, type Step } from '../../model/names.js';

const NEEDS: Readonly<Partial<Record<Step, readonly Step[]>>> = {
  apply: ['plan'],
  replan: ['plan', 'apply'],
  destroy: ['plan', 'apply'],
};

/** As the flags and the keys of the same names. */
export interface StepChoice {
  readonly steps?: readonly Step[] | undefined;
  /** Adds apply, replan and destroy. */
  readonly apply?: boolean | undefined;
  readonly test?: boolean | undefined;
}

/** The steps that are asked for and those that they need, in the order in which they run. */
export function chooseSteps({ steps = DEFAULT_STEPS, apply, test }: StepChoice): Step[] {
  const asked: Step[] = ['init', ...steps];
  if (apply) asked.push('replan', 'destroy');
  if (test) asked.push('test');
  const wanted = asked.flatMap((name) => [name, ...(NEEDS[name] ?? [])]);
  return STEPS.filter((name) => wanted.includes(name));
}

/** The shortest way to ask for these steps. */
export function choiceOf(steps: readonly Step[]): StepChoice {
  const flags = { apply: steps.includes('destroy'), test: runsTests(steps) };
  return String(chooseSteps(flags)) === String(steps) ? flags : { steps };
}

export function applies(steps: readonly (Step | null)[]): boolean {
  return steps.includes('apply');
}

export function runsTests(steps: readonly (Step | null)[]): boolean {
  return steps.includes('test');
}

/** Whether these steps show which resource blocks have an instance. */
export function plansResources(steps: readonly Step[]): boolean {
  return steps.includes('plan') || runsTests(steps);
}

/**
 * How many times a failure must repeat to count as not flaky. A race at destroy fails in about half of the runs. Before
 * the plan only the code is read, so there only a crash can be a matter of chance.
 */
export function repeatsAt(step: Step | null, hasCrashed: boolean): number {
  if (isBeforePlan(step) && !hasCrashed) return 0;
  return step === 'destroy' ? 8 : step === 'apply' ? 4 : 2;
}

/** In these, no variable has a value from 0.12, and no data source is read. */
export const STEPS_BEFORE_PLAN: readonly Step[] = ['init', 'validate'];

export function isBeforePlan(step: Step | null): boolean {
  return step !== null && STEPS_BEFORE_PLAN.includes(step);
}

/**
 * Whether a failure of the old side over a state accounts for that of the new side. `init` is the first to read the
 * state. Code that was already changed for the new side may not validate on the old one, which says nothing of it.
 */
export function accountsFor(oldStep: Step | null, newStep: Step | null): boolean {
  return oldStep === newStep || oldStep === 'init';
}

export function isUpToPlan(step: Step): boolean {
  return DEFAULT_STEPS.includes(step);
}

export function stepsUpToPlan(steps: readonly Step[]): Step[] {
  return steps.filter(isUpToPlan);
}
