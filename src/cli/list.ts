import { type Command, Option } from 'commander';
import { type Flags, MATRIX_FLAGS, withExamples, withFlags } from './flags.js';

interface ListFlags extends Flags {
  readonly githubMatrix?: boolean;
  readonly shards?: string;
}

const MOST_GITHUB_JOBS = 256;

export function addList(program: Command): void {
  const command = program
    .command('list')
    .description('list the versions that "run" would test')
    .argument('[dir...]', 'module folders; default: those in matrix.yml')
    .option('--json [file]', 'write the list as JSON')
    .addOption(new Option('--github-matrix', 'print a GitHub Actions job matrix').conflicts(['json', 'shard']))
    .option('--shards <n>', 'how many jobs; default: one per release');
  withFlags(command, [...MATRIX_FLAGS, 'changed', 'shard', 'resolved']);
  withExamples(command, ['list', "list . --terraform '>= 1.3, < 1.6'", 'list --github-matrix --shards 3']).action(
    async (dirs: string[], flags: ListFlags) => {
      const { listCells } = await import('../commands/list.js');
      const { renderCellList } = await import('../report/commands/list.js');
      const { checkOutputs, humanStream, readFlags, toJson, withProgress, writeOutput } = await import('./toolkit.js');
      if (flags.shards !== undefined && !/^[1-9]\d*$/.test(flags.shards))
        command.error('error: --shards takes a whole number from 1 up');
      checkOutputs(flags);
      const { cells, resolved } = await withProgress((watch) => listCells({ ...readFlags(flags), ...watch, dirs }));
      if (flags.githubMatrix) {
        // The cells of one binary stay together, so any more jobs would be empty.
        const binaries = new Set(cells.map(({ tool, version }) => `${tool} ${version}`)).size;
        // GitHub refuses a matrix with no job.
        const total = Math.min(Number(flags.shards ?? binaries), binaries, MOST_GITHUB_JOBS) || 1;
        writeOutput(
          '-',
          `${JSON.stringify({ include: Array.from({ length: total }, (_, index) => ({ shard: `${index + 1}/${total}`, resolved })) })}\n`,
        );
        return;
      }
      humanStream(flags).write(renderCellList(cells));
      if (flags.json !== undefined) writeOutput(flags.json, toJson({ schemaVersion: 1, cells }));
    },
  );
}
