import { once, setMaxListeners } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import type { Server, Socket } from 'node:net';
import { join } from 'node:path';
import type { MisfitPart } from '../../model/record.js';
import { ifWritable } from '../../support/disk.js';
import { messageOf, Trouble } from '../../support/errors.js';
import { writeFileAtomic } from '../../support/files.js';
import type { AnswerLog } from './answer-log.js';
import type { AppliedObjects } from './applied-objects.js';
import type { HostContext } from './real/process-pool.js';
import type { MockEndpoint, MockSession, Protocol } from './types.js';

/** Terraform reports a failed call as if the module were at fault, so we record our own faults. */
export type OnFault = (error: unknown, method?: string) => void;

export interface Tls {
  readonly key: string;
  readonly cert: string;
}

/** One provider, ready to answer for one cell. */
export interface Mock extends Pick<MockSession, 'settle'> {
  readonly name: string;
  readonly protocol: Protocol;
  readonly sensitive: readonly (readonly [label: string, names: readonly string[]])[];
  readonly misfits: readonly MisfitPart[];
  readonly answerLog: AnswerLog;
  readonly objects: AppliedObjects;
  createServer(onFault: OnFault, tls?: Tls): Server;
  /** Ends the real providers that run in the cell. */
  end(): Promise<void>;
}

/** Nothing on the wire names the cell or the provider, so each mock of each cell has sockets of its own. */
export interface Served {
  /** For its sockets. */
  readonly dir: string;
  readonly mocks: readonly (Mock & { readonly onFault: OnFault })[];
  readonly ended: AbortSignal;
}

export type Wiring = Pick<MockSession, 'endpoints' | 'env'>;

/** macOS allows 103 bytes and Linux 107. Node silently truncates a longer path. */
const MAX_SOCKET_PATH = 103;

/** `wire` opens the sockets or stubs that Terraform connects to. The session ends with the host, if not before. */
export async function openSession(
  { scratchDir, closed }: HostContext,
  mocks: readonly Mock[],
  wire: (cell: Served) => Promise<Wiring>,
): Promise<MockSession> {
  // A socket opened during the shutdown would keep the process alive.
  closed.throwIfAborted();
  const dir = mkdtempSync(join(scratchDir, 's'));
  const faults = new Set<string>();
  const ending = new AbortController();
  setMaxListeners(0, ending.signal);
  async function close(): Promise<void> {
    ending.abort();
    ifWritable(() => rmSync(dir, { recursive: true, force: true }));
    await Promise.all(mocks.map((mock) => mock.end()));
  }
  closed.addEventListener('abort', close, { signal: ending.signal });
  const watched = mocks.map((mock) => {
    const onFault: OnFault = (error, method = 'a connection') =>
      faults.add(`The ${mock.name} mock failed in ${method}: ${messageOf(error)}`);
    return { ...mock, onFault };
  });
  try {
    const wiring = await wire({ dir, mocks: watched, ended: ending.signal });
    closed.throwIfAborted();
    return {
      ...wiring,
      folders: { readable: [scratchDir], writable: [dir] },
      sensitive: new Map(mocks.flatMap((mock) => mock.sensitive).filter(([, names]) => names.length > 0)),
      misfits: mocks.flatMap((mock) => mock.misfits),
      faults: () => [...faults],
      facts: () => mocks.map(({ answerLog, objects }) => ({ ...answerLog.facts(), ...objects.facts() })),
      settle: (hasFailed) => mocks.map((mock) => mock.settle(hasFailed)).includes(true),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Serves each mock on a socket that is named by its index. */
export function serveCell({ dir, mocks, ended }: Served): Promise<MockEndpoint[]> {
  const serving = mocks.map(async ({ createServer, onFault, protocol }, index): Promise<MockEndpoint> => {
    const socket = join(dir, String(index));
    await listen(createServer(onFault), socket, ended, onFault);
    return { kind: 'socket', socket, protocol };
  });
  return Promise.all(serving);
}

/** The signal ends the server and its connections. */
export async function listen(server: Server, path: string, signal: AbortSignal, onFault: OnFault): Promise<void> {
  if (Buffer.byteLength(path) > MAX_SOCKET_PATH) throw new Trouble('system', `${path} is too long for a socket.`);
  server.on('error', onFault).on('connection', (socket: Socket) => {
    const end = (): unknown => socket.destroy();
    signal.addEventListener('abort', end);
    socket.once('close', () => signal.removeEventListener('abort', end));
  });
  await once(server.listen({ path, signal }), 'listening', { signal });
}

/** A stub is the same for every cell, so it is written once. */
export function stubAt(path: string, script: string): MockEndpoint {
  if (!existsSync(path)) writeFileAtomic(path, script, 0o700);
  return { kind: 'stub', path };
}
