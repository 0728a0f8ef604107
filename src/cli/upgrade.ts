import type { Command } from 'commander';
import { CELL_FLAGS, type Flags, REPORT_FLAGS, withExamples, withFlags } from './flags.js';

export function addUpgrade(program: Command): void {
  const command = program
    .command('upgrade')
    .description('see what a new version would do to deployed resources')
    .argument('[dir...]', 'module folders; default: those in matrix.yml');
  withFlags(command, [
    ...CELL_FLAGS,
    ...REPORT_FLAGS,
    ...([
      'from',
      'via',
      'to',
      'state',
      'scenario',
      'changed',
      'noProbes',
      'noExplore',
      'jobs',
      'timeout',
      'sandbox',
      'noCache',
      'baseline',
      'onlyNew',
    ] as const),
  ]);
  withExamples(command, [
    "upgrade 'envs/*' --to aws=6.46.0",
    'upgrade --from terraform=1.5.7 --to terraform=latest --to tofu=latest',
    'upgrade examples/complete --from ref=last-tag',
    'upgrade . --state pulled.tfstate --to aws=latest',
  ]).action(async (dirs: string[], flags: Flags) => {
    const { upgrade } = await import('../commands/upgrade.js');
    const { checkOutputs, publish, readBaseline, readFlags, withProgress } = await import('./toolkit.js');
    const options = { ...readFlags(flags), from: flags.from };
    checkOutputs(flags);
    const report = await withProgress(
      async (watch) => upgrade({ ...options, ...watch, dirs, baseline: await readBaseline(flags, watch.onEvent) }),
      flags,
    );
    await publish(report, flags, dirs.length > 0 && !flags.config ? { baseDir: '.' } : {});
  });
}
