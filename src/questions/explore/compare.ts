import { FIRST_VALUES } from '../../matrix/cell-job.js';
import type { CellJob, Values } from '../../model/job.js';
import type { Step } from '../../model/names.js';
import type { CellRecord, PhaseRecord } from '../../model/record.js';
import { idWithSet, isSameValues } from '../../model/values.js';
import { compareText, uniqueBy } from '../../support/collections.js';
import { capabilitiesOf } from '../../terraform/capabilities.js';
import { failedCommandOf, type TracedDiagnostic } from '../../verdict/commands.js';
import { isOfMock } from '../../verdict/fault/fault.js';
import type { ScenarioRecords } from '../../verdict/observe.js';
import { isSameErrorInSameCode } from '../../verdict/same-error.js';
import { isFailure } from '../../verdict/status.js';
import { isolate } from '../blame.js';
import { type Question, runJobs } from '../question.js';
import { keepSteady } from '../repeats.js';
import { ScenarioRuns } from '../scenario-runs.js';
import { runAndRetry, startJobs, withWorkingValues } from '../values/working-values.js';
import { findEnds } from './ends.js';
import { shrinkSet } from './shrink.js';

/** Each takes some tens of runs. The versions that a pin has to exclude are mostly known after these. */
const MOST_DIFFERENCES = 6;

/** A set fails on some versions, with an error that it lacks on others. A crash may have no error. */
interface Difference {
  readonly bad: CellRecord;
  readonly good: CellRecord;
  readonly error: TracedDiagnostic | undefined;
}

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
      if (first.length === 0) continue;
      // With other values the set may have stopped working, and its blocks were planned all the same.
      if (runs.values !== values) this.sets.push({ values, records: first });
      this.sets.push({ values: runs.values, records: runs.shown.filter((record) => !errorsOf(record)) });
    }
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

  /** One fault can hide another, so the set runs again beyond the boundary of each. */
  *#lookInto(runs: ScenarioRuns): Question<void> {
    while (this.#seen.length < MOST_DIFFERENCES) {
      let records = yield* startJobs([runs], this.#jobsOf(runs));
      let found = this.#findDifference(runs, records);
      // An old provider mostly refuses a value that we generated, and another one costs less to find than a smaller set.
      if (found?.error?.trace.raisedBy === 'provider') {
        records = yield* this.#settle(runs, this.#ends);
        found = this.#findDifference(runs, records, true);
      }
      if (!found) return;
      this.#seen.push(found);
      yield* this.#confirm(yield* this.#shrink(found), found);
    }
  }

  /**
   * An error that one version has and another lacks. Where a provider refuses a set everywhere, Terraform may still
   * have got far enough to differ, and a smaller set then settles it.
   */
  #findDifference(runs: ScenarioRuns, records: readonly CellRecord[], isSettled = false): Difference | undefined {
    const pairs = records.flatMap((bad) =>
      records
        .filter((good) => good !== bad && errorsOf(bad) && (passes(runs, good) || errorsOf(good)))
        .sort((a, b) => Number(b.job.tool === bad.job.tool) - Number(a.job.tool === bad.job.tool))
        .map((good) => ({ bad, good })),
    );
    const differences = pairs.flatMap(({ bad, good }): Difference[] => {
      const errors = (errorsOf(bad) ?? []).toSorted((a, b) =>
        compareText(`${a.file}:${a.line}`, `${b.file}:${b.line}`),
      );
      const isPassing = passes(runs, good);
      if (errors.length === 0) return isPassing ? [{ bad, good, error: undefined }] : [];
      // What the newest provider refuses of ours is no fault of the module's, even if an older one lacks the check.
      const counts = ({ trace }: TracedDiagnostic): boolean =>
        trace.raisedBy === 'provider'
          ? isPassing && bad !== records[0] && (!isSettled || isFailure(runs.judge(bad)))
          : !trace.reachedBy.some(isOfMock) && (isPassing || bad.job.version !== good.job.version);
      return errors.filter((error) => counts(error) && !hasError(good, error)).map((error) => ({ bad, good, error }));
    });
    const isSeen = ({ bad, error }: Difference): boolean =>
      this.#seen.some(
        (old) =>
          versionsIn(old.bad) === versionsIn(bad) &&
          (!error || (!!old.error && isSameErrorInSameCode(old.error, error, 'heading'))),
      );
    return differences.find((difference) => !isSeen(difference));
  }

  /** Runs a set on some versions, with the retries that the fault rule needs. */
  #settle(runs: ScenarioRuns, ends: readonly CellRecord[]): Question<CellRecord[]> {
    return withWorkingValues([runs], () => runAndRetry([runs], this.#jobsOf(runs, ends)));
  }

  /** The smallest set with which the bad versions have the error, and the good ones do no worse than they did. */
  *#shrink({ bad, good, error }: Difference): Question<Values> {
    const suspected = error?.trace.reachedBy.map(({ name }) => name.slice('var.'.length)) ?? [];
    const steps = this.#steps;
    const runs = this.#runs;
    let mustPass = passes(runs, good);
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
  *#confirm(values: Values, { bad, good }: Difference): Question<void> {
    const runs = this.#open(values);
    const settle = (): Question<CellRecord[]> => runAndRetry([runs], this.#jobsOf(runs, [bad, good]));
    const others = this.#runs.shown.map((record) => this.#runs.judge(record));
    const isFault = yield* withWorkingValues([runs], function* () {
      const [failure, pass] = yield* settle();
      if (!failure || !pass || !isFailure(runs.judge(failure)) || !passes(runs, pass)) return false;
      if ((yield* keepSteady(runs, [failure])).length === 0) return false;
      yield* isolate(runs, failure, pass, others);
      return true;
    });
    if (!isFault) return;
    this.sets.push(runs);
    const working = runs.shown.filter((record) => !record.job.repeat && passes(runs, record));
    const left = this.#ends.filter((end) => versionsIn(end) !== versionsIn(bad));
    this.#ends = uniqueBy([...left, ...findEnds(runs, working)], versionsIn);
  }
}

function versionsIn({ job }: CellRecord): string {
  return idWithSet(job.id, FIRST_VALUES);
}

function hasError(record: CellRecord, error: TracedDiagnostic): boolean {
  return errorsOf(record)?.some((some) => isSameErrorInSameCode(some, error, 'heading')) ?? false;
}

function passes(runs: ScenarioRuns, record: CellRecord): boolean {
  return runs.judge(record).status === 'pass';
}

/** Undefined for a run that did not fail. A crash may have none. */
function errorsOf({ phases: [phase] }: CellRecord): readonly TracedDiagnostic[] | undefined {
  return phase && failedCommandOf(phase)?.errors;
}
