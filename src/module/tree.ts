import { join, relative } from 'node:path';
import { isTestFile } from '../hcl/file-names.js';
import { attributeOf } from '../hcl/query.js';
import type { Block } from '../hcl/syntax.js';
import { remember } from '../support/collections.js';
import type { Trouble } from '../support/errors.js';
import type { Tool } from '../versions/version.js';
import type { ModuleFile } from './folder.js';
import type { Unit } from './unit.js';

/** A tree of files on disk, and where the working copy holds it. */
export interface Mount {
  readonly dir: string;
  /** The working copy mirrors absolute paths, so this is `dir` itself for the user's own files. */
  readonly place: string;
  /** The `source` that a remote package was called by. Null for the user's own files. */
  readonly source: string | null;
  /** For a remote package that `modules:` maps to a folder of the user's: that folder, relative to matrix.yml. */
  readonly mappedTo?: string | undefined;
}

export interface ModuleFolder {
  /** On disk, with symlinks resolved. */
  readonly dir: string;
  readonly mount: Mount;
  /** The name to report it by. */
  readonly label: string;
  readonly files: readonly ModuleFile[];
  readonly calls: readonly ModuleCall[];
  /** For the root of a Terragrunt unit's tree. `files` then has those that the unit adds. */
  readonly unit?: Unit | undefined;
}

export interface BlockSite {
  readonly folder: ModuleFolder;
  readonly file: ModuleFile;
  readonly block: Block;
}

export type CallTarget =
  /** `path` is the source as written, resolved against the caller but not through symlinks. */
  | { readonly kind: 'local'; readonly folder: ModuleFolder; readonly path: string }
  | { readonly kind: 'remote'; readonly source: string; readonly folder: ModuleFolder }
  /** The source definitely has no such module, which is the caller's failure. */
  | { readonly kind: 'refused'; readonly message: string }
  | { readonly kind: 'unavailable'; readonly trouble: Trouble }
  /** A missing folder or a source that cannot be worked out. Terraform gets the call as it is. */
  | { readonly kind: 'missing' | 'unresolved' };

export interface ModuleCall {
  readonly name: string;
  /** The block, then those that override it. */
  readonly blocks: readonly { readonly file: ModuleFile; readonly block: Block }[];
  readonly readBy: readonly Tool[];
  readonly target: CallTarget;
}

export interface ModuleTree {
  readonly root: ModuleFolder;
  /** The root first. */
  readonly folders: readonly ModuleFolder[];
}

export function calleeOf({ target }: ModuleCall): ModuleFolder | undefined {
  return 'folder' in target ? target.folder : undefined;
}

/** The name of the call that a test's `run` block makes with its `module` block. */
export function runCallName({ name }: Pick<ModuleFile, 'name'>, run: string): string {
  return `${name}/${run}`;
}

export function isLocal(folder: ModuleFolder): boolean {
  return folder.mount.source === null;
}

/**
 * The path, relative to matrix.yml, of a folder whose pins are the user's own: a local module, or a remote one that
 * `modules:` maps to a local folder. Undefined for any other remote module, whose pins are neither judged nor lifted.
 * The pins of a remote module that a unit deploys count as that unit's.
 */
export function pinDirOf(folder: ModuleFolder): string | undefined {
  const { mount, dir, label } = folder;
  if (isLocal(folder)) return label;
  return mount.mappedTo === undefined ? folder.unit?.label : join(mount.mappedTo, relative(mount.dir, dir));
}

/** The name of the folder that the user runs: the unit's, or else the root module's. */
export function scenarioDirOf({ root }: ModuleTree): string {
  return root.unit?.label ?? root.label;
}

export function hasOwnPins(folder: ModuleFolder): boolean {
  return pinDirOf(folder) !== undefined;
}

/** The tree as one tool sees it: without the files that it skips, and the folders that only those call. */
export function viewTree(tree: ModuleTree, reader: Tool): ModuleTree {
  const views = new Map<ModuleFolder, ModuleFolder>();
  const view = (folder: ModuleFolder): ModuleFolder => {
    const known = views.get(folder);
    if (known) return known;
    const calls: ModuleCall[] = [];
    const seen = { ...folder, files: folder.files.filter((file) => file.readBy.includes(reader)), calls };
    views.set(folder, seen);
    for (const call of folder.calls.filter(({ readBy }) => readBy.includes(reader))) {
      calls.push(
        'folder' in call.target ? { ...call, target: { ...call.target, folder: view(call.target.folder) } } : call,
      );
    }
    return seen;
  };
  return { root: view(tree.root), folders: [...views.values()] };
}

const SITES = new WeakMap<ModuleFolder, Map<string, readonly BlockSite[]>>();

/** A folder's top-level blocks of some types. Data sources inside `check` blocks count as top-level. */
export function sitesOf(folder: ModuleFolder, ...types: string[]): readonly BlockSite[] {
  return remember(
    remember(SITES, folder, () => new Map()),
    types.join(),
    () =>
      folder.files.flatMap((file) =>
        file.blocks
          .flatMap((block) => (block.type === 'check' ? [block, ...block.blocks] : [block]))
          .filter((block) => types.includes(block.type))
          .map((block) => ({ folder, file, block })),
      ),
  );
}

/**
 * The calls that lead to a folder. A test runs a module as a root, and may run one that calls the test's own module,
 * so tests are left out.
 */
export function callsTo(tree: ModuleTree, callee: ModuleFolder): { caller: ModuleFolder; call: ModuleCall }[] {
  return tree.folders.flatMap((caller) =>
    caller.calls
      .filter((call) => calleeOf(call) === callee && !isTestFile(call.blocks[0]?.file.name ?? ''))
      .map((call) => ({ caller, call })),
  );
}

/** A call whose remote module is unavailable or does not exist. One that does not exist comes first. */
export function findMissingModule({ folders }: ModuleTree): ModuleCall | undefined {
  const calls = folders.flatMap((folder) => folder.calls);
  return (
    calls.find(({ target }) => target.kind === 'refused') ?? calls.find(({ target }) => target.kind === 'unavailable')
  );
}

/** Whether Terraform may install a module that was not scanned: what a computed `source` gives is our guess at best. */
export function hasComputedSource({ folders }: ModuleTree): boolean {
  const isComputed = ({ target, blocks }: ModuleCall): boolean =>
    target.kind === 'unresolved' ||
    blocks.some(({ block }) => (attributeOf(block, 'source')?.value.kind ?? 'literal') !== 'literal');
  return folders.some(({ calls }) => calls.some(isComputed));
}
