import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import { Replaced } from '../install/faults.js';
import type { Binary } from '../install/types.js';
import type { Reason } from '../model/parts.js';
import { findMissingModule } from '../module/tree.js';
import { Trouble, UsageError } from '../support/errors.js';
import { endingOf } from '../terraform/steps/ending.js';
import type { Phase, PreparedJob, Supplied } from './job.js';
import { JobLeases } from './job-leases.js';
import { KnownFunctions } from './known-functions.js';
import type { OpenPhase, Surroundings } from './open-phase.js';
import { withOpenPhase } from './open-phase.js';
import type { ExecutionOptions } from './options.js';
import type { JobResult, PhaseResult } from './result.js';
import { troubleOf } from './result.js';
import { ResultCache } from './result-cache.js';
import type { StepWatcher } from './run-command.js';
import { runSteps } from './run-steps.js';
import { describeHidden } from './sandbox/blame.js';
import { removeTree } from './scratch.js';
import type { Supplies } from './supplies.js';
import { reasonFor } from './trouble.js';

/** Follows a job that a person is watching. Such a job runs once, and is neither read from the cache nor written to it. */
export interface JobWatcher extends StepWatcher {
  /** A folder for the working copy that outlives the run. */
  readonly dir?: string | undefined;
  /** Whether a person may run anything in the copy, which then needs every file. */
  readonly handedOver: boolean;
  /** Wraps the steps of a phase, while its copy and its mocks are there. */
  around(open: OpenPhase, runSteps: (open: OpenPhase) => Promise<PhaseResult>, isLast: boolean): Promise<PhaseResult>;
}

export interface JobOptions extends Pick<StepWatcher, 'onStep'> {
  /** Run it even if its result is cached. */
  readonly fresh?: boolean | undefined;
  readonly watcher?: JobWatcher | undefined;
  /** Called before the next job starts, so that `stop` can still keep that from running. */
  onDone?(result: JobResult): void;
}

/** How many jobs may download while every slot is busy. What they download cannot be dropped until they have run. */
const JOBS_AHEAD = 1;
/** Terraform and each provider of a job may come back as another build. */
const MOST_RESTARTS = 8;

/** Runs jobs in parallel. A job takes a slot only once its first downloads are done, so those overlap with running. */
export class Executor {
  readonly cache: ResultCache;
  readonly #options: ExecutionOptions;
  readonly #supplies: Supplies;
  readonly #slots: LimitFunction;
  readonly #downloadTurns: LimitFunction;
  readonly #functions: KnownFunctions;
  /** The keys of the results that this run has stored. They are as good as new, even with `--no-cache`. */
  readonly #stored = new Set<string>();
  #unfinished = 0;
  #stopped: Trouble | undefined;

  constructor(options: ExecutionOptions, supplies: Supplies) {
    this.cache = new ResultCache(options);
    this.#options = options;
    this.#supplies = supplies;
    this.#slots = pLimit(options.jobs);
    this.#downloadTurns = pLimit(options.jobs + JOBS_AHEAD);
    this.#functions = new KnownFunctions(options, supplies);
  }

  /** Leaves out every job that has yet to start. */
  stop(why: string): void {
    this.#stopped ??= new Trouble('skipped', why);
  }

  /** Rejects only for bad config. A job whose phases have no steps only gets its downloads. */
  async run(job: PreparedJob, options: JobOptions = {}): Promise<JobResult> {
    const leases = new JobLeases(this.#supplies.catalog, this.#downloadTurns);
    this.#unfinished++;
    try {
      return await this.#attempt(job, options, leases, MOST_RESTARTS);
    } finally {
      this.#unfinished--;
      await leases.release();
    }
  }

  async #attempt(job: PreparedJob, options: JobOptions, leases: JobLeases, restarts: number): Promise<JobResult> {
    const { signal, reuse } = this.#options;
    const supplied: Supplied[] = [];
    let unknownFunctions: JobResult['unknownFunctions'];
    const finish = (phases: readonly PhaseResult[], runs: number, trouble = troubleOf(phases)): JobResult => {
      const result = { supplied, phases, runs, trouble, unknownFunctions };
      options.onDone?.(result);
      return result;
    };
    try {
      signal.throwIfAborted();
      const [first] = job.phases;
      const canRun = !!first?.steps.length && !job.phases.some((phase) => !phase.apart && lacksModule(phase));
      if (canRun && !options.watcher) this.#functions.expect(first);
      for (const phase of job.phases) supplied.push(await this.#supplies.supply(phase, leases.catalog));
      const binary = supplied[0]?.binary;
      if (!canRun || !binary) return finish([], 1);
      const obstacle = findUnreadFile(job) ?? (job.needsAllProviders ? findUnavailableProvider(supplied) : undefined);
      if (obstacle) return finish([], 1, obstacle);
      if (!options.watcher)
        unknownFunctions = await this.#functions.findUnknown(first, binary, () => leases.hold([binary]));

      const key = options.watcher ? null : this.cache.keyOf(job, supplied);
      const isNew = key !== null && this.#stored.has(key);
      const cached = key !== null && (reuse || isNew) && !options.fresh && this.cache.loadResult(key);
      if (cached) return finish(cached, Number(isNew));

      return await this.#slots(async () => {
        this.#checkNotStopped();
        // A mocked provider is downloaded again only for an answer that is not cached.
        leases.keepProviders(supplied);
        await leases.hold([
          ...supplied.map((some) => some.binary),
          ...providersOf(supplied, options.watcher ? undefined : 'real'),
        ]);
        const dropped = providersOf(supplied).filter(({ path }) => !existsSync(path));
        const runPhases = (): Promise<PhaseResult[]> => this.#runPhases(job, supplied, options);
        let phases = await runPhases();
        // A real provider that died, or a busy machine, seldom does it twice. A download may have used up a step's time.
        const passing = ['mock-fault', 'system', ...(dropped.length > 0 ? ['timeout'] : [])];
        const runsAgain = !options.watcher && passing.includes(troubleOf(phases)?.code ?? '');
        if (runsAgain) {
          // If a download was the cause, this gives its reason.
          await leases.hold(providersOf(supplied));
          phases = await runPhases();
        }
        if (key !== null) {
          this.cache.save(key, phases);
          this.#stored.add(key);
        }
        return finish(phases, runsAgain ? 2 : 1);
      });
    } catch (error) {
      if (error instanceof Replaced && restarts > 0) return this.#attempt(job, options, leases, restarts - 1);
      if (error instanceof UsageError) this.stop(error.message);
      const { code, message } = reasonFor(error, signal);
      return finish([], 1, { code, message: job.phases.reduce((text, { prepared }) => prepared.mask(text), message) });
    }
  }

  #checkNotStopped(): void {
    this.#options.signal.throwIfAborted();
    if (this.#stopped) throw this.#stopped;
  }

  async #runPhases(
    job: PreparedJob,
    supplied: readonly Supplied[],
    { watcher, onStep }: JobOptions,
  ): Promise<PhaseResult[]> {
    const options = this.#options;
    const { repeat = 0 } = job;
    this.#checkNotStopped();
    const dir = watcher?.dir ?? this.#supplies.newFolder();
    // On one thread a race tends to go the same way each time, so a repeat gets every core, as the bare binary does.
    const sharers = repeat ? 1 : Math.min(options.jobs, this.#unfinished);
    const threads = Math.max(1, Math.floor(availableParallelism() / sharers));
    const run = (open: OpenPhase): Promise<PhaseResult> => runSteps(open, options, watcher ?? { onStep });

    const phases: PhaseResult[] = [];
    let state = job.state ?? null;
    for (const [index, phase] of job.phases.entries()) {
      // The phases that hand their state on.
      const earlier = phases.filter((_, at) => !job.phases[at]?.branch);
      if (phase.apart ? lacksModule(phase) : !earlier.every(hasSucceeded)) break;
      if (phase.branch === 'after-changes' && !phases.some(hasChanges)) break;
      if (phase.apart) state = null;
      const mocks = phase.apart ? [] : Object.values(earlier.at(-1)?.mocks ?? {});
      const surroundings: Surroundings = {
        options,
        supplies: this.#supplies,
        dir,
        threads,
        repeat,
        snapshot: phase.prepared.project.forCell(
          watcher?.handedOver ?? false,
          (await this.#supplies.sandbox()) !== null,
        ),
        state,
        invented: mocks.flatMap(({ invented }) => invented),
      };
      await withOpenPhase(phase, supplied[index] as Supplied, surroundings, async (open) => {
        phases.push(await (watcher ? watcher.around(open, run, index === job.phases.length - 1) : run(open)));
        if (!phase.branch) state = existsSync(open.copy.stateFile) ? readFileSync(open.copy.stateFile) : null;
      });
    }
    if (!watcher) removeTree(dir);
    return phases;
  }
}

/** The executables of the providers in one mode, or of all. */
function providersOf(supplied: readonly Supplied[], mode?: 'real'): Binary[] {
  return supplied.flatMap(({ providers }) =>
    providers.flatMap(({ binary, report }) => (binary && (mode ?? report.mode) === report.mode ? binary : [])),
  );
}

function findUnreadFile({ phases }: PreparedJob): Reason | undefined {
  const [link] = phases.flatMap(({ prepared }) => [...prepared.project.boundary.unread]);
  return link === undefined ? undefined : describeHidden(realpathSync(link), `, through the symlink ${basename(link)}`);
}

function findUnavailableProvider(supplied: readonly Supplied[]): Reason | undefined {
  const obstacles = supplied.flatMap(({ providers }) => providers.map(({ obstacle }) => obstacle));
  return obstacles.flatMap((obstacle) => (obstacle && 'reason' in obstacle ? obstacle.reason : []))[0];
}

function hasSucceeded({ steps }: PhaseResult): boolean {
  const last = steps.at(-1);
  return last !== undefined && !last.trouble && endingOf(last) === 'succeeded';
}

function hasChanges({ steps }: PhaseResult): boolean {
  return steps.some(({ changed }) => changed?.length);
}

function lacksModule({ prepared, release }: Phase): boolean {
  return findMissingModule(prepared.viewFor(release).tree) !== undefined;
}
