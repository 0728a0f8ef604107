import { closeSync, constants, mkdtempSync, openSync, writeSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Trouble } from '../../../support/errors.js';
import { runProcess } from '../../../support/process.js';
import type { HostContext } from '../real/process-pool.js';
import { listen, type Served, stubAt, type Wiring } from '../session.js';
import { createCertificate, handshakeFormOf } from './certificate.js';

export type StubHub = (cell: Served) => Wiring;

const SYSTEM_PATH = '/usr/bin:/bin';

/**
 * Terraform wants a process that prints a handshake, stays while it is used and exits when it is shut down (or else
 * it waits 2 s). The stub reports to us on one FIFO, then copies another to its output until we close that.
 */
function scriptFor(index: number): string {
  return `#!/bin/sh
PATH="${SYSTEM_PATH}:$PATH"
f="$TFMATRIX_STUB_CELL/$$.f"
rm -f "$f"
mkfifo "$f" && echo "$$ $TFMATRIX_STUB_SESSION ${index} \${PLUGIN_CLIENT_CERT:+tls}" 1<>"$TFMATRIX_STUB_DIR/control" && exec cat "$f"
`;
}

/** For releases that cannot reattach. Each launch gets a socket of its own, whose closing tells which stub to end. */
export async function createStubHub({ scratchDir, timeoutMs, signal, closed }: HostContext): Promise<StubHub> {
  const dir = mkdtempSync(join(scratchDir, 'g'));
  const control = join(dir, 'control');
  const command = { file: 'mkfifo', args: [control], env: { PATH: `${SYSTEM_PATH}:${process.env.PATH}` } };
  const [made, certificate] = await Promise.all([runProcess(command, { timeoutMs, signal }), createCertificate()]);
  if (made.exitCode !== 0) throw new Trouble('system', `Cannot make a FIFO in ${dir}: ${made.stderr.trim()}`);
  closed.throwIfAborted();
  const cells = new Map<string, Served>();
  let count = 0;

  async function launch(line: string): Promise<void> {
    const [pid, id = '', index, tls] = line.split(' ');
    const cell = cells.get(id);
    const mock = cell?.mocks[Number(index)];
    if (!cell || !mock) return;
    const ending = new AbortController();
    const end = (): void => ending.abort();
    try {
      // Opening both ends never blocks, whether or not the stub is still there.
      const output = openSync(join(cell.dir, `${Number(pid)}.f`), constants.O_RDWR);
      ending.signal.addEventListener('abort', () => closeSync(output));
      cell.ended.addEventListener('abort', end);
      const socket = join(cell.dir, String(++count));
      const server = mock.createServer(mock.onFault, tls ? certificate : undefined);
      server.on('connection', (connection) => connection.once('close', end));
      await listen(server, socket, ending.signal, mock.onFault);
      const handshake = `1|${mock.protocol}|unix|${socket}|grpc|${tls ? handshakeFormOf(certificate) : ''}\n`;
      if (!ending.signal.aborted) writeSync(output, handshake);
    } catch (error) {
      mock.onFault(error);
      end();
    }
  }

  const input = new Socket({ fd: openSync(control, constants.O_RDWR | constants.O_NONBLOCK), writable: false });
  closed.addEventListener('abort', () => input.destroy());
  createInterface({ input })
    .on('line', launch)
    .on('error', (error) => {
      for (const { mocks } of cells.values()) mocks[0]?.onFault(error);
    });

  return (cell) => {
    const id = String(++count);
    cells.set(id, cell);
    cell.ended.addEventListener('abort', () => cells.delete(id));
    const endpoints = cell.mocks.map((_, index) => stubAt(join(dir, `stub${index}`), scriptFor(index)));
    return { endpoints, env: { TFMATRIX_STUB_DIR: dir, TFMATRIX_STUB_CELL: cell.dir, TFMATRIX_STUB_SESSION: id } };
  };
}
