import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname } from 'node:path';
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
  /** The programs and libraries that Terraform, a provider, a shell and Node.js need to start. */
  readonly system: readonly string[];
  /** The user's home and the temporary folders. */
  readonly shared: readonly string[];
}

/** What a process may do. It sees the system and the paths that are listed here, and nothing else. */
export interface Confinement extends Sandbox {
  readonly readable: readonly string[];
  readonly writable: readonly string[];
  /** Folders inside the readable ones that look empty. */
  readonly hidden: readonly string[];
  /**
   * For a provider that the user set to `real`. It may start any program, so it also sees the rest of the machine, but
   * for the shared folders. That is no sandbox, and no report calls it one.
   */
  readonly network: boolean;
}

interface Mount {
  readonly flag: '--tmpfs' | '--ro-bind-try' | '--bind';
  readonly path: string;
}

const ISOLATION = ['--unshare-all', '--cap-drop', 'ALL', '--die-with-parent'];
/** Without a process list of its own, it could read our environment and our view of the files in /proc. */
const OWN_DEVICES = ['--dev', '/dev', '--proc', '/proc'];

/** Not the whole of /usr, since container images keep applications in /usr/src and settings in /usr/local. */
const SYSTEM = [
  ...['/bin', '/lib', '/lib64'].flatMap((dir) => [dir, `/usr${dir}`]),
  '/etc/ld.so.cache',
  // Providers check the names of time zones against these.
  '/usr/share/zoneinfo',
  '/nix/store',
];

/** Tries bubblewrap once. Returns the reason if there can be no sandbox. */
export async function findSandbox(env: Environment, signal: AbortSignal): Promise<Sandbox | string> {
  const [file] = findOnPath('bwrap', env);
  if (file === undefined) return 'bubblewrap (bwrap) is not on PATH';
  const shared = sharedFolders(env);
  const system = [...SYSTEM, ...findLibrariesOfNode(shared)].filter(existsSync);
  const sandbox = { program: realpathSync(file), system, shared };
  const wrapper = confine({ ...sandbox, readable: [], writable: [], hidden: [], network: false });
  return runProcess(
    { file: '/bin/sh', args: ['-c', ':'], cwd: '/', env: {}, wrapper },
    { timeoutMs: 60_000, signal },
  ).then(
    ({ exitCode, stderr }) => (exitCode === 0 ? sandbox : stderr.trim() || 'bubblewrap does not start'),
    (error: unknown) => (signal.aborted ? Promise.reject(error) : messageOf(error)),
  );
}

/** The folders in which a user keeps unrelated things side by side. HOME and the system may each name another home. */
export function sharedFolders(env: Environment): string[] {
  return realPaths([env.HOME || homedir(), homedir(), '/tmp', '/var/tmp', tmpdir()]);
}

/** The bubblewrap arguments to put before a command. */
export function confine(confinement: Confinement): string[] {
  const mounts = mountsOf(confinement).flatMap(({ flag, path }) =>
    flag === '--tmpfs' ? [flag, path] : [flag, path, path],
  );
  const machine = confinement.network ? ['--share-net', '--ro-bind', '/', '/'] : ['--dir', '/tmp'];
  return [confinement.program, ...ISOLATION, ...machine, ...OWN_DEVICES, ...mounts, '--'];
}

/** Returns a function that tells whether the sandbox hides a real path. */
export function hiderOf(confinement: Confinement): (path: string) => boolean {
  const mounts = mountsOf(confinement);
  return (path) => isHidden(confinement, mounts, path);
}

/** Where the paths that exist really lie. The root is left out, as it can be neither hidden nor shown. */
export function realPaths(paths: readonly string[]): string[] {
  const real = paths.filter(existsSync).map((path) => realpathSync.native(path));
  return [...new Set(real)].filter((path) => path !== '/');
}

/** A Node.js from conda or Homebrew has libraries of its own, and links to them in the same folders. */
function findLibrariesOfNode(shared: readonly string[]): string[] {
  const loaded = readFileSync('/proc/self/maps', 'utf8').match(/\/.*\.so(\.\d+)*$/gm) ?? [];
  return [...new Set(loaded.map(dirname))].filter((dir) => !shared.some((some) => isInside(dir, some)));
}

/** Outer folders first, so that the innermost mount decides. A mount that would change nothing is left out. */
function mountsOf(confinement: Confinement): Mount[] {
  const { system, shared, readable, writable, hidden } = confinement;
  const wanted: Mount[] = [
    ...[...shared, ...hidden].map((path): Mount => ({ flag: '--tmpfs', path })),
    ...[...system, ...realPaths(readable), ...readable].map((path): Mount => ({ flag: '--ro-bind-try', path })),
    ...writable.map((path): Mount => ({ flag: '--bind', path })),
  ];
  const mounts: Mount[] = [];
  for (const mount of wanted.sort((a, b) => a.path.length - b.path.length)) {
    const hides = mount.flag === '--tmpfs';
    if (mount.flag === '--bind' || hides !== isHidden(confinement, mounts, mount.path)) mounts.push(mount);
  }
  return mounts;
}

function isHidden({ network }: Confinement, mounts: readonly Mount[], path: string): boolean {
  const innermost = mounts.findLast((mount) => isInside(mount.path, path));
  return innermost ? innermost.flag === '--tmpfs' : !network;
}
