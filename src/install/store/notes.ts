import { cachePath } from '../../support/cache-layout.js';
import { ifWritable, touch } from '../../support/disk.js';
import { readJsonIfValid, writeFileAtomic } from '../../support/files.js';
import { sha256 } from '../../support/hash.js';
import { isJsonObject } from '../../support/json.js';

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
      if (note !== undefined) touch(path);
      return isJsonObject(note) && note.checksum === checksumOf(note.value) ? (note.value as Value) : undefined;
    },
    write(value) {
      ifWritable(() => writeFileAtomic(path, JSON.stringify({ checksum: checksumOf(value), value })));
    },
  };
}
