import { createHash } from 'node:crypto';
import { closeSync, openSync, readdirSync, readSync, realpathSync, statSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { compareText } from '../../support/collections.js';
import { fingerprintOf } from '../../support/disk.js';
import { systemCodeOf } from '../../support/errors.js';
import { sha256OfFile } from '../../support/files.js';
import { sha256 } from '../../support/hash.js';
import { isInside } from '../../support/paths.js';
import { isReadingTemplate } from './reads.js';
import { MAX_ENTRIES, NOT_PROJECT, SMALL_BYTES, type Snapshot } from './snapshot.js';

const MAX_HASHED_BYTES = 256 * SMALL_BYTES;

/** Paths are relative to the scenario, so that a checkout in another folder has the same hash. */
export async function hashSnapshot(snapshot: Snapshot, from: string): Promise<string> {
  const hash = createHash('sha256');
  for (const [place, entry] of [...snapshot].sort(([a], [b]) => compareText(a, b))) {
    if (!isInside(place, from)) hash.update(`\0${relative(from, place)}\0${entry.kind}\0`);
    if (entry.kind === 'link') hash.update(relative(from, entry.to));
    if (entry.kind === 'bytes') hash.update(`${entry.mode & 0o100} ${sha256(entry.bytes)}`);
    if (entry.kind === 'copy') hash.update(await sha256OfFile(entry.from));
  }
  return hash.digest('hex');
}

export interface Fingerprint {
  readonly hash: string;
  /** The files that would read others if they were rendered as templates. */
  readonly templates: readonly string[];
}

/**
 * Hashes everything beneath a path, following symlinks. Null when there is too much to hash. A small file is hashed by
 * its content, so that a new checkout has the same hash, and a large one by its inode and times.
 */
export function fingerprintTree(top: string): Fingerprint | null {
  const hash = createHash('sha256');
  const buffer = Buffer.allocUnsafe(SMALL_BYTES);
  const templates: string[] = [];
  const seen = new Set<string>();
  let files = 0;
  let bytes = 0;

  function addFile(path: string): void {
    const file = openSync(path, 'r');
    const content = buffer.subarray(0, readSync(file, buffer));
    closeSync(file);
    files++;
    bytes += content.length;
    hash.update(content.length === SMALL_BYTES ? `${fingerprintOf(path)}` : content);
    if (content.includes('file') && !/\.(tf|tofu|md)$/.test(path) && isReadingTemplate(content.toString('latin1')))
      templates.push(path);
  }

  function add(path: string, type: { isFile(): boolean; isDirectory(): boolean }): void {
    if (files > MAX_ENTRIES || bytes > MAX_HASHED_BYTES) return;
    hash.update(`\0${path.slice(top.length)}\0`);
    try {
      const stats = type.isFile() || type.isDirectory() ? type : statSync(path);
      if (stats.isFile()) addFile(path);
      if (!stats.isDirectory()) return;
      const real = realpathSync(path);
      hash.update(`/${relative(top, real)}`);
      if (seen.has(real)) return;
      seen.add(real);
      const items = readdirSync(path, { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name));
      for (const item of items) if (!NOT_PROJECT.test(item.name)) add(path + sep + item.name, item);
    } catch (error) {
      // Terraform would meet the same error.
      hash.update(`${systemCodeOf(error)}`);
    }
  }

  add(top, { isFile: () => false, isDirectory: () => false });
  return files > MAX_ENTRIES || bytes > MAX_HASHED_BYTES ? null : { hash: hash.digest('hex'), templates };
}
