import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { createHttpClient } from '../../../src/install/http/client.js';
import { proxyFor } from '../../../src/install/http/proxy.js';
import { temporaryDir } from '../../helpers/environment.js';
import { startFileServer, startServer } from '../../helpers/loopback.js';
import { slowTest } from '../../helpers/sample.js';
import { closing } from '../support.js';

const client = (env = {}) => createHttpClient({ env, emit() {}, signal: new AbortController().signal });
const redirect = (location) => (_, response) => response.writeHead(302, { location }).end();

test('credentials follow a redirect on their own host only', async () => {
  const [home, away] = [await closing(startFileServer()), await closing(startFileServer())];
  home.fail('/a', redirect('/b'));
  home.fail('/b', redirect(`${away.url}/c`));
  away.files.set('/c', 'content');
  const http = client();
  expect(String((await http.get(`${home.url}/a`, { headers: { authorization: 'Bearer secret' } })).body)).toBe(
    'content',
  );
  await http.get(`${home.url.replace('//', '//me:p%40ss@')}/a`);
  const basic = `Basic ${btoa('me:p@ss')}`;
  expect(home.requests.map(({ headers }) => headers.authorization)).toEqual([
    'Bearer secret',
    'Bearer secret',
    basic,
    basic,
  ]);
  expect(away.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
});

test('refuses endless redirects, other schemes, huge bodies and long waits, without showing secrets', async () => {
  const site = await closing(startFileServer());
  site.fail('/loop', redirect('/loop'));
  site.fail('/scheme', redirect('file:///nothing'));
  site.fail('/huge', (_, response) => response.writeHead(200, { 'content-length': 2 ** 30 }).write('x'));
  site.fail('/later', (_, response) => response.writeHead(429, { 'retry-after': '3600' }).end());
  const expected = {
    loop: /more than 10 times/,
    scheme: /only http and https/,
    huge: /limit of 64 MiB/,
    later: /wait 3600 s/,
  };
  for (const [path, pattern] of Object.entries(expected)) {
    const { message } = await client()
      .get(`${site.url.replace('//', '//me:secret@')}/${path}?token=secret`)
      .catch((error) => error);
    expect(message).toMatch(pattern);
    expect(message).not.toContain('secret');
  }
});

test('retries after a Retry-After, and decodes gzip', async () => {
  const site = await closing(startFileServer());
  site.fail('/a', (_, response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('content')));
  site.fail('/a', (_, response) => response.writeHead(503, { 'retry-after': new Date(0).toUTCString() }).end(), 1);
  expect(String((await client().get(`${site.url}/a`)).body)).toBe('content');
});

test('limits what gzip expands to, and saves a download as it was sent', async () => {
  const site = await closing(startFileServer());
  const packed = gzipSync(Buffer.alloc(65 * 2 ** 20));
  site.fail('/a', (_, response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(packed));
  const [http, path] = [client(), join(temporaryDir(), 'file')];
  await expect(http.get(`${site.url}/a`)).rejects.toThrow('limit of 64 MiB');
  await http.download(`${site.url}/a`, path, { label: 'a' });
  expect(readFileSync(path).equals(packed)).toBe(true);
});

test('a cut connection is named without the query', async () => {
  const site = await closing(startServer((request) => request.socket.destroy()));
  await expect(client().get(`${site.url}/a?token=secret`)).rejects.toMatchObject({
    message: `${site.url}: the connection was cut`,
  });
});

test('one connection serves requests in a row, read or not', async () => {
  const ports = new Set();
  const site = await closing(
    startServer((request, response) => {
      ports.add(request.socket.remotePort);
      response.writeHead(200, { 'content-length': 7 }).end('content');
    }),
  );
  const http = client();
  for (const method of ['get', 'head', 'get']) {
    await http[method](`${site.url}/a`);
    await sleep(20);
  }
  expect(ports.size).toBe(1);
});

test('starts a stalled download again, and writes no file for a 404', async () => {
  const site = await closing(startFileServer());
  site.files.set('/a', 'content');
  site.fail('/a', 'stall', 1);
  const [http, path] = [client({ TFMATRIX_HTTP_TIMEOUT: '2' }), join(temporaryDir(), 'file')];
  expect((await http.download(`${site.url}/b`, path, { label: 'b' })).status).toBe(404);
  expect(existsSync(path)).toBe(false);
  await http.download(`${site.url}/a`, path, { label: 'a' });
  expect(readFileSync(path, 'utf8')).toBe('content');
});

test('tries a slow first reply again', async () => {
  const site = await closing(startFileServer());
  site.files.set('/a', 'content');
  site.fail('/a', () => {}, 1);
  expect(String((await client({ TFMATRIX_HTTP_TIMEOUT: '2' }).get(`${site.url}/a`)).body)).toBe('content');
  expect(site.count('/a')).toBe(2);
});

slowTest('waits longer for the second reply than for the first', async () => {
  const site = await closing(startServer((_, response) => setTimeout(() => response.end('content'), 9000)));
  expect(String((await client().get(`${site.url}/a`)).body)).toBe('content');
  expect(site.count('/a')).toBe(2);
});

test('gives up for good on a host that never answers', async () => {
  const site = await closing(startServer(() => {}));
  const http = client({ TFMATRIX_HTTP_TIMEOUT: '0.3' });
  const error = await http.get(`${site.url}/a`).catch((caught) => caught);
  expect(error).toMatchObject({ unreachable: true, message: `${site.url}: no answer for 0.3 s` });
  await expect(http.get(`${site.url}/b`)).rejects.toBe(error);
  expect(site.count('/b')).toBe(0);
});

test('goes through the proxy of the given environment, with its login', async () => {
  const proxy = await closing(startServer((_, response) => response.end('from the proxy')));
  const reply = await client({ http_proxy: `me:pass@127.0.0.1:${proxy.port}` }).get('http://mirror.test/a');
  expect(String(reply.body)).toBe('from the proxy');
  expect(proxy.requests).toMatchObject([
    { path: 'http://mirror.test/a', headers: { 'proxy-authorization': `Basic ${btoa('me:pass')}` } },
  ]);
});

test('gives up on a proxy that never opens the tunnel, and hangs up', async () => {
  const proxy = await closing(startServer(() => {}));
  const hungUp = new Promise((resolve) =>
    proxy.server.on('connect', (_, socket) => socket.resume().on('end', () => resolve(socket.destroy()))),
  );
  const request = client({ HTTPS_PROXY: proxy.url, TFMATRIX_HTTP_TIMEOUT: '1' }).get('https://mirror.test/a');
  await expect(request).rejects.toMatchObject({ unreachable: true });
  await hungUp;
});

test.each([
  ['https://a.test/', '', true],
  ['https://a.test/', '*', false],
  ['https://b.a.test/', 'x.test, A.test', false],
  ['https://b.a.test/', '.a.test', false],
  ['https://b.a.test/', '*.a.test', false],
  ['https://ba.test/', 'a.test', true],
  ['https://a.test/', 'a.test:443', false],
  ['https://a.test:8443/', 'a.test:443', true],
  ['https://192.0.2.7/', '192.0.2.0/24', false],
  ['https://192.0.2.7/', '198.51.100.0/24,192.0.2.0/99', true],
  ['https://[2001:db8::1]/', '2001:db8::1', false],
  ['https://localhost/', '', false],
  ['http://a.test/', '', false],
])('%s with NO_PROXY "%s" uses HTTPS_PROXY: %s', (url, NO_PROXY, used) => {
  expect(proxyFor(new URL(url), { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY })?.href).toBe(
    used ? 'http://proxy.test:3128/' : undefined,
  );
});
