import type { ValueChange } from '../../model/assumption.js';
import type { Values } from '../../model/job.js';
import type { JobRecord } from '../../model/record.js';
import { applyChanges, overlap, varsOf, withVars } from '../../model/values.js';
import { uniqueBy } from '../../support/collections.js';
import { isSameJson, type JsonObject } from '../../support/json.js';
import { failedCommandOf, type TracedDiagnostic } from '../../verdict/commands.js';
import { mayKeep } from '../../verdict/fault/overrides.js';
import { wordsOf } from '../../verdict/same-error.js';
import { askForCures, askForRetreat, type Question } from '../question.js';

const MOST_ERRORS = 30;

export interface Effort {
  /** The runs after which no error gets another change. */
  readonly roundsToCure: number;
  /** The changes that one error gets. */
  readonly curesEach: number;
  /** The runs after which a set loses every variable that reaches an error, and those after which it is given up. */
  readonly roundsToTrim: number;
  readonly rounds: number;
}

export interface Attempted {
  /** The run in which what is left of the set works. */
  readonly record: JobRecord | undefined;
  /** The first run with an error that no change was left for. */
  readonly refused: JobRecord | undefined;
  /** The first run with an error of Terraform's own that a change avoided, as by switching its block off. */
  readonly avoided: JobRecord | undefined;
  /** The resource blocks that were switched off for an error. */
  readonly lost: ReadonlyMap<string, TracedDiagnostic>;
}

/** Whether a run got through its first phase, which of an upgrade is the old side. */
export function works({ phases: [phase] }: JobRecord): boolean {
  return (
    phase?.plannedBlocks !== undefined && !failedCommandOf(phase) && phase.commands.every(({ trouble }) => !trouble)
  );
}

/** Whether a run was cut short by trouble of ours, such as a timeout. */
export function hasTrouble({ trouble, phases }: JobRecord): boolean {
  return Boolean(trouble) || phases.some(({ commands }) => commands.some((command) => command.trouble));
}

/**
 * Runs a set until it works. After each run, every error gets the solver's next change. Once it has had enough of
 * those, the set loses the part that the error may come from. No change has to be shown to help, since no verdict
 * rests on a run that failed here.
 */
export function* makeWork(
  first: Values,
  foundation: JsonObject,
  effort: Effort,
  run: (values: Values) => Question<JobRecord>,
): Question<Attempted> {
  const lost = new Map<string, TracedDiagnostic>();
  const tried = new Map<string, ValueChange[]>();
  let refused: JobRecord | undefined;
  let avoided: JobRecord | undefined;
  let values = first;
  for (let round = 1; round <= effort.rounds && !isSameJson(varsOf(values), foundation); round++) {
    const record = yield* run(values);
    if (works(record)) return { record, refused, avoided, lost };
    const [phase] = record.phases;
    const errors = uniqueBy((phase && failedCommandOf(phase)?.errors) ?? [], keyOf).slice(0, MOST_ERRORS);
    // A crash, or trouble of ours, says nothing of the values.
    if (errors.length === 0) return { record: undefined, refused: refused ?? record, avoided, lost };

    const { chosen, uncured } = yield* chooseChanges(
      errors,
      values,
      tried,
      round <= effort.roundsToCure ? effort.curesEach : 0,
    );
    if (chosen.some(avoidsError)) avoided ??= record;
    values = applyChanges(
      values,
      chosen.map(({ change }) => change),
    );
    if (uncured.length === 0) continue;
    refused ??= record;
    const left = yield* askForRetreat({
      errors: uncured,
      vars: varsOf(values),
      foundation,
      isWhole: round >= effort.roundsToTrim,
    });
    for (const [index, error] of uncured.entries()) for (const id of left.lost[index] ?? []) lost.set(id, error);
    if (chosen.length === 0 && isSameJson(left.vars, varsOf(values))) break;
    values = withVars(values, left.vars);
  }
  return { record: undefined, refused, avoided, lost };
}

interface Chosen {
  readonly change: ValueChange;
  readonly error: TracedDiagnostic;
}

/** A change of shape, or of a value that only switches the code on, leaves an error that a caller can still get. */
function avoidsError({ change, error: { trace } }: Chosen): boolean {
  const isUsed = trace.reachedBy.some(({ name, isUsed }) => isUsed && name === change.assumption);
  return trace.raisedBy === 'terraform' && (change.changesShape || !isUsed);
}

/** For each error, the likeliest change that it has not had. `tried` has those by error, and gets the new ones. */
function* chooseChanges(
  errors: readonly TracedDiagnostic[],
  values: Values,
  tried: Map<string, ValueChange[]>,
  curesEach: number,
): Question<{ chosen: Chosen[]; uncured: TracedDiagnostic[] }> {
  const chosen: Chosen[] = [];
  const uncured: TracedDiagnostic[] = [];
  for (const error of errors) {
    const earlier = tried.get(keyOf(error)) ?? [];
    const change = (earlier.length < curesEach ? yield* askForCures(error, values) : [])
      // Any default is a caller's to set. A file that the repository lacks is not.
      .filter((some) => some.overrides?.kind === 'default' || mayKeep(some, error.trace))
      // A guess at which part of a variable a provider means mostly spoils another part.
      .filter(({ isExact, path }, _, all) => isExact || path[0] !== 'vars' || !all.some((some) => some.isExact))
      .find(({ path, value }) => !earlier.some((old) => isSameJson([old.path, old.value], [path, value])));
    if (!change) {
      uncured.push(error);
      continue;
    }
    // Two arguments that exclude each other, or of which one is needed, give two errors that one change cures.
    const isAlike = (other: TracedDiagnostic): boolean =>
      other.file === error.file &&
      other.block === error.block &&
      other.summary === error.summary &&
      /combination|conflict/i.test(error.summary);
    if (chosen.some((other) => overlap(other.change, change) || isAlike(other.error))) continue;
    tried.set(keyOf(error), [...earlier, change]);
    chosen.push({ change, error });
  }
  return { chosen, uncured };
}

function keyOf(error: TracedDiagnostic): string {
  return JSON.stringify([error.file, error.line, error.trace.rule, wordsOf(error, 'wording')]);
}
