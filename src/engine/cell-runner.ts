import type { Executor } from '../execution/executor.js';
import type { Phase, PreparedScenario } from '../execution/job.js';
import type { JobResult } from '../execution/result.js';
import { describeCell, FIRST_VALUES } from '../matrix/cell-job.js';
import type { CellJob } from '../model/job.js';
import type { CellRecord } from '../model/record.js';
import { isSameValues } from '../model/values.js';
import { mapValues } from '../support/collections.js';
import { allOnceEnded } from '../support/promises.js';
import { capabilitiesOf } from '../terraform/capabilities.js';
import { definitionsOf } from '../terraform/steps/definitions.js';
import { judgeCell } from '../verdict/cell/judge-cell.js';
import { reachedErrorsOf } from '../verdict/commands.js';
import { isProbe, turnsRunRed } from '../verdict/status.js';
import type { EngineContext, Watching } from './context.js';
import type { Recorder } from './records/recorder.js';
import { type Scenarios, withNamedFilesOnly } from './scenarios.js';
import { isShown } from './shown.js';

/** Runs cells and probes, and tells the caller's listener about them. */
export class CellRunner {
  readonly #context: EngineContext;
  readonly #executor: Executor;
  readonly #scenarios: Scenarios;
  readonly #recorder: Recorder;

  constructor(context: EngineContext, executor: Executor, scenarios: Scenarios, recorder: Recorder) {
    this.#context = context;
    this.#executor = executor;
    this.#scenarios = scenarios;
    this.#recorder = recorder;
  }

  /** The records come in the order of the jobs. */
  async run(jobs: readonly CellJob[], watching?: Watching): Promise<CellRecord[]> {
    const planned = watching ? [] : jobs.filter((job) => isShown(job) && !job.fresh);
    if (planned.length > 0) this.#context.emit({ type: 'planned', cells: planned.map(describeCell) });
    const ready = await Promise.all(
      jobs.map(async (job) => ({ job, prepared: await this.#scenarios.prepare(job.scenario, job.values) })),
    );
    // The longest cells go first, so that none is left running alone at the end.
    const sizeOf = ({ whole }: PreparedScenario): number =>
      whole.files.reduce((sum, file) => sum + file.text.length, 0);
    const running = new Map(
      ready
        .toSorted((a, b) => sizeOf(b.prepared) - sizeOf(a.prepared))
        .map((item) => [item, this.#runOne(item.job, item.prepared, watching)]),
    );
    return allOnceEnded(ready.flatMap((item) => running.get(item) ?? []));
  }

  async #runOne(job: CellJob, prepared: PreparedScenario, watching: Watching | undefined): Promise<CellRecord> {
    const all = phasesOf(job, prepared);
    const phases = watching?.selectPhases?.(all) ?? all;
    let record: CellRecord | undefined;
    const result = await this.#executor.run(
      { phases, needsAllProviders: job.probe !== undefined, repeat: job.repeat },
      {
        fresh: job.fresh,
        watcher: watching?.watcher,
        onStep: (step) => isShown(job) && this.#context.emit({ type: 'step', id: job.id, step }),
        onDone: (done) => {
          record = this.#record(job, prepared, phases, done);
          if (!watching) this.#announce(record);
        },
      },
    );
    return record ?? this.#record(job, prepared, phases, result);
  }

  #record(job: CellJob, prepared: PreparedScenario, phases: readonly Phase[], result: JobResult): CellRecord {
    const { providers, expect } = prepared.scenario;
    return {
      job,
      scenario: prepared.info,
      phases: phases.map((phase, index) =>
        this.#recorder.recordPhase(phase, result.supplied[index], result.phases[index]),
      ),
      trouble: result.trouble,
      runs: result.runs,
      expect,
      modes: mapValues(job.providers, (_, name) => providers[name]?.mode ?? providers['*']?.mode ?? 'mock'),
      wantsTests: prepared.withTests !== undefined,
      unknownFunctions: result.unknownFunctions ?? [],
      repro: this.#context.reproCommand(job, prepared),
    };
  }

  #announce(record: CellRecord): void {
    const { job } = record;
    const { emit, failFast, triesValues, proposed } = this.#context;
    if (job.hidden || job.fresh) return;
    const cell = judgeCell(record, proposed);
    if (isProbe(cell)) {
      if (cell.step !== null) emit({ type: 'probe', probe: cell });
      return;
    }
    const mayBeCured = triesValues && isSameValues(job.values, FIRST_VALUES) && reachedErrorsOf(record).length > 0;
    if (failFast && turnsRunRed(cell) && !mayBeCured)
      this.#executor.stop('left out after the first failure (--fail-fast)');
    emit({ type: 'cell', cell });
  }
}

/** One phase, and a second for its tests. None where something is missing. */
function phasesOf(job: CellJob, prepared: PreparedScenario): Phase[] {
  const { tool, version, providers, locked, steps, missing } = job;
  if (missing || version === null) return [];
  const versions = {
    release: { tool, version },
    listed: providers,
    repeated: locked && new Map(Object.entries(locked)),
  };
  const { withTests } = prepared;
  const phases: Phase[] = [{ prepared, steps: steps ? definitionsOf(steps) : prepared.steps, ...versions }];
  if (withTests && !steps && capabilitiesOf(versions.release).readsTests)
    phases.push({ prepared: withTests, steps: withTests.steps, apart: true, ...versions });
  return job.namedFilesOnly ? phases.map(withNamedFilesOnly) : phases;
}
