import type { Command } from 'commander';
import { type Flags, REPORT_FLAGS, withExamples, withFlags } from './flags.js';

export function addReport(program: Command): void {
  const command = program
    .command('report')
    .description('merge, convert or compare JSON reports')
    .argument('<file.json...>', 'JSON reports');
  withFlags(command, [...REPORT_FLAGS, 'coverage', 'minCoverage', 'baseline', 'onlyNew']);
  withExamples(command, [
    'report shard-*.json --json all.json',
    'report last.json --html report.html',
    'report new.json --baseline last.json --only-new',
  ]).action(async (files: string[], flags: Flags) => {
    const { mergeReports } = await import('../commands/merge.js');
    const { readReport } = await import('../commands/read-report.js');
    const { checkOutputs, publish, readBaseline, readFlags, withProgress } = await import('./toolkit.js');
    checkOutputs(flags);
    const report = await withProgress(async ({ onEvent }) =>
      mergeReports(files.map(readReport), { ...readFlags(flags), baseline: await readBaseline(flags, onEvent) }),
    );
    await publish(report, flags, { wasRead: true });
  });
}
