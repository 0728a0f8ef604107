import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, test, vi } from 'vitest';
import { cachePath } from '../../src/support/cache-layout.js';
import { namesIn } from '../../src/support/disk.js';
import { realBinary, realProvider } from '../helpers/binaries.js';
import { temporaryDir } from '../helpers/environment.js';
import { startServer } from '../helpers/loopback.js';
import { startProviderRegistry } from '../helpers/provider-registry.js';
import { startReleaseSite } from '../helpers/release-site.js';
import { closing, createCertificate, NULL, SMALL, storedFiles, useChildProcesses } from './support.js';

const start = useChildProcesses();
const startSite = () => closing(startReleaseSite({ terraform: [SMALL.version] }));

test('eight processes share an empty cache and download once', async () => {
  const [site, cacheDir] = [await startSite(), temporaryDir()];
  const results = await Promise.all(Array.from({ length: 8 }, () => start({ cacheDir, env: site.env }).result));
  expect(results[0].sha256).toBe((await realBinary(SMALL.tool, SMALL.version)).sha256);
  expect(results).toEqual(Array(8).fill(results[0]));
  expect([site.count('.zip'), site.count('.sig')]).toEqual([1, 1]);
  expect(namesIn(cachePath(cacheDir, 'work'))).toEqual([]);
});

test('after kill -9 in a download, the next run works and clears what was left', async () => {
  const [site, cacheDir] = [await startSite(), temporaryDir()];
  site.fail('.zip', 'stall', 1);
  const { child } = start({ cacheDir, env: site.env });
  await vi.waitUntil(() => site.count('.zip') === 1, 60_000);
  child.kill('SIGKILL');
  await once(child, 'exit');
  // Its lock, its lease and its scratch folder.
  expect(namesIn(cachePath(cacheDir, 'work'))).toHaveLength(3);
  expect(await start({ cacheDir, env: site.env }).result).toMatchObject({ source: 'official' });
  expect(namesIn(cachePath(cacheDir, 'work'))).toEqual([]);
});

test('a disk that takes no more is an error that names the cache, and is not retried', async () => {
  const [site, cacheDir] = [await startSite(), temporaryDir()];
  const result = await start({ cacheDir, env: site.env, before: 'ulimit -f 2000' }).result;
  expect(result).toMatchObject({ code: 'system', message: expect.stringContaining(cacheDir) });
  expect(site.count('.zip')).toBe(1);
  expect(storedFiles(cacheDir)).toEqual([]);
});

// Node reads extra certificates only when it starts, hence the child process.
test('discovers a private registry over TLS through a proxy, and refuses a certificate it does not trust', async () => {
  const { file, tls } = createCertificate('DNS:registry.test');
  const [registry, proxy] = [await closing(startProviderRegistry(tls)), await closing(startServer(() => {}))];
  await registry.add('null', '2.1.2');
  const tunnels = new Set();
  proxy.server.on('connect', (request, socket) => {
    tunnels.add(request.url);
    const upstream = connect(registry.port, '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    socket
      .on('error', () => upstream.destroy())
      .pipe(upstream.on('error', () => socket.destroy()))
      .pipe(socket);
  });
  const env = { HTTPS_PROXY: proxy.url, TF_TOKEN_registry_test: 'secret' };
  const call = { cacheDir: temporaryDir(), method: 'getProvider', args: [{ ...NULL, host: 'registry.test' }, '2.1.2'] };
  expect(await start({ ...call, env }).result).toMatchObject({
    code: 'provider-unavailable',
    message: expect.stringContaining('certificate'),
  });
  const binary = await start({ ...call, env: { ...env, NODE_EXTRA_CA_CERTS: file } }).result;
  expect(binary.sha256).toBe((await realProvider('null', '2.1.2')).sha256);
  expect([...tunnels]).toEqual(['registry.test:443']);
  expect(registry.requests[0]).toMatchObject({
    path: '/.well-known/terraform.json',
    headers: { authorization: 'Bearer secret' },
  });
});
