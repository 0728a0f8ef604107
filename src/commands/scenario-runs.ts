import type { PreparedScenario } from '../execution/job.js';
import { FIRST_VALUES } from '../matrix/cell-job.js';
import { isSameValues } from '../model/values.js';
import { ScenarioRuns } from '../questions/scenario-runs.js';
import { sha256 } from '../support/hash.js';
import type { Session } from './session.js';

/**
 * Starts the account of each scenario's runs. One that a command of this `purpose` has run before starts with the values
 * that it ended with, so that they are not searched for again.
 */
export function openRuns(session: Session, purpose: string, { explores = false } = {}): ScenarioRuns[] {
  return session.scenarios.map((prepared) => {
    const { name } = prepared.scenario;
    const stored = session.reuse && session.triesValues ? session.engine.scenarios.loadValues(name) : undefined;
    const values = stored?.foundOn === keyOfCells(prepared, purpose) ? stored.values : undefined;
    const runs = new ScenarioRuns(name, { ...session, values });
    runs.explores = explores && isExplored(session, prepared);
    if (runs.explores && session.reuse) runs.earlierSets = session.engine.scenarios.loadSets(name, purpose);
    return runs;
  });
}

/** Nobody passes a root other inputs than its own, and a bundle is about its one cell. */
export function isExplored({ explores }: Session, { scenario, isRoot, info }: PreparedScenario): boolean {
  return explores && scenario.explore !== false && !isRoot && !info.reproduces;
}

/** Keeps the values that each scenario ended with, for the next run and for `repro`. */
export function storeValues(session: Session, scenarios: readonly ScenarioRuns[], purpose: string): void {
  if (!session.triesValues || session.signal.aborted) return;
  for (const [index, runs] of scenarios.entries()) {
    const { name, values } = runs;
    if (runs.foundSets) session.engine.scenarios.saveSets(name, purpose, runs.foundSets);
    const hadRetries = runs.records.some(({ job }) => job.probe?.changed);
    const isFirst = isSameValues(values, FIRST_VALUES);
    // Don't start from a failed search, or from what an example or git allowed then, so that reruns give the same result.
    const isReusable =
      !isFirst && !runs.hasOverrides && runs.cells.every((record) => runs.judge(record).reason?.code !== 'needs-input');
    const foundOn = isReusable ? keyOfCells(session.scenarios[index] as PreparedScenario, purpose) : null;
    session.engine.scenarios.saveValues(name, isFirst && !hadRetries ? undefined : { values, foundOn });
  }
}

function keyOfCells({ scenario: { terraform, tofu, providers } }: PreparedScenario, purpose: string): string {
  return sha256(JSON.stringify([purpose, terraform, tofu, providers]));
}
