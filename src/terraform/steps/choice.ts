import { STEPS, type Step } from './step.js';

export const DEFAULT_STEPS: readonly Step[] = ['init', 'validate', 'plan'];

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

/** How many times a failure must repeat to count as not flaky. A race at destroy fails in about half of the runs. */
export function repeatsAt(step: Step | null): number {
  return step === 'destroy' ? 8 : step === 'apply' ? 4 : 2;
}
