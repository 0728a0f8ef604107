import type { Cell } from '../model/cell.js';
import type { CellJob } from '../model/job.js';
import { isEvidence } from '../verdict/blame.js';
import { isFailure, isProbe, passesWhole } from '../verdict/status.js';
import { groupByLine } from '../versions/selector.js';
import { findBlame } from './blame.js';
import type { BoundarySearch, Outcomes, VersionOutcome } from './boundary.js';
import { searchBoundaries } from './boundary.js';
import { explore } from './explore/explore.js';
import { rerunUntested } from './matrix.js';
import { checkMocksFit } from './mocks-fit.js';
import type { Question } from './question.js';
import { askAll } from './question.js';
import type { ScenarioRuns } from './scenario-runs.js';
import type { SearchPlan } from './search-plan.js';
import { jobsFor, judgeIn, runVersions } from './search-plan.js';
import { runAndRetry, withWorkingValues } from './values/working-values.js';

export interface PinSearchPlan extends SearchPlan {
  /** The candidates, oldest first. */
  readonly versions: readonly string[];
}

export interface PinSearchOptions {
  readonly allPatches: boolean;
  readonly probes: boolean;
}

/** Runs the first and last patch of each minor, narrows every change of result, and finds the cause of every failure. */
export function* searchPins(
  scenarios: readonly ScenarioRuns[],
  plans: readonly PinSearchPlan[],
  { allPatches, probes }: PinSearchOptions,
): Question<void> {
  yield* withWorkingValues(scenarios, function* () {
    const firstJobs = plans.flatMap((plan) =>
      firstRound(plan.versions, allPatches).flatMap((version) => jobsFor(plan, version)),
    );
    yield* runAndRetry(scenarios, firstJobs);
    for (const plan of plans)
      yield* searchReleases(plan.versions, allPatches, function* (versions) {
        const records = yield* runVersions(scenarios, plan, versions);
        return records.map((own) => outcomeOf(own.map((record) => judgeIn(scenarios, record))));
      });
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
  });
  yield* askAll(scenarios.map((runs) => explore(runs, true)));
}

/** The releases that a search runs whatever they show. */
export function firstRound(versions: readonly string[], allPatches: boolean): readonly string[] {
  return allPatches ? versions : endsOfMinors(versions, new Map());
}

export function searchReleases(
  versions: readonly string[],
  allPatches: boolean,
  outcomesOf: BoundarySearch['outcomesOf'],
): Question<Outcomes> {
  return searchBoundaries({
    versions,
    alsoTry: (outcomes) => (allPatches ? versions : endsOfMinors(versions, outcomes)),
    outcomesOf,
  });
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

/** The first and last patch of each minor. One that could not be tested gives way to the next one in. */
function endsOfMinors(versions: readonly string[], outcomes: Outcomes): string[] {
  return groupByLine(versions).flatMap((line) =>
    line
      .filter((version) => outcomes.get(version) !== null)
      .filter((_, index, testable) => index === 0 || index === testable.length - 1),
  );
}

/** Two versions get the same outcome when nothing that a pin depends on changes between them. */
function outcomeOf(cells: readonly Cell[]): VersionOutcome {
  if (cells.some(({ status }) => status === 'untested')) return null;
  return cells.map((cell) => (isFailure(cell) ? `fails in ${cell.errorDirs.toSorted()}` : cell.status)).join();
}
