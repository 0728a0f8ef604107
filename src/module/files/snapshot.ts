import { lstatSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { isAutoVarFile, isConfigFile } from '../../hcl/file-names.js';
import { namesIn } from '../../support/disk.js';
import { Trouble } from '../../support/errors.js';
import { statOf } from '../../support/files.js';
import { isInside } from '../../support/paths.js';
import { LOCAL_MOUNT, placeOf } from '../mounts.js';
import type { ModuleTree, Mount } from '../tree.js';
import type { Boundary } from './boundary.js';
import type { MountedPath } from './reads.js';

export type Entry =
  | { readonly kind: 'folder' }
  /**
   * `to` is a path in the working copy, so the link never leads to the user's own files. A file that the sandbox
   * `hides` becomes a link to itself, so that even `fileexists` gives an error and not `false`.
   */
  | { readonly kind: 'link'; readonly to: string; readonly hides?: string }
  /** Small files are read once, so that every cell gets the bytes that were hashed. */
  | { readonly kind: 'bytes'; readonly bytes: Uint8Array; readonly mode: number }
  | { readonly kind: 'copy'; readonly from: string; readonly size: number; readonly mode: number }
  /** A link to the user's own file or folder. Only a copy in which nothing can write through it has these. */
  | { readonly kind: 'original'; readonly from: string };

/** What goes into a working copy, by its path there. */
export type Snapshot = ReadonlyMap<string, Entry>;

export interface Wanted {
  /** Copied, with all that lies beneath them. */
  readonly copied: readonly MountedPath[];
  /** Folders that the cell or we write into, which are never links. */
  readonly entered: readonly string[];
  /** Folders whose other entries become symlinks to the originals. */
  readonly linked: readonly MountedPath[];
  readonly withGit: boolean;
  /** Null without a sandbox. `text` is what the module may evaluate, in lower case. */
  readonly hiding: { readonly boundary: Boundary; readonly text: string } | null;
}

/** Skipped when a folder is walked: other roots' providers, history, and our own cache and copies. */
export const NOT_PROJECT = /^(\.terraform|\.git|tfmatrix-(v\d+|[0-9a-f]{8}-\d+-[0-9a-f]{8}))$/;
/**
 * Left out, as they would become the cell's own state. The lock file is read separately. A crash of 0.11 or 0.12
 * writes crash.log.
 */
const ROOT_STATE =
  /^(\.terraform(\.lock\.hcl|\.tfstate\.lock\.info)?|terraform\.tfstate(\.backup|\.d)?|crash\.log)(\/|$)/;
/** No step runs a query, and what one needs must not be installed. */
const ROOT_QUERIES = /^[^/]*\.tfquery\.(hcl|json)$/;
/** Stands for the files of a hidden folder that the module does not name, so that `fileset` gives an error. */
const HIDDEN_NAMES = 'hidden-by-the-sandbox';
export const SMALL_BYTES = 1024 * 1024;
const HELD_BYTES = 16 * SMALL_BYTES;
export const MAX_ENTRIES = 100_000;
const MAX_BYTES = 2 * 1024 ** 3;

/** Lists the Terraform files of every module folder, and what else is wanted. Throws `Trouble` past the limits. */
export function listFiles(tree: ModuleTree, { copied, entered, linked, withGit, hiding }: Wanted): Snapshot {
  const entries = new Map<string, Entry>();
  const folders = new Map<string, MountedPath>();
  const walked = new Set<string>();
  let totalBytes = 0;

  const isHidden = (path: string): boolean =>
    path.startsWith(tree.root.dir + sep) &&
    [ROOT_STATE, ROOT_QUERIES].some((rule) => rule.test(path.slice(tree.root.dir.length + 1)));
  const isBeyondBoundary = (path: string): boolean => hiding !== null && !hiding.boundary.mayRead(path);

  /** The names in a folder beyond the boundary are private too, so only those that the module mentions are listed. */
  function namesOf(mount: Mount, dir: string): string[] {
    const names = namesIn(dir).filter((name) => !NOT_PROJECT.test(name) || (withGit && name === '.git'));
    if (!isBeyondBoundary(dir)) return names;
    const listed = names.filter((name) => hiding?.text.includes(name.toLowerCase()));
    if (listed.length < names.length) hide(placeOf(mount, join(dir, HIDDEN_NAMES)), dir);
    return listed;
  }

  function hide(place: string, path: string): void {
    if (!entries.has(place)) entries.set(place, { kind: 'link', to: place, hides: realpathSync(path) });
  }

  /**
   * Adds a folder and its parents, and returns its real path. Symlinks on the way are kept, since `..` starts from
   * their targets.
   */
  function enter(mount: Mount, dir: string): string | undefined {
    if (folders.has(placeOf(mount, dir))) return dir;
    const parent = dir === mount.dir ? dirname(dir) : enter(mount, dirname(dir));
    const path = parent && join(parent, basename(dir));
    if (!path || isHidden(path) || !statOf(path)?.isDirectory()) return undefined;
    const real = realpathSync(path);
    // A link in a remote package must not pull in the user's files.
    if (!isInside(mount.dir, real)) return undefined;
    entries.set(placeOf(mount, path), real === path ? { kind: 'folder' } : { kind: 'link', to: placeOf(mount, real) });
    if (real !== path) return enter(mount, real);
    folders.set(placeOf(mount, path), { mount, path });
    return path;
  }

  function copy(mount: Mount, written: string): void {
    const parent =
      written === mount.dir ? dirname(written) : isInside(mount.dir, written) && enter(mount, dirname(written));
    const path = parent && join(parent, basename(written));
    if (!path || isHidden(path)) return;
    const stats = statOf(path);
    const place = placeOf(mount, path);
    // The folders on the way to a module are there already, and are searched for what is shown.
    if (stats && isBeyondBoundary(path) && !folders.has(placeOf(mount, realpathSync(path)))) {
      hide(place, path);
      return;
    }
    // A broken or looping symlink stays broken in the copy, so that Terraform reports it.
    if (!stats && lstatSync(path, { throwIfNoEntry: false }))
      entries.set(place, { kind: 'link', to: `${place}.missing` });
    if (stats?.isFile() && !entries.has(place) && (mount.source === null || isInside(mount.dir, realpathSync(path)))) {
      totalBytes += stats.size;
      if (totalBytes > MAX_BYTES || entries.size > MAX_ENTRIES)
        throw new Trouble(
          'system',
          `the files that ${tree.root.label} may read are over the limit of ${MAX_ENTRIES} files and 2 GiB for a working copy, at ${path}`,
        );
      const hold = isConfigFile(basename(path)) || (stats.size <= SMALL_BYTES && totalBytes <= HELD_BYTES);
      entries.set(
        place,
        hold
          ? { kind: 'bytes', bytes: readFileSync(path), mode: stats.mode }
          : { kind: 'copy', from: path, size: stats.size, mode: stats.mode },
      );
    }
    const dir = stats?.isDirectory() && enter(mount, path);
    if (!dir || (dir !== path && isInside(dir, path)) || walked.has(placeOf(mount, dir))) return;
    walked.add(placeOf(mount, dir));
    for (const name of namesOf(mount, dir)) copy(mount, join(dir, name));
  }

  // A unit's files come first, since they replace the module's.
  const { root } = tree;
  for (const [name, { bytes, mode }] of root.unit?.files ?? []) {
    const path = join(root.dir, name);
    const parent = enter(root.mount, dirname(path)) ?? dirname(path);
    if (!isHidden(path)) entries.set(join(parent, basename(path)), { kind: 'bytes', bytes, mode });
  }
  for (const folder of tree.folders) {
    const { mount, dir, calls } = folder;
    enter(mount, dir);
    for (const { target } of calls) if (target.kind === 'local') enter(mount, target.path);
    for (const name of namesIn(dir))
      if (isConfigFile(name) || (folder === tree.root && isAutoVarFile(name))) copy(mount, join(dir, name));
  }
  for (const { mount, path } of copied) copy(mount, path);
  for (const dir of entered) enter(isInside(root.mount.dir, dir) ? root.mount : LOCAL_MOUNT, dir);
  for (const { mount, path } of linked) enter(mount, path) ?? copy(mount, path);
  for (const { mount, path: dir } of folders.values()) {
    if (!linked.some((top) => top.mount.place === mount.place && isInside(top.path, dir))) continue;
    for (const from of namesOf(mount, dir).map((name) => join(dir, name))) {
      const place = placeOf(mount, from);
      if (entries.has(place) || isHidden(from)) continue;
      if (isBeyondBoundary(from)) hide(place, from);
      else entries.set(place, { kind: 'original', from });
    }
  }
  return entries;
}

export function bytesOf(entry: Extract<Entry, { kind: 'bytes' | 'copy' }>): Uint8Array {
  return entry.kind === 'bytes' ? entry.bytes : readFileSync(entry.from);
}
