import type { Cell } from '../model/cell.js';
import type { Diagnostic, TestRun } from '../model/diagnostic.js';
import type { Report } from '../model/report.js';
import { compareText, uniqueBy } from '../support/collections.js';
import { errorKey } from '../verdict/same-error.js';
import { isFailure } from '../verdict/status.js';

/** An `allowed` failure breaks the pin's promise, an `expected` one is listed in matrix.yml, and the pin rules out an `excluded` one. */
export type FailureKind = 'allowed' | 'expected' | 'excluded';

export function failureKindOf(cell: Cell): FailureKind | null {
  if (!isFailure(cell)) return null;
  if (cell.pin === 'excludes') return 'excluded';
  return cell.expected ? 'expected' : 'allowed';
}

/** A cell's distinct errors by position, since Terraform reports them in no fixed order. */
export function errorsOf(cell: Pick<Cell, 'diagnostics'>): Diagnostic[] {
  const errors = cell.diagnostics.filter((diagnostic) => diagnostic.severity === 'error');
  return uniqueBy(errors, errorKey).sort(
    (a, b) =>
      Number(a.file === null) - Number(b.file === null) ||
      compareText(a.file ?? '', b.file ?? '') ||
      (a.line ?? 0) - (b.line ?? 0),
  );
}

/** Whether an untested cell is one that --allow-missing lets through. */
export function isExcused(cell: Cell, report: Report): boolean {
  return report.settings.allowMissing && cell.reason?.code === 'unavailable';
}

export function errorsOfRun(cell: Cell, { file, run }: TestRun): Diagnostic[] {
  return errorsOf(cell).filter(({ test }) => test?.file === file && test.run === run);
}
