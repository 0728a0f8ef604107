import type { Cell } from '../model/cell.js';
import type { Report } from '../model/report.js';
import { FINDINGS } from '../verdict/findings/kinds.js';
import type { Cause } from './causes.js';

/** What is new since a baseline. Null also for `check`, whose base has only the runs that explain a failure. */
export function newsOf({ changes, base }: Report): Report['changes'] {
  return base ? null : changes;
}

/** Whether a run passes, and has a baseline that it does not differ from. */
export function isUnchanged(report: Report): boolean {
  const changes = newsOf(report);
  return report.exitCode === 0 && changes !== null && Object.values(changes).every((ids) => !ids?.length);
}

/** Without a baseline, every failure is new. So is one that a malformed pin neither allows nor excludes. */
export function isNewFailure(failure: Cell, { changes }: Report): boolean {
  if (changes === null || failure.pin === 'malformed') return true;
  return changes.newlyFailing.includes(failure.id) || (changes.newlyFailingProbes?.includes(failure.id) ?? false);
}

/** Under --only-new, the finding on a failure that the baseline already had is only a warning. */
export function isExcusedByBaseline({ id }: Cell, { findings }: Report): boolean {
  return findings.some(
    ({ kind, severity, cells }) => FINDINGS[kind].isOnFailure && severity === 'warning' && cells.includes(id),
  );
}

export function isNewCause({ runs }: Cause, report: Report): boolean {
  return runs.some((run) => isNewFailure(run, report));
}
