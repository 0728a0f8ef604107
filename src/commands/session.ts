import { setMaxListeners } from 'node:events';
import { realpathSync } from 'node:fs';
import { loadMatrix } from '../config/load.js';
import type { Matrix } from '../config/matrix.js';
import { Executor } from '../execution/executor.js';
import type { PreparedScenario } from '../execution/job.js';
import type { ExecutionOptions } from '../execution/options.js';
import { checkNames } from '../matrix/checks.js';
import type { ExpandContext } from '../matrix/expand.js';
import { createPrepareContext, prepareScenario } from '../matrix/prepare.js';
import { decodeResolution, Selection } from '../matrix/selection.js';
import type { Emit } from '../report/events.js';
import { MASK } from '../support/secrets.js';
import { shellCommand } from '../support/shell.js';
import type { Probe } from '../verdict/cell/cell.js';
import type { CellContext } from '../verdict/cell/judge-cell.js';
import type { Report, RunSettings } from '../verdict/report.js';
import { resolveOptions, type SessionOptions, settingsOf, stepsOf } from './options.js';
import { createReproCommands, type ReproCommands } from './repro-command.js';

/** One command's scenarios, ready to run, and the machinery to run them. Every option in it is resolved. */
export interface Session extends ExpandContext, CellContext, ExecutionOptions, ReproCommands {
  readonly emit: Emit;
  readonly settings: RunSettings;
  readonly failFast: boolean;
  readonly probes: boolean;
  readonly solves: boolean;
  readonly unreached?: Report['unreached'];
  /** The probes that solved for inputs. */
  readonly tries?: readonly Probe[];
  /** Look for a version that cures any failure, even one that is in doubt or outside the pins. */
  readonly blamesAll?: boolean;
  /** The command that repeats the run, with secrets masked. */
  readonly command: string;
  readonly matrix: Matrix;
  readonly scenarios: readonly PreparedScenario[];
  readonly executor: Executor;
  readonly notices: ReadonlySet<string>;
  readonly startedAt: Date;
}

export function loadMatrixFor(options: SessionOptions): Promise<Matrix> {
  return loadMatrix({ ...options, cwd: options.cwd ?? process.cwd() });
}

/** Does a command's work, then ends every child and removes every working copy, however the work ended. */
export async function withSession<Result>(
  options: SessionOptions,
  work: (session: Session) => Promise<Result>,
  loaded?: Matrix,
): Promise<Result> {
  const startedAt = new Date();
  const matrix = loaded ?? (await loadMatrixFor(options));
  const settings = settingsOf(options, matrix);

  const notices = new Set<string>();
  const emit: Emit = (event) => {
    if (event.type === 'notice' && notices.size === notices.add(event.message).size) return;
    options.onEvent?.(event);
  };
  const ending = new AbortController();
  const signal = AbortSignal.any([ending.signal, ...(options.signal ? [options.signal] : [])]);
  setMaxListeners(0, signal);
  const execution = { ...resolveOptions(options, settings, matrix), emit, signal };
  const resolution = options.resolved === undefined ? undefined : decodeResolution(options.resolved);
  const executor = new Executor(execution);
  try {
    if (execution.sandbox === 'require') await executor.supplies.sandbox();
    const context = createPrepareContext(matrix.baseDir, execution);
    const scenarios = await Promise.all(
      matrix.scenarios.map((scenario) => prepareScenario(scenario, context, stepsOf(options, scenario))),
    );
    checkNames(scenarios, options, emit);
    return await work({
      ...execution,
      settings,
      failFast: options.failFast ?? false,
      probes: (options.probes ?? true) && !options.failFast,
      solves: options.probes ?? true,
      command: maskCommand(options.command ?? ['tfmatrix', 'run'], scenarios),
      ...createReproCommands(matrix, options, realpathSync(options.cwd ?? '.')),
      matrix,
      scenarios,
      executor,
      catalog: executor.supplies.catalog,
      selection: new Selection(execution, options.allPatches ?? false, resolution),
      notices,
      startedAt,
    });
  } finally {
    ending.abort();
    await executor.supplies.close();
  }
}
function maskCommand(words: readonly string[], scenarios: readonly PreparedScenario[]): string {
  const sensitive = scenarios.flatMap(({ whole }) => whole.inputs.sensitiveVariables);
  const mask = (word: string): string => {
    const [prefix, name = ''] = /^(?:--var=)?([\w-]+)=/.exec(word) ?? [];
    return sensitive.includes(name) ? `${prefix}${MASK}` : word;
  };
  return shellCommand(words.map(mask));
}
