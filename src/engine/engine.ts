import { Executor } from '../execution/executor.js';
import type { OpenPhase } from '../execution/open-phase.js';
import type { PhaseResult } from '../execution/result.js';
import type { Listing, ProviderAddress } from '../install/types.js';
import { readSeed } from '../matrix/prepare.js';
import type { ValueChange } from '../model/assumption.js';
import type { Job, UpgradeJob } from '../model/job.js';
import type { JobRecord, PhaseRecord, RecordOf } from '../model/record.js';
import { findListing } from '../providers/choose.js';
import type { Question, Request } from '../questions/question.js';
import { allOnceEnded } from '../support/promises.js';
import { BEFORE_SOURCES } from '../terraform/capabilities.js';
import type { Tool } from '../versions/version.js';
import { CellRunner } from './cell-runner.js';
import type { EngineContext, Watching } from './context.js';
import type { Predictor } from './exploring.js';
import { Recorder } from './records/recorder.js';
import { Scenarios } from './scenarios.js';
import type { UpgradeRunner } from './upgrades/runner.js';

/** Answers questions, by running the jobs and looking up the lists that they ask for. Nothing else runs a job. */
export class Engine {
  readonly scenarios: Scenarios;
  readonly #context: EngineContext;
  readonly #executor: Executor;
  readonly #recorder: Recorder;
  readonly #cells: CellRunner;
  #upgrades: Promise<UpgradeRunner> | undefined;
  #predictor: Promise<Predictor> | undefined;

  constructor(context: EngineContext) {
    this.#context = context;
    this.#executor = new Executor(context, context.supplies);
    this.#recorder = new Recorder(readSeed(context.env));
    this.scenarios = new Scenarios(context, this.#executor.cache);
    this.#cells = new CellRunner(context, this.#executor, this.scenarios, this.#recorder);
  }

  /** Gives a question what it asks for, until it asks for no more. Rejects only for bad config, or as the question does. */
  async answer<Answer>(question: Question<Answer>): Promise<Answer> {
    let step = question.next();
    while (!step.done) step = question.next(await this.#serve(step.value));
    return step.value;
  }

  /** Runs one job for a person to watch. */
  async watch<Ran extends Job>(job: Ran, watching: Watching): Promise<RecordOf<Ran>> {
    const [record] = await this.#run([job], watching);
    return record as RecordOf<Ran>;
  }

  /** The record of a phase that is still open. */
  recordPhase(open: OpenPhase, result: PhaseResult): PhaseRecord {
    return this.#recorder.recordPhase(open.phase, open, result);
  }

  /** The variables that go into an attribute which a schema marks sensitive. Only a job that has run shows those. */
  get sensitiveVariables(): ReadonlySet<string> {
    return this.#recorder.sensitiveVariables;
  }

  #serve(request: Request): Promise<unknown> {
    switch (request.kind) {
      case 'run':
        return this.#run(request.jobs);
      case 'all':
        return allOnceEnded(request.questions.map((question) => this.answer(question)));
      case 'list':
        return this.#list(request.of);
      case 'schemas':
        return import('./cached-schemas.js').then(({ compareCachedSchemas }) =>
          compareCachedSchemas(request, this.#recorder.contextOf(request.phase), this.#context, this.#executor.cache),
        );
      case 'suggest':
        return this.#suggest(request);
      default:
        return this.#loadPredictor().then((predictor) => predictor.serve(request));
    }
  }

  #loadPredictor(): Promise<Predictor> {
    const onCrash = (notice: string): void => {
      const message = this.#context.scenarios.reduce((text, prepared) => prepared.mask(text), notice);
      this.#context.emit({ type: 'notice', message });
      // A later run would take a search that was cut short for a whole one.
      this.scenarios.savesSets = false;
    };
    this.#predictor ??= import('./exploring.js').then(({ Predictor }) => new Predictor(this.#recorder, onCrash));
    return this.#predictor;
  }

  /** The jobs of one request are all cells or all upgrades. */
  async #run(jobs: readonly Job[], watching?: Watching): Promise<JobRecord[]> {
    if (jobs.every((job) => job.kind === 'cell')) return this.#cells.run(jobs, watching);
    this.#upgrades ??= import('./upgrades/runner.js').then(
      ({ UpgradeRunner }) => new UpgradeRunner(this.#context, this.#executor, this.scenarios, this.#recorder),
    );
    return (await this.#upgrades).run(jobs as readonly UpgradeJob[], watching);
  }

  /** An unavailable list only means fewer probes. */
  async #list(of: Tool | ProviderAddress): Promise<Listing | null> {
    const { catalog } = this.#context;
    try {
      return typeof of === 'string'
        ? await catalog.listReleases(of)
        : (await findListing(of, BEFORE_SOURCES, catalog)).listing;
    } catch {
      return null;
    }
  }

  async #suggest({ purpose, error, values }: Extract<Request, { kind: 'suggest' }>): Promise<ValueChange[]> {
    const traced = this.#recorder.tracedErrorOf(error);
    if (!traced) return [];
    if (purpose === 'control') return (await import('../inputs/control.js')).suggestControl(traced, values);
    if (traced.sources.some(({ assumption }) => assumption.kind === 'missing-file'))
      return (await import('../inputs/stand-ins.js')).suggestStandIns(traced, values, this.#context);
    const exact = values.explored ? await (await this.#loadPredictor()).suggestCures(traced, values) : [];
    return [...exact, ...(await (await import('../inputs/cures.js')).suggestCures(traced, values))];
  }
}
