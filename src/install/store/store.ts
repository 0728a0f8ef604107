import { constants, existsSync, rmSync } from 'node:fs';
import { chmod, copyFile, lstat, mkdir, rename } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { cachePath } from '../../support/cache-layout.js';
import { fingerprintOf, ifWritable, namesIn, touch } from '../../support/disk.js';
import { Trouble } from '../../support/errors.js';
import { sha256OfFile } from '../../support/files.js';
import { withLock } from '../../support/lock.js';
import { PLATFORM } from '../platform.js';
import { type Absent, type Fetched, isReleaseNumber, labelOf, nameOf, type Supplier } from '../source.js';
import type { Binary, CatalogOptions } from '../types.js';
import { checkForUse, droppedRecordOf, RECORD_FILE, readRecord, readRecordFile, writeRecord } from './entry.js';
import { lockPath, withWorkDir } from './work-area.js';

function versionsDir(cacheDir: string, { name, subject, storePath }: Supplier): string {
  const area = typeof subject === 'string' ? 'binaries' : 'providers';
  return cachePath(cacheDir, area, name, ...storePath.map((part) => part.replace(':', '_')));
}

function entryDir(cacheDir: string, source: Supplier, version: string): string {
  return join(versionsDir(cacheDir, source), version, PLATFORM);
}

export function storedVersions(cacheDir: string, source: Supplier): string[] {
  const dir = versionsDir(cacheDir, source);
  return namesIn(dir).filter((name) => isReleaseNumber(name) && existsSync(join(dir, name, PLATFORM, RECORD_FILE)));
}

/** Also of an executable that was dropped. */
export function storedHash(cacheDir: string, source: Supplier, version: string): string | undefined {
  const dir = entryDir(cacheDir, source, version);
  return (readRecord(dir) ?? readRecordFile(droppedRecordOf(dir)))?.sha256;
}

export async function readStored(
  cacheDir: string,
  source: Supplier,
  version: string,
): Promise<Binary | 'missing' | 'damaged'> {
  const dir = entryDir(cacheDir, source, version);
  if (!existsSync(dir)) return 'missing';
  const record = readRecord(dir);
  // Another process may have dropped it just now.
  if (!record || !(await checkForUse(dir, record))) return existsSync(dir) ? 'damaged' : 'missing';
  return { path: join(dir, record.file), source: source.name, sha256: record.sha256 };
}

/** An executable as it was before the size limit dropped it. Reading this is noted as a use. */
export function readDropped(cacheDir: string, source: Supplier, version: string): Binary | undefined {
  const dir = entryDir(cacheDir, source, version);
  const record = readRecordFile(droppedRecordOf(dir));
  if (!record) return undefined;
  touch(droppedRecordOf(dir));
  return { path: join(dir, record.file), source: source.name, sha256: record.sha256 };
}

export function forgetDropped(cacheDir: string, source: Supplier, version: string): void {
  ifWritable(() => rmSync(droppedRecordOf(entryDir(cacheDir, source, version)), { force: true }));
}

/** Fetches into the store, unless another process gets there first. The entry appears whole or not at all. */
export function install(
  { cacheDir, signal }: CatalogOptions,
  source: Supplier,
  version: string,
  fetch: (dir: string) => Promise<Fetched | Absent>,
): Promise<Binary | Absent> {
  const target = entryDir(cacheDir, source, version);
  return withLock(lockPath(cacheDir, target.slice(cacheDir.length)), signal, async () => {
    const stored = await readStored(cacheDir, source, version);
    if (typeof stored !== 'string') return stored;
    return withWorkDir(cacheDir, async (work) => {
      const scratch = join(work, 'fetch');
      const staged = join(work, 'entry');
      await Promise.all([mkdir(scratch), mkdir(staged)]);
      const fetched = await fetch(scratch);
      if ('kind' in fetched) return fetched;
      const sha256 = await stage(fetched, staged, source, version);
      signal.throwIfAborted();
      await mkdir(dirname(target), { recursive: true });
      if (existsSync(target)) await rename(target, join(work, 'damaged'));
      await rename(staged, target);
      forgetDropped(cacheDir, source, version);
      return { path: join(target, basename(fetched.path)), source: source.name, sha256 };
    });
  });
}

async function stage(fetched: Fetched, dir: string, { name, subject }: Supplier, version: string): Promise<string> {
  const file = basename(fetched.path);
  const path = join(dir, file);
  const stats = await lstat(fetched.path);
  // A file that is linked into another program's cache is cloned, so that damage to one copy cannot reach the other.
  if (stats.isFile() && stats.nlink === 1) await rename(fetched.path, path);
  else await copyFile(fetched.path, path, constants.COPYFILE_FICLONE);
  await chmod(path, 0o755);
  const sha256 = await sha256OfFile(path);
  if (fetched.sha256 !== undefined && fetched.sha256 !== sha256) {
    const label = labelOf(subject, version);
    throw new Trouble('verification', `${label} from ${name} does not match its package's checksum`);
  }
  const fingerprint = fingerprintOf(path);
  writeRecord(dir, { name: nameOf(subject), version, source: name, file, sha256, fingerprint });
  return sha256;
}
