import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import pLimit, { type LimitFunction } from 'p-limit';
import { findMissingModule } from '../module/tree.js';
import { reasonFor, Trouble, UsageError } from '../support/errors.js';
import { endingOf } from '../terraform/steps/ending.js';
import { type JobFacts, type PhaseFacts, troubleOf } from './facts.js';
import type { Job, Phase, Supplied } from './job.js';
import { KnownFunctions } from './known-functions.js';
import { type OpenPhase, type Surroundings, withOpenPhase } from './open-phase.js';
import type { ExecutionOptions } from './options.js';
import { ResultCache } from './result-cache.js';
import type { StepWatcher } from './run-command.js';
import { runSteps } from './run-steps.js';
import { removeTree } from './scratch.js';
import { Supplies } from './supplies.js';

/** Runs a job in the open, once, with no part for the result cache. */
export interface Attendant extends StepWatcher {
  /** A folder that outlives the run. */
  readonly dir?: string | undefined;
  /** Whether a person may run anything in the copy. */
  readonly handedOver: boolean;
  /** Wraps the steps of a phase, while its copy and mocks are there. */
  around(open: OpenPhase, runSteps: (open: OpenPhase) => Promise<PhaseFacts>): Promise<PhaseFacts>;
}

export interface JobOptions<Ran extends Job> extends StepWatcher {
  /** Run it even where its facts are cached. */
  readonly fresh?: boolean;
  readonly attendant?: Attendant;
  /** Called before the next job starts, so that it can be stopped. */
  onFacts?(facts: JobFacts<Ran>): void;
}

/** Runs jobs in parallel. A job takes a slot only once its downloads are done, so those overlap with running. */
export class Executor {
  readonly supplies: Supplies;
  readonly #options: ExecutionOptions;
  readonly #slots: LimitFunction;
  readonly cache: ResultCache;
  /** Which variables a schema makes sensitive is known only once a job has run. */
  readonly sensitiveVariables = new Set<string>();
  readonly #functions: KnownFunctions;
  #unfinished = 0;
  #stopped: Trouble | undefined;

  constructor(options: ExecutionOptions) {
    this.#options = options;
    this.supplies = new Supplies(options);
    this.#slots = pLimit(options.jobs);
    this.cache = new ResultCache(options);
    this.#functions = new KnownFunctions(options, this.supplies);
  }

  /** Leaves out every job that has yet to start. */
  stop(why: string): void {
    this.#stopped ??= new Trouble('skipped', why);
  }

  /** Rejects only for bad config. */
  async run<Ran extends Job>(job: Ran, options: JobOptions<Ran> = {}): Promise<JobFacts<Ran>> {
    const { signal, reuse } = this.#options;
    const supplied: Supplied[] = [];
    let unknownFunctions: JobFacts['unknownFunctions'];
    const record = (phases: readonly PhaseFacts[], runs: number, trouble = troubleOf(phases)): JobFacts<Ran> => {
      const facts = { job, supplied, phases, runs, trouble, unknownFunctions };
      for (const name of phases.flatMap((phase) => phase.sensitiveVariables ?? [])) this.sensitiveVariables.add(name);
      options.onFacts?.(facts);
      return facts;
    };
    this.#unfinished++;
    try {
      signal.throwIfAborted();
      for (const phase of job.phases) supplied.push(await this.supplies.supply(phase));
      const [lack] = supplied.flatMap(({ providers }) =>
        providers.flatMap(({ obstacle }) => (obstacle && 'reason' in obstacle ? obstacle.reason : [])),
      );
      if (supplied.length === 0 || job.phases.some((phase) => !phase.apart && lacksModule(phase))) return record([], 1);
      if (lack && job.probe !== undefined) return record([], 1, lack);
      if (!options.attendant)
        unknownFunctions = await this.#functions.findUnknown(job.phases[0] as Phase, (supplied[0] as Supplied).binary);
      const key = options.attendant ? null : this.cache.keyOf(job, supplied);
      const stored = key !== null && reuse && !options.fresh && this.cache.load(key);
      if (stored) return record(stored, 0);
      return await this.#slots(async () => {
        let [phases, runs] = [await this.#runPhases(job, supplied, options), 1];
        // A real provider that died, or a busy machine, seldom does it twice.
        if (!options.attendant && ['mock-fault', 'system'].includes(troubleOf(phases)?.code ?? ''))
          [phases, runs] = [await this.#runPhases(job, supplied, options), 2];
        if (key !== null) this.cache.save(key, phases);
        return record(phases, runs);
      });
    } catch (error) {
      if (error instanceof UsageError) this.stop(error.message);
      const { code, message } = reasonFor(error, signal);
      return record([], 1, { code, message: job.phases.reduce((text, { prepared }) => prepared.mask(text), message) });
    } finally {
      this.#unfinished--;
    }
  }

  async #runPhases(
    job: Job,
    supplied: readonly Supplied[],
    watcher: StepWatcher & Pick<JobOptions<Job>, 'attendant'>,
  ): Promise<PhaseFacts[]> {
    const [options, { attendant }, repeat] = [this.#options, watcher, job.probe ?? 0];
    options.signal.throwIfAborted();
    if (this.#stopped) throw this.#stopped;
    const dir = attendant?.dir ?? this.supplies.newFolder();
    // On one thread a race tends to go the same way each time, so a repeat gets every core, as the bare binary does.
    const sharers = repeat ? 1 : Math.min(options.jobs, this.#unfinished);
    const threads = Math.max(1, Math.floor(availableParallelism() / sharers));
    const shared = { options, supplies: this.supplies, dir, threads, repeat };
    const run = (open: OpenPhase): Promise<PhaseFacts> => runSteps(open, options, attendant ?? watcher);
    const phases: PhaseFacts[] = [];
    let state = job.state ?? null;
    for (const [index, phase] of job.phases.entries()) {
      const trunk = phases.filter((_, at) => !job.phases[at]?.branch);
      const hasFailed = trunk.some(({ steps }) =>
        steps.slice(-1).some((step) => endingOf(step) !== 'succeeded' || step.trouble),
      );
      if (phase.apart ? lacksModule(phase) : hasFailed) break;
      if (phase.branch === 'after-changes' && !phases.some(({ steps }) => steps.some(({ changed }) => changed?.length)))
        break;
      if (phase.apart) state = null;
      const invented = phase.apart
        ? []
        : trunk.slice(-1).flatMap(({ mocks }) => Object.values(mocks).flatMap((facts) => facts.invented));
      const snapshot = phase.prepared.project.forCell(attendant?.handedOver ?? false);
      const around: Surroundings = { ...shared, snapshot, state, invented };
      await withOpenPhase(phase, supplied[index] as Supplied, around, async (open) => {
        phases.push(await (attendant ? attendant.around(open, run) : run(open)));
        if (!phase.branch) state = existsSync(open.copy.stateFile) ? readFileSync(open.copy.stateFile) : null;
      });
    }
    if (!attendant) removeTree(dir);
    return phases;
  }
}

function lacksModule({ prepared, release }: Phase): boolean {
  return findMissingModule(prepared.viewFor(release).tree) !== undefined;
}
