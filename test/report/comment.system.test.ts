import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import MarkdownIt from 'markdown-it';
import { expect, onTestFinished, test } from 'vitest';
import { cli } from '../helpers/cli.js';
import { startServer } from '../helpers/loopback.js';
import { writeTree } from '../helpers/tree.js';
import { failing, largeReport, makeCell, makeReport, makeScenario } from './fixtures.js';

const BOT = { login: 'github-actions[bot]', type: 'Bot' };

/** The issue comments of GitHub's REST API, for pull request 7. Each of `refusals` answers one request that writes. */
async function startGitHub({ comments = [], refusals = [], user = BOT } = {}) {
  const server = await startServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://localhost');
    const answer = (status, body, headers = {}) => response.writeHead(status, headers).end(JSON.stringify(body));
    if (request.headers.authorization !== 'Bearer t0ken') return answer(401, { message: 'Bad credentials' });
    if (pathname === '/user')
      return user === BOT ? answer(403, { message: 'Resource not accessible by integration' }) : answer(200, user);
    const [, id] = /^\/repos\/acme\/infra\/issues\/(?:7\/comments|comments\/(\d+))$/.exec(pathname) ?? [null, 'none'];
    const earlier = comments.find((some) => String(some.id) === id);
    if (id && !earlier) return answer(404, { message: 'Not Found' });
    if (request.method === 'GET') {
      const [size, page] = [Math.min(100, searchParams.get('per_page') ?? 30), searchParams.get('page') ?? 1];
      return answer(200, comments.slice((page - 1) * size, page * size));
    }
    if (refusals.length > 0) return answer(...refusals.shift());
    const { body } = await json(request);
    if (body.length > 65_536) return answer(422, { message: 'Validation Failed' });
    if (request.method === 'PATCH') return answer(200, Object.assign(earlier, { body }));
    comments.push({ id: comments.length + 1, body, user });
    answer(201, comments.at(-1));
  });
  onTestFinished(server.close);
  const publish = async (report, { id = 'a', event = { pull_request: { number: 7 } } } = {}) => {
    const cwd = writeTree({ 'r.json': JSON.stringify(report), 'event.json': JSON.stringify(event) });
    // Every failure is new since this baseline, and a crash is not.
    const cells = report.cells.map((cell) => (cell.status === 'crash' ? cell : { ...cell, status: 'pass' }));
    writeFileSync(join(cwd, 'b.json'), JSON.stringify({ ...report, cells }));
    const env = {
      GITHUB_API_URL: server.url,
      GITHUB_TOKEN: 't0ken',
      GITHUB_REPOSITORY: 'acme/infra',
      GITHUB_EVENT_PATH: 'event.json',
    };
    return cli(['report', 'r.json', '--baseline', 'b.json', '--comment', id], { cwd, env });
  };
  return { comments, publish, requests: server.requests };
}

const reportOf = (summary, names = ['m']) =>
  makeReport({
    scenarios: names.map((name) => makeScenario(name, null)),
    cells: names.map((name) => makeCell(name, '1.5.7', failing(summary, `${name}.tf`))),
  });

test.each([BOT, { login: 'me', type: 'User' }])(
  'as a $type, it keeps one comment for each id, found on any page',
  async (user) => {
    const others = Array.from({ length: 230 }, (_, index) => ({
      id: index + 1,
      body: '<!-- tfmatrix a -->\nplanted',
      user: { login: 'x', type: 'User' },
    }));
    const { comments, publish } = await startGitHub({ comments: others, user });
    await publish(reportOf('first'));
    await publish(reportOf('other'), { id: 'b' });
    expect((await publish(reportOf('second'))).code).toBe(1);
    expect(comments.slice(0, 230).filter(({ body }) => !body.endsWith('planted'))).toEqual([]);
    expect(comments.slice(230).map(({ body }) => /first|second|other/.exec(body)[0])).toEqual(['second', 'other']);
  },
);

test('it leads with what is new, and stays within the limit', async () => {
  const { comments, publish } = await startGitHub();
  await publish(largeReport());
  await publish(
    reportOf(
      'é'.repeat(300),
      Array.from({ length: 900 }, (_, index) => `m${index}`),
    ),
    { id: 'b' },
  );
  const [news, large] = comments.map(({ body }) => body.split('\n'));
  expect(news.slice(1, 4)).toEqual([
    expect.stringMatching(/^## ✗ /),
    '',
    '- ✗ `modules/db/main.tf:7` Unsupported argument',
  ]);
  expect(news.at(-2)).toContain('--verbose also shows 1 known problem');
  expect(Buffer.byteLength(large.join('\n'))).toBeLessThan(65_536);
});

test("a module's text stays text, and notifies nobody", async () => {
  const { comments, publish } = await startGitHub();
  const text = '**ask** @octocat and `@acme/team` about #12 <img src=x> [a](b)';
  await publish(reportOf(text));
  const page = new MarkdownIt({ html: true }).render(comments[0].body);
  expect(page.replace(/<code.*?<\/code>/gs, '')).not.toMatch(/@\w|#\d|<img|<a /);
  expect(page.replaceAll('<!-- -->', '').replaceAll('&lt;', '<').replaceAll('&gt;', '>')).toContain(text);
});

test.each([
  ['a secondary rate limit', [403, { message: 'secondary rate limit' }, { 'retry-after': '1' }]],
  [
    'the primary one',
    [429, { message: 'API rate limit exceeded' }, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1' }],
  ],
])('it waits out %s', async (_, refusal) => {
  const { comments, publish } = await startGitHub({ refusals: [refusal] });
  expect([(await publish(reportOf('a'))).text, comments.length]).toEqual([
    expect.not.stringContaining('No comment'),
    1,
  ]);
});

test.each([
  [
    [403, { message: 'Resource not accessible by integration' }],
    /see the job summary.*403.*pull-requests: write.*fork/,
  ],
  [
    [403, { message: 'API rate limit exceeded' }, { 'retry-after': '3600' }],
    /see the job summary.*rate limit exceeded/,
  ],
])('after %j it points to the job summary, and the verdict stands', async (refusal, message) => {
  const { comments, publish } = await startGitHub({ refusals: [refusal] });
  const { code, text } = await publish(reportOf('a'));
  expect([code, text, comments]).toEqual([1, expect.stringMatching(message), []]);
});

test('a run that is for no pull request asks nothing', async () => {
  const { publish, requests } = await startGitHub();
  expect([(await publish(reportOf('a'), { event: { schedule: '1' } })).code, requests]).toEqual([1, []]);
});
