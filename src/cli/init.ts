import { relative } from 'node:path';
import type { Command } from 'commander';
import { withExamples } from './flags.js';

export function addInit(program: Command): void {
  const command = program
    .command('init')
    .description("write a matrix.yml for a repository's module and examples")
    .argument('[dir]', "the repository's root", '.');
  withExamples(command, ['init', 'init ../terraform-aws-network']).action(async (dir: string) => {
    const { initMatrix } = await import('../config/init.js');
    const { count, listSome, plainText } = await import('../report/text.js');
    const { file, scenarios } = await initMatrix(dir);
    process.stdout.write(
      plainText(
        `Wrote ${relative('.', file)} with ${count(scenarios.length, 'scenario')}: ${listSome(scenarios, 8)}.\nNext: tfmatrix run\n`,
      ),
    );
  });
}
