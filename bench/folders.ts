import { readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Report } from 'tfmatrix';
import { type Build, buildReleased, checkOut, commandLine, emptyCaches, TODAY } from './builds.js';
import { measure, type Sample } from './measure.js';
import { projectDir, workDir } from './sides.js';
import { formatSeconds, judgeAtMost, printTable, type Row } from './table.js';

interface Folder {
  readonly name: string;
  readonly cwd: string;
  readonly dir: string;
}

interface Result extends Sample {
  readonly report: Report;
  /** The runs beyond one for each cell that ran. */
  readonly extraRuns: number;
}

/** A default `run --apply` of each folder in cost-survey.csv. Each build starts with an empty cache, and keeps it throughout. */
export async function measureFolders(clones: string): Promise<void> {
  const lines = readFileSync(join(projectDir, 'bench/cost-survey.csv'), 'utf8').trim().split('\n').slice(1);
  const folders = lines.map((line): Folder => {
    const [repository = '', commit = '', dir = ''] = line.split(',');
    return { name: join(basename(repository), dir), cwd: checkOut(clones, repository, commit), dir };
  });
  const released = buildReleased();
  const [ours, theirs] = [await runAll(TODAY, folders), await runAll(released, folders)];

  const lost = theirs.map(({ report }, index) => findLostVerdicts(report, (ours[index] as Result).report));
  await printTable(
    ['folder', 'exit / extra runs / MB / CPU', `on ${released.name}`, 'verdicts lost'],
    folders.map(({ name }, index) => [name, describe(ours[index]), describe(theirs[index]), String(lost[index])]),
  );
  const total = (name: string, key: 'extraRuns' | keyof Sample, most?: number): Row => {
    const [now = 0, then = 0] = [ours, theirs].map((results) => results.reduce((sum, some) => sum + some[key], 0));
    const target = most === undefined ? 'none' : judgeAtMost(now / then, most);
    return [name, now.toFixed(0), then.toFixed(0), (now / then).toFixed(2), target];
  };
  await printTable(
    [`${folders.length} folders`, 'today', released.name, 'ratio', 'target'],
    [
      total('extra runs', 'extraRuns', 0.5),
      total('MB downloaded', 'downloadedMegabytes', 0.5),
      total('seconds of CPU', 'cpuSeconds', 0.5),
      total('seconds of wall time', 'wallSeconds'),
      total('processes', 'processes'),
      ['verdicts lost', String(lost.flat().length), '', '', judgeAtMost(lost.flat().length, 0)],
    ],
  );
}

async function runAll(build: Build, folders: readonly Folder[]): Promise<Result[]> {
  const caches = emptyCaches();
  const file = join(workDir, 'report.json');
  const flags = ['--apply', '--json', file, ...(build.explores ? ['--no-explore'] : [])];
  const results: Result[] = [];
  for (const { name, cwd, dir } of folders) {
    const words = commandLine(build, ['run', dir, ...flags]);
    const sample = await measure({ words, cwd, env: caches.env, exitCodes: [0, 1, 3] });
    const report = JSON.parse(readFileSync(file, 'utf8')) as Report;
    results.push({ ...sample, report, extraRuns: sample.runs - report.cells.filter(({ step }) => step).length });
    console.error(`${build.name}, ${name}: ${describe(results.at(-1))}`);
  }
  rmSync(caches.dir, { recursive: true });
  return results;
}

function describe(result: Result | undefined): string {
  if (!result) return '';
  const { report, extraRuns, downloadedMegabytes, cpuSeconds } = result;
  return [report.exitCode, extraRuns, downloadedMegabytes.toFixed(0), formatSeconds(cpuSeconds)].join(' / ');
}

/** The cells that had a verdict and now have another or none, and the pins that were too loose and now get other advice. */
function findLostVerdicts(then: Report, now: Report): string[] {
  const cells = then.cells.filter(
    ({ id, status }) => status !== 'untested' && !now.cells.some((cell) => cell.id === id && cell.status === status),
  );
  const pins = then.pins.filter(
    ({ dir, subject, standing, suggested }) =>
      standing === 'too-loose' &&
      !now.pins.some((pin) => String([pin.dir, pin.subject, pin.suggested]) === String([dir, subject, suggested])),
  );
  return [...cells.map(({ id }) => id), ...pins.map(({ subject, suggested }) => `${subject} ${suggested}`)];
}
