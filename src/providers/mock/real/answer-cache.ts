import { createCipheriv, createDecipheriv, createHash, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Binary } from '../../../install/types.js';
import { cachePath } from '../../../support/cache-layout.js';
import { remember } from '../../../support/collections.js';
import { ifWritable } from '../../../support/disk.js';
import { writeFileAtomic } from '../../../support/files.js';

/** The stored answer to this method and request, or else that of `ask`. A rejection is not remembered. */
export type Answers = (
  binary: Pick<Binary, 'sha256'>,
  method: string,
  request: Uint8Array | string,
  ask: () => Promise<Uint8Array>,
) => Promise<Buffer>;

/** What real providers have answered, on disk, so that a warm run starts none. */
export interface AnswerCache {
  readonly plain: Answers;
  /** Encrypted, for answers that may repeat a secret from their request. The key is derived from the request. */
  readonly sealed: Answers;
}

/** How a file holds an answer. `open` throws for one that is damaged. */
interface Format {
  pack(answer: Buffer, key: () => Buffer): Buffer;
  open(file: Buffer, key: () => Buffer): Buffer;
}

const DIGEST_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
/** Every step of every cell asks much the same, so small answers stay in memory. */
const MOST_RECENT = 5000;
const LARGEST_RECENT = 8192;
const digestOf = (...parts: (Uint8Array | string)[]): Buffer =>
  parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest();

/** An empty answer means "valid", so a file that was cut short must not pass for one: each starts with a digest. */
const PLAIN: Format = {
  pack: (answer) => Buffer.concat([digestOf(answer), answer]),
  open(file) {
    const answer = file.subarray(DIGEST_BYTES);
    if (!digestOf(answer).equals(file.subarray(0, DIGEST_BYTES))) throw new Error('damaged');
    return answer;
  },
};

const SEALED: Format = {
  pack(answer, key) {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-256-gcm', key(), nonce);
    return Buffer.concat([nonce, cipher.update(answer), cipher.final(), cipher.getAuthTag()]);
  },
  open(file, key) {
    const decipher = createDecipheriv('aes-256-gcm', key(), file.subarray(0, NONCE_BYTES), {
      authTagLength: TAG_BYTES,
    });
    decipher.setAuthTag(file.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(file.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
  },
};

/** With `isPrivate`, only what a binary says of itself is stored. */
export function createAnswerCache(cacheDir: string, isPrivate = false): AnswerCache {
  const recent = new Map<string, Promise<Buffer>>();
  const storedAs =
    ({ pack, open }: Format): Answers =>
    async (binary, method, request, ask) => {
      // Requests hold the user's values, so only their hash is kept. The key cannot be derived from that hash.
      const path = cachePath(cacheDir, 'schemas', binary.sha256, digestOf(`${method}\0`, request).toString('hex'));
      const key = (): Buffer => digestOf(`key\0${method}\0`, request);
      async function answer(): Promise<Buffer> {
        try {
          return open(readFileSync(path), key);
        } catch {
          const given = Buffer.from(await ask());
          // An error message may quote the user's values.
          if (!isPrivate || method === 'schema' || method === 'protocol')
            ifWritable(() => writeFileAtomic(path, pack(given, key), 0o600));
          return given;
        }
      }
      const forget = (): unknown => recent.delete(path);
      if (recent.size > MOST_RECENT) recent.clear();
      return remember(recent, path, () => {
        const answering = answer();
        answering.then(({ length }) => length > LARGEST_RECENT && forget(), forget);
        return answering;
      });
    };
  return { plain: storedAs(PLAIN), sealed: storedAs(SEALED) };
}
