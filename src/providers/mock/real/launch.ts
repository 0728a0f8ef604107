import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer, type NetConnectOpts, type Server } from 'node:net';
import { basename, join } from 'node:path';
import type { Profile } from '../../../config/matrix.js';
import type { Binary } from '../../../install/types.js';
import { ifWritable } from '../../../support/disk.js';
import { messageOf, Trouble } from '../../../support/errors.js';
import { isInside } from '../../../support/paths.js';
import { startProcess } from '../../../support/process.js';
import { confine, realPaths } from '../../../support/sandbox.js';
import { goEnvironment } from '../../../support/system.js';
import { withTrap } from '../../profiles/settings.js';
import type { CellPlace, MockHostOptions, Protocol } from '../types.js';
import { listenInside, serveTrap } from './trap.js';

export interface Launch extends Partial<Pick<Profile, 'env' | 'answers'>> {
  readonly binary: Binary;
  /** For a provider that reads the files of one cell. */
  readonly cell?: CellPlace | undefined;
}

/** A real provider that is running. */
export interface LaunchedProvider {
  /** What it chose. A provider that speaks none of the offered protocols names one of its own. */
  readonly protocol: number;
  /** For `net.connect`. */
  readonly address: NetConnectOpts;
  /** The loopback server that is its proxy, which fires `refusal` for each attempt to use the network. */
  readonly trap: { readonly address: string; readonly events: EventTarget };
  /** Resolves, with the reason, once the process has gone. */
  readonly ended: Promise<string>;
  /** The first line of its panic, if it had one. */
  readonly panic: () => string | undefined;
  readonly kill: () => void;
}

const HANDSHAKE = /^1\|(\d+)\|(unix|tcp)\|([^|\n]+)[^\n]*\n/m;
const KEPT_OUTPUT = 16_384;

/** It has no PATH, so that it finds no `az`, `gh` or `gcloud` to sign in with. */
const ENVIRONMENT = {
  CHECKPOINT_DISABLE: '1',
  TF_PLUGIN_MAGIC_COOKIE: 'd602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2',
  PLUGIN_MIN_PORT: '10000',
  PLUGIN_MAX_PORT: '25000',
  // Providers log every call in full unless told not to, whether or not anyone reads it.
  TF_LOG_SDK: 'off',
  TF_LOG_SDK_PROTO: 'off',
  TF_LOG_SDK_FRAMEWORK: 'off',
  TF_LOG_SDK_HELPER_SCHEMA: 'off',
  TF_LOG_SDK_MUX: 'off',
};
/** The clouds' libraries bypass any proxy to reach a metadata server, Google's as soon as they are loaded. */
const NO_NETWORK = {
  HTTP_PROXY: 'http://{trap}',
  HTTPS_PROXY: 'http://{trap}',
  GCE_METADATA_HOST: '{trap}',
  AWS_EC2_METADATA_DISABLED: 'true',
};

/** Starts a provider as Terraform would, but with nothing of the caller's environment. Rejects with `Trouble`. */
export async function launchProvider(
  { binary, cell, env: own, answers = {} }: Launch,
  protocols: readonly Protocol[],
  { scratchDir, timeoutMs, signal, sandbox }: MockHostOptions,
): Promise<LaunchedProvider> {
  signal.throwIfAborted();
  const dir = mkdtempSync(join(scratchDir, 'p'));
  const listeners = [createServer().listen(0, '127.0.0.1')];
  await once(listeners[0] as Server, 'listening');
  const { port } = (listeners[0] as Server).address() as AddressInfo;
  const trap = { address: `127.0.0.1:${port}`, events: new EventTarget() };
  const serve = (listener: Server): void =>
    serveTrap(listener, answers, () => trap.events.dispatchEvent(new Event('refusal')));
  listeners.forEach(serve);
  const cleanUp = (): void => {
    for (const listener of listeners) listener.close();
    // What cannot be removed now goes with the scratch folder.
    ifWritable(() => rmSync(dir, { recursive: true, force: true }));
  };

  const env = {
    ...withTrap({ ...ENVIRONMENT, ...goEnvironment(), ...own, ...NO_NETWORK }, trap.address),
    HOME: cell?.home ?? dir,
    TMPDIR: dir,
    PLUGIN_PROTOCOL_VERSIONS: protocols.join(','),
  };
  const { readable = [], writable = [], hidden = [] } = cell?.confinement ?? {};
  const program = sandbox
    ? {
        ...listenInside(port, binary.path),
        ipc: true,
        wrapper: confine({
          ...sandbox,
          readable: [...readable, binary.path, process.execPath],
          writable: [...writable, dir],
          hidden,
          network: false,
        }),
      }
    : { file: binary.path, args: [] };
  const failure = (code: 'mock-fault' | 'timeout', why: string): unknown =>
    signal.aborted ? signal.reason : new Trouble(code, `The provider ${basename(binary.path)} did not start: ${why}`);
  const { child, kill } = await startProcess({ ...program, cwd: cell?.cwd ?? dir, env }, { signal }).catch(
    (error: unknown) => {
      cleanUp();
      throw error instanceof Trouble ? error : failure('mock-fault', messageOf(error));
    },
  );
  child.once('message', (_, listener: Server) => {
    listeners.push(listener);
    serve(listener);
  });
  let stdout = '';
  let stderr = '';
  let panic: string | undefined;
  child.stderr.on('data', (chunk: Buffer) => {
    stderr = (stderr + chunk.toString()).slice(-KEPT_OUTPUT);
    panic ??= /^(panic|fatal error): .*/m.exec(stderr)?.[0];
  });
  const ended = child.then(({ exitCode, signal: killedBy }) => {
    cleanUp();
    const lastOutput = panic ?? stderr.trim().split('\n').at(-1)?.slice(0, 300);
    return `it ended with ${killedBy ?? `exit code ${exitCode}`}${lastOutput ? ` (${lastOutput})` : ''}`;
  });
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      reject(failure('timeout', `no handshake within ${timeoutMs / 1000} s`));
      kill();
    }, timeoutMs);
    ended.then((why) => {
      clearTimeout(timer);
      reject(failure('mock-fault', why));
    });
    child.stdout.on('data', (chunk: Buffer) => {
      stdout = (stdout + chunk.toString()).slice(-KEPT_OUTPUT);
      const [, protocol, network, place = ''] = HANDSHAKE.exec(stdout) ?? [];
      if (protocol === undefined) return;
      clearTimeout(timer);
      // We connect from outside the sandbox, so a provider in one may name no socket but its own.
      if (sandbox && (network !== 'unix' || !realPaths([place]).some((real) => isInside(realpathSync(dir), real)))) {
        reject(failure('mock-fault', 'it listens outside its own folder'));
        kill();
        return;
      }
      const address =
        network === 'unix' ? { path: place } : { host: '127.0.0.1', port: Number(place.split(':').at(-1)) };
      resolve({ protocol: Number(protocol), address, trap, ended, panic: () => panic, kill });
    });
  });
}
