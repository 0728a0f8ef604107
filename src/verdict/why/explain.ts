import type { Cell } from '../../model/cell.js';
import type { Diagnostic } from '../../model/diagnostic.js';
import { findChange, hasRelease } from './find-change.js';
import { describeFailingRange } from './ranges.js';

export { fixFromDeprecation } from './deprecation.js';
export { explainingLine } from './explaining-line.js';

/** What a report can add to an error. It is never part of a verdict. */
export interface Explanation {
  /** One sentence. */
  readonly why: string | null;
  /** An imperative, with no full stop. */
  readonly fix: string | null;
  readonly source: string | null;
}

/** `runs`: all cells and probes of the failure's scenario. */
export function explainError(error: Diagnostic, failure: Cell, runs: readonly Cell[]): Explanation | null {
  if (!hasRelease(failure)) return null;
  const change = findChange(error, failure, runs);
  if (!change) return null;
  return {
    why: `${describeFailingRange(change, failure)}, ${change.what}.`,
    fix: change.fix,
    source: (failure.tool === 'tofu' && change.tofuSource) || change.source,
  };
}
