import { isJsonObject } from '../../model/json.js';
import { cachePath } from '../../system/cache-layout.js';
import { readJsonIfValid, sha256, writeFileAtomic } from '../../system/files.js';
import { ifWritable } from '../disk.js';

/** A small value in the `lists` area. It can always be made again, so a damaged one reads as missing. */
export interface Note<Value> {
  read(): Value | undefined;
  write(value: Value): void;
}

export function openNote<Value>(cacheDir: string, kind: string, key: string): Note<Value> {
  const path = cachePath(cacheDir, 'lists', `${kind}-${sha256(key).slice(0, 24)}.json`);
  const checksumOf = (value: unknown): string => sha256(JSON.stringify(value ?? null));
  return {
    read() {
      const note = readJsonIfValid(path);
      return isJsonObject(note) && note.checksum === checksumOf(note.value) ? (note.value as Value) : undefined;
    },
    write(value) {
      ifWritable(() => writeFileAtomic(path, JSON.stringify({ checksum: checksumOf(value), value })));
    },
  };
}
