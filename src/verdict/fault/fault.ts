import type { Assumption, ErrorTrace } from '../../model/assumption.js';
import type { PhaseRecord } from '../../model/record.js';
import type { Json } from '../../support/json.js';
import type { TracedDiagnostic } from '../commands.js';
import { failedCommandOf, getsPast } from '../commands.js';
import { isSameErrorInSameCode } from '../same-error.js';
import type { Evidence, Retry } from './evidence.js';

// The one rule for whose fault an error is. docs/inputs.md gives it as a table.

export type Reaching = ErrorTrace['reachedBy'][number];

/** The assumptions whose values we chose, and can choose again. */
const CHOSEN: readonly Assumption['kind'][] = ['variable', 'mock', 'stand-in', 'setting', 'workspace'];

export function isChosenValue({ kind }: Assumption): boolean {
  return CHOSEN.includes(kind);
}

/** The assumptions that an error may still come from. With none left, the error is the module's. */
export function findOpenAssumptions(error: TracedDiagnostic, phase: PhaseRecord, evidence: Evidence): Reaching[] {
  const { reachedBy } = error.trace;
  const areValuesCleared = !reachedBy.some(isOfMock) && isShownNotToComeFromValues(error, phase, evidence);
  const isOpen = (assumption: Reaching): boolean => {
    if (isChosenValue(assumption)) return !areValuesCleared;
    const retries = evidence.retries.filter(({ changed }) => changed.includes(assumption.name));
    const passesElsewhere = evidence.passes.length > 0;
    switch (assumption.kind) {
      case 'default':
        // The module's own rule, or a run with a value, shows that a caller has to set it.
        return !passesElsewhere && (error.trace.raisedBy === 'rule' || retries.some((retry) => lacks(retry, error)));
      case 'missing-file':
        // A generated file that we may use is kept, and then the file is not missing. One that does not help shows nothing,
        // since we may have put it in the wrong place.
        return !passesElsewhere || retries.length === 0;
      case 'hook':
        // The side before an upgrade may be other code, which did not yet need what the hook writes.
        return !evidence.passes.some(({ digest }) => digest === phase.digest);
      case 'test-variable':
        return !passesElsewhere;
      default:
        return true;
    }
  };
  return reachedBy.filter(isOpen);
}

/** Whether a run with other values, and nothing more, could show that an error does not come from them. */
export function awaitsRetry(error: TracedDiagnostic, phase: PhaseRecord, evidence: Evidence): boolean {
  const values = error.trace.reachedBy.filter(isChosenValue);
  return (
    values.length > 0 &&
    !error.trace.reachedBy.some(isOfMock) &&
    mayBeCleared(values, error, phase, evidence) &&
    !staysTheSame(error, values, evidence)
  );
}

/** About how we mock a provider. No other value can clear one of these. */
export function isOfMock({ kind }: Assumption): boolean {
  return kind === 'schema' || kind === 'mock-answer' || kind === 'state' || kind === 'provider-list';
}

/** A run that changed all our values has the same error, and no run with other values is free of it. */
function isShownNotToComeFromValues(error: TracedDiagnostic, phase: PhaseRecord, evidence: Evidence): boolean {
  const values = error.trace.reachedBy.filter(isChosenValue);
  return mayBeCleared(values, error, phase, evidence) && staysTheSame(error, values, evidence);
}

function mayBeCleared(
  values: readonly Reaching[],
  error: TracedDiagnostic,
  phase: PhaseRecord,
  evidence: Evidence,
): boolean {
  // A shape that another version takes is the module's to handle, so that it fails without a change of shape is evidence.
  const isCured = evidence.retries
    .filter(({ changesShape }) => !changesShape || evidence.passes.length === 0)
    .some((retry) => values.some(({ name }) => retry.changed.includes(name)) && isCuredBy(retry, error, phase));
  if (isCured || values.some((value) => quotes(error, value))) return false;
  return values.every(({ isUsed }) => !isUsed) || evidence.passes.some((other) => hadSameValues(other, phase, values));
}

/**
 * Another tool may not read the file that declares a variable. Another side of an upgrade may be other code, which may
 * want a text of another form, but has to take a mere shape that it took before.
 */
function hadSameValues(other: PhaseRecord, phase: PhaseRecord, values: readonly Reaching[]): boolean {
  const had = ({ kind, name }: Assumption): boolean =>
    kind !== 'variable' || other.assumptions.some((some) => some.name === name);
  const isComparable = other.digest === phase.digest || values.every((value) => !value.isUsed || isOnlyShape(value));
  return isComparable && values.every(had);
}

function staysTheSame(error: TracedDiagnostic, values: readonly Reaching[], evidence: Evidence): boolean {
  if (values.every(isOnlyShape)) return true;
  // An error that does not use our values, and that a probe repeats word for word, need not be shown twice.
  const retries = [...evidence.retries, ...(values.some(({ isUsed }) => isUsed) ? [] : evidence.retriesOfOrigin)];
  return retries.some((retry) => changesAll(retry, values) && keeps(retry, error));
}

/** A generated value with no text or number in it, such as `true` or `[]`, has nothing that a retry could change. */
function isOnlyShape({ kind, value }: Assumption): boolean {
  const hasContent = (part: Json | undefined): boolean =>
    typeof part === 'object' ? Object.values(part ?? {}).some(hasContent) : typeof part !== 'boolean';
  return kind === 'variable' && !hasContent(value);
}

function changesAll({ changed }: Retry, values: readonly Reaching[]): boolean {
  return values.every(({ name }) => changed.includes(name));
}

/** Whether a retry has the error, word for word. */
function keeps({ phase }: Retry, error: TracedDiagnostic): boolean {
  return failedCommandOf(phase)?.errors.some((other) => isSameErrorInSameCode(other, error, 'text')) ?? false;
}

/** Whether a retry ran without trouble, and has nothing like the error. */
function lacks({ phase }: Retry, error: TracedDiagnostic): boolean {
  const hasRun = phase.commands.length > 0 && phase.commands.every(({ trouble }) => !trouble);
  return hasRun && !failedCommandOf(phase)?.errors.some((other) => isSameErrorInSameCode(other, error, 'wording'));
}

/** Whether an error is gone in a retry, and not just hidden by a new one that comes before it. */
function isCuredBy(retry: Retry, error: TracedDiagnostic, phase: PhaseRecord): boolean {
  const failed = failedCommandOf(phase);
  if (!failed || !lacks(retry, error)) return false;
  const isOld = (other: TracedDiagnostic): boolean =>
    failed.errors.some((old) => isSameErrorInSameCode(old, other, 'wording'));
  return getsPast(retry.phase, failed.step) || (failedCommandOf(retry.phase)?.errors.every(isOld) ?? false);
}

/** An error that repeats a text of ours follows from its characters. What a module's own message repeats does not count. */
function quotes({ summary, detail, trace }: TracedDiagnostic, { value, kind }: Reaching): boolean {
  if (trace.raisedBy === 'rule' || kind === 'stand-in') return false;
  const texts = (part: Json | undefined): string[] =>
    typeof part === 'string' ? [part] : typeof part === 'object' ? Object.values(part ?? {}).flatMap(texts) : [];
  // A short or ordinary word may be in any message by chance. Our names and ids have a digit.
  return texts(value).some((text) => text.length > 5 && /\d/.test(text) && `${summary} ${detail}`.includes(text));
}
