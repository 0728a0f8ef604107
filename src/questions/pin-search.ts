import type { Cell } from '../model/cell.js';
import type { CellJob } from '../model/job.js';
import { isBeforePlan } from '../terraform/steps/choice.js';
import { isEvidence } from '../verdict/blame.js';
import { isFailure, isProbe, passesWhole } from '../verdict/status.js';
import { findBlame } from './blame.js';
import type { VersionOutcome } from './boundary.js';
import { explore } from './explore/explore.js';
import { rerunUntested } from './matrix.js';
import { checkMocksFit } from './mocks-fit.js';
import type { Question } from './question.js';
import { askAll } from './question.js';
import type { Reach, ReleaseResult } from './release-search.js';
import { releasesDue, searchReleases } from './release-search.js';
import type { ScenarioRuns } from './scenario-runs.js';
import type { SearchPlan } from './search-plan.js';
import { jobsFor, judgeIn, runVersions } from './search-plan.js';
import { runAndRetry, withWorkingValues } from './values/working-values.js';

export interface PinSearchPlan extends SearchPlan {
  /** The candidates, oldest first. */
  readonly versions: readonly string[];
  readonly reach: Reach;
}

/** A search that left out the releases before `oldest`. */
export interface EarlyStop {
  readonly subject: string;
  readonly oldest: string;
}

/** Runs the releases of each plan, narrows every change of result, and finds the cause of every failure. */
export function* searchPins(
  scenarios: readonly ScenarioRuns[],
  plans: readonly PinSearchPlan[],
  { probes }: { readonly probes: boolean },
): Question<EarlyStop[]> {
  const stops = yield* withWorkingValues(scenarios, function* () {
    const firstJobs = plans.flatMap((plan) =>
      releasesDue(plan.versions, plan.reach).flatMap((version) => jobsFor(plan, version)),
    );
    yield* runAndRetry(scenarios, firstJobs);
    const found: EarlyStop[] = [];
    for (const plan of plans) {
      const outcomes = yield* searchReleases({
        ...plan,
        *resultsOf(versions) {
          const records = yield* runVersions(scenarios, plan, versions);
          return records.map((own) => resultOf(own.map((record) => judgeIn(scenarios, record))));
        },
      });
      const [oldest] = outcomes.keys();
      if (oldest !== undefined && oldest !== plan.versions[0]) found.push({ subject: plan.subject, oldest });
    }
    // A search moves the pins, so it needs the cause of every failure, whether or not they allow it.
    for (const runs of scenarios) {
      yield* rerunUntested(runs);
      if (!probes) continue;
      yield* checkMocksFit(runs);
      yield* findBlame(
        runs,
        runs.cells.filter((record) => isFailure(runs.judge(record))),
      );
    }
    return found;
  });
  yield* askAll(scenarios.map((runs) => explore(runs, true)));
  return stops;
}

/**
 * A run that passes, for each search to vary one version of. Otherwise one bad version would fail every other search.
 * It is a cell if all of those pass, and else a probe that cured a failure.
 */
export function* findPassingRun(
  scenarios: readonly ScenarioRuns[],
  jobs: readonly CellJob[],
  probes: boolean,
): Question<Cell | undefined> {
  yield* askAll(
    scenarios.map((runs) =>
      withWorkingValues([runs], function* () {
        const own = jobs.filter(({ scenario }) => scenario === runs.name);
        const records = yield* runAndRetry([runs], own);
        if (!probes) return;
        yield* findBlame(
          runs,
          records.filter((record) => isFailure(runs.judge(record))),
        );
      }),
    ),
  );
  const judged = scenarios.flatMap((runs) => runs.shown.map((record) => runs.judge(record)));
  const passes = judged.filter((run) => isEvidence(run) && passesWhole(run));
  const allCellsPass = judged.every((run) => isProbe(run) || passesWhole(run));
  return passes.find((run) => isProbe(run) !== allCellsPass) ?? passes[0];
}

function resultOf(cells: readonly Cell[]): ReleaseResult {
  return {
    outcome: outcomeOf(cells),
    passes: cells.every(passesWhole),
    failsEarly: cells.every((cell) => cell.status === 'fail' && isBeforePlan(cell.step)),
  };
}

/** Two versions get the same outcome when nothing that a pin depends on changes between them. */
function outcomeOf(cells: readonly Cell[]): VersionOutcome {
  if (cells.some(({ status }) => status === 'untested')) return null;
  return cells.map((cell) => (isFailure(cell) ? `fails in ${cell.errorDirs.toSorted()}` : cell.status)).join();
}
