import type { Command } from 'commander';
import type { PinSearch } from '../commands/pin.js';
import { type Flags, MATRIX_FLAGS, REPORT_FLAGS, RUNNING_FLAGS, withExamples, withFlags } from './flags.js';
import type { Outcome } from './outputs.js';

interface PinFlags extends Flags {
  readonly all?: boolean;
  readonly write?: boolean;
  readonly force?: boolean;
}

export function addPin(program: Command): void {
  const command = program
    .command('pin')
    .description('find the widest version pin that works, and write it')
    .argument('[dir...]', 'module folders or scenarios; default: .')
    .option('--all', "also search every provider's versions")
    .option('--write', 'change the pins in your files')
    .option('--force', 'write despite a known hazard');
  withFlags(command, [...MATRIX_FLAGS, ...RUNNING_FLAGS, ...REPORT_FLAGS, 'noConfig', 'noProbes', 'noExplore']);
  withExamples(command, [
    'pin',
    "pin modules/network --terraform '>= 1.0' --write",
    'pin --all --write',
    'pin modules/* --write',
    'pin --provider kubernetes',
    "pin --provider 'aws=>= 5.0' --markdown evidence.md",
  ]).action(async (targets: string[], flags: PinFlags) => {
    const { findPin, joinSearches } = await import('../commands/pin.js');
    const { parseSelector } = await import('../versions/selector.js');
    const { checkOutputs, publish, readFlags, takeSearchedProvider, withProgress } = await import('./toolkit.js');
    const { searched, rest } = takeSearchedProvider(flags);
    const options = readFlags(rest);
    // One version fixes a provider while the tools are searched. Several, or a range, are a search of their own.
    const ranged = Object.entries(options.providers ?? {}).find(
      ([, [first = '', ...more]]) => more.length > 0 || parseSelector(first)?.kind === 'constraint',
    );
    checkOutputs(flags);
    const searches = await withProgress(async (watch) => {
      const found: PinSearch[] = [];
      for (const target of targets.length > 0 ? new Set(targets) : [undefined])
        if (!watch.signal.aborted || found.length === 0)
          found.push(
            await findPin({ ...options, ...watch, target, all: flags.all, searchProvider: searched ?? ranged?.[0] }),
          );
      return found;
    }, flags);
    const report = joinSearches(searches);
    const act = async (): Promise<Outcome> =>
      (await import('./write-pins.js')).writePins(searches, flags.force ?? false);
    const baseDir = searches[0]?.baseDir ?? '.';
    await publish(report, flags, { allPins: true, baseDir, act: flags.write && !report.interrupted ? act : undefined });
  });
}
