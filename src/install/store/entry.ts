import { chmodSync } from 'node:fs';
import { basename, join } from 'node:path';
import { SOURCES, type SourceName } from '../../model/names.js';
import { fingerprintOf, ifWritable, isExecutableFile, touch } from '../../support/disk.js';
import { readJsonIfValid, sha256OfFile, writeFileAtomic } from '../../support/files.js';
import { isJsonObject } from '../../support/json.js';
import { isReleaseNumber } from '../source.js';

/** Lies beside each stored executable. Its modification time is the entry's last use. */
export const RECORD_FILE = 'entry.json';

/** Ends the name of the record that stays where an entry's folder was, once the size limit has dropped it. */
export const DROPPED_ENDING = '.dropped.json';

export interface EntryRecord {
  /** `terraform`, `tofu` or a provider's address. */
  readonly name: string;
  readonly version: string;
  readonly source: SourceName;
  readonly file: string;
  readonly sha256: string;
  readonly fingerprint: string | undefined;
}

export function droppedRecordOf(dir: string): string {
  return dir + DROPPED_ENDING;
}

export function readRecord(dir: string): EntryRecord | undefined {
  return readRecordFile(join(dir, RECORD_FILE));
}

export function readRecordFile(path: string): EntryRecord | undefined {
  const record = readJsonIfValid(path);
  if (!isJsonObject(record)) return undefined;
  const whole =
    ['name', 'file', 'sha256'].every((key) => typeof record[key] === 'string') &&
    isReleaseNumber(record.version) &&
    SOURCES.some((source) => source === record.source) &&
    basename(String(record.file)) === record.file;
  return whole ? (record as unknown as EntryRecord) : undefined;
}

export function writeRecord(dir: string, record: EntryRecord): void {
  writeFileAtomic(join(dir, RECORD_FILE), `${JSON.stringify(record, null, 2)}\n`);
}

export async function matchesHash(dir: string, record: EntryRecord): Promise<boolean> {
  return (await sha256OfFile(join(dir, record.file)).catch(() => undefined)) === record.sha256;
}

/** Whether an entry can be used, which is noted as a use. It is hashed again only if the file was touched. */
export async function checkForUse(dir: string, record: EntryRecord): Promise<boolean> {
  const path = join(dir, record.file);
  if (record.fingerprint !== undefined && fingerprintOf(path) === record.fingerprint) {
    touch(join(dir, RECORD_FILE));
    return true;
  }
  // A cache that travelled through an archive may have lost its modes.
  if (!isExecutableFile(path)) ifWritable(() => chmodSync(path, 0o755));
  const fingerprint = fingerprintOf(path);
  if (!isExecutableFile(path) || !(await matchesHash(dir, record))) return false;
  ifWritable(() => writeRecord(dir, { ...record, fingerprint }));
  return true;
}
