import type { Probe } from '../../model/cell.js';
import type { Job } from '../../model/job.js';
import type { CellRecord, RecordOf } from '../../model/record.js';
import { uniqueBy } from '../../support/collections.js';
import type { Question } from '../question.js';
import { askAll, runJobs } from '../question.js';
import type { ScenarioRuns } from '../scenario-runs.js';
import type { VersionChange } from '../versions/change.js';
import { runChanges } from '../versions/change.js';
import { retryFailures } from './retry.js';

/** How often a question starts again with better values. After that, a failure that a value cures is untested. */
const MOST_RESTARTS = 5;

/**
 * Asks a question about some scenarios, and starts it again whenever a retry finds better values for one of them. So
 * every run that the answer rests on has had the same values.
 */
export function* withWorkingValues<Answer>(
  scenarios: readonly ScenarioRuns[],
  ask: () => Question<Answer>,
): Question<Answer> {
  const restarts = new Map<ScenarioRuns, number>();
  for (;;) {
    const before = scenarios.map(({ values }) => values);
    const changed = (): ScenarioRuns[] => scenarios.filter(({ values }, index) => values !== before[index]);
    const question = ask();
    let step = question.next();
    while (!step.done && changed().length === 0) step = question.next(yield step.value);
    if (step.done && changed().length === 0) return step.value;
    for (const runs of changed()) {
      restarts.set(runs, (restarts.get(runs) ?? 0) + 1);
      runs.keepsValues = (restarts.get(runs) ?? 0) < MOST_RESTARTS;
    }
  }
}

/** Runs jobs of several scenarios side by side, each with its scenario's values. Nothing is retried yet. */
export function* startJobs<Ran extends Job>(
  scenarios: readonly ScenarioRuns[],
  jobs: readonly Ran[],
): Question<RecordOf<Ran>[]> {
  const byName = new Map(scenarios.map((runs) => [runs.name, runs]));
  const runsOf = ({ scenario }: Job): ScenarioRuns => byName.get(scenario) as ScenarioRuns;
  const wanted = jobs.flatMap((job) => runsOf(job).withValues([job]));
  const missing = uniqueBy(wanted, ({ id }) => id).filter((job) => !runsOf(job).find(job));
  for (const record of yield* runJobs(missing)) runsOf(record.job).add(record);
  return wanted.map((job) => runsOf(job).find(job) as RecordOf<Ran>);
}

/** The same, and then makes the retries that decide whose fault each failure is. */
export function* runAndRetry<Ran extends Job>(
  scenarios: readonly ScenarioRuns[],
  jobs: readonly Ran[],
): Question<RecordOf<Ran>[]> {
  const before = scenarios.map(({ values }) => values);
  const records = yield* startJobs(scenarios, jobs);
  yield* askAll(scenarios.map(retryFailures));
  // With new values these records are void. One more request lets `withWorkingValues` start again before they are read.
  if (scenarios.some(({ values }, index) => values !== before[index])) yield* askAll([]);
  return records;
}

/** Runs probes that differ from a run in some versions. A failure among them gets its retries, as a cell's does. */
export function* probeVersions(
  runs: ScenarioRuns,
  asks: Probe['asks'],
  from: CellRecord,
  changes: readonly VersionChange[],
): Question<CellRecord[]> {
  const records = yield* runChanges(runs, asks, from, changes);
  yield* runAndRetry([runs], []);
  return records;
}
