import type { JobRecord } from '../../model/record.js';
import { groupBy } from '../../support/collections.js';
import { isUpToPlan, stepsUpToPlan } from '../../terraform/steps/choice.js';
import { failedCommandOf, getsPast } from '../../verdict/commands.js';
import { mayKeep } from '../../verdict/fault/overrides.js';
import { isCellRecord } from '../../verdict/observe.js';
import type { Question } from '../question.js';
import type { ScenarioRuns } from '../scenario-runs.js';
import { runChanges } from '../versions/change.js';
import { seekPass } from '../versions/seek-pass.js';
import type { Cure, Cures } from './search-cures.js';
import { valuesWith } from './search-cures.js';

/**
 * Of the cures that a search found, those that the scenario may keep. All the changes to one input stand or fall with
 * the first, which is the one that overrode what was there.
 */
export function* chooseCures(
  runs: ScenarioRuns,
  record: JobRecord,
  { byTry, cures, isComplete }: Cures,
): Question<Cure[]> {
  const byInput = groupBy(cures, ({ change }) => change.path.slice(0, 2).join('.'));
  const dropped = new Set<Cure>();
  for (const own of byInput.values()) {
    const [first] = own as [Cure];
    const shapeChange = own.find(({ change, error }) => change.changesShape && error.trace.raisedBy !== 'rule');
    // A failure that follows from a shape which the module accepts is the module's, if another version takes that shape.
    const without = cures.filter(
      (cure) => !own.includes(cure) || own.indexOf(cure) < own.indexOf(shapeChange ?? first),
    );
    if (shapeChange && isComplete && (yield* passesElsewhere(runs, record, without, shapeChange)))
      for (const cure of own.filter((some) => !without.includes(some))) dropped.add(cure);
    if (!mayKeep(first.change, first.error.trace)) for (const cure of own) dropped.add(cure);
  }
  // What was found after a dropped change may rest on it. If it does not, the next search finds it again.
  const firstDropped = byTry.findIndex((own) => own.some((cure) => dropped.has(cure)));
  return firstDropped < 0
    ? [...cures]
    : byTry.slice(0, firstDropped + 1).flatMap((own) => own.filter((cure) => !dropped.has(cure)));
}

/** Whether some other version gets past the failure with these cures alone. */
function* passesElsewhere(
  runs: ScenarioRuns,
  record: JobRecord,
  cures: readonly Cure[],
  { change, error }: Cure,
): Question<boolean> {
  const isByProvider = error.trace.raisedBy === 'provider';
  const isDefault = change.overrides?.kind === 'default';
  // An older provider may just lack the check, so it is no excuse for a shape that we chose ourselves.
  if (!isCellRecord(record) || (isByProvider && !isDefault)) return false;
  const [phase] = record.phases;
  const step = phase && failedCommandOf(phase)?.step;
  if (!step) return false;
  // An error at one step can hide the one that this cure is for, which then comes at the plan.
  const lastStep = isUpToPlan(step) ? (stepsUpToPlan(record.scenario.steps).at(-1) ?? step) : step;
  const job = {
    ...record.job,
    values: valuesWith(record, cures),
    steps: isUpToPlan(step) ? stepsUpToPlan(record.scenario.steps) : undefined,
  };
  return yield* seekPass({
    failure: { ...record, job },
    proposed: runs.proposed,
    varies: isByProvider ? 'providers' : 'releases',
    tryChanges: (from, changes) => runChanges(runs, 'inputs', from, changes),
    isCure: ({ phases: [other] }) => other !== undefined && getsPast(other, lastStep),
  });
}
