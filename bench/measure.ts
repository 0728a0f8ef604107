import { spawn } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';

export interface Sample {
  readonly wallSeconds: number;
  /** Of the whole machine, less the benchmark's own: the time spent in a sandbox reaches no parent. */
  readonly cpuSeconds: number;
  /** Of Node.js alone. */
  readonly ownCpuSeconds: number;
  /** Of the command and the children that it waited for, outside a sandbox. */
  readonly treeCpuSeconds: number;
  /** The processes that Node.js started, and of those the `init` commands, one for each run, and the `plan` commands. */
  readonly processes: number;
  readonly runs: number;
  readonly plans: number;
  /** What the whole machine received, except over loopback. */
  readonly downloadedMegabytes: number;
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
/** Every Node.js process of a command notes its own CPU time, and the arguments of each process that it started. */
const REPORTER = `
  import { subscribe } from 'node:diagnostics_channel';
  import { appendFileSync } from 'node:fs';
  const started = [];
  subscribe('child_process', ({ process: child }) => child.on('spawn', () => started.push(child.spawnargs)));
  process.on('exit', () => {
    const { user, system } = process.cpuUsage();
    appendFileSync(process.env.BENCH_TRACE, JSON.stringify({ cpu: (user + system) / 1e6, started }) + '\\n');
  });`;
const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(REPORTER)}`;
const TRACE_FILE = join(tmpdir(), `tfm-bench-trace-${process.pid}`);

/** Runs a command to its end, and rejects unless it exits as expected. Linux only, as memory is read from /proc. */
export function measure({ words, cwd, env, exitCodes = [0] }: Invocation): Promise<Sample> {
  return new Promise((resolve, reject) => {
    const [program = '', ...args] = words;
    const started = performance.now();
    const busy = busySeconds();
    const ofChildren = childrenCpuSeconds();
    const received = receivedMegabytes();
    writeFileSync(TRACE_FILE, '');
    const child = spawn(program, args, {
      cwd,
      env: { ...process.env, NODE_OPTIONS, BENCH_TRACE: TRACE_FILE, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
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
      const trace = takeTrace();
      if (code !== null && exitCodes.includes(code))
        resolve({
          wallSeconds: (performance.now() - started) / 1000,
          cpuSeconds,
          ...trace,
          downloadedMegabytes: receivedMegabytes() - received,
          treeCpuSeconds: childrenCpuSeconds() - ofChildren,
          treeMegabytes,
          ownMegabytes,
        });
      else reject(new Error(`${words.join(' ')} exited ${code}:\n${output}`));
    });
  });
}

function takeTrace(): Pick<Sample, 'ownCpuSeconds' | 'processes' | 'runs' | 'plans'> {
  const lines = readFileSync(TRACE_FILE, 'utf8').split('\n').slice(0, -1);
  rmSync(TRACE_FILE);
  const notes = lines.map((line) => JSON.parse(line) as { cpu: number; started: string[][] });
  const started = notes.flatMap((note) => note.started);
  // git has an `init` too, but no such flag.
  const count = (command: string): number =>
    started.filter((words) => words.includes(command) && words.includes('-input=false')).length;
  const ownCpuSeconds = notes.reduce((sum, { cpu }) => sum + cpu, 0);
  return { ownCpuSeconds, processes: started.length, runs: count('init'), plans: count('plan') };
}

function receivedMegabytes(): number {
  const devices = [...readFileSync('/proc/net/dev', 'utf8').matchAll(/(\S+):\s*(\d+)/g)];
  return devices.reduce((sum, [, name, bytes]) => sum + (name === 'lo' ? 0 : Number(bytes)), 0) / 1e6;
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
  const keys = Object.keys(samples[0] ?? {}) as (keyof Sample)[];
  return Object.fromEntries(keys.map((key) => [key, median(key)])) as Record<keyof Sample, number>;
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
