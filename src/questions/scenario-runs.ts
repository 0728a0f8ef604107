import { FIRST_VALUES } from '../matrix/cell-job.js';
import type { Cell } from '../model/cell.js';
import type { FoundSets, StoredSets } from '../model/exploration.js';
import type { CellJob, Job, Values } from '../model/job.js';
import type { CellRecord, JobRecord, RecordOf } from '../model/record.js';
import type { ProposedPins } from '../model/scenario.js';
import { isSameValues } from '../model/values.js';
import { remember, uniqueBy } from '../support/collections.js';
import { isUpToPlan, stepsUpToPlan } from '../terraform/steps/choice.js';
import { judgeCell } from '../verdict/cell/judge-cell.js';
import type { TracedDiagnostic } from '../verdict/commands.js';
import { failedCommandOf } from '../verdict/commands.js';
import type { Retry } from '../verdict/fault/evidence.js';
import type { Exploration, ScenarioRecords } from '../verdict/observe.js';
import { currentCells } from '../verdict/observe.js';
import type { Question } from './question.js';
import { runJobs } from './question.js';

export interface RunsOptions {
  readonly proposed: ProposedPins;
  /** The values to start with. */
  readonly values?: Values | undefined;
  /** Whether a failure that an assumption reaches is run again with other values. */
  readonly triesValues: boolean;
  /** Whether values that cure it then replace the scenario's. Default: true. */
  readonly keepsValues?: boolean;
}

/** The values of a retry, with what it changes. */
export type OtherValues = Omit<Retry, 'phase'>;

/** A search for values that cure some errors. */
export interface CureSearch {
  readonly values: Values;
  readonly errors: readonly TracedDiagnostic[];
  /** Values that cured them, and that a pass may not rest on. */
  readonly refused?: OtherValues | undefined;
}

/** What the questions about one scenario have run so far, and the values that its next jobs get. */
export class ScenarioRuns implements ScenarioRecords {
  readonly name: string;
  readonly proposed: ProposedPins;
  readonly triesValues: boolean;
  keepsValues: boolean;
  values: Values;
  /** Whether the values hold a choice that rests on more than the scenario's own files, such as an example or git. */
  hasOverrides = false;
  readonly records: JobRecord[] = [];
  /** Whether its providers are tried at their minimum versions. */
  triesMinimums = true;
  /** Whether it is to be run with other inputs too. */
  explores = false;
  earlierSets: StoredSets | undefined;
  foundSets: FoundSets | undefined;
  exploration: Exploration | undefined;
  /** Jobs to run as hidden evidence once an assumption reaches a failure, such as the cells of other shards. */
  reserveJobs: readonly CellJob[] = [];
  readonly searches: CureSearch[] = [];
  /** The failures for which a cure has been sought, and those that have been run again with all our values changed. */
  readonly retried = new Set<JobRecord>();
  readonly controlled = new Set<JobRecord>();
  /** The changes that are not to be tried again, each for one error. */
  readonly spentChanges = new Set<string>();
  readonly #byId = new Map<string, JobRecord[]>();
  #retries = 0;

  constructor(name: string, { proposed, values = FIRST_VALUES, triesValues, keepsValues = true }: RunsOptions) {
    this.name = name;
    this.proposed = proposed;
    this.values = values;
    this.triesValues = triesValues;
    this.keepsValues = keepsValues;
  }

  /** The cells and probes with today's values that a report would show. */
  get shown(): CellRecord[] {
    return currentCells(this).filter(({ job }) => !job.hidden);
  }

  get cells(): CellRecord[] {
    return this.shown.filter(({ job }) => !job.probe);
  }

  /** The verdict on a record, by all that has run so far. */
  judge(record: CellRecord): Cell {
    return judgeCell(record, this.proposed, this.records);
  }

  /** The record of a job that has run. */
  find<Ran extends Job>(job: Ran): RecordOf<Ran> | undefined {
    const found = this.#byId
      .get(job.id)
      ?.find(({ job: other }) => other.hidden === job.hidden && isSameValues(other.values, job.values));
    return found as RecordOf<Ran> | undefined;
  }

  /** Runs the jobs that have not run yet, and gives the records of all of them. */
  *run<Ran extends Job>(jobs: readonly Ran[]): Question<RecordOf<Ran>[]> {
    const missing = uniqueBy(jobs, ({ id }) => id).filter((job) => !this.find(job));
    for (const record of yield* runJobs(missing)) this.add(record);
    return jobs.map((job) => this.find(job) as RecordOf<Ran>);
  }

  add(record: JobRecord): void {
    this.records.push(record);
    remember(this.#byId, record.job.id, () => []).push(record);
  }

  remove(record: JobRecord): void {
    for (const list of [this.records, this.#byId.get(record.job.id) ?? []]) list.splice(list.indexOf(record), 1);
  }

  /** For a run that was made only to look for a pass. If it fails, nothing more is spent on it. */
  leaveAlone(record: JobRecord): void {
    this.retried.add(record);
    this.controlled.add(record);
  }

  withValues<Ran extends Job>(jobs: readonly Ran[]): Ran[] {
    return jobs.map((job) => ({ ...job, values: this.values }));
  }

  replace(old: JobRecord, now: JobRecord): void {
    this.records[this.records.indexOf(old)] = now;
    this.#byId.set(
      now.job.id,
      (this.#byId.get(old.job.id) ?? []).map((record) => (record === old ? now : record)),
    );
    for (const done of [this.retried, this.controlled]) if (done.has(old)) done.add(now);
  }

  /** The job of a failure, on the same versions with other values. It stops at the plan, if that is as far as it got. */
  retryOf(record: JobRecord, { values, changed, changesShape }: OtherValues): Job {
    const { job, phases, scenario } = record;
    const retry = { ...job, id: `${job.id}#inputs-${++this.#retries}`, values, fresh: false, hidden: undefined };
    const probe = { asks: 'inputs', of: job.id, changed, changesShape } as const;
    const failedLater = phases.some((phase, index) => {
      const failed = failedCommandOf(phase);
      return failed && (index > 0 || !isUpToPlan(failed.step));
    });
    if (retry.kind === 'upgrade' || failedLater) return { ...retry, probe };
    return { ...retry, probe, steps: stepsUpToPlan(retry.steps ?? scenario.steps) };
  }
}
