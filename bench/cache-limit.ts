import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { listCache, listCells, run, type SessionOptions } from 'tfmatrix';
import { judgeAtMost, printTable } from './table.js';

interface Night {
  readonly cells: number;
  readonly passed: number;
  /** The cells that were not cached. */
  readonly jobs: number;
  readonly downloads: number;
  readonly downloadedBytes: number;
}

const VERSIONS = 40;
const LIMIT_BYTES = 3e9;
const SAMPLE_MS = 200;
const MODULE = 'resource "aws_sqs_queue" "a" {\n  name = "a"\n}\n';

/**
 * Runs a module on the newest aws providers of conda-forge from an empty cache, then once more. In use are the downloads
 * under way, what a process runs, and a provider whose cell has not ended. Linux only.
 */
export async function measureCacheLimit(): Promise<void> {
  const top = mkdtempSync(join(tmpdir(), 'tfmatrix-bench-'));
  const cwd = join(top, 'module');
  const cacheDir = join(top, 'cache');
  const packages = join(top, 'packages');
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'main.tf'), MODULE);
  const options: SessionOptions = {
    cwd,
    dirs: ['.'],
    cacheDir,
    sources: ['conda-forge'],
    terraform: ['1.9.8'],
    probes: false,
    jobs: 2,
    env: { ...process.env, TFMATRIX_CACHE_MAX: `${LIMIT_BYTES}B`, CONDA_PKGS_DIRS: packages },
  };
  const unfinished = new Set<string>();
  /** Of the cache and of conda's package folder, without the channel's index. Idle is what is not in use. */
  const disk = { peakBytes: 0, peakIdleBytes: 0, finalBytes: 0 };
  let lastIdleBytes = 0;

  function sample(): void {
    const { root, entries } = listCache(cacheDir);
    const running = runningFiles();
    const inUse = entries.filter(({ path, version }) => running.has(path) || unfinished.has(version));
    // du counts a file under the first path that holds it.
    const sizes = sizesOf([join(root, 'work'), ...inUse.map(({ path }) => path), cacheDir, packages], packages);
    disk.finalBytes = [...sizes.values()].reduce((sum, bytes) => sum + bytes, 0);
    disk.peakBytes = Math.max(disk.peakBytes, disk.finalBytes);
    const idleBytes = (sizes.get(cacheDir) ?? 0) + (sizes.get(packages) ?? 0);
    // A file can only be removed after its use has ended, so it is idle once two samples in a row find it so.
    disk.peakIdleBytes = Math.max(disk.peakIdleBytes, Math.min(idleBytes, lastIdleBytes));
    lastIdleBytes = idleBytes;
  }

  async function night(aws: readonly string[]): Promise<Night> {
    const downloads: number[] = [];
    const { cells } = await run({
      ...options,
      providers: { aws },
      onEvent(event) {
        if (event.type === 'cell') unfinished.delete(event.cell.providers.aws?.version ?? '');
        if (event.type !== 'download') return;
        downloads.push(event.total ?? 0);
        unfinished.add(event.label.replace(/^.*\/aws /, ''));
      },
    });
    sample();
    return {
      cells: cells.length,
      passed: cells.filter(({ status }) => status === 'pass').length,
      jobs: cells.filter(({ cached }) => !cached).length,
      downloads: downloads.length,
      downloadedBytes: downloads.reduce((sum, bytes) => sum + bytes, 0),
    };
  }

  const sampler = setInterval(sample, SAMPLE_MS);
  try {
    const { cells } = await listCells({ ...options, providers: { aws: ['>= 5.0'] }, allPatches: true });
    const aws = cells.flatMap(({ providers }) => providers.aws ?? []).slice(-VERSIONS);
    const first = await night(aws);
    const second = await night(aws);
    const dropped = listCache(cacheDir).dropped?.length ?? 0;
    await printTable(
      [`${aws.length} aws versions, with a limit of ${gigabytes(LIMIT_BYTES)} GB`, 'result', 'target'],
      [
        ['the first night', `${describe(first)}, ${dropped} executables dropped`, 'none'],
        ['the most GB on disk', String(gigabytes(disk.peakBytes)), 'none'],
        [
          'the most GB that were not in use',
          String(gigabytes(disk.peakIdleBytes)),
          judgeAtMost(disk.peakIdleBytes / 1e9, LIMIT_BYTES / 1e9),
        ],
        ['GB at the end', String(gigabytes(disk.finalBytes)), judgeAtMost(disk.finalBytes / 1e9, LIMIT_BYTES / 1e9)],
        ['the second night', describe(second), judgeAtMost(second.jobs + second.downloads, 0)],
      ],
    );
  } finally {
    clearInterval(sampler);
    rmSync(top, { recursive: true, force: true });
  }
}

function describe({ cells, passed, jobs, downloads, downloadedBytes }: Night): string {
  return `${passed} of ${cells} cells pass, ${jobs} jobs, ${downloads} downloads of ${gigabytes(downloadedBytes)} GB`;
}

function gigabytes(bytes: number): number {
  return Number((bytes / 1e9).toFixed(2));
}

function sizesOf(paths: readonly string[], packages: string): Map<string, number> {
  // It complains of files that go while it reads, and still counts the rest.
  const { stdout, error } = spawnSync('du', ['-sB1', `--exclude=${packages}/cache`, ...paths], { encoding: 'utf8' });
  if (error) throw error;
  return new Map([...stdout.matchAll(/^(\d+)\t(.*)$/gm)].map(([, bytes, path = '']) => [path, Number(bytes)]));
}

function runningFiles(): Set<string> {
  return new Set(
    readdirSync('/proc').flatMap((pid) => {
      try {
        return readlinkSync(`/proc/${pid}/exe`);
      } catch {
        // It is no process, or it has ended.
        return [];
      }
    }),
  );
}
