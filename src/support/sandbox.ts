import { existsSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { findOnPath } from './disk.js';
import type { Environment } from './environment.js';
import { messageOf } from './errors.js';
import { isInside } from './paths.js';
import { runProcess } from './process.js';

export const SANDBOX_MODES = ['auto', 'require', 'off'] as const;

export type SandboxMode = (typeof SANDBOX_MODES)[number];

/** bubblewrap, on a machine that lets it work. */
export interface Sandbox {
  readonly program: string;
  /** The user's home, which HOME and the system may each put somewhere else. */
  readonly homes: readonly string[];
}

/**
 * What a process may do. It can also read the rest of the machine, except the user's home and the folders that hold
 * sockets.
 */
export interface Confinement extends Sandbox {
  readonly readable: readonly string[];
  readonly writable: readonly string[];
  readonly network: boolean;
}

interface Mount {
  readonly flag: '--tmpfs' | '--ro-bind-try' | '--bind';
  readonly path: string;
}

/** Without a process list of its own, it could read our environment and our view of the files in /proc. */
const ISOLATION = '--unshare-all --cap-drop ALL --die-with-parent --ro-bind / / --dev /dev --proc /proc'.split(' ');

/** Tries bubblewrap once. Returns the reason if there can be no sandbox. */
export async function findSandbox(env: Environment, signal: AbortSignal): Promise<Sandbox | string> {
  const [file] = findOnPath('bwrap', env);
  if (file === undefined) return 'bubblewrap (bwrap) is not on PATH';
  const sandbox = { program: realpathSync(file), homes: realPaths([env.HOME || homedir(), homedir()]) };
  const wrapper = confine({ ...sandbox, readable: [], writable: [], network: false });
  return runProcess(
    { file: '/bin/sh', args: ['-c', ':'], cwd: '/', env: {}, wrapper },
    { timeoutMs: 60_000, signal },
  ).then(
    ({ exitCode, stderr }) => (exitCode === 0 ? sandbox : stderr.trim() || 'bubblewrap does not start'),
    (error: unknown) => (signal.aborted ? Promise.reject(error) : messageOf(error)),
  );
}

/** The bubblewrap arguments to put before a command. */
export function confine(confinement: Confinement): string[] {
  const mounts = mountsOf(confinement, hiddenBy(confinement)).flatMap(({ flag, path }) =>
    flag === '--tmpfs' ? [flag, path] : [flag, path, path],
  );
  return [confinement.program, ...ISOLATION, ...(confinement.network ? ['--share-net'] : []), ...mounts, '--'];
}

/** Returns a function that tells whether the sandbox hides a real path, given that it hides `folders`. */
export function hiderOf(confinement: Confinement, folders = hiddenBy(confinement)): (path: string) => boolean {
  const mounts = mountsOf(confinement, folders);
  return (path) => isHidden(mounts, path);
}

/** Where the paths that exist really lie. The root is left out, as it can be neither hidden nor shown. */
export function realPaths(paths: readonly string[]): string[] {
  const real = paths.filter(existsSync).map((path) => realpathSync.native(path));
  return [...new Set(real)].filter((path) => path !== '/');
}

/** On many systems, names are looked up through /run. */
function hiddenBy({ homes, network }: Confinement): readonly string[] {
  return realPaths([...homes, '/tmp', '/var/tmp', tmpdir(), ...(network ? [] : ['/run'])]);
}

/** Outer folders first, so that the innermost mount decides. */
function mountsOf({ readable, writable }: Confinement, hidden: readonly string[]): Mount[] {
  const wanted: Mount[] = [
    ...hidden.map((path): Mount => ({ flag: '--tmpfs', path })),
    ...[...realPaths(readable), ...readable].map((path): Mount => ({ flag: '--ro-bind-try', path })),
    ...writable.map((path): Mount => ({ flag: '--bind', path })),
  ];
  const mounts: Mount[] = [];
  for (const mount of wanted.sort((a, b) => a.path.length - b.path.length))
    if (mount.flag !== '--ro-bind-try' || isHidden(mounts, mount.path)) mounts.push(mount);
  return mounts;
}

function isHidden(mounts: readonly Mount[], path: string): boolean {
  return mounts.findLast((mount) => isInside(mount.path, path))?.flag === '--tmpfs';
}
