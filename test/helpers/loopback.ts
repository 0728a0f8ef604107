import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';

/** An HTTP server on a free loopback port. `requests` holds the method, path and headers of all it was asked. */
export async function startServer(handle, tls = undefined) {
  const requests = [];
  const listener = (request, response) => {
    requests.push({ method: request.method, path: request.url, headers: request.headers });
    handle(request, response);
  };
  const server = tls ? createTlsServer(tls, listener) : createServer(listener);
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address();
  return {
    server,
    port,
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`,
    requests,
    /** How many GET requests had a path that ends with this text. */
    count: (ending = '') => requests.filter(({ method, path }) => method === 'GET' && path.endsWith(ending)).length,
    close() {
      for (const socket of sockets) socket.destroy();
      return new Promise((resolve) => server.close(() => resolve()));
    },
  };
}

/**
 * Serves `files` (path to Buffer or string) with ETags.
 * `fail(ending, fault, times)` spoils the next requests whose path ends so. A fault is a status code, `'cut'` or
 * `'stall'` (both half way through the body), or a request handler.
 */
export async function startFileServer(tls = undefined) {
  const files = new Map();
  const tags = new Map();
  const faults = [];
  const server = await startServer((request, response) => {
    const path = new URL(request.url, 'http://localhost').pathname;
    const content = files.get(path);
    const spoiler = faults.find(({ ending, times }) => times > 0 && path.endsWith(ending));
    const fault = spoiler?.fault;
    if (spoiler) spoiler.times--;
    if (typeof fault === 'function') return fault(request, response);
    if (typeof fault === 'number' || content === undefined) return response.writeHead(fault ?? 404).end();
    if (!tags.has(content)) tags.set(content, `"${tags.size}"`);
    const etag = tags.get(content);
    if (request.headers['if-none-match'] === etag) return response.writeHead(304).end();
    const body = typeof content === 'string' ? Buffer.from(content) : content;
    response.writeHead(200, {
      etag,
      'content-length': body.length,
      ...(path.endsWith('.json') && { 'content-type': 'application/json' }),
    });
    if (!fault) return response.end(body);
    response.write(body.subarray(0, body.length >> 1), () => fault === 'cut' && response.destroy());
  }, tls);
  return { ...server, files, fail: (ending, fault, times = Infinity) => void faults.unshift({ ending, fault, times }) };
}
