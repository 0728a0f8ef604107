import type { Cell } from '../model/cell.js';
import type { Difference, Observations, Report } from '../model/report.js';
import { groupBy, uniqueBy } from '../support/collections.js';
import { excuseKnownFindings, findChanges } from './baseline.js';
import { assignBlame } from './blame.js';
import { sortCells } from './cells.js';
import { findDifferences } from './differences/find-differences.js';
import { exitCodeOf } from './exit-code.js';
import { findAll } from './findings/find-all.js';
import { crossedHazards } from './hazards.js';
import { reportPins } from './pins/report-pins.js';
import { isProbe } from './status.js';
import { findUpgradeNews } from './upgrades/news.js';

/**
 * Observations read back from reports. Two conclusions cannot be drawn again and are carried along: the differences
 * of plans that were not kept, and the findings that a shard is missing.
 */
export type CarriedObservations = Observations & Partial<Pick<Report, 'differences' | 'findings'>>;

export interface ConcludeOptions {
  readonly baseline?: Report | null;
  /** What the baseline already had is still reported, but does not change the exit code. */
  readonly onlyNew?: boolean;
}

/** Draws every conclusion from what a run observed. Concluding a report again gives the same report. */
export function conclude(observations: CarriedObservations, options: ConcludeOptions = {}): Report {
  const { baseline, onlyNew } = observations.base ? compareWithBase(observations) : options;
  const { scenarios, settings, shard } = observations;
  const runs = blameByScenario(observations);
  const blamed = [...runs.values()].flat();
  const cells = blamed.filter((run) => !isProbe(run));
  const probes = blamed.filter(isProbe);
  const byScenario = groupBy(cells, (cell) => cell.scenario);
  const pins = reportPins(observations, runs);
  const pinsByDir = groupBy(pins, (pin) => pin.dir);
  const found = findAll(observations, runs, observations.findings ?? []);
  const changes = baseline
    ? {
        ...findChanges(cells, baseline, probes),
        ...findUpgradeNews(observations, baseline),
        // Only the scenarios that fail are run at a base.
        ...(observations.base && { newlyReleased: [] }),
      }
    : null;
  const known = (onlyNew && baseline) || null;
  const report = {
    schemaVersion: 1 as const,
    ...observations,
    cells,
    probes,
    plans: shard ? observations.plans : {},
    differences: allDifferences(observations, byScenario),
    hazards: scenarios.flatMap((scenario) =>
      crossedHazards(scenario, byScenario.get(scenario.name) ?? [], pinsByDir, settings.proposed),
    ),
    pins,
    findings:
      known && changes
        ? excuseKnownFindings(found, changes, findAll(known, blameByScenario(known), []))
        : found.map(({ finding }) => finding),
    changes,
  };
  return { ...report, exitCode: exitCodeOf(report, known) };
}

/** The runs at the base of a change serve as its baseline, and no other does. */
function compareWithBase({ base, upgrades: _upgrades, ...observations }: CarriedObservations): ConcludeOptions {
  if (!base?.runs) return {};
  const baseline = conclude({ ...observations, ...base.runs, plans: {}, differences: [], findings: [] });
  return { baseline, onlyNew: true };
}

/** Each scenario's cells and probes, with the blame for their failures. */
function blameByScenario({ cells, probes, scenarios }: Observations): Map<string, Cell[]> {
  const byScenario = groupBy([...sortCells(cells, scenarios), ...probes], (run) => run.scenario);
  return new Map([...byScenario].map(([name, own]) => [name, assignBlame(own)]));
}

function allDifferences(
  { scenarios, plans, differences = [] }: CarriedObservations,
  byScenario: ReadonlyMap<string, readonly Cell[]>,
): Difference[] {
  const withoutPlans = differences.filter(({ values }) => values.some(({ cells }) => cells.some((id) => !plans[id])));
  const carried = groupBy(withoutPlans, ({ scenario }) => scenario);
  return scenarios.flatMap(({ name }) =>
    uniqueBy([...findDifferences(name, byScenario.get(name) ?? [], plans), ...(carried.get(name) ?? [])], (found) =>
      JSON.stringify([found.address, found.values]),
    ),
  );
}
