import { existsSync } from 'node:fs';
import { type Command, Option } from 'commander';
import type { BundleContents } from '../report/commands/repro.js';
import { CELL_FLAGS, type Flags, withExamples, withFlags } from './flags.js';

interface ReproFlags extends Flags {
  readonly shell?: boolean;
  readonly keep?: boolean;
  readonly log?: string;
  readonly from?: string;
  readonly bundle?: string;
}

export function addRepro(program: Command): void {
  const command = program
    .command('repro')
    .description("rerun one version or upgrade, and show Terraform's output")
    .usage('[options] <scenario|dir> [version] [-- terraform arguments]')
    .argument('[words...]')
    .addOption(new Option('--shell', 'open a shell with the mocked providers').conflicts('bundle'))
    .option('--keep', 'keep the working copy')
    .option('--log <level>', "save Terraform's log, as TF_LOG would")
    .option('--from <report|versions>', "a JSON report to repeat, or an upgrade's old versions")
    .option('--bundle <file.tgz>', 'pack it all for a bug report');
  withFlags(command, [
    ...CELL_FLAGS,
    'noConfig',
    'varJson',
    'steps',
    'apply',
    'test',
    'timeout',
    'sandbox',
    'keepPins',
    'providerPin',
    'noProbes',
    'via',
    'to',
    'state',
    'verbose',
  ]);
  withExamples(command, [
    'repro complete 1.10.0',
    'repro . tofu@1.9.1 --provider aws=5.100.0 -- console',
    'repro complete 1.10.0 --from last.json --shell',
    'repro . 1.10.0 --log trace --bundle bug.tgz',
    'repro . --from aws=5.100.0 --to aws=6.46.0 --shell',
  ]).action(reproduce);
}

async function reproduce(words: string[], flags: ReproFlags, command: Command): Promise<void> {
  const { checkWritable, leaveCtrlCToChild, publish, readFlags, withProgress } = await import('./toolkit.js');
  const { renderBundleList, renderFiles, renderReproduction, renderSavedLogs } = await import(
    '../report/commands/repro.js'
  );
  // Commander drops the `--`, so the words after it are counted in the raw arguments.
  const args = process.argv.includes('--') ? process.argv.slice(process.argv.indexOf('--') + 1) : [];
  const [target, release, ...extra] = words.slice(0, words.length - args.length);
  if (extra.length > 0)
    command.error(`error: too many arguments. Put Terraform's own after "--", as in: -- ${extra.join(' ')}`);
  if (args.length > 0 && (flags.shell || flags.bundle))
    command.error('error: a Terraform command cannot be used with --shell or --bundle');
  if (flags.bundle !== undefined) checkWritable('--bundle', flags.bundle);
  const { via, to, state } = flags;
  const isUpgrade = (via ?? to ?? state) !== undefined || (flags.from?.includes('=') && !existsSync(flags.from));
  if (isUpgrade && (release ?? flags.provider ?? flags.steps ?? flags.test) !== undefined)
    command.error(
      'error: an upgrade takes no version, --provider, --steps or --test. Name its versions in --from and --to',
    );
  const sides = isUpgrade ? { from: flags.from, via, to, state } : undefined;
  const from =
    sides || flags.from === undefined
      ? undefined
      : { file: flags.from, report: (await import('../commands/read-report.js')).readReport(flags.from) };

  await withProgress(async (watch, stopProgress) => {
    const onOutput = (text: string | Uint8Array, stream: 'stdout' | 'stderr'): void => {
      stopProgress();
      process[stream].write(text);
    };
    const options = {
      ...readFlags(flags),
      ...watch,
      target,
      release,
      from,
      keep: flags.keep,
      verbose: flags.verbose,
      log: flags.log,
      onOutput,
      onListed: (contents: BundleContents) => onOutput(renderBundleList(contents), 'stdout'),
    };
    if (flags.shell || args.length > 0) {
      const { reproInteractively } = await import('../commands/repro/interactive.js');
      const { exitCode, logs } = await reproInteractively({
        ...options,
        sides,
        args: flags.shell ? undefined : args,
        onAttach: leaveCtrlCToChild,
      });
      process.stderr.write(renderSavedLogs(logs));
      process.exitCode = watch.signal.aborted ? 130 : exitCode;
      return;
    }
    const { repro, reproUpgrade } = await import('../commands/repro/steps.js');
    if (sides) {
      const { report, ...files } = await reproUpgrade({ ...options, ...sides, bundle: flags.bundle });
      process.stdout.write('\n');
      await publish(report, { verbose: flags.verbose }, {});
      process.stdout.write(renderFiles(files));
      return;
    }
    const reproduction = await repro({ ...options, bundle: flags.bundle });
    process.stdout.write(renderReproduction(reproduction));
    process.exitCode = reproduction.cell.status === 'pass' ? 0 : reproduction.cell.reason ? 3 : 1;
  }, flags);
}
