import type { Command } from 'commander';
import { type Flags, MATRIX_FLAGS, REPORT_FLAGS, RUNNING_FLAGS, withExamples, withFlags } from './flags.js';

export function addRun(program: Command): void {
  const command = program
    .command('run')
    .description('test modules on many versions, and check their version pins')
    .argument('[dir...]', 'module folders; default: those in matrix.yml');
  withFlags(command, [
    ...MATRIX_FLAGS,
    ...RUNNING_FLAGS,
    ...REPORT_FLAGS,
    'coverage',
    'minCoverage',
    'changed',
    'noProbes',
    'noExplore',
    'keepPins',
    'failFast',
    'shard',
    'resolved',
    'baseline',
    'onlyNew',
  ]);
  withExamples(command, [
    'run',
    'run examples/complete --terraform 1.3,latest --tofu latest',
    "run . --pin '>= 1.3' --markdown evidence.md",
    'run . --terraform latest --provider aws=4.67.0,latest',
    'run --changed origin/main',
    'run --baseline last.json --only-new --json last.json',
  ]).action(async (dirs: string[], flags: Flags) => {
    const { run } = await import('../commands/run.js');
    const { checkOutputs, publish, readBaseline, readFlags, withProgress } = await import('./toolkit.js');
    const options = readFlags(flags);
    checkOutputs(flags);
    const report = await withProgress(
      async (watch) => run({ ...options, ...watch, dirs, baseline: await readBaseline(flags, watch.onEvent) }),
      flags,
    );
    await publish(report, flags, dirs.length > 0 && !flags.config ? { baseDir: '.' } : {});
  });
}
