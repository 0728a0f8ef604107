import type { Command } from 'commander';
import { type Flags, MATRIX_FLAGS, withExamples, withFlags } from './flags.js';

export function addFetch(program: Command): void {
  const command = program
    .command('fetch')
    .description('download what "run" needs, to run offline later')
    .argument('[dir...]', 'module folders; default: those in matrix.yml');
  withFlags(command, [...MATRIX_FLAGS, 'shard', 'resolved', 'allowMissing', 'noProbes']);
  withExamples(command, ['fetch', 'fetch . --terraform 0.12,latest']).action(async (dirs: string[], flags: Flags) => {
    const { fetchAll } = await import('../commands/fetch.js');
    const { renderFetched } = await import('../report/commands/list.js');
    const { readFlags, withProgress } = await import('./toolkit.js');
    const items = await withProgress((watch) => fetchAll({ ...readFlags(flags), ...watch, dirs }));
    process.stdout.write(renderFetched(items));
    const excused = flags.allowMissing && items.some(({ reason }) => reason === null);
    process.exitCode = items.some(({ reason }) => reason && !(excused && reason.code === 'unavailable')) ? 3 : 0;
  });
}
