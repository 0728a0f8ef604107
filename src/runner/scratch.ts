import { lstatSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf, systemCodeOf, UsageError } from '../model/errors.js';
import { sha256 } from '../system/files.js';

/** A run's private folders, which only their owner can enter. */
export interface Scratch {
  readonly workspaces: string;
  /** A socket's whole path must fit in about 100 bytes, whatever TMPDIR is. */
  readonly sockets: string;
  remove(): void;
}

const LONGEST_SOCKET_BASE = 24;
// Containers can share a temporary folder, and a process id means something on its own host only.
const PREFIX = `tfmatrix-${sha256(hostname()).slice(0, 4)}-`;

export function createScratch(): Scratch {
  const base = tmpdir();
  const workspaces = createPrivateDir(base);
  const sockets = Buffer.byteLength(base) <= LONGEST_SOCKET_BASE ? workspaces : createPrivateDir('/tmp');
  const remove = (): void => {
    for (const dir of new Set([workspaces, sockets])) removeTree(dir);
  };
  return { workspaces, sockets, remove };
}

function createPrivateDir(base: string): string {
  try {
    const dir = realpathSync(mkdtempSync(join(base, `${PREFIX}${process.pid}-`)));
    removeLeftovers(base);
    return dir;
  } catch (error) {
    throw new UsageError(`cannot use the temporary folder ${base} (set TMPDIR to another): ${messageOf(error)}`);
  }
}

/** Clears what a killed run of ours left. */
function removeLeftovers(base: string): void {
  for (const name of readdirSync(base)) {
    const pid = name.startsWith(PREFIX) ? /^(\d+)-\w{6}$/.exec(name.slice(PREFIX.length))?.[1] : undefined;
    const path = join(base, name);
    if (pid && isGone(Number(pid)) && lstatSync(path, { throwIfNoEntry: false })?.uid === process.getuid?.())
      removeTree(path);
  }
}

function isGone(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return systemCodeOf(error) === 'ESRCH';
  }
}

export function removeTree(dir: string): void {
  try {
    rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // A verdict is not lost over a folder that stays. The next run tries again.
  }
}
