import { rmSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { MODULES, measureAnswers } from './answers.js';
import { measureCacheLimit } from './cache-limit.js';
import { measureCheapFirst } from './cheap-first.js';
import { checkAmongRoots } from './checking.js';
import { type Contest, CONTESTS as RUNS, type Target } from './contests.js';
import { measureExploring } from './exploring.js';
import { measureFolders } from './folders.js';
import { measure, medianOf, type Sample } from './measure.js';
import { onPublicModule } from './public-module.js';
import { JOBS, projectDir, type Side, workDir } from './sides.js';
import { formatSeconds, printTable, type Row } from './table.js';
import { measureTenfold } from './tenfold.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: 'string', default: '3' },
    module: { type: 'string', multiple: true, default: [] },
    explore: { type: 'string', multiple: true, default: [] },
    clones: { type: 'string' },
    'var-file': { type: 'string', default: join(projectDir, 'bench/vpc.tfvars') },
  },
});

function describe({ wallSeconds, cpuSeconds, treeMegabytes }: Sample): string {
  return [
    formatSeconds(wallSeconds),
    formatSeconds(cpuSeconds),
    treeMegabytes > 0 ? `${Math.round(treeMegabytes)} MB` : '-',
  ].join(' / ');
}

function judge(target: Target, ours: Sample, theirs: Sample): string[] {
  const [ratio, cpu] = [ours.wallSeconds / theirs.wallSeconds, ours.cpuSeconds / theirs.cpuSeconds];
  const [results, goals]: [string[], string[]] = [[], []];
  const add = (result: string, goal: number | undefined, isMet: boolean, label = String(goal)): void => {
    results.push(result);
    if (goal !== undefined) goals.push(`${label}: ${isMet ? 'met' : '**missed**'}`);
  };
  const { faster, atMost, cpuAtMost, ownCpuAtMost, ownShare, ownMegabytes: own, treeMegabytes: tree } = target;
  const share = ours.ownCpuSeconds / ours.cpuSeconds;
  if (faster) add(`${(1 / ratio).toFixed(1)} times faster`, faster, 1 / ratio >= faster);
  else if (ownCpuAtMost) {
    const seconds = `${ours.ownCpuSeconds.toFixed(2)} s against ${theirs.ownCpuSeconds.toFixed(2)} s`;
    const times = ours.ownCpuSeconds / theirs.ownCpuSeconds;
    add(`own process ${times.toFixed(1)} times the CPU (${seconds})`, ownCpuAtMost, times <= ownCpuAtMost);
  } else if (cpuAtMost) add(`${cpu.toFixed(1)} times the CPU`, cpuAtMost, cpu <= cpuAtMost);
  else add(`${ratio.toFixed(2)} times as long`, atMost, ratio <= (atMost ?? 0));
  if (ownShare)
    add(`own process ${(100 * share).toFixed(0)}% of the CPU`, ownShare, share <= ownShare, `${100 * ownShare}%`);
  if (own) add(`own process ${Math.round(ours.ownMegabytes)} MB`, own, ours.ownMegabytes < own, `${own} MB`);
  if (tree) add(`${Math.round(ours.treeMegabytes)} MB`, tree, ours.treeMegabytes < tree, `${tree} MB`);
  return [results.join('; '), goals.join('; ') || 'none'];
}

const CONTESTS = { ...RUNS, check: checkAmongRoots };
const contests: Record<string, () => Promise<Contest>> = {
  ...Object.fromEntries(values.module.map((dir) => [dir, () => onPublicModule(dir, values['var-file'])])),
  ...CONTESTS,
};
/** These print tables of their own, and all but the last need `--clones`. */
const SURVEYS: Readonly<Record<string, () => Promise<void>>> = {
  answers: () => measureAnswers(findClones()),
  folders: () => measureFolders(findClones()),
  searches: () => measureCheapFirst(findClones()),
  tenfold: () => measureTenfold(findClones(), MODULES),
  limit: measureCacheLimit,
};

function findClones(): string {
  if (values.clones === undefined) throw new Error('--clones must name a folder with clones of the public modules');
  return resolve(values.clones);
}

async function* runContests(names: readonly string[]): AsyncGenerator<Row> {
  for (const name of names) {
    const setUp = contests[name];
    if (!setUp) throw new Error(`"${name}" is not one of ${Object.keys({ ...CONTESTS, ...SURVEYS }).join(', ')}`);
    const { targets, check, rounds = Number(values.rounds) } = await setUp();
    const samples = new Map<Side, Sample[]>(
      targets.flatMap(({ ours, theirs }) => [
        [ours, []],
        [theirs, []],
      ]),
    );
    for (let round = 0; round < rounds; round++) {
      // The order alternates, so that neither side always finds the other's files in memory.
      for (const [side, taken] of round % 2 === 0 ? samples : [...samples].reverse()) {
        const invocation = side.prepare();
        taken.push(await measure(invocation));
        check?.(side, invocation.cwd);
      }
    }
    for (const target of targets) {
      const [ours, theirs] = [medianOf(samples.get(target.ours) ?? []), medianOf(samples.get(target.theirs) ?? [])];
      yield [target.ours.name, describe(ours), target.theirs.name, describe(theirs), ...judge(target, ours, theirs)];
    }
  }
}

try {
  console.log(`${cpus()[0]?.model}, ${JOBS} cores, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`);
  const named = [...values.module, ...positionals];
  const names = (named.length + values.explore.length > 0 ? named : Object.keys(CONTESTS)).filter(
    (name) => !(name in SURVEYS),
  );
  const headingOf = (figures: string): Row => ['work', figures, 'against', figures, 'result', 'target'];
  if (names.length > 0) await printTable(headingOf('wall / CPU / memory'), runContests(names));
  for (const dir of values.explore)
    await printTable(headingOf('plans / CPU'), await measureExploring(dir, Number(values.rounds)));
  for (const name of positionals) await SURVEYS[name]?.();
} finally {
  rmSync(workDir, { recursive: true, force: true });
}
