import type { Diagnostic } from '../../model/diagnostic.js';
import type { Aim, ExploredSoFar, FoundSets, InputSet } from '../../model/exploration.js';
import type { Job, Values } from '../../model/job.js';
import type { JobRecord, PhaseRecord } from '../../model/record.js';
import { isSameValues, varsOf } from '../../model/values.js';
import { isSameJson } from '../../support/json.js';
import { failedCommandOf, type TracedDiagnostic } from '../../verdict/commands.js';
import { mayKeep } from '../../verdict/fault/overrides.js';
import { askForSet, type Question } from '../question.js';
import { ScenarioRuns } from '../scenario-runs.js';
import { searchCures, valuesWith } from '../values/search-cures.js';

/** The runs that one module may cost, counting one more for each working set on another version. */
const LEAST_RUNS = 14;
const MOST_RUNS = 60;
/** Planning a block matters more than trying a value, so it may go on for this much longer. */
const MORE_FOR_BLOCKS = 8;
/** The first set of values is the likeliest to find a fault, so it gets these however many the blocks took. */
const LEAST_FOR_VALUES = 5;
const MOST_CURES = { blocks: 5, values: 1 };
const MOST_REFUSED = 2;

/** Finds sets of inputs that work where `start` worked: first to plan every resource block, then to try optional values. */
export class SetSearch {
  readonly #start: JobRecord;
  readonly #jobFor: (values: Values) => Job;
  readonly #fixed: readonly string[];
  readonly #aims: Aim[] = [];
  readonly #trials: ScenarioRuns;
  readonly #working: Values[] = [];
  readonly #refused: Values[] = [];
  readonly #planned: Set<string>;
  readonly #spent = new Set<string>();
  readonly #blockErrors: Record<string, Diagnostic> = {};

  /** No set changes the `fixed` variables. */
  constructor(runs: ScenarioRuns, start: JobRecord, jobFor: (values: Values) => Job, fixed: readonly string[] = []) {
    this.#fixed = fixed;
    this.#start = start;
    this.#jobFor = jobFor;
    this.#trials = new ScenarioRuns(runs.name, runs);
    this.#planned = new Set(phaseOf(start).plannedBlocks);
  }

  /** The run that showed a set to work. */
  recordOf(values: Values): JobRecord | undefined {
    return this.#trials.records.find(({ job }) => isSameValues(job.values, values));
  }

  /** The variables that were changed to switch on the resource at an address. */
  variablesFor(address: string): string[] {
    const block = address.split('.').slice(-2).join('.');
    return this.#aims.filter(({ id }) => id.endsWith(`:${block}`)).flatMap(({ variables }) => variables);
  }

  /** The sets of an earlier run are tried first. With `isSameCode` and all of them working, nothing more is sought. */
  *find(earlier: FoundSets | undefined, isSameCode: boolean): Question<FoundSets> {
    if (earlier) {
      const records = yield* this.#trials.run(earlier.working.map(this.#jobFor));
      if (isSameCode && records.every(works)) return earlier;
      for (const record of records) works(record) ? this.#keep(record) : this.#noteRefusal(record);
      // A block may have been mended since.
      for (const id of earlier.spent) if (!Object.hasOwn(earlier.blockErrors, id)) this.#spent.add(id);
    }
    const blocks = phaseOf(this.#start).coverage?.declared ?? 0;
    const budget = Math.min(MOST_RUNS, Math.max(LEAST_RUNS, blocks));
    yield* this.#search('blocks', budget + MORE_FOR_BLOCKS);
    yield* this.#search('values', Math.max(budget, this.#cost + LEAST_FOR_VALUES));
    const blockErrors = Object.entries(this.#blockErrors).filter(([id]) => !this.#planned.has(id));
    return {
      working: this.#working,
      refused: this.#refused,
      spent: [...this.#spent],
      blockErrors: Object.fromEntries(blockErrors),
    };
  }

  get #cost(): number {
    return this.#trials.records.length + this.#working.length;
  }

  *#search(goal: ExploredSoFar['goal'], budget: number): Question<void> {
    let failed: Values | undefined;
    // A set that has just lost some aims is worth finishing.
    while (this.#cost < budget + (failed ? 2 : -1)) {
      const foundations = [this.#start.job.values, ...this.#working];
      const set = yield* askForSet(phaseOf(this.#start), {
        goal,
        fixed: this.#fixed,
        working: foundations.map(varsOf),
        planned: [...this.#planned],
        spent: [...this.#spent],
      });
      if (!set) return;
      this.#aims.push(...set.aims);
      const record = yield* this.#solve(valuesFor(set, foundations[set.from] as Values, failed), MOST_CURES[goal]);
      failed = works(record) ? undefined : record.job.values;
      if (works(record)) this.#keep(record);
      else this.#noteRefusal(record);
      const errors = failedCommandOf(phaseOf(record))?.errors ?? [];
      for (const { aim, error } of works(record)
        ? set.aims.map((aim) => ({ aim, error: undefined }))
        : findCulprits(set, errors)) {
        // An example's value that works can serve later sets too.
        if (aim.isBlock || goal === 'values' || failed) this.#spent.add(aim.id);
        if (aim.isBlock && error) this.#blockErrors[aim.id] = withoutTrace(error);
      }
    }
  }

  /** Runs a set, and lets the solver change what is refused. Gives the run with the best values that it found. */
  *#solve(values: Values, mostTries: number): Question<JobRecord> {
    const record = yield* this.#run(values);
    if (!failedCommandOf(phaseOf(record))) return record;
    const { cures } = yield* searchCures(this.#trials, record, false, mostTries);
    // Any default is a caller's to set. A file that the repository lacks is not.
    const kept = cures.filter(
      ({ change, error }) => change.overrides?.kind === 'default' || mayKeep(change, error.trace),
    );
    return yield* this.#run(valuesWith(record, kept));
  }

  *#run(values: Values): Question<JobRecord> {
    return this.recordOf(values) ?? ((yield* this.#trials.run([this.#jobFor(values)]))[0] as JobRecord);
  }

  #keep(record: JobRecord): void {
    this.#working.push(record.job.values);
    for (const id of phaseOf(record).plannedBlocks ?? []) this.#planned.add(id);
  }

  /** What a provider refuses of ours is no fault of the module's, even if an older version lacks the check. */
  #noteRefusal(record: JobRecord): void {
    const errors = failedCommandOf(phaseOf(record))?.errors;
    if (errors?.every(({ trace }) => trace.raisedBy === 'terraform') && this.#refused.length < MOST_REFUSED)
      this.#refused.push(record.job.values);
  }
}

/** Of an upgrade, the old side. */
function phaseOf({ phases }: JobRecord): PhaseRecord {
  return phases[0] as PhaseRecord;
}

function works({ phases: [phase] }: JobRecord): boolean {
  return (
    phase?.plannedBlocks !== undefined && !failedCommandOf(phase) && phase.commands.every(({ trouble }) => !trouble)
  );
}

/** A set keeps what the solver found for the set that it adds to, and for the last try of it. */
function valuesFor({ vars: explored }: InputSet, foundation: Values, failed: Values | undefined): Values {
  const solved = [foundation, ...(failed ? [failed] : [])].flatMap(({ vars, explored: before = {} }) =>
    Object.entries(vars).filter(([name, value]) =>
      name in explored ? [value, before[name]].some((old) => isSameJson(old, explored[name])) : !(name in before),
    ),
  );
  return {
    ...(failed ?? foundation),
    mocks: { ...foundation.mocks, ...failed?.mocks },
    explored,
    vars: Object.fromEntries(solved),
  };
}

/**
 * The aims to give up so that the rest of a set may work: for each error the block that it is in, or else the last aim
 * that changed a variable which reaches it. Where the errors show none, half of them.
 */
function findCulprits(
  { aims }: InputSet,
  errors: readonly TracedDiagnostic[],
): { aim: Aim; error: TracedDiagnostic | undefined }[] {
  const found = errors.flatMap((error) => {
    const { block, trace } = error;
    const reaches = (isUsedOnly: boolean): Aim[] =>
      aims.filter(({ variables }) =>
        trace.reachedBy.some(
          ({ name, isUsed }) => (isUsed || !isUsedOnly) && variables.includes(name.slice('var.'.length)),
        ),
      );
    const own = aims.filter(({ id, isBlock }) => isBlock && block !== undefined && id.endsWith(`:${block}`));
    // The values of an example, or of a condition, cost less to lose than a block does.
    const values = reaches(true).filter(({ isBlock }) => !isBlock);
    const culprits =
      [values, own, reaches(true).slice(-1), reaches(false).slice(-1)].find(({ length }) => length > 0) ?? [];
    return culprits.map((aim) => ({ aim, error }));
  });
  return found.length > 0 ? found : aims.slice(aims.length >> 1).map((aim) => ({ aim, error: errors[0] }));
}

function withoutTrace({ trace: _, ...error }: TracedDiagnostic): Diagnostic {
  return error;
}
