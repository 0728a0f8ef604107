import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { ZipFile } from 'yazl';
import { sha256 } from '../../../src/support/hash.js';
import { writeTree } from '../../helpers/tree.js';
import { answer, machine, mainOf, pointTo, serve, tarball, unavailable } from './support.js';

test('an archive is downloaded once a run, and kept for --offline', async () => {
  const zip = new ZipFile();
  zip.addBuffer(Buffer.from('zip'), 'a/main.tf');
  zip.addBuffer(Buffer.from(''), '.git/HEAD');
  zip.end();
  const { url, requests, routes } = await serve({ '/get': await buffer(zip.outputStream) });
  const run = machine();
  const [fetch, source] = [run(), `${url}/get//a?archive=zip&sig=a%2Fb+c`];
  const [fetched] = await Promise.all([fetch(source), fetch(source.replace('//a', ''), undefined, 'tofu')]);
  expect([mainOf(fetched), readdirSync(fetched.packageDir)]).toEqual(['zip', ['a']]);
  expect(await run({ offline: true })(source)).toEqual(fetched);
  expect(requests).toMatchObject([{ url: '/get?sig=a%2Fb+c' }]);
  routes['/get'] = tarball({ 'a/main.tf': 'newer' });
  expect(mainOf(await run()(source))).toBe('newer');
});

test('an archive with a checksum is verified, and then reused', async () => {
  const bytes = tarball({ 'main.tf': 'a' });
  const { url, count } = await serve({ '/a.tgz': bytes });
  const run = machine();
  for (const fetch of [run(), run()])
    expect(mainOf(await fetch(`${url}/a.tgz?checksum=sha256:${sha256(bytes)}`))).toBe('a');
  expect(count('/a.tgz')).toBe(1);
  expect(await unavailable(run()(`${url}/a.tgz?checksum=${sha256('other')}`))).toContain('does not match');
});

test('follows headers and meta tags, but not for ever', async () => {
  const { url, requests } = await serve({
    '/header': pointTo('./meta'),
    '/meta': '<head><meta charset=utf-8><META content="/a.tgz//a?x=1&amp;y=2" name="terraform-get" /></head>',
    '/a.tgz': tarball({ 'a/b/main.tf': 'b' }),
    '/loop': pointTo('/loop'),
  });
  const run = machine();
  expect(mainOf(await run()(`${url}/header//b`))).toBe('b');
  expect(mainOf(await run({ offline: true })(`${url}/header//b`))).toBe('b');
  expect(requests.map((each) => each.url)).toEqual([
    '/header?terraform-get=1',
    '/meta?terraform-get=1',
    '/a.tgz?x=1&y=2',
  ]);
  expect(await unavailable(run()(`${url}/loop`))).toContain('more than 10 times');
});

test('logs in from the URL or .netrc, and shows no secret', async () => {
  const { url, requests } = await serve({ '/a.zip': answer(403) });
  const run = machine();
  writeTree(
    { '.netrc': 'machine other login a password b\nmachine 127.0.0.1\n login me\n password p%40ss\n' },
    run.home,
  );
  await unavailable(run()(`${url}/a.zip`));
  const message = await unavailable(run()(`${url.replace('//', '//me:s3cret@')}/a.zip?token=s3cret`));
  expect(requests.map(({ authorization }) => atob(authorization.slice(6)))).toEqual(['me:p%40ss', 'me:s3cret']);
  expect(message).toContain('HTTP 403');
  expect(message).not.toContain('s3cret');
});

test('copies a path, even offline and with the cache inside it', async () => {
  const dir = writeTree({ 'a b/main.tf': 'path', '.git/HEAD': '', 'a.tgz': tarball({ 'main.tf': 'archive' }) });
  const fetch = machine()({ offline: true, cacheDir: join(dir, 'cache') });
  const fetched = await fetch(`${dir}//a b`);
  expect([mainOf(fetched), readdirSync(fetched.packageDir)]).toEqual(['path', ['a b', 'a.tgz', 'cache']]);
  expect(mainOf(await fetch(`file://${dir}/a%20b`))).toBe('path');
  expect(mainOf(await fetch(`${dir}/a.tgz`))).toBe('archive');
  for (const missing of ['nowhere', 'a.tgz/inside']) await unavailable(fetch(`${dir}/${missing}`));
});

test('a path that is not written as one is trouble', async () =>
  expect(await unavailable(machine()()('modules/a'))).toContain('must start with ./'));

test('an interruption ends a download and leaves nothing behind', async () => {
  const controller = new AbortController();
  const { url } = await serve({ '/a.zip': () => controller.abort() });
  const run = machine();
  await expect(run({ signal: controller.signal })(`${url}/a.zip`)).rejects.toMatchObject({ code: 'interrupted' });
  expect(readdirSync(join(run.cacheDir, 'tfmatrix-v1'), { recursive: true })).toEqual(['work']);
});

test('a cache that cannot be written is named', async () => {
  const dir = writeTree({ file: '' });
  await expect(machine()({ cacheDir: join(dir, 'file') })(dir)).rejects.toMatchObject({ code: 'system' });
});
