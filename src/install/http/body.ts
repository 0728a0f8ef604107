import { open, rm } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import type { WorkEvent } from '../../support/events.js';
import { HttpError, type Reply, showUrl } from './types.js';

const MAX_BUFFERED_MIB = 64;
const MAX_DOWNLOAD_MIB = 4096;
const PROGRESS_MS = 100;

export function lengthOf({ headers }: Reply): number | null {
  return /^\d+$/.test(headers['content-length'] ?? '') ? Number(headers['content-length']) : null;
}

async function* limit(reply: Reply, body: AsyncIterable<Buffer>, mebibytes: number): AsyncIterable<Buffer> {
  const check = (bytes: number): void => {
    if (bytes > mebibytes * 2 ** 20) throw new HttpError(`${showUrl(reply.url)} is over the limit of ${mebibytes} MiB`);
  };
  check(lengthOf(reply) ?? 0);
  let received = 0;
  for await (const chunk of body) {
    received += chunk.length;
    check(received);
    yield chunk;
  }
}

export function readBody(reply: Reply, body: AsyncIterable<Buffer>): Promise<Buffer> {
  return buffer(limit(reply, body, MAX_BUFFERED_MIB));
}

/** Leaves no file behind when it fails. */
export async function saveBody(
  reply: Reply,
  body: AsyncIterable<Buffer>,
  path: string,
  label: string,
  emit: (event: WorkEvent) => void,
): Promise<void> {
  const file = await open(path, 'w');
  const total = lengthOf(reply);
  let received = 0;
  let reportedAt = 0;
  const report = (): void => {
    reportedAt = performance.now();
    emit({ type: 'download', label, received, total });
  };
  try {
    report();
    for await (const chunk of limit(reply, body, MAX_DOWNLOAD_MIB)) {
      await file.writeFile(chunk);
      received += chunk.length;
      if (performance.now() - reportedAt >= PROGRESS_MS) report();
    }
    report();
  } catch (error) {
    await rm(path, { force: true });
    throw error;
  } finally {
    await file.close();
  }
}

/** Undefined when the body is not JSON. */
export function jsonOf({ body }: { readonly body: Buffer }): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(body));
  } catch {
    return undefined;
  }
}
