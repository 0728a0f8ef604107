import { resolve } from 'node:path';
import type { Report } from '../../model/report.js';
import {
  type BundleContents,
  type Reproduction,
  renderBugReport,
  renderUpgradeReport,
} from '../../report/commands/repro.js';
import { UsageError } from '../../support/errors.js';
import { recordFailure } from '../../verdict/reproduction.js';
import { buildReport } from '../build-report.js';
import type { WatchOptions } from '../options.js';
import type { TargetOptions } from '../target.js';
import type { SideOptions } from '../upgrade-jobs.js';
import type { Subject } from './bundle.js';
import { withCell } from './cell.js';
import type { ReproTarget } from './earlier-run.js';
import { giveUp, runVerbose, saveLogs, type WatchedPhase } from './run-verbose.js';
import { withUpgrade } from './upgrade.js';

interface BundleOptions extends TargetOptions, WatchOptions {
  /** Pack a .tgz for a bug report here. */
  readonly bundle?: string | undefined;
  /** Gets what the bundle is to hold, before it is written. */
  readonly onListed?: ((contents: BundleContents) => void) | undefined;
}

export interface ReproOptions extends ReproTarget, BundleOptions {}

export interface ReproUpgradeOptions extends SideOptions, BundleOptions {}

type Files = Omit<Reproduction, 'cell'>;

const PLATFORM = `${process.platform} ${process.arch}`;

/** Runs one cell's steps with all their output, never from the result cache. Rejects with `Trouble` when it cannot be built. */
export function repro(options: ReproOptions): Promise<Reproduction> {
  return withCell(options, async ({ session, job, onOpen, judge }) => {
    const { record, watched } = await runVerbose(session, job, options, { onOpen });
    const cell = await judge(record);
    if (!watched || cell.step === null) return giveUp(session, cell);
    const readme = renderBugReport(cell, session.settings, PLATFORM);
    return {
      cell,
      ...(await saveFiles(
        watched,
        { record, entry: { reproduces: { ...recordFailure(cell) } }, log: cell.log, readme },
        options,
      )),
    };
  });
}

/** The same for an upgrade with one new side. */
export function reproUpgrade(options: ReproUpgradeOptions): Promise<Files & { readonly report: Report }> {
  return withUpgrade(options, async (session, job, judge) => {
    if (options.bundle !== undefined && (job.state || [job.from, ...job.via, job.to].some((side) => 'ref' in side)))
      throw new UsageError('a bundle holds no state and no git history, so it cannot be made with --state or a ref');
    const { record, watched } = await runVerbose(session, job, options, {});
    const upgrade = await judge(record);
    if (!watched) return giveUp(session, upgrade);
    const { from, via, to, log } = upgrade;
    const subject = {
      record,
      entry: { upgrades: [{ from, via: [...via], to }] },
      log,
      readme: renderUpgradeReport(upgrade, PLATFORM),
    };
    const report = await buildReport(session, [], { upgrades: [upgrade] });
    return { report, ...(await saveFiles(watched, subject, options)) };
  });
}

async function saveFiles(
  watched: WatchedPhase,
  subject: Subject,
  { bundle: file, cwd = '.', onListed }: BundleOptions,
): Promise<Files> {
  const bundle =
    file === undefined
      ? null
      : await (await import('./bundle.js')).packBundle(watched, subject, resolve(cwd, file), onListed);
  return { logs: saveLogs(watched.logs()), bundle };
}
