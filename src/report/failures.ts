import type { Cell } from '../model/cell.js';
import type { Diagnostic, TestRun } from '../model/diagnostic.js';
import type { Report } from '../model/report.js';
import { compareText, groupBy, uniqueBy } from '../support/collections.js';
import { inputsOf } from '../verdict/blame.js';
import { errorKey } from '../verdict/same-error.js';
import { isFailure, isProbe } from '../verdict/status.js';

/** `admitted` breaks the pin's promise, `expected` is a known failure, and the pin excludes a `justified` one. */
export type FailureKind = 'admitted' | 'expected' | 'justified';

/** Cells of one scenario that fail in the same way. */
export interface FailureGroup {
  readonly kind: FailureKind;
  readonly cells: readonly Cell[];
  /** The cell whose errors and repro command stand for the group. */
  readonly sample: Cell;
}

export function failureKindOf(cell: Cell): FailureKind | null {
  if (!isFailure(cell)) return null;
  if (cell.pin === 'excludes') return 'justified';
  return cell.expected ? 'expected' : 'admitted';
}

export function groupFailures(cells: readonly Cell[]): FailureGroup[] {
  const groups = groupBy(cells, (cell) => {
    const kind = failureKindOf(cell);
    // One reason is enough for a failure that needs no action.
    const errors = errorsOf(cell).slice(0, kind === 'admitted' ? undefined : 1);
    return JSON.stringify([
      cell.scenario,
      kind,
      cell.status,
      cell.pin,
      kind === 'admitted' && [cell.blame, isProbe(cell), inputsOf(cell)],
      errors.map(errorKey),
    ]);
  });
  return [...groups.values()].flatMap((group) => {
    const [sample] = group;
    const kind = sample && failureKindOf(sample);
    return sample && kind ? [{ kind, cells: group, sample }] : [];
  });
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
