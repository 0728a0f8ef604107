import { spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { cpus } from 'node:os';

export interface Sample {
  readonly wallSeconds: number;
  /** Of the whole machine, less the benchmark's own: the time spent in a sandbox reaches no parent. */
  readonly cpuSeconds: number;
  /** Of a command that was started with `REPORT_CPU`, without its children. */
  readonly ownCpuSeconds: number;
  /** Resident memory of the whole process tree, and of the command's own process. 0 when too brief to sample. */
  readonly treeMegabytes: number;
  readonly ownMegabytes: number;
}

export interface Invocation {
  readonly words: readonly string[];
  readonly cwd: string;
  /** The one that it must exit with, if not 0. */
  readonly exitCode?: number;
  readonly env?: Readonly<Record<string, string>>;
}

const SAMPLE_MS = 100;
/** A flag for Node. */
export const REPORT_CPU =
  "--import=data:text/javascript,process.on('exit',()=>{const{user,system}=process.cpuUsage();process.stderr.write('cpu='+(user+system))})";

/** Runs a command to its end, and rejects unless it exits as expected. Linux only, as memory is read from /proc. */
export function measure({ words, cwd, env, exitCode = 0 }: Invocation): Promise<Sample> {
  return new Promise((resolve, reject) => {
    const [program = '', ...args] = words;
    const started = performance.now();
    const busy = busySeconds();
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
      if (code === exitCode)
        resolve({
          wallSeconds: (performance.now() - started) / 1000,
          cpuSeconds,
          ownCpuSeconds,
          treeMegabytes,
          ownMegabytes,
        });
      else reject(new Error(`${words.join(' ')} exited ${code}:\n${output}`));
    });
  });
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
