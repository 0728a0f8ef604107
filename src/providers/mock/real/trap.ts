import { createServer, type IncomingMessage } from 'node:http';
import type { Server, Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Json, JsonObject } from '../../../support/json.js';

/**
 * Serves as a provider's proxy and as its every endpoint. It gives the profile's `answers`, and refuses all else with
 * a status that no client retries.
 */
export function serveTrap(listener: Server, answers: JsonObject, onRefusal: () => void): void {
  const refuse = (socket: Duplex): void => {
    onRefusal();
    socket.end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n');
  };
  const server = createServer((request, response) => {
    const answer = findAnswer(answers, request);
    if (answer === undefined) {
      onRefusal();
      response.writeHead(400).end();
      return;
    }
    // Read the whole request first. A client that has its answer may hang up midway, which would count as a refusal.
    request.resume().once('end', () => {
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
    });
  })
    .on('connect', (_, socket) => refuse(socket))
    .on('clientError', (_, socket) => (socket.writable ? refuse(socket) : socket.destroy()));
  listener.unref().on('connection', (socket: Socket) => {
    // The provider may be killed at any point.
    socket.on('error', () => {});
    server.emit('connection', socket);
  });
}

/** AWS's JSON services take every call at one path, and name the call in a header. */
function findAnswer(answers: JsonObject, { url = '', headers }: IncomingMessage): Json | undefined {
  const [path = ''] = url.split('?');
  const segments = path.split('/');
  const fitsPath = (key: string): boolean => {
    const wanted = key.split('/');
    return wanted.length === segments.length && wanted.every((one, index) => one === '*' || one === segments[index]);
  };
  const keys = Object.keys(answers);
  const key = keys.find((some) => some === headers['x-amz-target'] || some === path) ?? keys.find(fitsPath);
  return key === undefined ? undefined : answers[key];
}

/** A sandbox has a loopback of its own, so this opens the trap's port inside, hands it out, and starts the provider. */
export function listenInside(port: number, file: string): { readonly file: string; readonly args: string[] } {
  const script = `const server = require('net').createServer();
    server.listen(${port}, '127.0.0.1', () => process.send('trap', server, () => process.exit()));`;
  const line = '"$0" -e "$1" && unset NODE_CHANNEL_FD && exec "$2"';
  return { file: '/bin/sh', args: ['-c', line, process.execPath, script, file] };
}
