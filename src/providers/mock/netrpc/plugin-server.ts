import { createServer, type Server, type Socket } from 'node:net';
import { type StreamReader, type StreamWriter, YamuxSession } from '../../../support/wire/yamux.js';
import type { OnFault } from '../session.js';
import { type Handler, serveRpc } from './rpc.js';

/** Terraform opens a control stream, then one each for the plugin's stdout and stderr, then one for each instance. */
export const FIXED_STREAMS = 3;
/** An instance's stream starts with the number that `Dispense` gave, which the plugin echoes. */
export const INSTANCE_ID_BYTES = 4;

/** Plays a protocol 4 plugin on each connection. */
export function createPluginServer(createHandler: () => Handler, onFault: OnFault): Server {
  const watched =
    (handle: Handler): Handler =>
    (method, argument) =>
      handle(method, argument).catch((error: unknown) => {
        onFault(error, method);
        throw error;
      });
  return createServer((socket) => servePlugin(socket, () => watched(createHandler()), onFault));
}

function servePlugin(socket: Socket, createHandler: () => Handler, onFault: OnFault): void {
  let streams = 0;
  let instances = 0;
  const giveUp = (error: unknown): void => {
    onFault(error);
    socket.destroy();
  };
  const control: Handler = async (method) => {
    if (method === 'Dispenser.Dispense') return ['uint', ++instances];
    if (method === 'Control.Ping') return [{ struct: {} }, {}];
    // Terraform waits 250 ms for a plugin that agrees to quit. One that refuses is killed at once, without a word.
    throw new Error(`${method} is refused`);
  };
  multiplex(socket, giveUp, (write) => {
    streams += 1;
    if (streams === 1) return serveRpc(write, control, giveUp);
    return streams <= FIXED_STREAMS ? () => {} : afterInstanceId(serveRpc(write, createHandler(), giveUp), write);
  });
}

/** Runs yamux on a connection. `onBadData` must end the connection. */
export function multiplex(
  socket: Socket,
  onBadData: (error: unknown) => void,
  accept?: (write: StreamWriter) => StreamReader,
): YamuxSession {
  const session = new YamuxSession((frame) => socket.write(frame), accept);
  socket.on('data', (chunk: Buffer) => {
    try {
      session.receive(chunk);
    } catch (error) {
      onBadData(error);
    }
  });
  // A reset means that the peer has gone, which is for its own exit status to explain.
  socket.on('error', () => {});
  return session;
}

/** Hands a stream's first bytes, the instance's id, to `onId` and the rest to `read`. */
export function afterInstanceId(read: StreamReader, onId?: StreamWriter): StreamReader {
  let missing = INSTANCE_ID_BYTES;
  return (data) => {
    const id = data.subarray(0, missing);
    missing -= id.length;
    if (id.length > 0) onId?.(id);
    read(data.subarray(id.length));
  };
}
