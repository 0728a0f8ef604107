import type { Diagnostic } from '../../model/diagnostic.js';
import type { Aim, Choice, ExploredSoFar, FoundSets, InputSet, StoredSets } from '../../model/exploration.js';
import type { Job, Values } from '../../model/job.js';
import type { JobRecord, PhaseRecord } from '../../model/record.js';
import { isSameValues, varsOf } from '../../model/values.js';
import { sha256 } from '../../support/hash.js';
import { isSameJson, type JsonObject } from '../../support/json.js';
import { failedCommandOf, type TracedDiagnostic } from '../../verdict/commands.js';
import { wordsOf } from '../../verdict/same-error.js';
import { askForSet, type Question } from '../question.js';
import { ScenarioRuns } from '../scenario-runs.js';
import { type Attempted, type Effort, hasTrouble, makeWork, works } from './make-work.js';

/** Each set gets this much. Planning a block matters more than trying a value. */
const EFFORT: Readonly<Record<ExploredSoFar['goal'], Effort>> = {
  blocks: { roundsToCure: 6, curesEach: 3, roundsToTrim: 8, rounds: 9 },
  values: { roundsToCure: 2, curesEach: 1, roundsToTrim: 3, rounds: 5 },
  off: { roundsToCure: 0, curesEach: 0, roundsToTrim: 0, rounds: 1 },
};
/** No set is started after this many runs, counting one more for each set on another version. A large module gets more. */
const RUNS = { blocks: 16, values: 12 };
const BLOCKS_FOR_ONE_MORE_RUN = { blocks: 2, values: 6 };
const MOST_RUNS = 60;
/** The sets that switch off a block come on top of those. */
const MOST_SWITCHED_OFF = 10;
/** How often a block is aimed at, and how often it may fail. Only the first try has an example's values. */
const MOST_CHANCES = 3;
const MOST_FAILURES = 2;

/** Finds sets of inputs that work where `start` worked: first to plan every resource block, then to try optional values. */
export class SetSearch {
  readonly #start: JobRecord;
  readonly #jobFor: (values: Values) => Job;
  readonly #fixed: readonly string[];
  readonly #aims: Aim[] = [];
  readonly #choices: Choice[] = [];
  readonly #trials: ScenarioRuns;
  readonly #working: Values[] = [];
  readonly #refused: Values[] = [];
  readonly #planned: Set<string>;
  readonly #failures = new Map<string, number>();
  readonly #foundations = new Map<Values, Values>();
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

  /** The sets that have been found to work. */
  get working(): readonly Values[] {
    return this.#working;
  }

  /** The run that showed a set to work. */
  recordOf(values: Values): JobRecord | undefined {
    return this.#trials.records.find(({ job }) => isSameValues(job.values, values));
  }

  /** For a set that switches off a block: the run in which that block was still on. */
  foundationOf(values: Values): JobRecord | undefined {
    const foundation = this.#foundations.get(values);
    return foundation === this.#start.job.values ? this.#start : foundation && this.recordOf(foundation);
  }

  /** The variables that were changed to switch on the resource at an address. */
  variablesFor(address: string): string[] {
    const block = address.split('.').slice(-2).join('.');
    return this.#aims.filter(({ id }) => id.endsWith(`:${block}`)).flatMap(({ variables }) => variables);
  }

  /** Whether trouble of ours, such as a timeout, cost the search a run. Another search may then find more. */
  get hadTrouble(): boolean {
    return this.#trials.records.some(hasTrouble);
  }

  /**
   * The sets of an earlier run are tried first. Nothing more is sought if they were found on the same versions, all still
   * work, and no edit since then bears on the search. Otherwise whatever they miss may have come within reach.
   */
  *find(earlier?: StoredSets): Question<FoundSets> {
    const { release, providers } = phaseOf(this.#start);
    const triedOn = [
      release.tool,
      release.version,
      ...providers.map(({ name, version }) => `${name}@${version}`),
    ].join();
    if (earlier) {
      const records = yield* this.#runAll(earlier.found.working);
      const stillWork = earlier.found.triedOn === triedOn && records.every(works);
      const isSameCode = earlier.digest === this.#start.scenario.digest;
      if (stillWork && (isSameCode || (yield* this.#goesSameWay(earlier.found)))) return earlier.found;
      for (const record of records) {
        if (works(record)) this.#keep(record);
        else this.#refused.push(record.job.values);
      }
    }
    yield* this.#search('blocks');
    yield* this.#search('values');
    const blockErrors = Object.entries(this.#blockErrors).filter(([id]) => !this.#planned.has(id));
    return {
      triedOn,
      working: this.#working,
      refused: this.#refused,
      blockErrors: Object.fromEntries(blockErrors),
      choices: this.#choices,
      outcomes: [...this.#working, ...this.#refused].map((values) => outcomeOf(this.recordOf(values) as JobRecord)),
    };
  }

  /** Adds sets that each switch off one of these blocks, in one of the ways that a caller can. */
  *switchOff(addresses: readonly string[]): Question<void> {
    for (let count = 0; addresses.length > 0 && count < MOST_SWITCHED_OFF; count++)
      if (!(yield* this.#tryNext('off', addresses))) return;
  }

  /** Whether an earlier search would choose the same sets for today's code, and each ends as it did. */
  *#goesSameWay({ working, refused, blockErrors, choices, outcomes }: FoundSets): Question<boolean> {
    // A block that failed gets another try, and its error today's line.
    if (Object.keys(blockErrors).length > 0) return false;
    for (const { soFar, found, chosen } of choices)
      if (digestOf(yield* this.#choose(soFar, working.slice(0, found))) !== chosen) return false;
    const records = yield* this.#runAll([...working, ...refused]);
    const planned = new Set([this.#start, ...records].flatMap((record) => phaseOf(record).plannedBlocks ?? []));
    const plansAsMuch = choices.every(({ soFar }) => soFar.planned.every((id) => planned.has(id)));
    return plansAsMuch && isSameJson(records.map(outcomeOf), outcomes);
  }

  #choose(soFar: Choice['soFar'], working: readonly Values[]): Question<InputSet | null> {
    return askForSet(phaseOf(this.#start), { ...soFar, working: [this.#start.job.values, ...working].map(varsOf) });
  }

  get #cost(): number {
    return this.#trials.records.length + this.#working.length + this.#refused.length;
  }

  /** The first set of values is the likeliest to find a fault, so it is tried whatever the blocks have cost. */
  *#search(goal: keyof typeof RUNS): Question<void> {
    const blocks = phaseOf(this.#start).coverage?.declared ?? 0;
    const budget = Math.min(MOST_RUNS, RUNS[goal] + blocks / BLOCKS_FOR_ONE_MORE_RUN[goal]);
    for (let isFirst = true; isFirst || this.#cost < budget; isFirst = false) if (!(yield* this.#tryNext(goal))) return;
  }

  /** False where no set is left to try. */
  *#tryNext(goal: ExploredSoFar['goal'], toSwitchOff?: readonly string[]): Question<boolean> {
    const soFar = {
      goal,
      ...(toSwitchOff && { toSwitchOff }),
      fixed: this.#fixed,
      planned: [...this.#planned],
      spent: [...this.#spent],
      avoided: [...this.#failures.keys()].filter((id) => this.#hasFailed(id) && !this.#planned.has(id)),
    };
    const set = yield* this.#choose(soFar, this.#working);
    this.#choices.push({ soFar, found: this.#working.length, chosen: digestOf(set) });
    if (!set) return false;
    const foundation = [this.#start.job.values, ...this.#working][set.from] as Values;
    const run = (values: Values): Question<JobRecord> => this.#run(values);
    const attempted = yield* makeWork(withSet(foundation, set.vars), varsOf(foundation), EFFORT[goal], run);
    if (attempted.record && goal === 'off') this.#foundations.set(attempted.record.job.values, foundation);
    this.#note(set, attempted, goal);
    return true;
  }

  #note({ aims }: InputSet, { record, refused, avoided, lost }: Attempted, goal: ExploredSoFar['goal']): void {
    if (record) this.#keep(record);
    for (const failed of [avoided, refused])
      if (failed && !this.#refused.some((values) => isSameValues(values, failed.job.values)))
        this.#refused.push(failed.job.values);
    for (const [id, error] of lost) {
      this.#blockErrors[id] = withoutTrace(error);
      this.#failures.set(id, (this.#failures.get(id) ?? 0) + 1);
    }
    this.#aims.push(...aims);
    for (const { id, isBlock } of aims) {
      // A block that went down with another part of the set gets another chance.
      const chances = goal === 'blocks' && isBlock && refused && !this.#hasFailed(id) ? MOST_CHANCES : 1;
      if (this.#aims.filter((aim) => aim.id === id).length >= chances) this.#spent.add(id);
    }
  }

  #hasFailed(id: string): boolean {
    return (this.#failures.get(id) ?? 0) >= MOST_FAILURES;
  }

  *#run(values: Values): Question<JobRecord> {
    return (yield* this.#trials.run([this.#jobFor(values)]))[0] as JobRecord;
  }

  /** Two sets that were solved to the same variables share an id, and only one of those runs at a time. */
  *#runAll(sets: readonly Values[]): Question<JobRecord[]> {
    yield* this.#trials.run(sets.map(this.#jobFor));
    const records: JobRecord[] = [];
    for (const values of sets) records.push(yield* this.#run(values));
    return records;
  }

  #keep(record: JobRecord): void {
    this.#working.push(record.job.values);
    for (const id of phaseOf(record).plannedBlocks ?? []) this.#planned.add(id);
  }
}

/** Of an upgrade, the old side. */
function phaseOf({ phases }: JobRecord): PhaseRecord {
  return phases[0] as PhaseRecord;
}

function digestOf(value: unknown): string {
  return sha256(JSON.stringify(value));
}

/** It leaves out the lines, which any edit may move. */
function outcomeOf({ phases: [phase] }: JobRecord): string {
  const errors = (phase && failedCommandOf(phase)?.errors) ?? [];
  return digestOf([
    phase?.plannedBlocks?.toSorted(),
    errors.map((error) => `${error.block} ${wordsOf(error, 'wording')}`).sort(),
  ]);
}

/** What the solver found for the foundation stays the solver's, unless the set has changed it. */
function withSet(foundation: Values, explored: JsonObject): Values {
  const solved = Object.entries(foundation.vars).filter(([name, value]) => isSameJson(value, explored[name]));
  return { ...foundation, explored, vars: Object.fromEntries(solved) };
}

function withoutTrace({ trace: _, ...error }: TracedDiagnostic): Diagnostic {
  return error;
}
