import type { Command } from 'commander';
import type { PinSearch } from '../commands/pin.js';
import { type Flags, MATRIX_FLAGS, REPORT_FLAGS, RUNNING_FLAGS, withExamples, withFlags } from './flags.js';

interface PinFlags extends Flags {
  readonly all?: boolean;
  readonly write?: boolean;
  readonly force?: boolean;
}

export function addPin(program: Command): void {
  const command = program
    .command('pin')
    .description('search the releases for the pin that the evidence supports')
    .argument('[dir...]', "modules' folders or scenarios; default: the working directory")
    .option('--all', 'search the tools and every provider')
    .option('--write', 'show the diff and change the pins')
    .option('--force', 'write even though a hazard applies');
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
    const { reachableFolders } = await import('../pins/allows.js');
    const { parseSelector } = await import('../versions/selector.js');
    const { checkOutputs, humanStream, publish, readFlags, takeSearchedProvider, withProgress } = await import(
      './toolkit.js'
    );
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
    });
    const report = joinSearches(searches);
    await publish(report, flags, { allPins: true, baseDir: searches[0]?.baseDir ?? '.' });
    if (!flags.write || report.interrupted) return;
    // A folder's pin is also written into the modules that it calls, whose own then come last.
    const sizeOf = ({ report: own, dir }: PinSearch): number =>
      reachableFolders(own.scenarios[0]?.folders ?? [], dir).length;
    const codes: number[] = [];
    for (const search of searches.toSorted((a, b) => sizeOf(b) - sizeOf(a)))
      codes.push(await writePins(search, flags.force ?? false, humanStream(flags)));
    process.exitCode = codes.includes(1) ? 1 : Math.max(...codes);
  });
}

/** Gives the exit code, which judges the pins as they are afterwards. */
async function writePins(search: PinSearch, force: boolean, stream: NodeJS.WriteStream): Promise<number> {
  const { planPinChange } = await import('../commands/pin-edits.js');
  const { applyPinEdits } = await import('../pins/write/edits.js');
  const { renderLeftBehind, renderPinDiff, renderPinsRefused, renderPinsWritten } = await import(
    '../report/commands/pin.js'
  );
  const change = planPinChange(search);
  if (!change) {
    stream.write('\nNothing was written, as there is no pin to suggest.\n');
    return search.report.exitCode || 1;
  }
  stream.write(renderPinDiff(change.edits));
  if (change.edits.length > 0 && change.hazards.length > 0 && !force) {
    stream.write(renderPinsRefused(change.hazards));
    return 1;
  }
  applyPinEdits(change.edits);
  stream.write(renderPinsWritten(change.edits.map(({ file }) => file)) + renderLeftBehind(change.leftBehind ?? []));
  return change.exitCode;
}
