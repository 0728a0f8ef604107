import type { Cell } from '../../model/cell.js';
import type { Diagnostic } from '../../model/diagnostic.js';
import { numbersOf } from '../../pins/bounds.js';
import { isFromRule } from '../../terraform/diagnostics.js';
import { quotedCodeOf } from '../../terraform/quoted-code.js';
import { isLaterStep } from '../../terraform/steps/step.js';
import { satisfies } from '../../versions/constraint.js';
import { isTool, type Release } from '../../versions/version.js';
import { cures, inputsOf, isEvidence, isFlaky } from '../blame.js';
import { isSameError } from '../same-error.js';
import { errorsIn, hasVerdict, isFailure } from '../status.js';
import type { Change, Sign } from './change.js';
import { CHANGES } from './changes/table.js';
import { failingRangeOf } from './ranges.js';

/** What the releases did with the same code and inputs. */
export interface Boundary {
  readonly failing: Release;
  /** The failure's log, for the code that it quotes. */
  readonly log: string;
  /** The releases that have the error. */
  readonly withError: readonly Release[];
  /** Those that got as far and have no error there. They may have others. */
  readonly withoutError: readonly Release[];
  readonly passing: readonly Release[];
}

/** The changes that both the error and the measured boundary point to. */
export function findChanges(error: Diagnostic, boundary: Boundary): Change[] {
  // A module's own message may say anything.
  if (isFromRule(error)) return [];
  return CHANGES.flatMap((change) => {
    const sign = findSign(change, error, boundary.log);
    return sign && fitsBoundary(change, boundary) ? { ...change, fix: sign.fix ?? change.fix } : [];
  });
}

/** Null where the release is not what makes it fail. `runs` are those of the failure's scenario. */
export function measureBoundary(error: Diagnostic, failure: Cell, runs: readonly Cell[]): Boundary | null {
  const blamesOnlyProviders = failure.blame?.length && !failure.blame.some(isTool);
  if (!hasRelease(failure) || !isFailure(failure) || blamesOnlyProviders || isFlaky(failure, runs)) return null;
  const comparable = runs.filter(hasRelease).filter((run) => isEvidence(run) && inputsOf(run) === inputsOf(failure));
  const errorsThere = (run: Cell): Diagnostic[] =>
    errorsIn(run).filter(({ file, line }) => file === error.file && line === error.line);
  const getsAsFar = (run: Cell): boolean =>
    cures(run, failure) || (isFailure(run) && !isLaterStep(failure.step, run.step));
  return {
    failing: failure,
    log: failure.log,
    withError: comparable.filter(
      (run) => hasVerdict(run) && errorsThere(run).some((some) => isSameError(some, error, 'names')),
    ),
    withoutError: comparable.filter((run) => getsAsFar(run) && errorsThere(run).length === 0),
    passing: comparable.filter((run) => run.status === 'pass' && cures(run, failure)),
  };
}

function hasRelease(run: Cell): run is Cell & Release {
  return run.version !== null;
}

function findSign({ signs }: Change, error: Diagnostic, log: string): Sign | undefined {
  return signs.find(
    ({ error: words, place, code }) =>
      words.test(`${error.summary}: ${error.detail}`) &&
      (place?.test(`${error.block ?? ''} ${error.argument ?? ''}`) ?? true) &&
      (code?.test(quotedCodeOf(error, log)) ?? true),
  );
}

function fitsBoundary(change: Change, { failing, withError, withoutError, passing }: Boundary): boolean {
  const shouldFail = (release: Release): boolean => failingRangeOf(change, release) !== undefined;
  const showsOtherSide = (release: Release): boolean =>
    !shouldFail(release) && (!change.shownBy || satisfies(change.shownBy, numbersOf(release.version)));
  return [failing, ...withError].every(shouldFail) && !passing.some(shouldFail) && withoutError.some(showsOtherSide);
}
