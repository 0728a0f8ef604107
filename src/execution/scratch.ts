import { lstatSync, mkdirSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf, UsageError } from '../support/errors.js';
import { ownedName, ownerState } from '../support/lock.js';

/** A run's private folders, which only their owner can enter. */
export interface Scratch {
  readonly copies: string;
  /** A socket's whole path must fit in about 100 bytes, whatever TMPDIR is. */
  readonly sockets: string;
  remove(): void;
}

const LONGEST_SOCKET_BASE = 24;
const PREFIX = 'tfmatrix-';

export function createScratch(): Scratch {
  const base = tmpdir();
  const copies = createPrivateDir(base);
  const sockets = Buffer.byteLength(base) <= LONGEST_SOCKET_BASE ? copies : createPrivateDir('/tmp');
  const remove = (): void => {
    for (const dir of new Set([copies, sockets])) removeTree(dir);
  };
  return { copies, sockets, remove };
}

function createPrivateDir(base: string): string {
  try {
    const dir = join(base, PREFIX + ownedName());
    mkdirSync(dir, { mode: 0o700 });
    removeLeftovers(base);
    return realpathSync(dir);
  } catch (error) {
    throw new UsageError(`cannot use the temporary folder ${base} (set TMPDIR to another): ${messageOf(error)}`);
  }
}

/** Clears what a killed run of ours left. */
function removeLeftovers(base: string): void {
  for (const name of readdirSync(base)) {
    const path = join(base, name);
    if (
      name.startsWith(PREFIX) &&
      ownerState(name) === 'dead' &&
      lstatSync(path, { throwIfNoEntry: false })?.uid === process.getuid?.()
    )
      removeTree(path);
  }
}

export function removeTree(dir: string): void {
  try {
    rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // A verdict is not lost over a folder that stays. The next run tries again.
  }
}
