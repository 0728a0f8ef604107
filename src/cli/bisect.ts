import type { Command } from 'commander';
import { CELL_FLAGS, type Flags, RUNNING_FLAGS, withExamples, withFlags } from './flags.js';

interface BisectFlags extends Flags {
  readonly good: string;
  readonly bad: string;
  readonly error?: string;
  readonly output?: string;
}

export function addBisect(program: Command): void {
  const command = program
    .command('bisect')
    .description('find the release that broke or fixed a module')
    .argument('[dir]', 'a module folder or a scenario; default: .')
    .requiredOption('--good <version>', 'it passes, such as 1.3.9 or tofu@1.9.1')
    .requiredOption('--bad <version>', 'it fails; may be older or newer')
    .option('--error <text>', 'look for this error text')
    .option('--output <name>', 'look for a change in this output')
    .option('--json [file]', 'write the result as JSON');
  withFlags(command, [...CELL_FLAGS, ...RUNNING_FLAGS, 'noConfig', 'terraform', 'tofu', 'keepPins', 'verbose']);
  withExamples(command, [
    'bisect . --good 1.3.9 --bad 1.10.0',
    'bisect . --good 1.9.8 --bad latest --output quota',
    'bisect . --provider kubernetes --good 1.13.3 --bad 1.11.0 --provider-mode kubernetes=real',
  ]).action(async (target: string | undefined, flags: BisectFlags) => {
    const { bisect } = await import('../commands/bisect.js');
    const { renderBisection } = await import('../report/commands/bisect.js');
    const { checkOutputs, humanStream, readFlags, takeSearchedProvider, toJson, withProgress, writeOutput } =
      await import('./toolkit.js');
    const { searched, rest } = takeSearchedProvider(flags);
    const { good, bad, error, output } = flags;
    checkOutputs(flags);
    const bisection = await withProgress(
      (watch) => bisect({ ...readFlags(rest), ...watch, target, good, bad, error, output, searchProvider: searched }),
      flags,
    );
    humanStream(flags).write(renderBisection(bisection, flags));
    if (flags.json !== undefined) writeOutput(flags.json, toJson(bisection));
  });
}
