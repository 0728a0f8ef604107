import type { Cell } from '../../model/cell.js';
import type { Expectation } from '../../model/expectation.js';
import type { CellJob } from '../../model/job.js';
import type { CellRecord } from '../../model/record.js';
import { isMoving, matchSelector, type Selector } from '../../versions/selector.js';
import { parseVersion } from '../../versions/version.js';
import { errorsIn, isFailure } from '../status.js';

type Judged = Pick<Cell, 'status' | 'reason' | 'expected' | 'unmetExpect'>;

/** Holds an outcome against the scenario's known failures. */
export function judgeExpectations(
  { job, expect }: CellRecord,
  providers: Cell['providers'],
  outcome: Pick<Cell, 'status' | 'reason' | 'diagnostics'>,
): Judged {
  const { status, reason } = outcome;
  const covering = expect.filter((expectation) => covers(expectation, job, providers));
  const mayBeOurs = reason?.code === 'needs-input' && errorsIn(outcome).length > 0;
  if (covering.length === 0 || !(status === 'pass' || isFailure(outcome) || mayBeOurs))
    return { status, reason, expected: false, unmetExpect: null };
  const met = covering.filter(
    ({ error }) => status !== 'pass' && (error === undefined || mentionsError(outcome, error)),
  );
  if (met.length === 0) return { status, reason, expected: false, unmetExpect: covering[0]?.error ?? '' };
  // The user has named this very error as the module's, so it is not ours.
  if (mayBeOurs && met.some(({ error }) => error !== undefined))
    return { status: 'fail', reason: null, expected: true, unmetExpect: null };
  return { status, reason, expected: true, unmetExpect: null };
}

/** Whether one of the errors holds a text, however its lines were wrapped. */
export function mentionsError({ diagnostics }: Pick<Cell, 'diagnostics'>, text: string): boolean {
  const squeeze = (words: string): string => words.replace(/\s+/g, ' ').trim();
  return diagnostics.some(
    ({ severity, summary, detail }) =>
      severity === 'error' && squeeze(`Error: ${summary}: ${detail}`).includes(squeeze(text)),
  );
}

function covers(expectation: Expectation, job: CellJob, providers: Cell['providers']): boolean {
  const matches = (
    selectors: readonly Selector[],
    version: string | null | undefined,
    chosenBy: readonly string[],
  ): boolean =>
    selectors.some((selector) =>
      isMoving(selector)
        ? chosenBy.includes(selector.text)
        : typeof version === 'string' &&
          parseVersion(version) !== undefined &&
          matchSelector(selector, [version]).length > 0,
    );
  const namesTools = expectation.terraform !== undefined || expectation.tofu !== undefined;
  if (namesTools && !matches(expectation[job.tool] ?? [], job.version, job.selectors[job.tool] ?? [])) return false;
  return Object.entries(expectation.providers ?? {}).every(([name, selectors]) =>
    matches(selectors, providers[name]?.version, job.selectors[name] ?? []),
  );
}
