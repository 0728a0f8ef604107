import type { CellRecord } from '../../model/record.js';
import { compareText } from '../../support/collections.js';
import { isSameJson } from '../../support/json.js';
import { failedCommandOf, type TracedDiagnostic } from '../../verdict/commands.js';
import { isOfMock } from '../../verdict/fault/fault.js';
import { isSameErrorInSameCode } from '../../verdict/same-error.js';
import { compareVersions } from '../../versions/version.js';
import type { ScenarioRuns } from '../scenario-runs.js';
import { providerVersionsOf } from '../versions/change.js';

/** A set fails on some versions, with an error that it lacks on others. A crash may have no error. */
export interface Difference {
  readonly bad: CellRecord;
  readonly good: CellRecord;
  readonly error: TracedDiagnostic | undefined;
  /** Otherwise `good` fails too, with other errors. */
  readonly passesElsewhere: boolean;
}

/**
 * Each error that one run of a set has and another lacks. Those beside a pass come first. Where a provider refuses a
 * set everywhere, Terraform may still have got far enough to differ, and a smaller set then settles it.
 */
export function findDifferences(runs: ScenarioRuns, records: readonly CellRecord[]): Difference[] {
  const rankOf = ({ bad, good, passesElsewhere }: Difference): number =>
    Number(passesElsewhere) * 2 + Number(bad.job.tool === good.job.tool);
  return records
    .flatMap((bad) => records.flatMap((good) => differencesBetween(bad, good, passes(runs, good))))
    .sort((a, b) => rankOf(b) - rankOf(a));
}

function differencesBetween(bad: CellRecord, good: CellRecord, passesElsewhere: boolean): Difference[] {
  const errors = errorsOf(bad);
  if (!errors || !(passesElsewhere || errorsOf(good))) return [];
  if (errors.length === 0) return passesElsewhere ? [{ bad, good, error: undefined, passesElsewhere }] : [];
  const counts = ({ trace }: TracedDiagnostic): boolean => {
    // What a newer provider refuses of ours is no fault of the module's, even if an older one lacks the check.
    if (trace.raisedBy === 'provider') return passesElsewhere && !hasNewerProvider(bad, good);
    return !trace.reachedBy.some(isOfMock) && (passesElsewhere || bad.job.version !== good.job.version);
  };
  return errors
    .filter((error) => counts(error) && !hasError(good, error))
    .sort((a, b) => compareText(`${a.file}:${a.line}`, `${b.file}:${b.line}`))
    .map((error) => ({ bad, good, error, passesElsewhere }));
}

function hasNewerProvider(record: CellRecord, other: CellRecord): boolean {
  const others = providerVersionsOf(other);
  const signs = Object.entries(providerVersionsOf(record)).map(([name, version]) =>
    compareVersions(version, others[name] ?? version),
  );
  return signs.some((sign) => sign > 0) && signs.every((sign) => sign >= 0);
}

/** Whether there is nothing to learn from a difference once an earlier one has been looked into. */
export function isCoveredBy({ bad, error, passesElsewhere }: Difference, old: Difference): boolean {
  const isSameRelease = bad.job.tool === old.bad.job.tool && bad.job.version === old.bad.job.version;
  const isSameFailure = error ? !!old.error && isSameErrorInSameCode(old.error, error, 'heading') : !old.error;
  return (
    isSameRelease &&
    isSameJson(providerVersionsOf(bad), providerVersionsOf(old.bad)) &&
    isSameFailure &&
    (old.passesElsewhere || !passesElsewhere)
  );
}

export function isByProvider({ error }: Difference): boolean {
  return error?.trace.raisedBy === 'provider';
}

export function hasError(record: CellRecord, error: TracedDiagnostic): boolean {
  return errorsOf(record)?.some((some) => isSameErrorInSameCode(some, error, 'heading')) ?? false;
}

export function passes(runs: ScenarioRuns, record: CellRecord): boolean {
  return runs.judge(record).status === 'pass';
}

/** Undefined for a run that did not fail. A crash may have none. */
export function errorsOf({ phases: [phase] }: CellRecord): readonly TracedDiagnostic[] | undefined {
  return phase && failedCommandOf(phase)?.errors;
}
