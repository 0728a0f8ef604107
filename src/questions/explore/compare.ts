import { FIRST_VALUES } from '../../matrix/cell-job.js';
import type { CellJob, Values } from '../../model/job.js';
import type { Step } from '../../model/names.js';
import type { CellRecord, PhaseRecord } from '../../model/record.js';
import { idWithSet, isSameValues } from '../../model/values.js';
import { uniqueBy } from '../../support/collections.js';
import { capabilitiesOf } from '../../terraform/capabilities.js';
import type { ScenarioRecords } from '../../verdict/observe.js';
import { isFailure } from '../../verdict/status.js';
import { isolate } from '../blame.js';
import { type Question, runJobs } from '../question.js';
import { keepSteady } from '../repeats.js';
import { ScenarioRuns } from '../scenario-runs.js';
import { runAndRetry, startJobs, withWorkingValues } from '../values/working-values.js';
import {
  type Difference,
  errorsOf,
  findDifferences,
  hasError,
  isByProvider,
  isCoveredBy,
  passes,
} from './differences.js';
import { findEnds } from './ends.js';
import { hasTrouble } from './make-work.js';
import { shrinkSet } from './shrink.js';

/** Each takes some tens of runs. The versions that a pin has to exclude are mostly known after these. */
const MOST_FAULTS = 6;
/** Of the differences between two failures, those that may lead to nothing. */
const MOST_FALSE_ALARMS = 6;

/** The job that runs a set on the versions of one of the scenario's own runs. */
export function jobForSet({ job }: CellRecord, values: Values, steps: readonly Step[]): CellJob {
  const of = job.values.explored ? (job.probe?.of ?? job.id) : job.id;
  const probe = { asks: 'explore', of, standsInFor: job.probe?.standsInFor } as const;
  return { ...job, id: idWithSet(job.id, values), values, steps, probe, hidden: undefined, fresh: undefined };
}

/** Runs sets on the oldest and newest versions that work with the scenario's own inputs, and looks into each difference. */
export class Comparison {
  /** What a report keeps: every run of a set that passed, and each fault with the smallest set that shows it. */
  readonly sets: ScenarioRecords[] = [];
  readonly #runs: ScenarioRuns;
  readonly #steps: readonly Step[];
  /** Once a set has failed on a version, the later ones go to the nearest version that it works on. */
  #ends: readonly CellRecord[];
  readonly #seen: Difference[] = [];
  #faults = 0;
  #falseAlarms = 0;

  constructor(runs: ScenarioRuns, ends: readonly CellRecord[], steps: readonly Step[]) {
    this.#runs = runs;
    this.#ends = ends;
    this.#steps = steps;
  }

  /** `known` are runs of these sets that need not be made again. */
  *compare(sets: readonly Values[], known: readonly CellRecord[]): Question<void> {
    const all = sets.map((values) => this.#open(values));
    for (const runs of all)
      for (const record of known.filter(({ job }) => isSameValues(job.values, runs.values)))
        runs.add({ ...record, job: jobForSet(this.#ends[0] as CellRecord, runs.values, this.#steps) });
    const jobs = all.flatMap((runs) => this.#jobsOf(runs).flatMap((job) => (runs.find(job) ? [] : { runs, job })));
    const records = yield* runJobs(jobs.map(({ job }) => job));
    for (const [index, { runs }] of jobs.entries()) runs.add(records[index] as CellRecord);

    for (const runs of all) {
      const { values } = runs;
      const first = runs.shown.filter((record) => passes(runs, record));
      yield* this.#lookInto(runs);
      // With other values the set may have stopped working, and its blocks were planned all the same.
      if (runs.values !== values) this.sets.push({ values, records: first });
      this.#keepWithoutFailures(runs);
    }
  }

  /** A run that we could not finish is kept too, so that the report says what was not tested. */
  #keepWithoutFailures(runs: ScenarioRuns): void {
    const records = runs.shown.filter((record) => !record.job.repeat && !errorsOf(record));
    if (records.length > 0) this.sets.push({ values: runs.values, records });
  }

  #open(values: Values): ScenarioRuns {
    return new ScenarioRuns(this.#runs.name, { ...this.#runs, values, keepsValues: true });
  }

  /** 0.11 cannot be given a null. */
  #jobsOf({ values }: ScenarioRuns, ends = this.#ends): CellJob[] {
    const hasNull = /[:,[]null[,\]}]/.test(JSON.stringify([values.explored, values.vars]));
    return ends
      .filter(({ phases }) => !hasNull || !phases.some(({ release }) => capabilitiesOf(release).legacy))
      .map((end) => jobForSet(end, values, this.#steps));
  }

  /**
   * Goes through a set's errors, since a version may have several faults. One can also hide another, so the set runs
   * again beyond the boundary of each.
   */
  *#lookInto(runs: ScenarioRuns): Question<void> {
    while (this.#faults < MOST_FAULTS) {
      yield* startJobs([runs], this.#jobsOf(runs));
      let found = this.#listDue(runs)[0];
      // An old provider mostly refuses a value that we generated, and another one costs less to find than a smaller set.
      if (found && isByProvider(found)) {
        yield* this.#settle(runs);
        found = this.#listDue(runs).find((some) => !isByProvider(some) || isFailure(runs.judge(some.bad)));
      }
      if (!found) return;
      this.#seen.push(found);
      if (yield* this.#confirm(yield* this.#shrink(found), found)) this.#faults++;
      // An error of ours can hide one of the module's too.
      else if (found.passesElsewhere) yield* this.#settle(runs);
      else this.#falseAlarms++;
    }
  }

  /** The differences that are still to be looked into. One with a pass beside it is never given up for those without. */
  #listDue(runs: ScenarioRuns): Difference[] {
    return findDifferences(runs, runs.shown).filter(
      (some) =>
        (some.passesElsewhere || this.#falseAlarms < MOST_FALSE_ALARMS) &&
        !this.#seen.some((old) => isCoveredBy(some, old)),
    );
  }

  /** Runs a set with the retries that the fault rule needs, which may give it other values. */
  #settle(runs: ScenarioRuns): Question<CellRecord[]> {
    return withWorkingValues([runs], () => runAndRetry([runs], this.#jobsOf(runs)));
  }

  /** The smallest set with which the bad versions have the error, and the good ones do no worse than they did. */
  *#shrink({ bad, good, error, passesElsewhere }: Difference): Question<Values> {
    const suspected = error?.trace.reachedBy.map(({ name }) => name.slice('var.'.length)) ?? [];
    const steps = this.#steps;
    const runs = this.#runs;
    let mustPass = passesElsewhere;
    return yield* shrinkSet(bad.phases[0] as PhaseRecord, bad.job.values, suspected, function* (values) {
      const jobs = [bad, good].map((end): CellJob => ({ ...jobForSet(end, values, steps), hidden: true }));
      const [onBad, onGood] = (yield* runJobs(jobs)) as [CellRecord, CellRecord];
      const isPassing = passes(runs, onGood);
      const differs = error ? hasError(onBad, error) && !hasError(onGood, error) : errorsOf(onBad) !== undefined;
      if (!differs || (mustPass && !isPassing)) return false;
      mustPass = isPassing;
      return true;
    });
  }

  /** Puts a difference to the fault rule. If it is the module's and repeats, finds the versions at which it starts. */
  *#confirm(values: Values, { bad, good }: Difference): Question<boolean> {
    const runs = this.#open(values);
    const jobsNow = (): CellJob[] => this.#jobsOf(runs, [bad, good]);
    const others = this.#runs.shown.map((record) => this.#runs.judge(record));
    const isFault = yield* withWorkingValues([runs], function* () {
      const [failure, pass] = yield* runAndRetry([runs], jobsNow());
      if (!failure || !pass || !isFailure(runs.judge(failure)) || !passes(runs, pass)) return false;
      if ((yield* keepSteady(runs, [failure])).length === 0) return false;
      yield* isolate(runs, failure, pass, others);
      return true;
    });
    if (!isFault) {
      if (runs.shown.some(hasTrouble)) this.#keepWithoutFailures(runs);
      return false;
    }
    this.sets.push(runs);
    this.#seen.push(...findDifferences(runs, runs.shown));
    const working = runs.shown.filter((record) => !record.job.repeat && passes(runs, record));
    const left = this.#ends.filter((end) => versionsIn(end) !== versionsIn(bad));
    this.#ends = uniqueBy([...left, ...findEnds(runs, working)], versionsIn);
    return true;
  }
}

function versionsIn({ job }: CellRecord): string {
  return idWithSet(job.id, FIRST_VALUES);
}
