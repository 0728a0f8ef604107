import { spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { cpus } from 'node:os';

export interface Sample {
  readonly wallSeconds: number;
  /** Of the whole machine, less the benchmark's own: the time spent in a sandbox reaches no parent. */
  readonly cpuSeconds: number;
  /** Of a command that was started with `REPORT_CPU`, without its children. */
  readonly ownCpuSeconds: number;
  /** Of the command and the children that it waited for, outside a sandbox. */
  readonly treeCpuSeconds: number;
  /** The `plan` commands that a command with `REPORT_CPU` started. */
  readonly plans: number;
  /** Resident memory of the whole process tree, and of the command's own process. 0 when too brief to sample. */
  readonly treeMegabytes: number;
  readonly ownMegabytes: number;
}

export interface Invocation {
  readonly words: readonly string[];
  readonly cwd: string;
  /** Those that it may exit with, if not just 0. */
  readonly exitCodes?: readonly number[];
  readonly env?: Readonly<Record<string, string>>;
}

const SAMPLE_MS = 100;
/** The unit of the times in /proc. */
const TICKS_A_SECOND = 100;
const REPORTER = `
  import { subscribe } from 'node:diagnostics_channel';
  let plans = 0;
  subscribe('child_process', ({ process: child }) => child.on('spawn', () => (plans += child.spawnargs.includes('plan'))));
  process.on('exit', () => {
    const { user, system } = process.cpuUsage();
    process.stderr.write('plans=' + plans + ' cpu=' + (user + system));
  });`;
/** A flag for Node. */
export const REPORT_CPU = `--import=data:text/javascript,${encodeURIComponent(REPORTER)}`;

/** Runs a command to its end, and rejects unless it exits as expected. Linux only, as memory is read from /proc. */
export function measure({ words, cwd, env, exitCodes = [0] }: Invocation): Promise<Sample> {
  return new Promise((resolve, reject) => {
    const [program = '', ...args] = words;
    const started = performance.now();
    const busy = busySeconds();
    const ofChildren = childrenCpuSeconds();
    const child = spawn(program, args, { cwd, env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
    let [output, treeMegabytes, ownMegabytes] = ['', 0, 0];
    child.stdout.resume();
    child.stderr.on('data', (chunk: Buffer) => (output = (output + chunk).slice(-4000)));
    const sampler = setInterval(() => {
      const own = child.pid ?? 0;
      ownMegabytes = Math.max(ownMegabytes, megabytesOf(own, 'VmHWM'));
      treeMegabytes = Math.max(
        treeMegabytes,
        treeOf(own).reduce((sum, pid) => sum + megabytesOf(pid, 'VmRSS'), 0),
      );
    }, SAMPLE_MS);
    child.on('error', reject).on('close', (code) => {
      clearInterval(sampler);
      const cpuSeconds = busySeconds() - busy;
      const ownCpuSeconds = Number(/cpu=(\d+)$/.exec(output)?.[1]) / 1e6;
      if (code !== null && exitCodes.includes(code))
        resolve({
          wallSeconds: (performance.now() - started) / 1000,
          cpuSeconds,
          ownCpuSeconds,
          treeCpuSeconds: childrenCpuSeconds() - ofChildren,
          plans: Number(/plans=(\d+) cpu=\d+$/.exec(output)?.[1]),
          treeMegabytes,
          ownMegabytes,
        });
      else reject(new Error(`${words.join(' ')} exited ${code}:\n${output}`));
    });
  });
}

/** Of our children that have ended. After the name, the fields 14 and 15 are their user and system time. */
function childrenCpuSeconds(): number {
  const fields = readFileSync('/proc/self/stat', 'utf8')
    .replace(/^.*\) /, '')
    .split(' ');
  return (Number(fields[13]) + Number(fields[14])) / TICKS_A_SECOND;
}

function busySeconds(): number {
  const { user, system } = process.cpuUsage();
  const machine = cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys + times.irq, 0);
  return machine / 1e3 - (user + system) / 1e6;
}

export function medianOf(samples: readonly Sample[]): Sample {
  const median = (key: keyof Sample): number => {
    const sorted = samples.map((sample) => sample[key]).sort((a, b) => a - b);
    return ((sorted[(sorted.length - 1) >> 1] ?? 0) + (sorted[sorted.length >> 1] ?? 0)) / 2;
  };
  return {
    wallSeconds: median('wallSeconds'),
    cpuSeconds: median('cpuSeconds'),
    ownCpuSeconds: median('ownCpuSeconds'),
    treeCpuSeconds: median('treeCpuSeconds'),
    plans: median('plans'),
    treeMegabytes: median('treeMegabytes'),
    ownMegabytes: median('ownMegabytes'),
  };
}

/** A process may end between two reads. */
function unlessGone<Value>(read: () => Value, fallback: Value): Value {
  try {
    return read();
  } catch {
    return fallback;
  }
}

function childrenOf(pid: number): number[] {
  const ofTask = (task: string): string[] =>
    unlessGone(() => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8'), '').match(/\d+/g) ?? [];
  return unlessGone(() => readdirSync(`/proc/${pid}/task`), [])
    .flatMap(ofTask)
    .map(Number);
}

function treeOf(pid: number): number[] {
  return [pid, ...childrenOf(pid).flatMap(treeOf)];
}

function megabytesOf(pid: number, field: string): number {
  const status = unlessGone(() => readFileSync(`/proc/${pid}/status`, 'utf8'), '');
  return (Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1] ?? 0) * 1024) / 1e6;
}
