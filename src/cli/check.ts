import type { Command } from 'commander';
import { CELL_FLAGS, type Flags, REPORT_FLAGS, withExamples, withFlags } from './flags.js';

export function addCheck(program: Command): void {
  const command = program
    .command('check')
    .description('check a pull request or a branch; needs no arguments and no config');
  withFlags(command, [
    ...CELL_FLAGS,
    ...REPORT_FLAGS,
    ...(['base', 'terraform', 'tofu', 'scenario', 'apply', 'test', 'noProbes', 'noExplore'] as const),
    ...(['jobs', 'timeout', 'sandbox', 'noCache', 'coverage', 'minCoverage', 'baseline', 'onlyNew'] as const),
  ]);
  withExamples(command, ['check', 'check --base v2.1.0', 'check --apply --comment tfmatrix']).action(
    async (flags: Flags) => {
      const { check } = await import('../commands/check.js');
      const { checkOutputs, publish, readBaseline, readFlags, withProgress } = await import('./toolkit.js');
      const options = readFlags(flags);
      checkOutputs(flags);
      const report = await withProgress(
        async (watch) => check({ ...options, ...watch, baseline: await readBaseline(flags, watch.onEvent) }),
        flags,
      );
      await publish(report, flags);
    },
  );
}
