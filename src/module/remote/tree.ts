import { createHash } from 'node:crypto';
import {
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  rmSync,
  type Stats,
  symlinkSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { sha256OfFile } from '../../support/files.js';
import { Unavailable } from './outcome.js';

const MAX_FILES = 100_000;
export const MAX_BYTES = 2 * 1024 ** 3;

interface TreeEntry {
  /** Relative to the tree's root. */
  readonly path: string;
  readonly stats: Stats;
}

/** Folders, files and links in a fixed order, parents first. Links are not followed. */
export function listTree(root: string, skip: (path: string) => boolean = () => false): TreeEntry[] {
  const entries: TreeEntry[] = [];
  const folders = [''];
  let bytes = 0;
  for (const folder of folders) {
    for (const name of readdirSync(join(root, folder)).sort()) {
      const path = join(folder, name);
      if (skip(join(root, path))) continue;
      const stats = lstatSync(join(root, path));
      if (stats.isDirectory()) folders.push(path);
      else if (!stats.isFile() && !stats.isSymbolicLink()) continue;
      bytes += stats.size;
      if (entries.push({ path, stats }) > MAX_FILES || bytes > MAX_BYTES) {
        throw new Unavailable(`it is past the limit of ${MAX_FILES} files or 2 GiB`);
      }
    }
  }
  return entries;
}

export async function hashTree(root: string): Promise<string> {
  const hash = createHash('sha256');
  for (const { path, stats } of listTree(root)) {
    if (stats.isSymbolicLink()) hash.update(`${path}\0link ${readlinkSync(join(root, path))}\0`);
    else if (stats.isFile()) hash.update(`${path}\0${stats.mode & 0o100} ${await sha256OfFile(join(root, path))}\0`);
  }
  return hash.digest('hex');
}

/** Unlike `fs.cp`, this can copy a folder into one of its own skipped parts, such as a cache inside a project. */
export function copyTree(from: string, to: string, skip: (path: string) => boolean): void {
  for (const { path, stats } of listTree(from, skip)) {
    if (stats.isDirectory()) mkdirSync(join(to, path));
    else if (stats.isFile()) copyFileSync(join(from, path), join(to, path));
    else symlinkSync(readlinkSync(join(from, path)), join(to, path));
  }
}

/** Submodules and archives may have a `.git` of their own. */
export function removeGitFolders(root: string): void {
  for (const { path } of listTree(root, (each) => each.slice(root.length).includes('/.git/'))) {
    if (basename(path) === '.git') rmSync(join(root, path), { recursive: true });
  }
}
