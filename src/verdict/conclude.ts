import { groupBy, uniqueBy } from '../support/collections.js';
import { assignBlame, isProbe } from './blame.js';
import type { Cell } from './cell/cell.js';
import { sortCells } from './cells.js';
import { excuseKnownFindings, findChanges } from './changes.js';
import { findDifferences } from './differences/find-differences.js';
import { exitCodeOf } from './exit-code.js';
import { findBreaches } from './findings/breaches.js';
import { findUnmetExpects, findWeakPasses } from './findings/in-cells.js';
import { findHazardousProposal, findInvalidPins, findRejectedProposal } from './findings/in-pins.js';
import { crossedHazards } from './hazards.js';
import { reportPins } from './pins/report-pins.js';
import type { Difference, Finding, Observations, Report } from './report.js';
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
export function conclude(observations: Observations, { baseline, onlyNew }: ConcludeOptions = {}): Report {
  const { scenarios, settings, shard } = observations;
  const all = groupBy(
    [...sortCells(observations.cells, scenarios), ...(observations.probes ?? [])],
    (run) => run.scenario,
  );
  const runs = new Map([...all].map(([name, own]) => [name, assignBlame(own)]));
  const blamed = [...runs.values()].flat();
  const [cells, probes] = [blamed.filter((run) => !isProbe(run)), blamed.filter(isProbe)];
  const byScenario = groupBy(cells, (cell) => cell.scenario);
  const pins = reportPins(observations, runs);
  const pinsByDir = groupBy(pins, (pin) => pin.dir);
  const findings = findAll(observations, runs);
  const changes = baseline
    ? { ...findChanges(cells, baseline, probes), ...findUpgradeNews(observations, baseline) }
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
    findings: known && changes ? excuseKnownFindings(findings, changes, known) : findings,
    changes,
  };
  return { ...report, exitCode: exitCodeOf(report, known) };
}

function findAll(observations: CarriedObservations, byScenario: ReadonlyMap<string, readonly Cell[]>): Finding[] {
  const missing = (observations.findings ?? []).filter(({ kind }) => kind === 'missing-shard');
  // A pass that the proposal admits may lie in another shard.
  const whole = missing.length === 0 && (observations.shard?.total ?? 1) === 1;
  const findings = observations.scenarios.flatMap((scenario) => {
    const runs = byScenario.get(scenario.name) ?? [];
    const cells = runs.filter((run) => !isProbe(run));
    return [
      ...findInvalidPins(scenario, cells, observations),
      ...findBreaches(scenario, runs, observations.settings.proposed),
      ...findUnmetExpects(scenario, cells),
      ...(whole ? findRejectedProposal(scenario, cells, observations) : []),
      ...findHazardousProposal(scenario, cells, observations),
      ...findWeakPasses(scenario, cells),
    ];
  });
  // A module's bad pin is one finding, however many scenarios use the module.
  const distinct = uniqueBy(findings, (finding) =>
    finding.cells.length > 0 ? finding : `${finding.file}:${finding.line}:${finding.message}`,
  );
  const ofOldReports = (observations.findings ?? []).filter(({ kind }) => kind === 'provider-differs');
  return [...missing, ...distinct, ...ofOldReports];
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
