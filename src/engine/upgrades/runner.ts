import type { Executor } from '../../execution/executor.js';
import type { PreparedScenario } from '../../execution/job.js';
import { reasonFor } from '../../execution/trouble.js';
import type { UpgradeJob } from '../../model/job.js';
import type { Step } from '../../model/names.js';
import type { Reason } from '../../model/parts.js';
import type { UpgradeRecord } from '../../model/record.js';
import { readGivenState } from '../../module/given-state.js';
import { findMissingModule } from '../../module/tree.js';
import { groupBy, remember } from '../../support/collections.js';
import { allOnceEnded } from '../../support/promises.js';
import { describeFallbacks } from '../../verdict/notices.js';
import type { EngineContext, Watching } from '../context.js';
import type { Recorder } from '../records/recorder.js';
import { type Scenarios, withNamedFilesOnly } from '../scenarios.js';
import { isShown } from '../shown.js';
import { areIdentical, isNamedTwice } from './identical.js';
import type { Stage } from './prepared-job.js';
import { findUnavailable, preparePlans, prepareUpgrade } from './prepared-job.js';
import type { UpgradeRun } from './record-upgrade.js';
import { recordUnused, recordUpgrade } from './record-upgrade.js';
import { NewFolder, Sources } from './sources.js';
import { resolveAlone, resolveApplied, resolveTarget } from './stages.js';
import { findGuesses, movesNothingUsed, startsFromToday } from './today.js';

/** Runs upgrades. Those that differ only in their new side share one apply of the old side. */
export class UpgradeRunner {
  readonly #context: EngineContext;
  readonly #executor: Executor;
  readonly #scenarios: Scenarios;
  readonly #recorder: Recorder;
  /** By the path of the state file, which is empty for none. */
  readonly #sources = new Map<string, Sources>();

  constructor(context: EngineContext, executor: Executor, scenarios: Scenarios, recorder: Recorder) {
    this.#context = context;
    this.#executor = executor;
    this.#scenarios = scenarios;
    this.#recorder = recorder;
  }

  /** The records come in the order of the jobs. */
  async run(jobs: readonly UpgradeJob[], watching?: Watching): Promise<UpgradeRecord[]> {
    const groups = groupBy(jobs, ({ scenario, values, from, via, planOnly, inferred }) =>
      JSON.stringify([scenario, values, from, via, planOnly, inferred]),
    );
    const records = (
      await allOnceEnded([...groups.values()].map((group) => this.#runTogether(group, watching)))
    ).flat();
    return jobs.flatMap((job) => records.find((record) => record.job === job) ?? []);
  }

  async #runTogether(jobs: readonly UpgradeJob[], watching: Watching | undefined): Promise<UpgradeRecord[]> {
    const [first] = jobs as [UpgradeJob];
    const { emit, signal } = this.#context;
    const prepared = withInferred(await this.#scenarios.prepare(first.scenario, first.values), first.inferred);
    if (!watching && jobs.every((job) => movesNothingUsed(job, prepared)))
      return jobs.map((job) => recordUnused(job, prepared));
    const sources = remember(
      this.#sources,
      first.state?.path ?? '',
      () => new Sources(this.#context, first.state && readGivenState(first.state.path, first.state.label)),
    );
    const orReason = <Value>(work: Promise<Value>): Promise<Value | Reason> =>
      work.catch((error: unknown) => reasonFor(error, signal));

    let isNewFolder = false;
    const earlier = await orReason(
      resolveApplied(this.#context, sources, prepared, first).catch((error: unknown) => {
        isNewFolder = error instanceof NewFolder;
        throw error;
      }),
    );
    const writer = sources.state?.writtenBy;
    const describe = (job: UpgradeJob, run: UpgradeRun | Reason): UpgradeRecord => ({
      ...recordUpgrade(job, prepared, run, this.#recorder, this.#context),
      ...(writer && { stateWrittenBy: { [writer.tool]: writer.version } }),
      ...(isNewFolder && { isNewFolder }),
    });
    if ('code' in earlier && !first.planOnly) return jobs.map((job) => describe(job, earlier));
    const applied = 'code' in earlier ? [] : earlier;
    const targets = await Promise.all(
      jobs.map((job) =>
        orReason(
          applied.length > 0
            ? resolveTarget(this.#context, sources, prepared, applied, job)
            : resolveAlone(this.#context, sources, prepared, job),
        ),
      ),
    );

    const guesses = targets.map((target, index) =>
      'code' in target ? [] : findGuesses(jobs[index] as UpgradeJob, applied[0], target),
    );
    const lacksOldVersion = (index: number): boolean => guesses[index]?.some(({ isUseless }) => isUseless) ?? false;
    // A state of the user's differs from any side, and a module that is missing may use any provider.
    const isUnknown = first.state || (startsFromToday(first) && findMissingModule(prepared.whole.tree));
    const mayBeIdentical = (index: number): boolean => !isUnknown && !first.planOnly && !lacksOldVersion(index);
    const identical = await Promise.all(
      targets.map(
        (target, index) => mayBeIdentical(index) && !('code' in target) && areIdentical([...applied, target], sources),
      ),
    );
    const willRun = (target: Stage, index: number): boolean =>
      first.planOnly
        ? !findUnavailable([target])
        : !findUnavailable([...applied, target]) &&
          (!!watching || (!lacksOldVersion(index) && (!identical[index] || isNamedTwice(jobs[index] as UpgradeJob))));
    const resolved = targets.flatMap((target, index) => (!('code' in target) && willRun(target, index) ? target : []));

    const whole = first.planOnly
      ? preparePlans(applied, resolved)
      : prepareUpgrade(applied, resolved, sources.state, Object.keys(first.from).length > 0);
    const phases = (watching?.selectPhases?.(whole.phases) ?? whole.phases)
      .map((phase) => (first.namedFilesOnly ? withNamedFilesOnly(phase) : phase))
      .map((phase) => (first.downloadOnly ? { ...phase, steps: [] } : phase));
    const isAnnounced = isShown(first) && !watching;
    const onStep = (step: Step): unknown => isAnnounced && emit({ type: 'step', id: first.scenario, step });
    const result =
      resolved.length > 0
        ? await this.#executor.run({ ...whole, phases }, { watcher: watching?.watcher, onStep })
        : null;

    return jobs.map((job, index) => {
      const target = targets[index] as Stage | Reason;
      if ('code' in target) return describe(job, target);
      const isIdentical = identical[index] === true;
      const record = describe(job, {
        prepared: whole,
        target,
        isIdentical,
        guesses: guesses[index] ?? [],
        result: resolved.includes(target) ? result : null,
      });
      if (!isAnnounced) return record;
      for (const message of record.phases.flatMap(describeFallbacks)) emit({ type: 'notice', message });
      return record;
    });
  }
}

function withInferred(prepared: PreparedScenario, names: readonly string[] = []): PreparedScenario {
  if (names.length === 0) return prepared;
  const { scenario } = prepared;
  const modes = names.map((name) => [name, { ...scenario.providers[name], mode: 'inferred' } as const]);
  return { ...prepared, scenario: { ...scenario, providers: { ...scenario.providers, ...Object.fromEntries(modes) } } };
}
