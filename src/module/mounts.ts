import { join, relative } from 'node:path';
import { isInside } from '../support/paths.js';
import type { ModuleTree, Mount } from './tree.js';

export const LOCAL_MOUNT: Mount = { dir: '/', place: '/', source: null };

/** Where the working copy holds a file of a mount. */
export function placeOf(mount: Mount, path: string): string {
  return mount.source === null ? path : join(mount.place, relative(mount.dir, path));
}

/** A path as the user knows it: relative to the folder of matrix.yml, or to a remote module's source. */
export function labelOf(mount: Mount, path: string, baseDir: string): string {
  if (mount.source === null) return relative(baseDir, path) || '.';
  return [mount.source, relative(mount.dir, path)].filter(Boolean).join('//');
}

/** The mount that a place in the working copy belongs to. The packages that a remote root calls lie inside its own. */
export function mountAt({ folders }: ModuleTree, place: string): Mount {
  const holders = folders.map(({ mount }) => mount).filter((mount) => isInside(mount.place, place));
  return holders.sort((a, b) => b.place.length - a.place.length)[0] ?? LOCAL_MOUNT;
}
