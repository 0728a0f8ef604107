import type { Report } from '../verdict/report.js';
import type { SessionOptions } from './options.js';
import type { BaselineOptions } from './run.js';
import { reachVerdict } from './run-cells.js';
import { withSession } from './session.js';
import { openUpgrades, type SideOptions } from './upgrade/open.js';

export interface UpgradeOptions extends SessionOptions, BaselineOptions, SideOptions {}

/** Applies on the old side and plans on each new one. The report has `upgrades`, and no cell. Rejects with `UsageError`. */
export function upgrade(options: UpgradeOptions): Promise<Report> {
  const { baseline = null, onlyNew = false } = options;
  return withSession(options, async (session) => {
    const { upgrades, wanted } = openUpgrades(session, options);
    const found = (await Promise.all(wanted.map((some) => upgrades.run(some)))).flat();
    return reachVerdict({ ...session, scenarios: [] }, [], { baseline, onlyNew, upgrades: found });
  });
}
