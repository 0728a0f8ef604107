import { createWriteStream } from 'node:fs';
import { copyFile, mkdir, open, realpath, rm, symlink } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { messageOf, systemCodeOf } from '../../support/errors.js';
import { isInside } from '../../support/paths.js';
import { type Member, visitTar, visitZip } from './members.js';

export interface ExtractOptions {
  readonly signal: AbortSignal;
  /** Which entries to unpack, by their path in the archive. All by default. */
  readonly only?: (name: string) => boolean;
  readonly maxBytes?: number;
  readonly maxEntries?: number;
}

/** The archive is damaged, unsafe or too large. Faults of the disk are not wrapped. */
export class ArchiveError extends Error {
  override readonly name = 'ArchiveError';
}

const MAX_BYTES = 4 * 2 ** 30;
const MAX_ENTRIES = 100_000;
const MAX_LINK_BYTES = 4096;
/** What the disk says to an archive that uses one name for a file and a folder, or an absurd name. */
const NAME_CLASHES = ['EEXIST', 'EISDIR', 'ENOTDIR', 'ENOENT', 'ELOOP', 'ENAMETOOLONG'];

/** Unpacks a zip, tar or tar.gz, told apart by content, into a new or empty folder. Returns the files' names. */
export async function extractArchive(archive: string, dir: string, options: ExtractOptions): Promise<string[]> {
  const { signal, only, maxBytes = MAX_BYTES, maxEntries = MAX_ENTRIES } = options;
  const visit = (await isZip(archive)) ? visitZip : visitTar;
  await mkdir(dir, { recursive: true });
  const root = await realpath(dir);
  const files = new Map<string, number>();
  const links = new Map<string, string>();
  let entries = 0;
  let bytes = 0;
  const count = (size: number): void => {
    bytes += size;
    if (bytes > maxBytes) throw new ArchiveError(`the archive unpacks to more than the limit of ${maxBytes} bytes`);
  };

  async function unpack(member: Member): Promise<void> {
    signal.throwIfAborted();
    if (++entries > maxEntries) throw new ArchiveError(`the archive has more than the limit of ${maxEntries} entries`);
    count(member.size);
    const name = safeName(member.name);
    if (name === '' || member.kind === 'other' || only?.(name) === false) return;
    const path = join(root, name);
    await mkdir(member.kind === 'folder' ? path : dirname(path), { recursive: true });
    if (member.kind === 'file') {
      const output = createWriteStream(path, { mode: member.executable ? 0o755 : 0o644, highWaterMark: 1 << 20 });
      await pipeline(await member.open(), output, { signal });
      files.set(name, member.size);
    } else if (member.kind === 'symlink') {
      links.set(name, await targetOf(member));
    } else if (member.kind === 'hardlink') {
      const original = safeName(await targetOf(member));
      count(files.get(original) ?? 0);
      await copyFile(join(root, original), path);
      files.set(name, files.get(original) ?? 0);
    }
  }

  try {
    await visit(archive, unpack);
    await createLinks(root, links);
    return [...files.keys()];
  } catch (error) {
    signal.throwIfAborted();
    const code = systemCodeOf(error);
    if (error instanceof ArchiveError || (code !== undefined && !NAME_CLASHES.includes(code))) throw error;
    throw new ArchiveError(`the archive cannot be unpacked: ${messageOf(error)}`, { cause: error });
  }
}

async function isZip(path: string): Promise<boolean> {
  const file = await open(path);
  try {
    const { buffer: start, bytesRead } = await file.read(Buffer.alloc(4), 0, 4, 0);
    // The tar parser would wait for ever for enough bytes to tell the compression.
    if (bytesRead < 4) throw new ArchiveError('the archive is empty or cut short');
    return ['PK\x03\x04', 'PK\x05\x06'].includes(start.toString('latin1'));
  } finally {
    await file.close();
  }
}

function safeName(name: string): string {
  const parts = name.split('/').filter((part) => part !== '' && part !== '.');
  if (name.startsWith('/') || parts.includes('..')) throw escapeError(name);
  return parts.join('/');
}

async function targetOf(member: Member): Promise<string> {
  if (member.size > MAX_LINK_BYTES) throw new ArchiveError(`the link ${JSON.stringify(member.name)} is too long`);
  return (await buffer(await member.open())).toString();
}

/** Links are made last, so that nothing is written through one. Only then can a chain of them be followed. */
async function createLinks(root: string, links: ReadonlyMap<string, string>): Promise<void> {
  for (const [name, target] of links) {
    if (!isInside(root, resolve(root, dirname(name), target))) throw escapeError(name);
    await symlink(target, join(root, name));
  }
  for (const name of links.keys()) {
    const destination = await realpath(join(root, name)).catch(() => undefined);
    if (destination !== undefined && isInside(root, destination)) continue;
    await rm(join(root, name));
    if (destination !== undefined) throw escapeError(name);
  }
}

function escapeError(name: string): ArchiveError {
  return new ArchiveError(`the archive's entry ${JSON.stringify(name)} points outside its folder`);
}
