import type { CellJob } from '../../model/job.js';
import type { CellRecord } from '../../model/record.js';
import { runsTests, stepsUpToPlan } from '../../terraform/steps/choice.js';
import { isEvidence } from '../../verdict/blame.js';
import { currentCells, isCellRecord } from '../../verdict/observe.js';
import { passesWhole } from '../../verdict/status.js';
import type { Question } from '../question.js';
import type { ScenarioRuns } from '../scenario-runs.js';
import { Comparison, jobForSet } from './compare.js';
import { findEnds } from './ends.js';
import { findLastPassingReleases } from './widen.js';
import { SetSearch } from './working-sets.js';

/**
 * Runs a reusable module with other inputs than its own, so that a pass covers its code. A set that works on one
 * version and fails on another counts against the pin. `beyondPins` also uses the versions that the pins exclude.
 */
export function* explore(runs: ScenarioRuns, beyondPins: boolean): Question<void> {
  if (!runs.explores) return;
  const isUsable = (record: CellRecord): boolean => {
    const cell = runs.judge(record);
    const hasPlan = record.phases[0]?.plannedBlocks !== undefined;
    return hasPlan && isEvidence(cell) && passesWhole(cell) && (beyondPins || cell.pin === 'allows');
  };
  // Every shard has to choose the same versions.
  yield* runs.run(runs.withValues(runs.reserveJobs));
  const passing = currentCells(runs).filter(isUsable);
  const [start] = findEnds(runs, passing);
  if (!start) return;

  // Tests set their own variables.
  const steps = start.scenario.steps.filter((step) => !runsTests([step]));
  const toPlan = stepsUpToPlan(steps);
  const trial = (values: CellJob['values']): CellJob => ({ ...jobForSet(start, values, toPlan), hidden: true });
  const search = new SetSearch(runs, start, trial);
  const found = yield* search.find(runs.earlierSets);
  const sets = [...found.working, ...found.refused];
  // `pin` has searched the releases already.
  if (sets.length > 0 && !beyondPins) yield* findLastPassingReleases(runs, passing);
  const others = findEnds(runs, currentCells(runs).filter(isUsable));
  const ends = [start, ...others.filter((record) => record !== start)];
  const known =
    toPlan.length < steps.length ? [] : sets.flatMap((values) => search.recordOf(values) ?? []).filter(isCellRecord);
  const comparison = new Comparison(runs, ends, steps);
  yield* comparison.compare(ends.length > 1 ? sets : found.working, known);
  if (!search.hadTrouble) runs.foundSets = found;
  runs.exploration = { sets: comparison.sets, blockErrors: new Map(Object.entries(found.blockErrors)) };
}
