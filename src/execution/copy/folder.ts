import { constants, copyFileSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { bytesOf, type Entry, SMALL_BYTES } from '../../module/files/snapshot.js';

/** Makes a folder hold these entries, by path, and nothing else. A link's `to` is a path too. */
export function fillFolder(dir: string, entries: ReadonlyMap<string, Entry>): void {
  rmSync(dir, { recursive: true, force: true });
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  const folders = new Set([...entries].map(([path, { kind }]) => (kind === 'folder' ? path : dirname(path))));
  for (const folder of folders) mkdirSync(folder, { recursive: true });
  for (const [path, entry] of entries) if (entry.kind !== 'folder') write(path, entry);
}

/** Only ever creates, so no write goes through a link. Never a hard link: a provider could rewrite the file. */
function write(path: string, entry: Exclude<Entry, { kind: 'folder' }>): void {
  if (entry.kind === 'link') symlinkSync(relative(dirname(path), entry.to) || '.', path);
  else if (entry.kind === 'original') symlinkSync(entry.from, path);
  else if (entry.kind === 'copy' && entry.size > SMALL_BYTES)
    copyFileSync(entry.from, path, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
  else writeFileSync(path, bytesOf(entry), { mode: (entry.mode & 0o777) | 0o600, flag: 'wx' });
}
