import {
  createSecureServer,
  createServer,
  type IncomingHttpHeaders,
  type ServerHttp2Session,
  type ServerHttp2Stream,
} from 'node:http2';
import type { Server } from 'node:net';
import { messageOf } from '../../../support/errors.js';
import type { OnFault } from '../session.js';
import type { Certificate } from './certificate.js';
import { frame, SESSION_OPTIONS, unframe } from './framing.js';

/** Answers one unary call, named without its service. */
export type Service = (method: string, request: Uint8Array) => Promise<Uint8Array>;

/** go-plugin opens these streams at once and does without them. They never end, so they cannot be read first. */
const OPTIONAL_STREAMS = /^\/plugin\.(GRPCBroker|GRPCStdio)\//;
const HEADERS = { ':status': 200, 'content-type': 'application/grpc' };
const UNIMPLEMENTED = 12;
const INTERNAL = 13;

/** Each instance of a provider has a connection of its own. */
export function createGrpcServer(createService: () => Service, onFault: OnFault, tls: Certificate | undefined): Server {
  const server = tls ? createSecureServer({ ...SESSION_OPTIONS, ...tls }) : createServer(SESSION_OPTIONS);
  server.on('session', (session: ServerHttp2Session) => {
    const service = createService();
    session.on('stream', (stream, headers) => serve(service, stream, headers));
  });

  function serve(service: Service, stream: ServerHttp2Stream, headers: IncomingHttpHeaders): void {
    // Terraform may be killed at any point of a call.
    stream.on('error', () => {});
    const path = headers[':path'] ?? '';
    if (OPTIONAL_STREAMS.test(path)) {
      refuse(stream, UNIMPLEMENTED, 'not served');
      return;
    }
    const chunks: Buffer[] = [];
    stream.on('data', (chunk: Buffer) => chunks.push(chunk));
    stream.once('end', async () => {
      const method = path.slice(path.lastIndexOf('/') + 1);
      const request = unframe(chunks);
      if (!request) return void stream.destroy();
      try {
        answer(stream, await service(method, request));
      } catch (error) {
        onFault(error, method);
        refuse(stream, INTERNAL, `tfmatrix's mock failed: ${messageOf(error)}`);
      }
    });
  }
  return server;
}

function answer(stream: ServerHttp2Stream, message: Uint8Array): void {
  if (stream.destroyed || stream.closed) return;
  stream.respond(HEADERS, { waitForTrailers: true });
  stream.once('wantTrailers', () => stream.sendTrailers({ 'grpc-status': 0 }));
  stream.end(frame(message));
}

function refuse(stream: ServerHttp2Stream, status: number, message: string): void {
  if (stream.destroyed || stream.closed || stream.headersSent) return;
  const text = encodeURIComponent(message.replace(/[^ -~]/g, '?').slice(0, 1000));
  stream.respond({ ...HEADERS, 'grpc-status': status, 'grpc-message': text }, { endStream: true });
  stream.resume();
}
