import type { Cell } from '../../model/cell.js';
import type { Diagnostic } from '../../model/diagnostic.js';
import { isFromRule } from '../../terraform/diagnostics.js';
import { quotedCodeOf } from '../../terraform/quoted-code.js';
import { isLaterStep } from '../../terraform/steps/step.js';
import { isTool, type Release } from '../../versions/version.js';
import { cures, inputsOf, isEvidence, isFlaky } from '../blame.js';
import { isSameError } from '../same-error.js';
import { errorsIn, hasVerdict, isFailure } from '../status.js';
import type { Change } from './change.js';
import { CHANGES } from './changes.js';
import { failingRangeOf } from './ranges.js';

type Run = Cell & Release;

/** The change that both the error and the measured results point to. `runs` are those of the failure's scenario. */
export function findChange(error: Diagnostic, failure: Run, runs: readonly Cell[]): Change | undefined {
  const blamesOnlyProviders = failure.blame?.length && !failure.blame.some(isTool);
  // A module's own message may say anything.
  if (!isFailure(failure) || blamesOnlyProviders || isFromRule(error) || isFlaky(failure, runs)) return undefined;
  const comparable = runs.filter(hasRelease).filter((run) => isEvidence(run) && inputsOf(run) === inputsOf(failure));
  return CHANGES.find(
    (change) =>
      failingRangeOf(change, failure) !== undefined &&
      hasSign(change, error, failure) &&
      fitsResults(change, error, failure, comparable),
  );
}

export function hasRelease(run: Cell): run is Run {
  return run.version !== null;
}

function hasSign({ signs }: Change, error: Diagnostic, { log }: Cell): boolean {
  const text = `${error.summary}: ${error.detail}`;
  return signs.some((sign) => sign.error.test(text) && (sign.code?.test(quotedCodeOf(error, log)) ?? true));
}

/** No release on the failing side passes, none on the other side has the error, and one there got far enough to. */
function fitsResults(change: Change, error: Diagnostic, failure: Run, runs: readonly Run[]): boolean {
  const otherSide = runs.filter((run) => failingRangeOf(change, run) === undefined);
  const hasError = (run: Run): boolean =>
    errorsIn(run).some((some) => some.line === error.line && isSameError(some, error, 'wording'));
  const getsAsFar = (run: Run): boolean =>
    cures(run, failure) || (isFailure(run) && !isLaterStep(failure.step, run.step));
  return (
    otherSide.some(getsAsFar) &&
    !otherSide.filter(hasVerdict).some(hasError) &&
    !runs.some((run) => !otherSide.includes(run) && run.status === 'pass' && cures(run, failure))
  );
}
