import type { Matrix } from '../config/matrix.js';
import type { JobWatcher } from '../execution/executor.js';
import type { Phase, PreparedScenario } from '../execution/job.js';
import type { ExecutionOptions } from '../execution/options.js';
import type { Supplies } from '../execution/supplies.js';
import type { PrepareContext } from '../matrix/prepare.js';
import type { SelectorContext } from '../matrix/releases.js';
import type { Emit } from '../model/events.js';
import type { CellJob } from '../model/job.js';

/** What the engine needs of a command. Every option in it is resolved. */
export interface EngineContext extends ExecutionOptions, Omit<SelectorContext, 'emit'> {
  readonly emit: Emit;
  readonly matrix: Matrix;
  readonly supplies: Supplies;
  /** Shared by every reading of a scenario, so that each file is scanned once. */
  readonly preparing: PrepareContext;
  /** Stop at the first cell that turns the run red. */
  readonly failFast: boolean;
  /** Whether a failure may be run again with other values. */
  readonly triesValues: boolean;
  /** The `tfmatrix repro` command of a cell. Null without a version. */
  reproCommand(job: Pick<CellJob, 'tool' | 'version' | 'providers'>, prepared: PreparedScenario): string | null;
  /** `sides` are the flags that name them. */
  reproUpgrade(prepared: PreparedScenario, sides: readonly string[]): string;
}

/** How to run one job for a person to watch. */
export interface Watching {
  readonly watcher: JobWatcher;
  /** Picks the phases to run, where not all are wanted. */
  selectPhases?(phases: readonly Phase[]): readonly Phase[];
}
