import { setMaxListeners } from 'node:events';
import { realpathSync } from 'node:fs';
import { loadMatrix, type MatrixRequest } from '../config/load.js';
import type { Matrix } from '../config/matrix.js';
import { isTerragruntFolder } from '../config/units.js';
import type { EngineContext } from '../engine/context.js';
import { Engine } from '../engine/engine.js';
import type { PreparedScenario } from '../execution/job.js';
import { Supplies } from '../execution/supplies.js';
import { checkNames } from '../matrix/checks.js';
import { createPrepareContext, expandNestedStacks, prepareScenario } from '../matrix/prepare.js';
import { decodeResolution, Selection } from '../matrix/selection.js';
import type { Emit } from '../model/events.js';
import type { Report, RunSettings } from '../model/report.js';
import type { Changes } from '../module/checkout.js';
import { MASK } from '../support/secrets.js';
import { shellCommand } from '../support/shell.js';
import { findExcludedUnits } from './excluded-units.js';
import { resolveOptions, type SessionOptions, settingsOf, stepsOf } from './options.js';
import { createReproCommands } from './repro-command.js';
import { chooseSafety, refuseCommittedCache } from './safety.js';

/** One command's scenarios, ready to run, and the machinery to run them. Every option in it is resolved. */
export interface Session extends EngineContext {
  readonly engine: Engine;
  readonly settings: RunSettings;
  /** Whether minimum versions, blame and repeats are asked for. */
  readonly probes: boolean;
  /** Whether reusable modules are run with other inputs too. */
  readonly explores: boolean;
  /** What `narrowToChange` narrows it to. */
  readonly changes?: Changes;
  readonly unreached?: Report['unreached'];
  /** The names of the units that were left out, as Terragrunt does not plan them. */
  readonly excluded?: Report['excluded'];
  /** The command that repeats the run, with secrets masked. */
  readonly command: string;
  readonly notices: ReadonlySet<string>;
  readonly startedAt: Date;
}

export function loadMatrixFor(options: SessionOptions & Pick<MatrixRequest, 'discover'>): Promise<Matrix> {
  const { trustsConfig } = chooseSafety(options);
  return loadMatrix(
    { ...options, cwd: options.cwd ?? process.cwd() },
    { env: options.env ?? process.env, trustsConfig },
  );
}

interface Opening {
  readonly loaded?: Matrix;
  readonly runsCells?: boolean;
  /** For a command about one folder, which runs it even if Terragrunt excludes it. */
  readonly keepsExcluded?: boolean;
  /** For a command that fills the cache. */
  readonly keepsAll?: boolean;
  /** In place of those that the `changed` option names. */
  readonly changes?: Changes;
}

/** Does a command's work, then ends every child and removes every working copy, however the work ended. */
export async function withSession<Result>(
  options: SessionOptions,
  work: (session: Session) => Promise<Result>,
  { loaded, runsCells = true, keepsExcluded = false, keepsAll = false, changes: given }: Opening = {},
): Promise<Result> {
  const startedAt = new Date();
  const matrix = loaded ?? (await loadMatrixFor(options));
  const safety = chooseSafety(options);
  const settings = { ...settingsOf(options, matrix), ...(safety.sandbox !== 'auto' && { sandbox: safety.sandbox }) };

  const notices = new Set<string>();
  const emit: Emit = (event) => {
    if (event.type === 'notice' && notices.size === notices.add(event.message).size) return;
    options.onEvent?.(event);
  };
  const ending = new AbortController();
  const signal = AbortSignal.any([ending.signal, ...(options.signal ? [options.signal] : [])]);
  setMaxListeners(0, signal);
  const execution = {
    ...resolveOptions(options, settings, matrix),
    ...safety,
    rendersUnconfined: options.trustConfig === true,
    keepsAll,
    emit,
    signal,
  };
  const resolution = options.resolved === undefined ? undefined : decodeResolution(options.resolved);
  const supplies = new Supplies(execution);
  try {
    const isRequired = safety.sandbox === 'require';
    if (isRequired && runsCells) await supplies.sandbox();
    if (!safety.trustsConfig) await refuseCommittedCache(execution.cacheDir, execution.env, signal);
    const hasSandbox = async (): Promise<boolean> => isRequired || (await supplies.sandbox()) !== null;
    const preparing = {
      ...createPrepareContext(matrix.baseDir, { ...execution, supplies }, hasSandbox),
      prefix: matrix.prefix,
    };
    const changes = given ?? (await findChanges(matrix, options, execution));
    // A Terragrunt unit that is plainly out of reach is not rendered.
    const skipped =
      changes && matrix.scenarios.some(({ dir }) => isTerragruntFolder(dir))
        ? await (await import('./changed-units.js')).findUnitsOutOfReach(matrix, changes)
        : [];
    const wanted = matrix.scenarios.filter((scenario) => !skipped.includes(scenario));
    const expanded = await expandNestedStacks(wanted, preparing);
    const excluded = keepsExcluded ? [] : await findExcludedUnits(expanded, preparing, options);
    const scenarios = await Promise.all(
      expanded
        .filter((scenario) => !excluded.includes(scenario))
        .map((scenario) => prepareScenario(scenario, preparing, stepsOf(options, scenario))),
    );
    // What the skipped units declare is unknown.
    if (skipped.length + excluded.length === 0) checkNames(scenarios, options, emit);
    const context: EngineContext = {
      ...execution,
      ...createReproCommands(matrix, options, realpathSync(options.cwd ?? '.')),
      matrix,
      scenarios,
      supplies,
      preparing,
      catalog: supplies.catalog,
      selection: new Selection(execution, options.allPatches ?? false, resolution),
      failFast: options.failFast ?? false,
      triesValues: options.probes ?? true,
    };
    const probes = (options.probes ?? true) && !options.failFast;
    return await work({
      ...context,
      engine: new Engine(context),
      settings,
      probes,
      explores: probes && (options.explore ?? true),
      command: maskCommand(options.command ?? ['tfmatrix', 'run'], scenarios),
      ...(changes && { changes, unreached: { ref: changes.ref, scenarios: skipped.map(({ name }) => name) } }),
      ...(excluded.length > 0 && { excluded: excluded.map(({ name }) => name) }),
      notices,
      startedAt,
    });
  } finally {
    ending.abort();
    await supplies.close();
  }
}

async function findChanges(
  { baseDir }: Matrix,
  { changed }: SessionOptions,
  { env, signal }: Pick<Session, 'env' | 'signal'>,
): Promise<Changes | undefined> {
  if (changed === undefined) return undefined;
  const { Repository } = await import('../module/checkout.js');
  return new Repository(baseDir, env, signal, '--changed').changesSince(changed);
}

function maskCommand(words: readonly string[], scenarios: readonly PreparedScenario[]): string {
  const sensitive = scenarios.flatMap(({ whole }) => whole.inputs.sensitiveVariables);
  const mask = (word: string): string => {
    const [prefix, name = ''] = /^(?:--var=)?([\w-]+)=/.exec(word) ?? [];
    return sensitive.includes(name) ? `${prefix}${MASK}` : word;
  };
  return shellCommand(words.map(mask));
}
