import { accessSync, constants, readdirSync, statSync, utimesSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Environment } from './environment.js';

/** The names in a folder. One that is missing or unreadable has none. */
export function namesIn(dir: string): string[] {
  try {
    return readdirSync(dir).sort();
  } catch {
    return [];
  }
}

export function isExecutableFile(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Every match on PATH. Relative entries are left out, since they would point into the module under test. */
export function findOnPath(name: string, env: Environment): string[] {
  return (env.PATH ?? '')
    .split(delimiter)
    .filter((dir) => isAbsolute(dir))
    .map((dir) => join(dir, name))
    .filter(isExecutableFile);
}

/** Changes whenever the file does: unlike the modification time, the change time cannot be set back. */
export function fingerprintOf(path: string): string | undefined {
  try {
    const { size, mtimeNs, ctimeNs, ino } = statSync(path, { bigint: true });
    return `${size}:${mtimeNs}:${ctimeNs}:${ino}`;
  } catch {
    return undefined;
  }
}

/** Sets a file's time to now, which in the cache is its last use. */
export function touch(path: string): void {
  ifWritable(() => utimesSync(path, new Date(), new Date()));
}

/** For upkeep that a read-only or full cache may refuse without harm to the run. */
export function ifWritable(write: () => void): void {
  try {
    write();
  } catch {
    // The next run does the work again.
  }
}
