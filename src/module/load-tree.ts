import { readdirSync, realpathSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import type { Scenario } from '../config/matrix.js';
import { isConfigFile, isTofuFile } from '../hcl/file-names.js';
import { attributeOf, blocksOf } from '../hcl/query.js';
import type { Block, Expression } from '../hcl/syntax.js';
import { groupBy, remember } from '../support/collections.js';
import { Trouble, UsageError } from '../support/errors.js';
import { statIfPresent } from '../support/files.js';
import { sha256 } from '../support/hash.js';
import { isInside } from '../support/paths.js';
import { describeHooks } from '../support/words.js';
import type { Tool } from '../versions/version.js';
import type { Boundary } from './files/boundary.js';
import { testsOf } from './files/test-files.js';
import { type ModuleFile, readModuleFiles } from './folder.js';
import { LOCAL_MOUNT, labelOf } from './mounts.js';
import type { FetchedModule, ModuleFetcher } from './remote/outcome.js';
import { isLocalSource, mapSource, withoutSubdirAndSecrets } from './remote/source.js';
import { staticString } from './static-value.js';
import {
  type CallTarget,
  calleeOf,
  type ModuleCall,
  type ModuleFolder,
  type ModuleTree,
  type Mount,
  runCallName,
  type Unit,
} from './tree.js';
import { addUnitFiles, listEarlyHooks } from './unit.js';
import { variablesOf } from './variables.js';

export interface TreeContext {
  readonly baseDir: string;
  /** Null leaves remote modules unresolved unless `modules:` maps them, for work that needs only the user's own files. */
  readonly fetcher: ModuleFetcher | null;
  /** Scanned folders, shared by the scenarios of a run. */
  readonly scanned: Map<string, ModuleFile[]>;
}

/**
 * A bundle keeps each remote package in `vendor/`, named as in the working copy, and maps it with `modules:`. A
 * package that was fetched must stay remote there, or its pins would be lifted and the bundle would give another
 * result. One that was already mapped is named `mapped-HASH`, and so stays mapped.
 */
const VENDORED_BY_BUNDLE = /^vendor\/[0-9a-f]{10}$/;

const MAX_FOLDERS = 2000;
const MAX_CALLS = 20_000;

/**
 * Scans a scenario and every module that it reaches, fetching the remote ones. `withTests` counts its tests among its
 * files. A `boundary` learns of each module, and says which of its files may be read. A `unit` says which
 * module is the root, and adds files to it.
 */
export async function loadTree(
  scenario: Scenario,
  { baseDir, fetcher, scanned }: TreeContext,
  withTests = false,
  boundary?: Boundary,
  unit?: Unit,
): Promise<ModuleTree> {
  const folders = new Map<string, ModuleFolder>();
  const sizes = new Map<ModuleFolder | undefined, number>();
  const tool = toolOf(scenario);
  const start = unit?.module ?? { dir: scenario.dir, mount: LOCAL_MOUNT };
  for (const dir of unit?.packages ?? []) boundary?.addPackage(dir);

  async function visit(dir: string, mount: Mount, callers: readonly ModuleFolder[]): Promise<ModuleFolder> {
    const label = labelOf(mount, dir, baseDir);
    const key = `${mount.place}\0${dir}`;
    const known = folders.get(key);
    // A test may run an example, which calls the module under test.
    if (known && callers.includes(known) && !(withTests && known === callers[0])) {
      throw new UsageError(
        `modules call each other in a cycle: ${[...callers.map((caller) => caller.label), label].join(' -> ')}`,
      );
    }
    if (known) return known;
    if (folders.size >= MAX_FOLDERS)
      throw new UsageError(`${scenario.name} is over the limit of ${MAX_FOLDERS} module folders`);
    if (mount.source === null) boundary?.addModule(dir);
    const read = (all: string[]): ModuleFile[] => {
      const names = all.filter((name) => boundary?.mayReadCode(join(dir, name)) ?? true);
      return remember(scanned, [mount.source, dir, ...names].join('\0'), () =>
        readModuleFiles(dir, (path) => labelOf(mount, path, baseDir), names),
      );
    };
    const ownUnit = callers.length === 0 ? unit : undefined;
    const onDisk = read(readdirSync(dir).filter(isConfigFile).sort());
    const own = ownUnit ? addUnitFiles(onDisk, ownUnit) : onDisk;
    const files =
      withTests && callers.length === 0 ? [...own, ...read(testsOf(dir).map((path) => relative(dir, path)))] : own;
    const calls: ModuleCall[] = ownUnit?.missing ? [ownUnit.missing] : [];
    const folder: ModuleFolder = { dir, mount, label, files, calls, ...(ownUnit && { unit: ownUnit }) };
    folders.set(key, folder);
    for (const call of findCalls(files))
      calls.push({ ...call, target: await follow(call, folder, [...callers, folder]) });
    // Terraform loads a module once for each chain of calls that leads to it.
    const size = calls.reduce((sum, call) => sum + (sizes.get(calleeOf(call)) ?? 0), 1);
    if (size > MAX_CALLS)
      throw new UsageError(
        `${scenario.name} is over the limit of ${MAX_CALLS} module calls, with those that each call makes in turn`,
      );
    sizes.set(folder, size);
    return folder;
  }

  async function follow(
    call: Omit<ModuleCall, 'target'>,
    caller: ModuleFolder,
    callers: readonly ModuleFolder[],
  ): Promise<CallTarget> {
    const written = argumentOf(call, 'source');
    const version = argumentOf(call, 'version');
    const source = staticString(
      written,
      caller.files,
      callers.length === 1
        ? { ...unit?.inputs, ...scenario.vars, ...scenario.flagVars }
        : Object.fromEntries(variablesOf(caller).map(({ name }) => [name, undefined])),
    );
    if (source === undefined) return { kind: 'unresolved' };
    if (isLocalSource(source)) {
      const path = resolve(caller.dir, source.replaceAll('\\', '/'));
      if (unit && caller.mount === unit.module.mount && !isInside(unit.module.top, path))
        return describeUncopied(path, unit);
      const dir = realFolder(path, labelOf(caller.mount, path, baseDir));
      if (dir === undefined || !isInside(caller.mount.dir, dir)) return { kind: 'missing' };
      return { kind: 'local', path, folder: await visit(dir, caller.mount, callers) };
    }
    // Our copy rewrites `source` and `version`. If either is computed, that would hide the error of an older release.
    if (written?.kind !== 'literal' || (version && version.kind !== 'literal')) return { kind: 'unresolved' };
    const constraint = version?.kind === 'literal' && version.value !== null ? String(version.value) : undefined;
    const mapped = mapSource(source, scenario.modules);
    let fetched: FetchedModule | undefined;
    try {
      fetched = mapped
        ? { kind: 'fetched', version: null, ...mapped }
        : await fetcher?.fetch({ source, version: constraint, tool });
    } catch (error) {
      if (error instanceof Trouble) return { kind: 'unavailable', trouble: error };
      throw error;
    }
    if (!fetched) return { kind: 'unresolved' };
    if (fetched.kind === 'refused') return fetched;
    const name = withoutSubdirAndSecrets(source);
    const packageDir = realpathSync(fetched.packageDir);
    if (!mapped) boundary?.addPackage(packageDir);
    const localPath = relative(baseDir, packageDir) || '.';
    const mappedTo = mapped && !VENDORED_BY_BUNDLE.test(localPath) ? localPath : undefined;
    const hash = sha256(`${name}\0${basename(fetched.packageDir)}`).slice(0, 10);
    const place = join(start.dir, '.terraform/remote', mappedTo === undefined ? hash : `mapped-${hash}`);
    const mount: Mount = { dir: packageDir, place, source: name, mappedTo };
    const dir = realFolder(join(mount.dir, fetched.subdir), name);
    if (dir !== undefined && isInside(mount.dir, dir))
      return { kind: 'remote', source, folder: await visit(dir, mount, callers) };
    if (mapped) throw new UsageError(`modules: the folder given for ${name} has no ${fetched.subdir}`);
    return { kind: 'refused', message: `${name} has no folder ${fetched.subdir}` };
  }

  const root = await visit(start.dir, start.mount, []);
  return { root, folders: [...folders.values()] };
}

/** Terragrunt runs Terraform in a copy of `top`, three folders below the unit. A path may count on that. */
function describeUncopied(path: string, unit: Unit): CallTarget {
  const message = 'it lies outside the part of the Terragrunt source before "//", which is all that Terragrunt copies';
  const hooks = listEarlyHooks(unit);
  if (hooks.length > 0) {
    const why = `a module is not read: ${message}. It may come from ${describeHooks(hooks)}. To test it, move the "//" to a folder that holds both modules`;
    return { kind: 'unavailable', trouble: new Trouble('needs-input', why) };
  }
  return relative(unit.module.top, path).startsWith('../../..')
    ? { kind: 'unavailable', trouble: new Trouble('module-unavailable', `a module is not read: ${message}`) }
    : { kind: 'refused', message };
}

function findCalls(files: readonly ModuleFile[]): Omit<ModuleCall, 'target'>[] {
  // The module of a test's run block is called by the run's own name.
  const ofRuns = (file: ModuleFile): Block[] =>
    blocksOf(file, 'run').flatMap((run) =>
      blocksOf(run, 'module').map((block) => ({ ...block, labels: [runCallName(file, run.labels[0] ?? '')] })),
    );
  const blocks = files.flatMap((file) =>
    [...blocksOf(file, 'module'), ...ofRuns(file)].map((block) => ({ file, block })),
  );
  return [...groupBy(blocks, ({ file, block }) => `${isTofuFile(file.name)} ${block.labels[0]}`).values()].map(
    (group) => ({
      name: group[0]?.block.labels[0] ?? '',
      readBy: group[0]?.file.readBy ?? [],
      blocks: group,
    }),
  );
}

function argumentOf({ blocks }: Pick<ModuleCall, 'blocks'>, name: string): Expression | undefined {
  return blocks.flatMap(({ block }) => attributeOf(block, name) ?? []).at(-1)?.value;
}

function realFolder(path: string, label: string): string | undefined {
  return statIfPresent(path, label)?.isDirectory() ? realpathSync(path) : undefined;
}

/** The tool whose registry a source with no host means. */
export function toolOf({ terraform, tofu }: Scenario): Tool {
  return terraform.length === 0 && tofu.length > 0 ? 'tofu' : 'terraform';
}
