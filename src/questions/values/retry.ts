import type { ValueChange } from '../../model/assumption.js';
import type { Job } from '../../model/job.js';
import type { JobRecord } from '../../model/record.js';
import { applyChanges, isSameValues } from '../../model/values.js';
import { uniqueBy } from '../../support/collections.js';
import type { TracedDiagnostic } from '../../verdict/commands.js';
import { failedCommandOf, reachedErrorsOf } from '../../verdict/commands.js';
import { findEvidence } from '../../verdict/fault/evidence.js';
import { awaitsRetry, findOpenAssumptions, isChosenValue } from '../../verdict/fault/fault.js';
import { isCellRecord } from '../../verdict/observe.js';
import { isSameErrorInSameCode } from '../../verdict/same-error.js';
import { compareVersions } from '../../versions/version.js';
import type { Question } from '../question.js';
import { askForControl } from '../question.js';
import type { ScenarioRuns } from '../scenario-runs.js';
import { chooseCures } from './choose-cures.js';
import { keyOfCure, otherValuesOf, searchCures, valuesWith } from './search-cures.js';

/** For one set of values. Further ways of failing mostly share a cause with one of these. */
const MOST_SEARCHES = 6;

/**
 * Makes the runs that the fault rule needs, for each failure that an assumption reaches: it looks for values that cure
 * the failure, and then shows that an error which none cures stays when all our values change. It stops as soon as
 * it has found better values for the scenario.
 */
export function* retryFailures(runs: ScenarioRuns): Question<void> {
  if (!runs.triesValues || findReachedFailures(runs).length === 0) return;
  yield* runs.run(runs.withValues(runs.reserveJobs));
  const before = runs.values;

  // A value that the failing expression does not use is seldom the cause, and one run can show that.
  yield* runControls(
    runs,
    findReachedFailures(runs).filter((record) => !reachedErrorsOf(record).some(usesValue)),
  );
  const followers: Job[] = [];
  for (const record of findReachedFailures(runs)) {
    if (runs.retried.has(record)) continue;
    const errors = openErrorsOf(runs, record);
    if (errors.length === 0) continue;
    const searches = runs.searches.filter(({ values }) => isSameValues(values, before));
    const earlier = searches.find((search) => errors.every((error) => hasErrorLike(search.errors, error)));
    if (!earlier && searches.length >= MOST_SEARCHES) continue;
    runs.retried.add(record);
    if (earlier?.refused) followers.push(runs.retryOf(record, earlier.refused));
    if (!earlier) yield* search(runs, record, errors);
    if (runs.values !== before) return;
  }
  yield* runs.run(followers);
  yield* runControls(
    runs,
    findReachedFailures(runs).filter((record) => runs.retried.has(record)),
  );
}

/** The cells that the pins allow come first, and then the newest, as a cure there matters most. */
function findReachedFailures(runs: ScenarioRuns): JobRecord[] {
  const reached = runs.records.filter(
    (record) =>
      isSameValues(record.job.values, runs.values) &&
      record.job.probe?.asks !== 'inputs' &&
      record.job.probe?.asks !== 'repeat' &&
      reachedErrorsOf(record).length > 0,
  );
  const cells = reached
    .filter(isCellRecord)
    .map((record) => ({ record, cell: runs.judge(record) }))
    .filter(({ cell }) => !cell.expected)
    .sort(
      (a, b) =>
        Number(b.cell.pin === 'allows') - Number(a.cell.pin === 'allows') ||
        compareVersions(b.cell.version ?? '0', a.cell.version ?? '0') ||
        b.cell.id.localeCompare(a.cell.id, 'en', { numeric: true }),
    );
  return [...cells.map(({ record }) => record), ...reached.filter((record) => !isCellRecord(record))];
}

/** A record's errors that are not yet shown to be the module's, and those that setting a default may cure. */
function openErrorsOf(runs: ScenarioRuns, record: JobRecord): TracedDiagnostic[] {
  return record.phases.flatMap((phase, index) => {
    const evidence = findEvidence(record, index, runs.records);
    const hasDefault = ({ trace }: TracedDiagnostic): boolean =>
      evidence.passes.length === 0 && trace.reachedBy.some(({ kind }) => kind === 'default');
    return (failedCommandOf(phase)?.errors ?? []).filter(
      (error) => hasDefault(error) || findOpenAssumptions(error, phase, evidence).length > 0,
    );
  });
}

function* search(runs: ScenarioRuns, record: JobRecord, errors: readonly TracedDiagnostic[]): Question<void> {
  const { values } = runs;
  const phaseIndex = record.phases.findIndex(failedCommandOf);
  // Tests get none of our variables and mocks, so there is nothing to change in them but the seed.
  if (isCellRecord(record) && phaseIndex > 0) return;
  const passesElsewhere = findEvidence(record, phaseIndex, runs.records).passes.length > 0;
  const found = yield* searchCures(runs, record, passesElsewhere);
  const kept = runs.keepsValues ? yield* chooseCures(runs, record, found) : [];
  const hasRefused = kept.length < found.cures.length;
  const refused = hasRefused ? otherValuesOf(record, found.cures) : undefined;
  runs.searches.push({ values, errors, refused });
  if (kept.length === 0) return;
  // Where two versions want different values, the search for each must not go back to one that it has had.
  for (const cure of kept) runs.spentChanges.add(keyOfCure(cure));
  runs.hasOverrides ||= kept.some(({ change }) => change.overrides || change.changesShape);
  runs.values = valuesWith(record, kept);
}

/** Runs each failure once more with all the values that reach its errors changed, where that could clear them. */
function* runControls(runs: ScenarioRuns, records: readonly JobRecord[]): Question<void> {
  const jobs: Job[] = [];
  for (const record of records) {
    const { job } = record;
    if (runs.controlled.has(record)) continue;
    const errors = record.phases.flatMap((phase, index) => {
      const evidence = findEvidence(record, index, runs.records);
      return (failedCommandOf(phase)?.errors ?? []).filter((error) => awaitsRetry(error, phase, evidence));
    });
    if (errors.length === 0) continue;
    const changes: ValueChange[] = [];
    for (const error of errors) changes.push(...(yield* askForControl(error, job.values)));
    const once = uniqueBy(changes, ({ path }) => path.join('.'));
    const values = { ...applyChanges(job.values, once), seed: (job.values.seed ?? 0) + 1 };
    const changed = errors.flatMap(({ trace }) => trace.reachedBy.filter(isChosenValue).map(({ name }) => name));
    runs.controlled.add(record);
    jobs.push(runs.retryOf(record, { values, changed: [...new Set(changed)], changesShape: false }));
  }
  yield* runs.run(jobs);
}

function usesValue({ trace }: TracedDiagnostic): boolean {
  return trace.reachedBy.some(({ isUsed }) => isUsed);
}

/** On another version, the same error may be worded in another way. */
function hasErrorLike(errors: readonly TracedDiagnostic[], error: TracedDiagnostic): boolean {
  return errors.some((other) => isSameErrorInSameCode(other, error, 'heading'));
}
