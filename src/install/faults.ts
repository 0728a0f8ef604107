import { messageOf, systemCodeOf, Trouble } from '../support/errors.js';
import { ArchiveError } from './archive/extract.js';
import { HttpError } from './http/types.js';
import type { CatalogOptions } from './types.js';

const DISK_FAULTS: Readonly<Record<string, string>> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'a file is larger than the system allows',
  EROFS: 'it is read-only',
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
  ENOTDIR: 'part of that path is not a folder',
};

/** A dropped executable came back as another build. What was looked up by the old one's hash has to be looked up again. */
export class Replaced extends Trouble {
  constructor(label: string) {
    super('download', `${label} was downloaded again, and is another build now. Run again`);
  }
}

/** Once a source is known to have a file, any failure to get it is a failed download, not an outage. */
export function isFailedDownload(error: unknown): error is Error {
  if (error instanceof Trouble) return error.code === 'download';
  return error instanceof HttpError || error instanceof ArchiveError;
}

/** The start of a program's complaint, on one line. */
export function gistOf(output: string): string {
  const lines = output.trim().split(/\s*\n\s*/);
  return lines.slice(0, 3).join(' ');
}

/** Turns an interruption or a fault of the machine into the `Trouble` that callers expect. */
export function toTrouble(error: unknown, { cacheDir, signal }: Pick<CatalogOptions, 'cacheDir' | 'signal'>): unknown {
  if (signal.aborted) return new Trouble('interrupted', 'Interrupted', { cause: error });
  return toCacheTrouble(error, cacheDir);
}

export function toCacheTrouble(error: unknown, cacheDir: string): unknown {
  const code = systemCodeOf(error);
  if (code === undefined) return error;
  const reason = DISK_FAULTS[code] ?? messageOf(error);
  return new Trouble('system', `Cannot write to the cache folder ${cacheDir}: ${reason}`, { cause: error });
}
