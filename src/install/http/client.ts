import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '../../support/environment.js';
import { UsageError } from '../../support/errors.js';
import type { CatalogOptions } from '../types.js';
import { readBody, saveBody } from './body.js';
import { type Consume, exchange, WireFault } from './exchange.js';
import { type HttpClient, HttpError, type RequestOptions, showStatus, showUrl } from './types.js';

const ATTEMPTS = 4;
const BACK_OFF_MS = 250;
const LONGEST_WAIT_MS = 60_000;
const MAX_REDIRECTS = 10;
/** A host that has never answered is given up sooner than one that has. Its first try is short, and its second is not. */
const FIRST_CONTACT = { attempts: 2, seconds: 8 };
const STALL_SECONDS = 30;

type Outcome<Result> = { result: Result } | { redirect: URL } | { problem: string; waitMs?: number | undefined };

export function createHttpClient({ env, emit, signal }: Pick<CatalogOptions, 'env' | 'emit' | 'signal'>): HttpClient {
  const answered = new Set<string>();
  const givenUp = new Map<string, HttpError>();

  async function attempt<Result>(
    url: URL,
    method: 'GET' | 'HEAD',
    headers: Readonly<Record<string, string>>,
    tries: number,
    consume: Consume<Result>,
  ): Promise<Outcome<Result>> {
    if (givenUp.has(url.origin)) throw givenUp.get(url.origin);
    const stallMs = timeoutMs(env, STALL_SECONDS);
    const replyMs = answered.has(url.origin) || tries > 1 ? stallMs : timeoutMs(env, FIRST_CONTACT.seconds);
    try {
      return await exchange<Outcome<Result>>(
        { url, method, headers, env, signal, replyMs, stallMs },
        async (reply, body) => {
          answered.add(url.origin);
          const { location, 'retry-after': retryAfter } = reply.headers;
          if ([301, 302, 303, 307, 308].includes(reply.status) && location) return { redirect: follow(url, location) };
          const transient = reply.status >= 500 ? reply.status !== 501 : [408, 429].includes(reply.status);
          return transient
            ? { problem: showStatus(reply), waitMs: waitOf(retryAfter) }
            : { result: await consume(reply, body) };
        },
      );
    } catch (error) {
      if (!(error instanceof WireFault)) throw error;
      if (answered.has(url.origin) || tries < FIRST_CONTACT.attempts) {
        return { problem: `${showUrl(url)}: ${error.message}` };
      }
      if (!givenUp.has(url.origin)) givenUp.set(url.origin, new HttpError(`${url.origin}: ${error.message}`, true));
      throw givenUp.get(url.origin);
    }
  }

  async function send<Result>(
    address: URL | string,
    method: 'GET' | 'HEAD',
    options: RequestOptions | undefined,
    consume: Consume<Result>,
  ): Promise<Result> {
    const first = follow(undefined, String(address));
    let url = first;
    let tries = 1;
    let redirects = 0;
    while (true) {
      const headers = { 'user-agent': 'tfmatrix', ...(url.origin === first.origin && options?.headers) };
      const outcome = await attempt(url, method, headers, tries, consume);
      if ('result' in outcome) return outcome.result;
      if ('redirect' in outcome) {
        if (++redirects > MAX_REDIRECTS)
          throw new HttpError(`${showUrl(first)} redirects more than ${MAX_REDIRECTS} times`);
        url = outcome.redirect;
        continue;
      }
      const waitMs = Math.max(outcome.waitMs ?? 0, BACK_OFF_MS * 2 ** (tries - 1) * (0.75 + Math.random() / 2));
      if (waitMs > LONGEST_WAIT_MS)
        throw new HttpError(`${outcome.problem} and asks to wait ${Math.ceil(waitMs / 1000)} s`);
      if (tries === ATTEMPTS) throw new HttpError(`${outcome.problem}, after ${ATTEMPTS} tries`);
      await sleep(waitMs, undefined, { signal });
      // A redirect's signed URL may have run out by now.
      url = first;
      tries = tries + 1;
      redirects = 0;
    }
  }

  return {
    get: (url, options) =>
      send(url, 'GET', { headers: { 'accept-encoding': 'gzip', ...options?.headers } }, async (reply, body) => ({
        ...reply,
        body: await readBody(reply, body),
      })),
    head: (url, options) => send(url, 'HEAD', options, async (reply) => reply),
    async download(url, path, options) {
      let started = false;
      let ok = false;
      try {
        return await send(url, 'GET', options, async (reply, body) => {
          if (reply.status !== 200) return reply;
          started = true;
          await saveBody(reply, body, path, options.label, emit);
          ok = true;
          return reply;
        });
      } finally {
        if (started) emit({ type: 'download-end', label: options.label, ok });
      }
    },
  };
}

function follow(from: URL | undefined, location: string): URL {
  const url = URL.canParse(location, from?.href) ? new URL(location, from) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new HttpError(`Cannot fetch ${showUrl(url ?? location)}: only http and https are supported`);
  if (from?.protocol === 'https:' && url.protocol === 'http:') {
    throw new HttpError(`${showUrl(from)} redirects to ${showUrl(url)}, which is not encrypted`);
  }
  const keepsLogin = from?.origin === url.origin && url.username === '';
  return keepsLogin ? Object.assign(url, { username: from.username, password: from.password }) : url;
}

/** `Retry-After` is a number of seconds or a date. */
function waitOf(retryAfter = ''): number | undefined {
  const waitMs = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return Number.isNaN(waitMs) ? undefined : waitMs;
}

function timeoutMs(env: Environment, usualSeconds: number): number {
  const seconds = Number(env.TFMATRIX_HTTP_TIMEOUT || usualSeconds);
  if (seconds > 0 && seconds <= 86_400) return seconds * 1000;
  throw new UsageError('TFMATRIX_HTTP_TIMEOUT must be a number of seconds, above 0 and up to 86400');
}
