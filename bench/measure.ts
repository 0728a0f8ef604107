import { spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

export interface Sample {
  readonly wallSeconds: number;
  /** Of the command and every process that it waited for. */
  readonly cpuSeconds: number;
  /** Resident memory of the whole process tree, and of the command's own process. 0 when too brief to sample. */
  readonly treeMegabytes: number;
  readonly ownMegabytes: number;
}

export interface Invocation {
  readonly words: readonly string[];
  readonly cwd: string;
  readonly env?: Readonly<Record<string, string>>;
}

const SAMPLE_MS = 100;

/** Runs a command to its end, and rejects unless it exits 0. Linux only, as memory is read from /proc. */
export function measure({ words, cwd, env }: Invocation): Promise<Sample> {
  return new Promise((resolve, reject) => {
    const started = performance.now();
    const script = '"$@" >&2; code=$?; times; exit $code';
    const child = spawn('bash', ['-c', script, 'bash', ...words], {
      cwd,
      env: { ...process.env, ...env, LC_ALL: 'C' },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    let [times, output, treeMegabytes, ownMegabytes] = ['', '', 0, 0];
    child.stdout.on('data', (chunk: Buffer) => (times += chunk));
    child.stderr.on('data', (chunk: Buffer) => (output = (output + chunk).slice(-4000)));
    const sampler = setInterval(() => {
      const [own] = childrenOf(child.pid ?? 0);
      if (own === undefined) return;
      ownMegabytes = Math.max(ownMegabytes, megabytesOf(own, 'VmHWM'));
      treeMegabytes = Math.max(
        treeMegabytes,
        treeOf(own).reduce((sum, pid) => sum + megabytesOf(pid, 'VmRSS'), 0),
      );
    }, SAMPLE_MS);
    child.on('error', reject).on('close', (code) => {
      clearInterval(sampler);
      const cpuSeconds = [...times.matchAll(/(\d+)m([\d.]+)s/g)]
        .slice(2)
        .reduce((sum, [, minutes, seconds]) => sum + Number(minutes) * 60 + Number(seconds), 0);
      if (code === 0)
        resolve({ wallSeconds: (performance.now() - started) / 1000, cpuSeconds, treeMegabytes, ownMegabytes });
      else reject(new Error(`${words.join(' ')} exited ${code}:\n${output}`));
    });
  });
}

export function medianOf(samples: readonly Sample[]): Sample {
  const median = (key: keyof Sample): number => {
    const sorted = samples.map((sample) => sample[key]).sort((a, b) => a - b);
    return ((sorted[(sorted.length - 1) >> 1] ?? 0) + (sorted[sorted.length >> 1] ?? 0)) / 2;
  };
  return {
    wallSeconds: median('wallSeconds'),
    cpuSeconds: median('cpuSeconds'),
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
