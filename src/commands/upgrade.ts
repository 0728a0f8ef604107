import type { Report } from '../model/report.js';
import { buildReport } from './build-report.js';
import { explainEmptyState } from './check/empty-state.js';
import type { SessionOptions } from './options.js';
import { type BaselineOptions, narrowToChange } from './run.js';
import { type Session, withSession } from './session.js';
import type { SideOptions } from './upgrade-jobs.js';
import { planUpgrades, readRequest, runUpgrades } from './upgrade-jobs.js';

export interface UpgradeOptions extends SessionOptions, BaselineOptions, SideOptions {}

/** Applies on the old side and plans on each new one. The report has `upgrades`, and no cell. Rejects with `UsageError`. */
export function upgrade(options: UpgradeOptions): Promise<Report> {
  const { baseline = null, onlyNew = false } = options;
  return withSession(options, async (opened) => {
    const planned = planUpgrades(opened, options);
    const session = await narrowToChange(withRequest(opened, options));
    const names = new Set(session.scenarios.map(({ scenario }) => scenario.name));
    const reached = planned.filter((jobs) => jobs.some(({ scenario }) => names.has(scenario)));
    const upgrades = (await runUpgrades(session, reached)).map((some) => explainEmptyState(some) ?? some);
    return buildReport(session, [], { baseline, onlyNew, upgrades });
  });
}

/** A change reaches more of a scenario that has an upgrade, such as through its version file. */
function withRequest(session: Session, options: SideOptions): Session {
  const request = readRequest(options);
  if (!request) return session;
  const scenarios = session.scenarios.map((prepared) => ({
    ...prepared,
    scenario: { ...prepared.scenario, upgrades: [request] },
  }));
  return { ...session, scenarios };
}
