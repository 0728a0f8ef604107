import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { canBeRun } from '../../config/folders.js';
import type { Scenario } from '../../config/matrix.js';
import type { PreparedScenario } from '../../execution/job.js';
import { constantOf, stringOf } from '../../hcl/query.js';
import { FIRST_VALUES } from '../../matrix/cell-job.js';
import { createPrepareContext, prepareScenario } from '../../matrix/prepare.js';
import { backendsOf } from '../../module/backends.js';
import { findCallersFolder } from '../../module/callers.js';
import { holdFolder, Repository, type WrittenTree } from '../../module/checkout.js';
import type { GivenState } from '../../module/given-state.js';
import { LOCK_FILE } from '../../module/lock-file.js';
import { isLocal } from '../../module/tree.js';
import { variablesOf } from '../../module/variables.js';
import { findVersionRequests, versionFilePaths } from '../../module/version-files.js';
import { mapValues, remember } from '../../support/collections.js';
import { Trouble } from '../../support/errors.js';
import type { JsonObject } from '../../support/json.js';
import { isInside } from '../../support/paths.js';
import { repositoryOf } from '../../support/repository.js';
import { listOf } from '../../support/words.js';
import { chooseSteps } from '../../terraform/steps/choice.js';
import type { EngineContext } from '../context.js';
import { type Source, whereIs } from './prepared-job.js';

type Place = Pick<PreparedScenario, 'prefix' | 'heldCallers'>;

const APPLYING = chooseSteps({ apply: true });

/** The refs that a command has written to its scratch folder, whichever `Sources` asked. */
const COPIES = new WeakMap<EngineContext['supplies'], Map<string, Promise<WrittenTree & { prefix: string }>>>();

/** The first ref of an upgrade does not have the scenario's folder. */
export class NewFolder extends Trouble {}

/** Reads the scenarios of a command at the refs that its upgrades name. */
export class Sources {
  readonly state: GivenState | undefined;
  readonly #context: EngineContext;

  constructor(context: EngineContext, state?: GivenState) {
    this.#context = context;
    this.state = state;
  }

  /**
   * Reads a scenario at a ref, or in the working tree for null. With `old`, the caller stays as it was: the values that
   * we generated, and the code of an example or a test. Where the working tree `followsRef`, it has to have its git
   * submodules too. Rejects with `Trouble`.
   */
  async read(
    own: PreparedScenario,
    named: string | null,
    old?: Source,
    followsRef = Boolean(old?.ref),
  ): Promise<Source> {
    const { scenario } = own;
    if (named === null && !followsRef) {
      if (old) return old;
      const prepared = await this.prepare(scenario, {});
      const versionRequests = findRequests(scenario.dir, '');
      return { ref: null, prepared, versionRequests, hasBorrowedLock: false, notes: [] };
    }
    const repository = this.#repositoryOf(own);
    const ref = named === null ? null : await repository.resolve(named);
    if (old?.ref === ref) return old;

    const heldCallers = old && findHeldCallers(repository, old.prepared, own);
    const { prefix, missingSubmodules, untracked } = await this.#write(repository, ref, heldCallers, old);
    const atRef = (path: string): string => (isInside(repository.dir, path) ? join(prefix, path) : path);
    const dir = atRef(scenario.dir);
    if (!existsSync(dir) || !canBeRun(dir))
      throw new (old ? Trouble : NewFolder)(
        'module-unavailable',
        `${own.info.dir} has no Terraform files ${whereIs(ref)}`,
      );
    const requireSubmodulesFor = (paths: readonly string[]): void => {
      const missing = missingSubmodules.find((submodule) => paths.some((path) => isInside(atRef(submodule), path)));
      if (missing) throw explainMissingSubmodule(relative(repository.dir, missing), ref);
    };
    requireSubmodulesFor([...Object.values(scenario.modules), ...scenario.varFiles].map(atRef));

    const place = { prefix, heldCallers };
    const moved = { ...scenario, dir, modules: mapValues(scenario.modules, atRef) };
    const found = await this.#prepareWithVarFiles(own, moved, place, atRef, ref);
    requireSubmodulesFor(pathsUsedBy(found.prepared));
    const held =
      heldCallers &&
      `${this.#labelOf(heldCallers)} holds examples or tests, so it keeps the code that it has ${whereIs(old.ref)}`;
    const isLockUntracked = ref !== null && untracked.includes(join(scenario.dir, LOCK_FILE));
    return {
      ref,
      prepared: old
        ? await this.prepare(withOldValues(found.scenario, old.prepared, found.prepared), place)
        : found.prepared,
      versionRequests: findRequests(scenario.dir, prefix),
      hasBorrowedLock: heldCallers !== undefined || isLockUntracked,
      notes: [held, found.note].flatMap((note) => note || []),
    };
  }

  /**
   * Gives a side the variable files of its own ref. Where the ref lacks one, its user had the defaults. If a variable
   * has none, the working tree's file is a better guess than a generated value.
   */
  async #prepareWithVarFiles(
    own: PreparedScenario,
    moved: Scenario,
    place: Place,
    atRef: (path: string) => string,
    ref: string | null,
  ): Promise<{ scenario: Scenario; prepared: PreparedScenario; note?: string }> {
    const { varFiles } = own.scenario;
    const lacking = varFiles.filter((path) => !existsSync(atRef(path)));
    const without = { ...moved, varFiles: varFiles.filter((path) => !lacking.includes(path)).map(atRef) };
    const prepared = await this.prepare(without, place);
    if (lacking.length === 0) return { scenario: without, prepared };

    const cause = `there is no ${listOf(lacking.map((path) => this.#labelOf(path)))} ${whereIs(ref)}`;
    const isNeeded = prepared.info.madeUp.some((name) => isDeclared(own, name) && !own.info.madeUp.includes(name));
    if (!isNeeded) return { scenario: without, prepared, note: `${cause}, so that version runs without` };
    const scenario = {
      ...moved,
      varFiles: varFiles.map((path) => (lacking.includes(path) ? path : atRef(path))),
      namedPaths: [...(moved.namedPaths ?? []), ...lacking],
    };
    return {
      scenario,
      prepared: await this.prepare(scenario, place),
      note: `${cause}, so that version uses the working tree's`,
    };
  }

  #labelOf(path: string): string {
    return relative(this.#context.matrix.baseDir, path) || '.';
  }

  /** Whether the repository has the same files on two sides. */
  async haveSameFiles(one: Source, other: Source): Promise<boolean> {
    if (one.ref === other.ref) return true;
    const { scenario, prefix = '' } = one.prepared;
    const { env, signal } = this.#context;
    return new Repository(scenario.dir.slice(prefix.length), env, signal).areSame(one.ref, other.ref);
  }

  #repositoryOf({ scenario }: PreparedScenario): Repository {
    return new Repository(scenario.dir, this.#context.env, this.#context.signal);
  }

  /** Writes a ref to a folder, once for all scenarios. The working tree is read in place, unless a part is held. */
  #write(
    repository: Repository,
    ref: string | null,
    heldCallers: string | undefined,
    old: Source | undefined,
  ): Promise<WrittenTree & { prefix: string }> {
    const oldPrefix = old?.prepared.prefix ?? '';
    const key = JSON.stringify([repository.dir, ref, heldCallers, heldCallers && oldPrefix]);
    const copies = remember(COPIES, this.#context.supplies, () => new Map());
    return remember(copies, key, async () => {
      if (ref === null && !heldCallers)
        return { prefix: '', missingSubmodules: await repository.findEmptySubmodules(), untracked: [] };
      const prefix = this.#context.supplies.newFolder();
      const inputs = this.#context.scenarios.flatMap(({ project, scenario: { dir, varFiles } }) => [
        ...[...project.named].flatMap(([place, { kind }]) => (kind === 'folder' ? [] : place)),
        ...varFiles,
        ...versionFilePaths(dir),
        join(dir, LOCK_FILE),
      ]);
      const written = await repository.write(
        ref,
        prefix,
        inputs.filter((path) => isInside(repository.dir, path)),
      );
      if (heldCallers) holdFolder(heldCallers, oldPrefix, prefix);
      return { ...written, prefix };
    });
  }

  async prepare(scenario: Scenario, place: Place): Promise<PreparedScenario> {
    const context = createPrepareContext(
      join(place.prefix ?? '', this.#context.matrix.baseDir),
      this.#context,
      this.#context.preparing.hasSandbox,
    );
    const prepared = await prepareScenario(scenario, { ...context, prefix: place.prefix }, APPLYING);
    const ofState = this.state?.maskerFor(prepared.whole.files.map(({ text }) => text).join('\n'));
    return {
      ...prepared,
      prefix: place.prefix,
      heldCallers: place.heldCallers,
      mask: (text) => ofState?.(prepared.mask(text)) ?? prepared.mask(text),
    };
  }
}

/** A version file in the repository is read at the side's ref, and one above it where it lies. */
function findRequests(dir: string, prefix: string): Source['versionRequests'] {
  const top = repositoryOf(dir) ?? '/';
  return findVersionRequests(dir, (path) => (isInside(top, path) ? join(prefix, path) : path)).map((request) => ({
    ...request,
    isInProject: isInside(top, request.path),
  }));
}

function isDeclared({ whole }: PreparedScenario, name: string): boolean {
  return variablesOf(whole.tree.root).some((variable) => variable.name === name);
}

/** The local modules that a scenario calls and the files that it names, whether or not they exist. */
function pathsUsedBy({ whole, project }: PreparedScenario): string[] {
  const called = whole.tree.folders.flatMap((folder) =>
    folder.calls.flatMap(({ blocks }) =>
      blocks
        .flatMap(({ block }) => stringOf(block, 'source')?.match(/^\.\.?\/.*/s) ?? [])
        .map((source) => join(folder.dir, source)),
    ),
  );
  return [...called, ...project.written];
}

/** Terraform takes an empty folder for a module with no resources, so the plan would create or destroy them all. */
function explainMissingSubmodule(name: string, ref: string | null): Trouble {
  return new Trouble(
    'module-unavailable',
    ref === null
      ? `the git submodule ${name} is not checked out. Run "git submodule update --init --recursive", or set "submodules: recursive" in actions/checkout`
      : `this clone lacks the commit that the git submodule ${name} has at ${ref}. Run "git submodule update --init --recursive" with its whole history, or set "submodules: recursive" and "fetch-depth: 0" in actions/checkout`,
  );
}

/** The folder of examples or tests that stays as it was. Throws `Trouble` where that would leave nothing to move. */
function findHeldCallers(
  repository: Repository,
  { whole, prefix = '' }: PreparedScenario,
  today: PreparedScenario,
): string | undefined {
  // One that has been given a backend since is deployed.
  if (today.whole.tree.root.unit || backendsOf(today.whole.tree.root.files).length > 0) return undefined;
  const callers = findCallersFolder(join(prefix, repository.dir), whole.tree)?.slice(prefix.length);
  const others = whole.tree.folders.filter((folder) => callers && !isInside(join(prefix, callers), folder.dir));
  if (others.length === 0) return undefined;
  if (others.some((folder) => isLocal(folder) || isInside(join(prefix, repository.dir), folder.dir))) return callers;
  throw new Trouble(
    'module-unavailable',
    `nothing was compared: it calls only remote modules, so nothing of this repository would move. Name the folder of ${others[0]?.mount.source} under "modules" in matrix.yml`,
  );
}

/** A later side gets the values that were generated for the old one. `now` is that side with its own. */
function withOldValues(scenario: Scenario, old: PreparedScenario, now: PreparedScenario): Scenario {
  const generated = { ...old.whole.inputs.generated, ...scenario.solved?.vars };
  return {
    ...scenario,
    vars: { ...defaultsToKeep(old, now), ...scenario.vars },
    solved: { ...FIRST_VALUES, ...scenario.solved, vars: generated },
  };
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
