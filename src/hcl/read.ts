import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { UsageError } from '../support/errors.js';
import { scanHcl } from './scan.js';
import type { HclFile } from './syntax.js';

export interface SourceFile extends HclFile {
  /** Latin-1 for a file that is not valid UTF-8, so that writing it back changes no byte. */
  readonly encoding: 'utf8' | 'latin1';
}

const MAX_FILE_BYTES = 32 * 1024 * 1024;

/** Reads and scans the file at `location`. `path` is the name to report it by. */
export function readHclFile(location: string, path: string = location): SourceFile {
  return parseHclBytes(path, readHclBytes(location, path));
}

export function readHclBytes(location: string, path: string = location): Uint8Array {
  if (statSync(location).size > MAX_FILE_BYTES)
    throw new UsageError(`${path} is over the limit of 32 MiB for one Terraform or variable file`);
  return readFileSync(location);
}

export function parseHclBytes(path: string, data: Uint8Array): SourceFile {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  const encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
  return { ...scanHcl(path, bytes.toString(encoding)), encoding };
}

/** The bytes of a file's edited text. */
export function encodeHcl(file: SourceFile, text: string): Uint8Array {
  return Buffer.from(text, file.encoding);
}
