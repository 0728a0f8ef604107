import { join, relative } from 'node:path';
import { isTestFile } from '../hcl/file-names.js';
import { attributeOf } from '../hcl/query.js';
import type { Block } from '../hcl/syntax.js';
import type { Sample } from '../model/record.js';
import { remember } from '../support/collections.js';
import type { Trouble } from '../support/errors.js';
import type { Json, JsonObject } from '../support/json.js';
import type { Tool } from '../versions/version.js';
import type { ModuleFile } from './folder.js';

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

/** A file that Terragrunt puts beside the module's own: one that it generates, or one from the unit's folder. */
export interface UnitFile {
  /** The name to report it by. */
  readonly label: string;
  readonly bytes: Uint8Array;
  readonly mode: number;
  /** What we mocked in its text. */
  readonly mocked: readonly MockedValue[];
}

/** A value that Terragrunt would have read from the cloud or the environment. */
export interface MockedValue {
  /** As Terragrunt's files write it, such as `dependency.vpc.outputs.id`. */
  readonly name: string;
  /** For an environment variable that we left unset: its name. */
  readonly variable?: string;
  /** For a dependency: the path within its outputs, its value, and all of those that we mocked. */
  readonly output?: {
    readonly path: readonly string[];
    readonly value: Json;
    readonly samples: Readonly<Record<string, Sample>>;
  };
  /** It comes from `mock_outputs` or `mocks:`. A failure with it counts, but it is still not what is deployed. */
  readonly isGiven?: boolean;
}

/** What Terragrunt would hand to Terraform for one unit. */
export interface Unit {
  /** The unit's folder, as reports name it. */
  readonly label: string;
  /** The module that Terraform runs in. A remote one keeps its own path in the working copy. `top` is the part of the source before `//`. */
  readonly module: { readonly dir: string; readonly top: string; readonly mount: Mount };
  /** The unit's folder, if it has hooks that may build files there before Terraform runs. */
  readonly hookDir?: string | undefined;
  /** We run none of these. One that precedes the plan may write files for it, and one that precedes the source may write that. */
  readonly hooks: readonly {
    readonly name: string;
    readonly precedesPlan: boolean;
    readonly precedesSource: boolean;
  }[];
  /** Terragrunt leaves it out of a plan: always, or unless it is run on this unit alone. */
  readonly exclusion?: 'always' | 'unless-named' | undefined;
  /** By path from the module's folder. They replace its files of the same name. */
  readonly files: ReadonlyMap<string, UnitFile>;
  /** The folder that has its lock file, unless that is the module's. */
  readonly lockFolder?: { readonly dir: string; readonly label: string } | undefined;
  /** Terragrunt passes these as `TF_VAR_*`, so a variable file wins over them. */
  readonly inputs: JsonObject;
  /** From its `extra_arguments`. */
  readonly varFiles: readonly string[];
  /** From a `-var` in those. */
  readonly flagVars: Readonly<Record<string, string>>;
  /** The sources whose folders `modules:` gives, each with its ref. */
  readonly mappedSources: readonly string[];
  /** The remote packages that its module and its own files come from. */
  readonly packages: readonly string[];
  /** The inputs that the unit's own file sets, and not one that it shares with other units. */
  readonly ownInputs: readonly string[];
  /** The inputs that come from a decrypted file, or from a command that is run quietly. */
  readonly secretInputs: readonly string[];
  /** What we mocked in the inputs, by input. */
  readonly mocked: ReadonlyMap<string, readonly MockedValue[]>;
  /** Stands for a module that could not be had, or a unit that could not be rendered. */
  readonly missing?:
    | (ModuleCall & { readonly target: Extract<CallTarget, { kind: 'refused' | 'unavailable' }> })
    | undefined;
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

/** The text of a file that a unit brings, if there is one. */
export function textOfUnitFile(file: { readonly bytes: Uint8Array } | undefined): string | undefined {
  return file && Buffer.from(file.bytes).toString();
}
