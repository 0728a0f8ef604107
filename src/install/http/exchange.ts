import { unescape as decodePercent } from 'node:querystring';
import type { FetchError } from 'node-fetch';
import type { Environment } from '../../support/environment.js';
import { messageOf } from '../../support/errors.js';
import type { Reply } from './types.js';

export interface Exchange {
  readonly url: URL;
  readonly method: 'GET' | 'HEAD' | 'POST' | 'PATCH';
  readonly body?: string | undefined;
  readonly headers: Readonly<Record<string, string>>;
  readonly env: Environment;
  readonly signal: AbortSignal;
  /** How long the headers may take, and then each part of the body. */
  readonly replyMs: number;
  readonly stallMs: number;
}

export type Consume<Result> = (reply: Reply, body: AsyncIterable<Buffer>) => Promise<Result>;

/** A fault on the wire, as opposed to one in whatever consumes the body. */
export class WireFault extends Error {
  override readonly name = 'WireFault';
}

/** One request, with no redirect and no retry. The connection is given back or closed when `read` ends. */
export async function exchange<Result>(
  { url, method, headers, body: sent, env, signal, replyMs, stallMs }: Exchange,
  read: Consume<Result>,
): Promise<Result> {
  const { default: fetch } = await import('node-fetch');
  const cancel = new AbortController();
  const agent = await (await import('./proxy.js')).agentFor(url, env, cancel.signal);
  signal.throwIfAborted();
  const abort = (): void => cancel.abort();
  let timer: NodeJS.Timeout | undefined;
  let silence: string | undefined;
  const expectWithin = (ms: number, what: string): void => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      silence = `${what} for ${ms / 1000} s`;
      abort();
    }, ms);
  };
  const toFault = (error: unknown): unknown =>
    signal.aborted ? signal.reason : new WireFault(silence ?? describe(error));

  async function* chunksOf(body: NodeJS.ReadableStream | null): AsyncIterable<Buffer> {
    try {
      expectWithin(stallMs, 'no data');
      for await (const chunk of body ?? []) {
        clearTimeout(timer);
        yield chunk as Buffer;
        expectWithin(stallMs, 'no data');
      }
      // A body that ends with its connection looks whole when we are the ones who closed it.
      cancel.signal.throwIfAborted();
    } catch (error) {
      throw toFault(error);
    }
  }

  signal.addEventListener('abort', abort);
  expectWithin(replyMs, 'no answer');
  try {
    const response = await fetch(Object.assign(new URL(url), { username: '', password: '' }), {
      method,
      body: sent ?? null,
      agent,
      signal: cancel.signal,
      headers: { ...basicAuthOf(url), ...headers },
      // node-fetch would follow a redirect to plain http, and take credentials along to a subdomain.
      redirect: 'manual',
      // An archive must keep the bytes that were signed, even if its server calls it an encoding.
      compress: 'accept-encoding' in headers,
    }).catch((error: unknown) => Promise.reject(toFault(error)));
    const reply = { status: response.status, headers: Object.fromEntries(response.headers), url };
    return await read(reply, chunksOf(response.body));
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', abort);
    // By then a reply that arrived whole has given its connection back.
    setImmediate(abort);
  }
}

function basicAuthOf({ username, password }: URL): Record<string, string> {
  if (username === '' && password === '') return {};
  return { authorization: `Basic ${Buffer.from(decodePercent(`${username}:${password}`)).toString('base64')}` };
}

function describe(error: unknown): string {
  // node-fetch names the whole URL, whose query may hold a secret. When several addresses fail it keeps only a code.
  const message = messageOf(error).replace(/^request to \S+ failed, reason: /, '') || (error as FetchError).code;
  return !message || /^(aborted|socket hang up|Premature close)$/.test(message) ? 'the connection was cut' : message;
}
