import type { ValueChange } from '../../model/assumption.js';
import type { Diagnostic } from '../../model/diagnostic.js';
import type { Values } from '../../model/job.js';
import type { JobRecord } from '../../model/record.js';
import { applyChanges, overlap } from '../../model/values.js';
import { uniqueBy } from '../../support/collections.js';
import type { TracedDiagnostic } from '../../verdict/commands.js';
import { failedCommandOf } from '../../verdict/commands.js';
import { isSameErrorInSameCode } from '../../verdict/same-error.js';
import type { Question } from '../question.js';
import { askForCures } from '../question.js';
import type { OtherValues, ScenarioRuns } from '../scenario-runs.js';

const MOST_TRIES = 12;

/** A change that made an error go away. */
export interface Cure {
  readonly change: ValueChange;
  readonly error: TracedDiagnostic;
}

export interface Cures {
  /** By try. An error of a later try may be there only for a change of an earlier one. */
  readonly byTry: readonly (readonly Cure[])[];
  readonly cures: readonly Cure[];
  /** Whether no error is left once all of them are made. */
  readonly isComplete: boolean;
}

/**
 * Runs a failure again on the same versions, with one change for each error at a time. A change counts only if its
 * error is then gone, so each one that is given back was shown to cure an error. `keepsShapes` rules out the choices
 * that are a caller's to make.
 */
export function* searchCures(runs: ScenarioRuns, record: JobRecord, keepsShapes: boolean): Question<Cures> {
  const phaseIndex = record.phases.findIndex(failedCommandOf);
  const cures: Cure[] = [];
  const byTry: Cure[][] = [];
  // Which changes failed depends on the values that they were added to, so that is forgotten after the search.
  const tried = new Set(runs.spentChanges);
  let errors = errorsOfPhase(record, phaseIndex) ?? [];
  for (let count = 0; count < MOST_TRIES; count++) {
    const values = valuesWith(record, cures);
    const attempts = yield* chooseAttempts(errors, values, tried, keepsShapes);
    if (attempts.length === 0) break;
    const all = [...cures, ...attempts];
    const [retry] = yield* runs.run([runs.retryOf(record, otherValuesOf(record, all))]);
    const now = retry && errorsOfPhase(retry, phaseIndex);
    if (!now) break;

    const worked = attempts.filter((attempt) => hasWorked(attempt, errors, now, cures));
    if (worked.length === 0) continue;
    cures.push(...worked);
    byTry.push(worked);
    // An error whose change is taken back is there again, and not whatever took its place in this try.
    const back = attempts.filter((attempt) => !worked.includes(attempt)).map(({ error }) => error);
    errors = [...back, ...now.filter((error) => !back.some((old) => placeOf(old) === placeOf(error)))];
  }
  return { byTry, cures, isComplete: errors.length === 0 };
}

export function valuesWith({ job }: JobRecord, cures: readonly Cure[]): Values {
  return applyChanges(
    job.values,
    cures.map(({ change }) => change),
  );
}

export function otherValuesOf(record: JobRecord, cures: readonly Cure[]): OtherValues {
  return {
    values: valuesWith(record, cures),
    changed: [...new Set(cures.map(({ change }) => change.assumption))],
    changesShape: cures.some(({ change }) => change.changesShape),
  };
}

export function keyOfCure({ error, change }: Cure): string {
  return JSON.stringify([placeOf(error), change.path, change.value]);
}

/** For each error, the likeliest change that has not been tried. Adds those to `tried`. */
function* chooseAttempts(
  errors: readonly TracedDiagnostic[],
  values: Values,
  tried: Set<string>,
  keepsShapes: boolean,
): Question<Cure[]> {
  const attempts: Cure[] = [];
  for (const error of uniqueBy(errors, placeOf).filter(({ trace }) => trace.reachedBy.length > 0)) {
    const change = (yield* askForCures(error, values)).find(
      (some) => !tried.has(keyOfCure({ error, change: some })) && !(keepsShapes && some.changesShape),
    );
    // Another error's change may cure this one too. Two defaults of one block may exclude each other.
    const waitsFor = (other: Cure): boolean =>
      change !== undefined &&
      (overlap(other.change, change) ||
        (setsDefault(change) && setsDefault(other.change) && isSameBlock(other.error, error)));
    if (!change || attempts.some(waitsFor)) continue;
    tried.add(keyOfCure({ error, change }));
    attempts.push({ error, change });
  }
  return attempts;
}

/** Whether an attempt's error is gone, and not just hidden by one that comes before it. */
function hasWorked(
  { error, change }: Cure,
  before: readonly TracedDiagnostic[],
  now: readonly TracedDiagnostic[],
  earlier: readonly Cure[],
): boolean {
  const isLeft = (old: TracedDiagnostic): boolean => now.some((some) => isSameErrorInSameCode(some, old, 'wording'));
  const hasErrorAt = (errors: readonly TracedDiagnostic[], old: TracedDiagnostic): boolean =>
    errors.some((some) => placeOf(some) === placeOf(old));
  const isUndone = (old: Cure): boolean =>
    overlap(change, old.change) &&
    (isLeft(old.error) ||
      (placeOf(old.error) !== placeOf(error) && hasErrorAt(now, old.error) && !hasErrorAt(before, old.error)));
  // A value of the wrong type is refused at its variable, before anything uses it.
  const isWrongType = ({ block, trace }: TracedDiagnostic): boolean =>
    trace.raisedBy !== 'rule' && block === change.assumption && block !== error.block;
  return !isLeft(error) && !earlier.some(isUndone) && !now.some(isWrongType);
}

/** Undefined where the phase had trouble or did not start, which says nothing of the values. */
function errorsOfPhase({ phases }: JobRecord, index: number): readonly TracedDiagnostic[] | undefined {
  const phase = phases[index];
  if (!phase?.commands.length || phase.commands.some(({ trouble }) => trouble)) return undefined;
  return failedCommandOf(phase)?.errors ?? [];
}

function placeOf({ file, line, block, trace }: TracedDiagnostic): string {
  return JSON.stringify([file, line, block, trace.rule]);
}

function setsDefault({ overrides }: ValueChange): boolean {
  return overrides?.kind === 'default';
}

function isSameBlock(a: Diagnostic, b: Diagnostic): boolean {
  return a.file === b.file && a.block === b.block;
}
