import type { Step } from '../../model/names.js';
import { apply } from './apply.js';
import { destroy } from './destroy.js';
import { init } from './init.js';
import { plan } from './plan.js';
import { planOverState } from './plan-over-state.js';
import { replan } from './replan.js';
import type { StepDefinition } from './step.js';
import { test } from './test.js';
import { validate } from './validate.js';

/** The steps of a scenario's main phase. */
export function definitionsOf(names: readonly Step[]): StepDefinition[] {
  return [init, validate, plan, apply, replan, destroy].filter(({ name }) => names.includes(name));
}

/** Tests run in a phase of their own, as they need other modules and no generated input. */
export const TEST_PHASE: readonly StepDefinition[] = [init, test];

/** The phases of an upgrade. A plan validates too. */
export const FIRST_APPLY: readonly StepDefinition[] = [init, plan, apply];
export const PLAN_ALONE: readonly StepDefinition[] = [init, plan];
export const PLAN_OVER_STATE: readonly StepDefinition[] = [init, planOverState];
export const LATER_APPLY: readonly StepDefinition[] = [...PLAN_OVER_STATE, apply];
