import { resolve } from 'node:path';
import {
  type BundleContents,
  type Reproduction,
  renderBugReport,
  renderUpgradeReport,
} from '../../report/commands/repro.js';
import { UsageError } from '../../support/errors.js';
import { judgeCell } from '../../verdict/cell/judge-cell.js';
import type { Report } from '../../verdict/report.js';
import { recordFailure } from '../../verdict/reproduction.js';
import type { WatchOptions } from '../options.js';
import { reachVerdict } from '../run-cells.js';
import type { TargetOptions } from '../target.js';
import type { SideOptions } from '../upgrade/open.js';
import { type Attended, attendJob, giveUp, saveLogs } from './attend.js';
import type { Subject } from './bundle.js';
import { withCell } from './cell.js';
import type { ReproTarget } from './earlier-run.js';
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

/** Runs one cell's steps in the open, never from the result cache. Rejects with `Trouble` when it cannot be built. */
export function repro(options: ReproOptions): Promise<Reproduction> {
  return withCell(options, async (session, job, onOpen) => {
    const { facts, attended } = await attendJob(session, job, options, { onOpen });
    const cell = judgeCell(facts, session);
    if (!attended || cell.step === null) return giveUp(session, cell);
    const readme = renderBugReport(cell, session.settings, PLATFORM);
    return {
      cell,
      ...(await saveFiles(
        attended,
        { facts, entry: { reproduces: { ...recordFailure(cell) } }, log: cell.log, readme },
        options,
      )),
    };
  });
}

/** The same for an upgrade with one new side. */
export function reproUpgrade(options: ReproUpgradeOptions): Promise<Files & { readonly report: Report }> {
  return withUpgrade(options, async (session, job, describe) => {
    if (options.bundle !== undefined && (job.state || job.stages.some(({ ref }) => ref !== null)))
      throw new UsageError('a bundle holds no state and no git history, so it cannot be made with --state or a ref');
    const { facts, attended } = await attendJob(session, job, options, {});
    const upgrade = describe(facts);
    if (!attended) return giveUp(session, upgrade);
    const { from, via, to, log } = upgrade;
    const subject = {
      facts,
      entry: { upgrades: [{ from, via: [...via], to }] },
      log,
      readme: renderUpgradeReport(upgrade, PLATFORM),
    };
    const report = await reachVerdict({ ...session, scenarios: [] }, [], { upgrades: [upgrade] });
    return { report, ...(await saveFiles(attended, subject, options)) };
  });
}

async function saveFiles(
  attended: Attended,
  subject: Subject,
  { bundle: file, cwd = '.', onListed }: BundleOptions,
): Promise<Files> {
  const bundle =
    file === undefined
      ? null
      : await (await import('./bundle.js')).packBundle(attended, subject, resolve(cwd, file), onListed);
  return { logs: saveLogs(attended.logs()), bundle };
}
