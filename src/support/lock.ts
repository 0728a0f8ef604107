import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readlinkSync, renameSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ifWritable, touch } from './disk.js';
import { systemCodeOf } from './errors.js';
import { sha256 } from './hash.js';

const POLL_MS = 50;
const HEARTBEAT_MS = 5000;
/** For an owner whose process cannot be looked up: another machine or container, or a process id used again. */
const SILENCE_MS = 60_000;

let machine: string | undefined;

/** Process ids mean something only within one host and one process namespace. */
function machineId(): string {
  if (machine) return machine;
  let namespace = '';
  try {
    namespace = readlinkSync('/proc/self/ns/pid');
  } catch {
    // Only Linux has process namespaces.
  }
  machine = sha256(hostname() + namespace).slice(0, 8);
  return machine;
}

/** A new file name that says which process made it. */
export function ownedName(): string {
  return `${machineId()}-${process.pid}-${randomBytes(4).toString('hex')}`;
}

/** What became of the process behind an `ownedName`. */
export function ownerState(name: string): 'alive' | 'dead' | 'unknown' {
  const [, host, pid] = /([0-9a-f]{8})-([1-9]\d*)-[0-9a-f]{8}$/.exec(name) ?? [];
  if (host !== machineId()) return 'unknown';
  try {
    process.kill(Number(pid), 0);
    return 'alive';
  } catch (error) {
    return systemCodeOf(error) === 'ESRCH' ? 'dead' : 'alive';
  }
}

/** Shows other machines that the owner of a file is alive, until the returned function is called. */
export function keepFresh(path: string): () => void {
  const heartbeat = setInterval(() => touch(path), HEARTBEAT_MS).unref();
  return () => clearInterval(heartbeat);
}

/** Whether the process behind a file that ends in an `ownedName`, and that it keeps fresh, is still there. */
export function isHeld(path: string): boolean {
  const state = ownerState(path);
  if (state !== 'unknown') return state === 'alive';
  return Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < SILENCE_MS;
}

/**
 * Runs `work` while no other caller, in any process, holds the lock at `path`.
 *
 * The lock is a folder with one entry, named after its owner. A rename onto it succeeds only while it is absent or
 * empty, and a dead owner is evicted by that unique name, so two waiters can never both take over.
 */
export async function withLock<Result>(
  path: string,
  signal: AbortSignal | undefined,
  work: () => Promise<Result>,
): Promise<Result> {
  const owner = ownedName();
  signal?.throwIfAborted();
  while (!tryLock(path, owner)) {
    if (!evictDeadOwner(path)) await sleep(POLL_MS);
    signal?.throwIfAborted();
  }
  const mark = join(path, owner);
  const stop = keepFresh(mark);
  try {
    return await work();
  } finally {
    stop();
    // These fail only when another process has already moved on.
    ifWritable(() => rmdirSync(mark));
    ifWritable(() => rmdirSync(path));
  }
}

function tryLock(path: string, owner: string): boolean {
  const claim = `${path}.${owner}`;
  mkdirSync(join(claim, owner), { recursive: true });
  try {
    renameSync(claim, path);
    return true;
  } catch (error) {
    rmSync(claim, { recursive: true, force: true });
    if (['ENOTEMPTY', 'EEXIST'].includes(systemCodeOf(error) ?? '')) return false;
    throw error;
  }
}

/** Frees the lock at `path` if its owner has gone, and says whether it is free. */
export function evictDeadOwner(path: string): boolean {
  try {
    for (const owner of readdirSync(path)) {
      const mark = join(path, owner);
      if (ownerState(owner) !== 'dead' && Date.now() - statSync(mark).mtimeMs < SILENCE_MS) return false;
      rmSync(mark, { recursive: true, force: true });
    }
  } catch (error) {
    if (systemCodeOf(error) !== 'ENOENT') throw error;
  }
  ifWritable(() => rmdirSync(path));
  return true;
}
