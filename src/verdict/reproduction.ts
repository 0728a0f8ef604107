import type { Cell } from '../model/cell.js';
import type { Failure } from '../model/scenario.js';
import { isSameStep } from '../terraform/steps/step.js';
import type { Closeness } from './same-error.js';
import { isSameError } from './same-error.js';
import { errorsIn, firstError, showsError } from './status.js';

/** What a bundle keeps of a cell's failure. It has no file or line, since a bundle moves the files. */
export function recordFailure(cell: Cell): Failure | undefined {
  const error = firstError(cell);
  if (!error || cell.step === null || !showsError(cell)) return undefined;
  const { summary, detail, block, argument } = error;
  return { step: cell.step, summary, detail, block, argument };
}

/** `alike` is the same error in the same place with another explanation, as a masked value may give. */
export function matchFailure(cell: Cell, failure: Failure): 'same' | 'alike' | null {
  if (!showsError(cell) || !isSameStep(cell.step, failure.step)) return null;
  const wanted = { ...failure, detail: failure.detail ?? '', file: null };
  const has = (closeness: Closeness): boolean => errorsIn(cell).some((error) => isSameError(error, wanted, closeness));
  if (!has('heading')) return null;
  return failure.detail === undefined || has('text') ? 'same' : 'alike';
}
