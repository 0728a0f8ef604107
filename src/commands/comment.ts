import { setTimeout as sleep } from 'node:timers/promises';
import { jsonOf, readBody } from '../install/http/body.js';
import { exchange } from '../install/http/exchange.js';
import type { Report } from '../model/report.js';
import { renderComment } from '../report/github.js';
import type { MarkdownOptions } from '../report/markdown/document.js';
import type { Environment } from '../support/environment.js';
import { readJsonIfValid } from '../support/files.js';
import { isJsonObject, type Json, type JsonObject } from '../support/json.js';
import { elementsOf } from '../support/wire/cty.js';

const PER_PAGE = 100;
const ATTEMPTS = 3;
const LONGEST_WAIT_S = 60;
const TIMEOUT_MS = 30_000;

/**
 * Keeps one comment for each `id` on the pull request of a GitHub Actions run. False where the run is for none.
 * Rejects with GitHub's reason.
 */
export async function postComment(
  report: Report,
  id: string,
  env: Environment,
  options: MarkdownOptions = {},
): Promise<boolean> {
  const event = readJsonIfValid(env.GITHUB_EVENT_PATH ?? '');
  const pull = isJsonObject(event) && isJsonObject(event.pull_request) ? Number(event.pull_request.number) : undefined;
  if (!pull) return false;
  if (!env.GITHUB_TOKEN || !env.GITHUB_API_URL) throw new Error('GITHUB_TOKEN and GITHUB_API_URL must be set');
  const issues = `/repos/${env.GITHUB_REPOSITORY}/issues`;
  const marker = `<!-- tfmatrix ${id.replace(/[^\w.]+/g, '_')} -->\n`;
  // Anyone can write the marker. The token of a workflow may not ask who it is, and comments as a bot.
  let self: Promise<Json> | undefined;
  const isOurs = async ({ body, user }: JsonObject): Promise<boolean> => {
    if (!String(body).startsWith(marker.trim()) || !isJsonObject(user)) return false;
    self ??= user.type === 'Bot' ? undefined : call('GET', '/user', env).catch(() => null);
    const me = await self;
    return user.type === 'Bot' || (isJsonObject(me) && me.login === user.login);
  };
  let earlier: JsonObject | undefined;
  for (let page = 1, isFull = true; isFull && !earlier; page++) {
    const comments = elementsOf(
      await call('GET', `${issues}/${pull}/comments?per_page=${PER_PAGE}&page=${page}`, env),
    ).filter(isJsonObject);
    for (const comment of comments) earlier ??= (await isOurs(comment)) ? comment : undefined;
    isFull = comments.length === PER_PAGE;
  }
  const body = JSON.stringify({ body: marker + renderComment(report, options) });
  await (earlier
    ? call('PATCH', `${issues}/comments/${Number(earlier.id)}`, env, body)
    : call('POST', `${issues}/${pull}/comments`, env, body));
  return true;
}

async function call(method: 'GET' | 'POST' | 'PATCH', path: string, env: Environment, body?: string): Promise<Json> {
  const headers = {
    authorization: `Bearer ${env.GITHUB_TOKEN}`,
    accept: 'application/vnd.github+json',
    'content-type': 'application/json',
    'user-agent': 'tfmatrix',
    'x-github-api-version': '2022-11-28',
  };
  const request = {
    url: new URL(env.GITHUB_API_URL + path),
    method,
    headers,
    body,
    env,
    signal: new AbortController().signal,
    replyMs: TIMEOUT_MS,
    stallMs: TIMEOUT_MS,
  };
  for (let attempt = 1; ; attempt++) {
    const reply = await exchange(request, async (head, chunks) => ({ ...head, body: await readBody(head, chunks) }));
    const answer = (jsonOf(reply) ?? null) as Json;
    if (reply.status < 300) return answer;
    const { 'retry-after': after, 'x-ratelimit-remaining': left, 'x-ratelimit-reset': reset } = reply.headers;
    const seconds = after ? Number(after) : left === '0' ? Math.max(0, Number(reset) - Date.now() / 1000) : Number.NaN;
    if (!(seconds <= LONGEST_WAIT_S) || attempt === ATTEMPTS || ![403, 429].includes(reply.status)) {
      const why =
        reply.status === 403 && Number.isNaN(seconds)
          ? ' A token needs "pull-requests: write", which that of a fork never has.'
          : '';
      throw new Error(`GitHub answered ${reply.status}${isJsonObject(answer) ? ` (${answer.message})` : ''}.${why}`);
    }
    await sleep(seconds * 1000);
  }
}
