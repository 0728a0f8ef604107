import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { cachePath } from '../../support/cache-layout.js';
import { ifWritable, namesIn } from '../../support/disk.js';
import { sha256 } from '../../support/hash.js';
import { isHeld, keepFresh, ownedName, withLock } from '../../support/lock.js';
import type { EntryRecord } from './entry.js';
import { lockPath } from './work-area.js';

/*
 * A lease is an empty file that says an executable is in use, for as long as its process lives.
 *
 * A user writes the lease, waits for the lock to be free, and then looks for the executable. A remover takes the lock,
 * and then looks for leases. So at least one of them sees the other.
 */

type Leased = Pick<EntryRecord, 'name' | 'version'>;

const LEASE = /^([0-9a-f]{24})\.lease\./;
const removalLock = (cacheDir: string): string => lockPath(cacheDir, 'removal');

/** Leaves out a provider's host and namespace, since one stored file may serve several addresses. */
function keyOf({ name, version }: Leased): string {
  return sha256(`${basename(name)} ${version}`).slice(0, 24);
}

/** Returns the function that ends the lease. A read-only cache needs none. */
export function takeLease(cacheDir: string, leased: Leased): () => void {
  const path = cachePath(cacheDir, 'work', `${keyOf(leased)}.lease.${ownedName()}`);
  ifWritable(() => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, '');
  });
  const stop = keepFresh(path);
  return () => {
    stop();
    ifWritable(() => rmSync(path));
  };
}

/** Whether a file of the work area is a lease whose process still runs. */
export function isLiveLease(path: string): boolean {
  return LEASE.test(basename(path)) && isHeld(path);
}

/** Returns a test for whether any process has a lease on an executable now. */
export function readLeases(cacheDir: string): (leased: Leased) => boolean {
  const live = namesIn(cachePath(cacheDir, 'work')).filter((name) => isLiveLease(cachePath(cacheDir, 'work', name)));
  const keys = new Set(live.map((name) => LEASE.exec(name)?.[1]));
  return (leased) => keys.has(keyOf(leased));
}

export function withRemovalLock<Result>(cacheDir: string, remove: () => Result): Promise<Result> {
  return withLock(removalLock(cacheDir), undefined, async () => remove());
}

/** Waits for a remover that may have missed a new lease. */
export async function waitForRemovals(cacheDir: string): Promise<void> {
  // A read-only cache may hold a lock that nobody can take, and nothing is removed from it.
  if (existsSync(removalLock(cacheDir))) await withRemovalLock(cacheDir, () => {}).catch(() => {});
}
