import type { Diagnostic } from '../../model/diagnostic.js';
import type { Aim, ExploredSoFar, FoundSets } from '../../model/exploration.js';
import type { Job, Values } from '../../model/job.js';
import type { JobRecord, PhaseRecord } from '../../model/record.js';
import { applyChanges, isSameValues, varsOf, withVars } from '../../model/values.js';
import { uniqueBy } from '../../support/collections.js';
import { isSameJson, type JsonObject } from '../../support/json.js';
import { failedCommandOf, type TracedDiagnostic } from '../../verdict/commands.js';
import { mayKeep } from '../../verdict/fault/overrides.js';
import { askForRetreat, askForSet, type Question } from '../question.js';
import { ScenarioRuns } from '../scenario-runs.js';
import { chooseAttempts, placeOf } from '../values/search-cures.js';

/** The runs that one module may cost, counting one more for each working set on another version. */
const LEAST_RUNS = 14;
const MOST_RUNS = 60;
/** Planning a block matters more than trying a value, so it may go on for this much longer. */
const MORE_FOR_BLOCKS = 8;
/** The first set of values is the likeliest to find a fault, so it gets these however many the blocks took. */
const LEAST_FOR_VALUES = 5;
/** For one error of one set. */
const MOST_CURES = { blocks: 3, values: 1 };
const MOST_ROUNDS = 9;
/** How often a block is aimed at, and how often it may fail. The second try is without an example's values. */
const MOST_CHANCES = 3;
const MOST_FAILURES = 2;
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
  readonly #failures = new Map<string, number>();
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
    while (this.#cost < budget - 1) {
      const foundations = [this.#start.job.values, ...this.#working];
      const set = yield* askForSet(phaseOf(this.#start), {
        goal,
        fixed: this.#fixed,
        working: foundations.map(varsOf),
        planned: [...this.#planned],
        spent: [...this.#spent],
        avoided: [...this.#failures].flatMap(([id, count]) =>
          count >= MOST_FAILURES && !this.#planned.has(id) ? id : [],
        ),
      });
      if (!set) return;
      this.#aims.push(...set.aims);
      const foundation = foundations[set.from] as Values;
      const failedBefore = new Map(this.#failures);
      const isWhole = yield* this.#makeWork(
        withSet(foundation, set.vars),
        varsOf(foundation),
        MOST_CURES[goal],
        budget,
      );
      // A block that was lost with another part of the set gets a second chance.
      const hasFailed = (id: string): boolean => this.#failures.get(id) !== failedBefore.get(id);
      for (const { id } of set.aims)
        if (
          isWhole ||
          goal === 'values' ||
          this.#aims.filter((aim) => aim.id === id).length >= MOST_CHANCES ||
          (hasFailed(id) && (this.#failures.get(id) ?? 0) >= MOST_FAILURES) ||
          !id.includes(':')
        )
          this.#spent.add(id);
    }
  }

  /**
   * Runs a set until it works. After each run, every error gets the solver's next change, or once it has had enough of
   * those, the set loses the part that it may come from. Says whether the set has kept all its parts.
   */
  *#makeWork(first: Values, foundation: JsonObject, mostCures: number, budget: number): Question<boolean> {
    const tried = new Set<string>();
    const cures = new Map<string, number>();
    let values = first;
    let isWhole = true;
    for (let round = 0; round < MOST_ROUNDS && !isSameJson(varsOf(values), foundation); round++) {
      const record = yield* this.#run(values);
      if (works(record)) {
        this.#keep(record);
        return isWhole;
      }
      const errors = uniqueBy(failedCommandOf(phaseOf(record))?.errors ?? [], placeOf);
      // A crash, or trouble of ours, says nothing of the values.
      if (errors.length === 0) break;
      const isHurried = this.#cost >= budget || round >= MOST_ROUNDS - 3;
      const curable = errors.filter((error) => !isHurried && (cures.get(placeOf(error)) ?? 0) < mostCures);
      // Any default is a caller's to set. A file that the repository lacks is not.
      const attempts = (yield* chooseAttempts(curable, values, tried, false)).filter(
        ({ change, error }) => change.overrides?.kind === 'default' || mayKeep(change, error.trace),
      );
      for (const { error } of attempts) cures.set(placeOf(error), (cures.get(placeOf(error)) ?? 0) + 1);
      const left = errors.filter((error) => !curable.includes(error) || attempts.length === 0);
      if (left.length === errors.length) this.#noteRefusal(record);
      values = applyChanges(
        values,
        attempts.map(({ change }) => change),
      );
      if (left.length === 0) continue;

      const { vars, lost } = yield* askForRetreat(left, varsOf(values), foundation);
      for (const [index, error] of left.entries())
        for (const id of lost[index] ?? []) {
          this.#blockErrors[id] = withoutTrace(error);
          this.#failures.set(id, (this.#failures.get(id) ?? 0) + 1);
        }
      if (attempts.length === 0 && isSameJson(vars, varsOf(values))) break;
      values = withVars(values, vars);
      isWhole = false;
    }
    return false;
  }

  *#run(values: Values): Question<JobRecord> {
    return (yield* this.#trials.run([this.#jobFor(values)]))[0] as JobRecord;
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

/** What the solver found for the foundation stays the solver's, unless the set has changed it. */
function withSet(foundation: Values, explored: JsonObject): Values {
  const solved = Object.entries(foundation.vars).filter(([name, value]) => isSameJson(value, explored[name]));
  return { ...foundation, explored, vars: Object.fromEntries(solved) };
}

function withoutTrace({ trace: _, ...error }: TracedDiagnostic): Diagnostic {
  return error;
}
