import { repeatsAt } from '../../terraform/steps/choice.js';
import type { Inquiry, Run } from './inquiry.js';

/** Once a repeat has passed, so that the count says something. */
const LEAST_FOR_FLAKY = 4;

/** Whether a failure comes again each time. Repeats run in pairs. */
export function isSteady(inquiry: Inquiry, failure: Run): boolean {
  let steady = true;
  for (let done = 0; done < (steady ? repeatsAt(failure.cell.step) : LEAST_FOR_FLAKY); done += 2) {
    const pair = inquiry.all([done + 1, done + 2], (attempt) => inquiry.ask('repeat', failure, { attempt }));
    steady &&= pair.every(({ cell }) => cell.status !== 'pass');
  }
  return steady;
}
