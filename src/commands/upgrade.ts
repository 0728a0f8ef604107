import type { Report } from '../model/report.js';
import { buildReport } from './build-report.js';
import type { SessionOptions } from './options.js';
import type { BaselineOptions } from './run.js';
import { withSession } from './session.js';
import type { SideOptions } from './upgrade-jobs.js';
import { planUpgrades, runUpgrades } from './upgrade-jobs.js';

export interface UpgradeOptions extends SessionOptions, BaselineOptions, SideOptions {}

/** Applies on the old side and plans on each new one. The report has `upgrades`, and no cell. Rejects with `UsageError`. */
export function upgrade(options: UpgradeOptions): Promise<Report> {
  const { baseline = null, onlyNew = false } = options;
  return withSession(options, async (session) => {
    const upgrades = await runUpgrades(session, planUpgrades(session, options));
    return buildReport(session, [], { baseline, onlyNew, upgrades });
  });
}
