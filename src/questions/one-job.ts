import type { CellJob, Job } from '../model/job.js';
import type { Step } from '../model/names.js';
import type { CellRecord, JobRecord } from '../model/record.js';
import { isUpToPlan, stepsUpToPlan } from '../terraform/steps/choice.js';
import type { Question } from './question.js';
import type { ScenarioRuns } from './scenario-runs.js';
import { retryFailures } from './values/retry.js';
import { runAndRetry, withWorkingValues } from './values/working-values.js';

/** Finds the values for one job out of sight, before a person watches it run. A cell goes only as far as the plan. */
export function findValuesFor(runs: ScenarioRuns, job: Job, steps: readonly Step[]): Question<unknown> {
  const isShortened = job.kind === 'cell' && !steps.every(isUpToPlan);
  const quiet = { ...job, hidden: true, ...(isShortened && { steps: stepsUpToPlan(steps) }) };
  return withWorkingValues([runs], () => runAndRetry([runs], [quiet]));
}

/**
 * Makes the retries that decide whose fault a job's failure is, with its values left as they are. `others` are cells
 * that may show that those values pass on another version. They are run one at a time, until one does.
 */
export function* settleAlone(runs: ScenarioRuns, record: JobRecord, others: readonly CellJob[] = []): Question<void> {
  runs.keepsValues = false;
  if (!runs.records.includes(record)) runs.add(record);
  for (const job of runs.withValues(others)) {
    const [other] = (yield* runs.run([{ ...job, hidden: true }])) as [CellRecord];
    runs.leaveAlone(other);
    if (runs.judge(other).status === 'pass') break;
  }
  yield* retryFailures(runs);
}
