import { rmSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { checkAmongRoots } from './checking.js';
import { type Contest, CONTESTS as RUNS, type Target } from './contests.js';
import { measureExploring } from './exploring.js';
import { measure, medianOf, type Sample } from './measure.js';
import { onPublicModule } from './public-module.js';
import { JOBS, projectDir, type Side, workDir } from './sides.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: 'string', default: '3' },
    module: { type: 'string', multiple: true, default: [] },
    explore: { type: 'string', multiple: true, default: [] },
    'var-file': { type: 'string', default: join(projectDir, 'bench/vpc.tfvars') },
  },
});

function describe({ wallSeconds, cpuSeconds, treeMegabytes }: Sample): string {
  const seconds = (value: number): string => `${value >= 100 ? Math.round(value) : value.toPrecision(3)} s`;
  return [seconds(wallSeconds), seconds(cpuSeconds), treeMegabytes > 0 ? `${Math.round(treeMegabytes)} MB` : '-'].join(
    ' / ',
  );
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
const named = [...values.module, ...positionals];
const names = named.length + values.explore.length > 0 ? named : Object.keys(CONTESTS);

try {
  console.log(`${cpus()[0]?.model}, ${JOBS} cores, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}\n`);
  if (names.length > 0)
    console.log(
      '| work | wall / CPU / memory | against | wall / CPU / memory | result | target |\n|---|---|---|---|---|---|',
    );
  for (const name of names) {
    const setUp = contests[name];
    if (!setUp) throw new Error(`"${name}" is not one of ${Object.keys(CONTESTS).join(', ')}`);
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
      const [ours, theirs] = [target.ours, target.theirs].map((side) => medianOf(samples.get(side) ?? [])) as [
        Sample,
        Sample,
      ];
      console.log(
        `| ${[target.ours.name, describe(ours), target.theirs.name, describe(theirs), ...judge(target, ours, theirs)].join(' | ')} |`,
      );
    }
  }
  for (const dir of values.explore) {
    console.log('\n| work | plans / CPU | against | plans / CPU | result | target |\n|---|---|---|---|---|---|');
    for (const row of await measureExploring(dir, Number(values.rounds))) console.log(`| ${row.join(' | ')} |`);
  }
} finally {
  rmSync(workDir, { recursive: true, force: true });
}
