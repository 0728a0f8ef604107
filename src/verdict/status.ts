import type { Cell, CellProvider, Probe } from '../model/cell.js';
import type { Diagnostic } from '../model/diagnostic.js';
import type { PlanKind, Step } from '../model/names.js';
import type { PinReport, Report } from '../model/report.js';
import { errorKey } from './same-error.js';

export function isFailure({ status }: Pick<Cell, 'status'>): boolean {
  return status === 'fail' || status === 'crash';
}

/** Whether Terraform gave a verdict on it. */
export function hasVerdict(cell: Pick<Cell, 'status'>): boolean {
  return cell.status === 'pass' || isFailure(cell);
}

/** Whether Terraform gave an error, be that the module's or one that may come from a value of ours. */
export function showsError(cell: Cell): boolean {
  return isFailure(cell) || (cell.reason?.code === 'needs-input' && errorsIn(cell).length > 0);
}

export function isProbe(run: Cell): run is Probe {
  return 'asks' in run;
}

/** Whether it passed every step of its scenario. */
export function passesWhole(run: Cell): boolean {
  return run.status === 'pass' && !(isProbe(run) && run.partial);
}

/** A failure that the pins allow and that no `expect` entry covers. */
export function failsInsidePins(cell: Cell): boolean {
  return isFailure(cell) && cell.pin === 'allows' && !cell.expected;
}

export function turnsRunRed(cell: Cell): boolean {
  if (cell.status === 'untested') return false;
  return cell.unmetExpect !== null || (isFailure(cell) && cell.pin !== 'excludes' && !cell.expected);
}

export function errorsIn({ diagnostics }: Pick<Cell, 'diagnostics'>): Diagnostic[] {
  return diagnostics.filter(({ severity }) => severity === 'error');
}

export function firstError(cell: Pick<Cell, 'diagnostics'>): Diagnostic | undefined {
  const errors = errorsIn(cell);
  return errors.find(({ file }) => file !== null) ?? errors[0];
}

/** Equal for cells that fail in the same way. */
export function failureKey(cell: Cell): string {
  const error = firstError(cell);
  return JSON.stringify([cell.status, cell.step, error && errorKey(error)]);
}

/** Who planned a provider's resources. For a cell that did not get as far as a plan: who would have, going by its mode. */
export function planKindOf({ plan, mode }: CellProvider): PlanKind {
  return plan ?? (mode === 'real' ? 'real' : 'faked');
}

/** The steps that a scenario of a report runs. */
export function stepsIn(
  { scenarios, settings }: Pick<Report, 'scenarios' | 'settings'>,
  scenario: string,
): readonly Step[] {
  return scenarios.find(({ name }) => name === scenario)?.steps ?? settings.steps;
}

/** Whether a pin allows some pass, no failure, and every pass that it is safe to allow. */
export function allowsOnlyPasses(standing: PinReport['standing']): boolean {
  return standing === 'backed' || standing === 'partly-backed';
}

/** Whether `--changed`, or what Terragrunt excludes, left nothing to run. */
export function reachesNothing({
  unreached,
  excluded,
  scenarios,
  upgrades,
}: Pick<Report, 'unreached' | 'excluded' | 'scenarios' | 'upgrades'>): boolean {
  return (unreached ?? excluded) !== undefined && scenarios.length === 0 && !upgrades;
}
