import { relative } from 'node:path';
import type { Command } from 'commander';
import { type Flags, withExamples, withFlags } from './flags.js';

export function addInit(program: Command): void {
  const command = program
    .command('init')
    .description('write a first matrix.yml for a repository')
    .argument('[dir]', "the repository's root", '.');
  withFlags(command, ['noProbes', 'source', 'cacheDir', 'offline', 'sandbox', 'trustConfig']);
  withExamples(command, ['init', 'init ../terraform-aws-network']).action(async (dir: string, flags: Flags) => {
    const { initMatrix } = await import('../commands/init.js');
    const { readFlags, withProgress } = await import('./toolkit.js');
    const { renderFirstMatrix } = await import('../report/commands/init.js');
    const { file, scenarios } = await withProgress((watch) => initMatrix(dir, { ...readFlags(flags), ...watch }));
    process.stdout.write(renderFirstMatrix(relative('.', file), scenarios));
  });
}
