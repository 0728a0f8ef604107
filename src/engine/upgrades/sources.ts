import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hasTerraformFiles } from '../../config/folders.js';
import type { Scenario } from '../../config/matrix.js';
import type { PreparedScenario } from '../../execution/job.js';
import { constantOf } from '../../hcl/query.js';
import { FIRST_VALUES } from '../../matrix/cell-job.js';
import { createPrepareContext, prepareScenario } from '../../matrix/prepare.js';
import { holdFolder, Repository } from '../../module/checkout.js';
import type { GivenState } from '../../module/given-state.js';
import { LOCK_FILE } from '../../module/lock-file.js';
import { isLocal } from '../../module/tree.js';
import { variablesOf } from '../../module/variables.js';
import { mapValues, remember } from '../../support/collections.js';
import { Trouble } from '../../support/errors.js';
import type { JsonObject } from '../../support/json.js';
import { isInside } from '../../support/paths.js';
import { chooseSteps } from '../../terraform/steps/choice.js';
import type { EngineContext } from '../context.js';

/** A scenario at one ref, or null for the working tree. */
export interface Source {
  readonly ref: string | null;
  readonly prepared: PreparedScenario;
}

const APPLYING = chooseSteps({ apply: true });

/** Reads the scenarios of a command at the refs that its upgrades name. */
export class Sources {
  readonly state: GivenState | undefined;
  readonly #context: EngineContext;
  readonly #written = new Map<string, Promise<string>>();

  constructor(context: EngineContext, state?: GivenState) {
    this.#context = context;
    this.state = state;
  }

  /**
   * Null where the folder is not there. With `old`, the caller stays as it was: the values of the variables, and the
   * code of an example or a test.
   */
  async read(own: PreparedScenario, named: string | null, old?: Source): Promise<Source | null> {
    if (named === null && !old?.ref) return old ?? { ref: null, prepared: await this.prepare(own.scenario, {}) };
    const { env, signal, scenarios } = this.#context;
    const { scenario } = own;
    const repository = new Repository(scenario.dir, env, signal);
    const ref = named === null ? null : await repository.resolve(named);
    if (old?.ref === ref) return old;

    const heldCallers = old && findHeldCallers(repository, old.prepared, scenario.dir);
    const oldPrefix = old?.prepared.prefix ?? '';
    const write = async (): Promise<string> => {
      const prefix = this.#context.supplies.newFolder();
      const inputs = scenarios.flatMap(({ project, scenario: { dir } }) => [
        ...[...project.named].flatMap(([place, { kind }]) => (kind === 'folder' ? [] : place)),
        join(dir, LOCK_FILE),
      ]);
      await repository.write(
        ref,
        prefix,
        inputs.filter((path) => isInside(repository.dir, path)),
      );
      if (heldCallers) holdFolder(heldCallers, oldPrefix, prefix);
      return prefix;
    };
    const prefix =
      ref === null && !heldCallers
        ? ''
        : await remember(
            this.#written,
            JSON.stringify([repository.dir, ref, heldCallers, heldCallers && oldPrefix]),
            write,
          );
    const dir = join(prefix, scenario.dir);
    if (!existsSync(dir) || !hasTerraformFiles(dir)) return null;
    const place = { prefix, heldCallers };
    const modules = mapValues(scenario.modules, (path) => (isInside(repository.dir, path) ? join(prefix, path) : path));
    const prepared = await this.prepare({ ...scenario, dir, modules }, place);
    if (!old) return { ref, prepared };
    const vars = { ...defaultsToKeep(old.prepared, prepared), ...scenario.vars };
    const generated = { ...old.prepared.whole.inputs.generated, ...scenario.solved?.vars };
    const solved = { ...FIRST_VALUES, ...scenario.solved, vars: generated };
    return { ref, prepared: await this.prepare({ ...scenario, dir, modules, vars, solved }, place) };
  }

  async prepare(
    scenario: Scenario,
    place: Pick<PreparedScenario, 'prefix' | 'heldCallers'>,
  ): Promise<PreparedScenario> {
    const context = createPrepareContext(join(place.prefix ?? '', this.#context.matrix.baseDir), this.#context);
    const prepared = await prepareScenario(scenario, context, APPLYING);
    const ofState = this.state?.maskerFor(prepared.whole.files.map(({ text }) => text).join('\n'));
    return {
      ...prepared,
      prefix: place.prefix,
      heldCallers: place.heldCallers,
      mask: (text) => ofState?.(prepared.mask(text)) ?? prepared.mask(text),
    };
  }
}

/** The folder of examples or tests that stays as it was. Throws `Trouble` where that would leave nothing to move. */
function findHeldCallers(
  repository: Repository,
  { whole, prefix = '' }: PreparedScenario,
  dir: string,
): string | undefined {
  const callers = repository.callersOf(dir);
  const others = whole.tree.folders.filter((folder) => callers && !isInside(join(prefix, callers), folder.dir));
  if (others.length === 0) return undefined;
  if (others.some((folder) => isLocal(folder) || isInside(join(prefix, repository.dir), folder.dir))) return callers;
  throw new Trouble(
    'module-unavailable',
    `it calls only remote modules, so nothing of this repository would move. Name the folder of ${others[0]?.mount.source} under "modules" in matrix.yml`,
  );
}

/** A caller passes the old default where there no longer is one. */
function defaultsToKeep({ whole: old }: PreparedScenario, { whole: { inputs } }: PreparedScenario): JsonObject {
  const defaults = variablesOf(old.tree.root).flatMap(({ name, fallback }) => {
    const value =
      fallback && name in inputs.generated && !(name in old.inputs.generated) ? constantOf(fallback) : undefined;
    return value === undefined ? [] : [[name, value] as const];
  });
  return Object.fromEntries(defaults);
}
