import { existsSync, lstatSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { namesIn } from '../support/disk.js';

/** A submodule, as the repository around it records it. */
export interface Gitlink {
  /** From the top of the repository. */
  readonly path: string;
  readonly commit: string;
}

/** Reads the output of `git ls-files -z --stage`. */
export function readGitlinks(listing: string): Gitlink[] {
  return listing.split('\0').flatMap((entry) => {
    const [, commit, path] = /^160000 (\w+) \d\t(.*)$/s.exec(entry) ?? [];
    return commit && path ? { path, commit } : [];
  });
}

/**
 * A value for GIT_ALTERNATE_OBJECT_DIRECTORIES that lets git read the commits of submodules from the repository around
 * them. So no submodule's own configuration is read, and one that has since been moved or removed is still found.
 * `places` are git folders, or folders with git folders beneath them.
 */
export function listObjectFolders(places: readonly string[]): string {
  return [...new Set(places.flatMap(findObjectFolders))].map((path) => JSON.stringify(path)).join(delimiter);
}

function findObjectFolders(dir: string): string[] {
  if (!lstatSync(dir, { throwIfNoEntry: false })?.isDirectory()) return [];
  const isGitFolder = ['HEAD', 'objects'].every((name) => existsSync(join(dir, name)));
  return isGitFolder
    ? [join(dir, 'objects'), ...findObjectFolders(join(dir, 'modules'))]
    : namesIn(dir).flatMap((name) => findObjectFolders(join(dir, name)));
}
