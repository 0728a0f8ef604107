import type { CellJob } from '../model/job.js';
import type { CellRecord } from '../model/record.js';
import { groupBy } from '../support/collections.js';
import type { ReasonCode } from '../support/reason.js';
import { reachedErrorsOf } from '../verdict/commands.js';
import { failsInsidePins } from '../verdict/status.js';
import { findBlame } from './blame.js';
import { explore } from './explore/explore.js';
import { tryMinimumVersions } from './minimum-versions.js';
import { checkMocksFit } from './mocks-fit.js';
import type { Question } from './question.js';
import { askAll, runJobs } from './question.js';
import type { ScenarioRuns } from './scenario-runs.js';
import { runAndRetry, startJobs, withWorkingValues } from './values/working-values.js';

/** Runs a matrix: all its cells side by side, and then, for each scenario, the probes that its results call for. */
export function* checkMatrix(
  scenarios: readonly ScenarioRuns[],
  jobs: readonly CellJob[],
  { probes }: { readonly probes: boolean },
): Question<void> {
  yield* startJobs(scenarios, jobs);
  const byScenario = groupBy(jobs, ({ scenario }) => scenario);
  yield* askAll(
    scenarios.map(function* (runs) {
      yield* withWorkingValues([runs], () => checkScenario(runs, byScenario.get(runs.name) ?? [], probes));
      yield* explore(runs, false);
    }),
  );
}

function* checkScenario(runs: ScenarioRuns, jobs: readonly CellJob[], probes: boolean): Question<void> {
  yield* startJobs([runs], jobs);
  // A slip in the mocks ends the run before any other probe is spent on it.
  if (probes) yield* checkMocksFit(runs);
  yield* runAndRetry([runs], []);
  yield* rerunUntested(runs);
  if (!probes) return;
  yield* findBlame(
    runs,
    runs.cells.filter((record) => failsInsidePins(runs.judge(record))),
  );
  if (runs.triesMinimums) yield* tryMinimumVersions(runs);
}

/** These follow from the code and our values, so the same job would only give them again. */
const LASTING: readonly ReasonCode[] = ['needs-input', 'inference', 'faked-state'];

/** A cell that might get a verdict now is not taken from the cache, and a fault of a mock is not taken from one run. */
export function* rerunUntested(runs: ScenarioRuns): Question<void> {
  const due = runs.cells.filter((record) => {
    const { status, reason } = runs.judge(record);
    if (reason && LASTING.includes(reason.code) && !lacksFile(record)) return false;
    return status === 'untested' && record.runs < (reason?.code === 'mock-fault' ? 2 : 1) && !record.job.fresh;
  });
  const again = yield* runJobs(due.map(({ job }): CellJob => ({ ...job, fresh: true })));
  for (const [index, old] of due.entries()) runs.replace(old, again[index] as CellRecord);
  if (due.length > 0) yield* runAndRetry([runs], []);
}

function lacksFile(record: CellRecord): boolean {
  return reachedErrorsOf(record).some(({ trace }) => trace.reachedBy.some(({ kind }) => kind === 'missing-file'));
}
