import { constants } from 'node:os';
import { basename } from 'node:path';
import type { Readable } from 'node:stream';
import type { ResultPromise } from 'execa';
import { messageOf, Trouble } from './errors.js';
import type { ProcessResult } from './process-result.js';
import { watchGroup } from './reaper.js';
import { needsRosetta } from './system.js';

export interface Command {
  readonly file: string;
  readonly args: readonly string[];
  readonly cwd?: string;
  /** The whole environment: nothing is inherited. */
  readonly env: Readonly<Record<string, string | undefined>>;
  /** A command that runs it, such as the sandbox's. */
  readonly wrapper?: readonly string[] | undefined;
  /** Gives it the channel on which a Node.js process sends sockets. */
  readonly ipc?: boolean;
}

export interface ProcessLimits {
  readonly timeoutMs: number;
  readonly signal?: AbortSignal | undefined;
  /** How much of each stream is kept: half from its start and half from its end. */
  readonly maxBytes?: number;
  readonly onOutput?: ((chunk: Buffer, stream: 'stdout' | 'stderr') => void) | undefined;
}

export interface RunningProcess {
  /** Resolves, and never rejects, once the process has ended and its output has been read. */
  readonly child: ResultPromise<{ stdin: 'ignore'; buffer: false; reject: false; ipc: boolean }>;
  /** Kills the process and everything that it started. */
  readonly kill: () => void;
}

const MAX_BYTES = 2 * 1024 * 1024;
const PIPE_GRACE_MS = 2000;
const COMMON = { extendEnv: false, buffer: false, reject: false, cleanup: false, forceKillAfterDelay: false } as const;

/**
 * Starts a process in a group of its own, which is killed when the process exits or when we do.
 * Rejects with the system's error when it cannot start.
 */
export async function startProcess(
  { file, args, cwd, env, wrapper = [], ipc = false }: Command,
  { timeoutMs: timeout, signal: cancelSignal }: Partial<Pick<ProcessLimits, 'timeoutMs' | 'signal'>> = {},
): Promise<RunningProcess> {
  const { execa } = await import('execa');
  cancelSignal?.throwIfAborted();
  const ending = { timeout, cancelSignal, killSignal: 'SIGKILL' } as const;
  const [program = file, ...words] = [...wrapper, file, ...args];
  const child = execa(program, words, { ...COMMON, ...ending, cwd, env, ipc, detached: true, stdin: 'ignore' });
  if (child.pid === undefined) {
    const { cause } = await child;
    if (!needsRosetta(cause)) throw cause;
    const fix = 'Install it with "softwareupdate --install-rosetta"';
    throw new Trouble('system', `${basename(file)} is built for Intel Macs, and needs Rosetta. ${fix}`, { cause });
  }
  const endGroup = watchGroup(child.pid);
  child.once('exit', () => {
    endGroup();
    // A grandchild that left the group could hold the pipes open for ever.
    const closePipes = (): void => child.stdio.forEach((stream) => void stream?.destroy());
    const timer = setTimeout(() => setImmediate(closePipes), PIPE_GRACE_MS);
    child.once('close', () => clearTimeout(timer));
  });
  return { child, kill: () => void child.kill() };
}

/** Runs a process to its end. Rejects only when it cannot start, or with the signal's reason on abort. */
export async function runProcess(command: Command, limits: ProcessLimits): Promise<ProcessResult> {
  const { child } = await startProcess(command, limits);
  const [stdout, stderr] = (['stdout', 'stderr'] as const).map((name) => {
    if (limits.onOutput) child[name].on('data', (chunk: Buffer) => limits.onOutput?.(chunk, name));
    return capture(child[name], limits.maxBytes ?? MAX_BYTES);
  }) as [() => string, () => string];
  const { exitCode = null, signal = null, timedOut } = await child;
  limits.signal?.throwIfAborted();
  // execa's clock runs on while the pipes of a process that has exited stay open.
  const result = { exitCode, signal, timedOut: timedOut && exitCode === null, stdout: stdout(), stderr: stderr() };
  return command.wrapper ? unwrap(result) : result;
}

/** bubblewrap exits 1 when it cannot start the command, and reports a signal as a shell would. */
function unwrap(result: ProcessResult): ProcessResult {
  if (result.exitCode === 1 && result.stderr.startsWith('bwrap: '))
    throw new Trouble('system', `the sandbox did not start (see --sandbox): ${result.stderr.trim()}`);
  const [signal] = Object.entries(constants.signals).find(([, number]) => 128 + number === result.exitCode) ?? [];
  return signal ? { ...result, exitCode: null, signal } : result;
}

/**
 * Runs a process on our terminal, and gives its exit code as a shell would.
 * The child stays in our process group, which is how Ctrl-C at the terminal reaches it.
 */
export async function runAttached(
  { file, args, cwd, env, wrapper = [] }: Command,
  signal: AbortSignal,
): Promise<number> {
  const { execa } = await import('execa');
  // An interactive shell ignores SIGTERM, and passes SIGHUP on to its jobs.
  const ending = { cancelSignal: signal, killSignal: 'SIGHUP' } as const;
  const [program = file, ...words] = [...wrapper, file, ...args];
  const result = await execa(program, words, { ...COMMON, ...ending, cwd, env, stdio: 'inherit' });
  if (result.signal) return 128 + constants.signals[result.signal];
  if (result.exitCode === undefined) throw new Trouble('system', `cannot start ${file}: ${messageOf(result.cause)}`);
  return result.exitCode;
}

/** Whether the middle of a stream was left out, as it was longer than `maxBytes`. */
export function isCut(output: string): boolean {
  return /\n\[\d+ bytes left out\]\n/.test(output);
}

/** Keeps the start and the end of a stream. The function that it returns gives the text so far. */
function capture(stream: Readable, maxBytes: number): () => string {
  const head: Buffer[] = [];
  const tail: Buffer[] = [];
  let headBytes = 0;
  let tailBytes = 0;
  let dropped = 0;
  stream.on('data', (chunk: Buffer) => {
    if (headBytes < maxBytes / 2) {
      head.push(chunk);
      headBytes += chunk.length;
      return;
    }
    tail.push(chunk);
    tailBytes += chunk.length;
    while (tailBytes > maxBytes / 2 && tail.length > 1) {
      const length = tail.shift()?.length ?? 0;
      tailBytes -= length;
      dropped += length;
    }
  });
  return () =>
    Buffer.concat([...head, Buffer.from(dropped > 0 ? `\n[${dropped} bytes left out]\n` : ''), ...tail]).toString();
}
