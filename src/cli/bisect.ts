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
    .description('find the release where a result changes')
    .argument('[dir]', "a module's folder or a scenario; default: the working directory")
    .requiredOption('--good <version>', 'a release that passes, such as 1.3.9 or tofu@1.9.1')
    .requiredOption('--bad <version>', 'a release that fails, older or newer')
    .option('--error <text>', "follow this text instead of the bad release's own error")
    .option('--output <name>', 'follow the value of this output instead of an error')
    .option('--json [file]', 'write the result as JSON; default: standard output');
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
