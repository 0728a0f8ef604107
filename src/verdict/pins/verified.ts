import type { PinReport, Report } from '../../model/report.js';
import type { ScenarioInfo } from '../../model/scenario.js';
import { checkConstraints, proposedConstraints } from '../../pins/allows.js';
import { MODERN } from '../../terraform/capabilities.js';
import { compareVersions, isPrerelease, isTool, type Release, sortVersions } from '../../versions/version.js';
import { isEvidence } from '../blame.js';
import { blocksUnder, isNoneReached, isUntestedScenario, scenariosUsing } from '../coverage.js';
import { passesWhole } from '../status.js';

/** How far the passes inside a pin reach. */
export interface Ends {
  /** The allowed versions that passed, oldest first. */
  readonly passes: readonly string[];
  /** Of the oldest and the newest version that it allows, those that did not. Null where the releases are not known. */
  readonly missing: readonly string[] | null;
}

export function findEnds({ dir, subject, declared }: PinReport, report: Report): Ends {
  const allows = (version: string): boolean => {
    const reader: Release = isTool(subject) ? { tool: subject, version } : MODERN;
    const constraints =
      proposedConstraints(report.settings.proposed, subject, reader) ?? declared.map((pin) => pin.constraint);
    return !isPrerelease(version) && checkConstraints(constraints, subject, version, reader) === 'allows';
  };
  const isTested = (scenario: ScenarioInfo): boolean =>
    !isNoneReached(scenario.blocks ?? []) ||
    !isUntestedScenario(
      scenario,
      [...report.cells, ...report.probes].filter((run) => run.scenario === scenario.name),
    );
  const users = new Set(
    scenariosUsing(dir, report.scenarios)
      .filter(isTested)
      .map(({ name }) => name),
  );
  const runs = [...report.cells, ...report.probes.filter(isEvidence)].flatMap((run) => {
    const { scenario, tool, version, providers, latest, excludedBy } = run;
    const own = tool === subject ? version : providers[subject]?.version;
    // A pass with a version that another pin excludes is not what a user of the module gets.
    const counts = passesWhole(run) && users.has(scenario) && excludedBy.every((other) => other === subject);
    return own && counts ? { version: own, isLatest: latest?.includes(subject) } : [];
  });
  const passes = sortVersions(runs.map(({ version }) => version)).filter(allows);
  const known = Object.hasOwn(report.releases, subject) ? (report.releases[subject] ?? []) : [];
  const lowest = known.find(allows);
  const highest = known.findLast(allows);
  const first = passes[0];
  const last = passes.at(-1);
  if (!lowest || !highest) return { passes, missing: null };
  if (!first || !last) return { passes, missing: [...new Set([lowest, highest])] };
  // Above `latest` lies only what no source has, unless a list of releases could not be reached.
  const isNewestAvailable =
    runs.some(({ version, isLatest }) => isLatest && version === last) &&
    report.outages.every((outage) => outage.subject !== subject);
  const missing = [
    ...(compareVersions(first, lowest) > 0 ? [lowest] : []),
    ...(compareVersions(last, highest) < 0 && !isNewestAvailable ? [highest] : []),
  ];
  return { passes, missing };
}

/**
 * A pin is verified once the oldest and the newest version that it allows have passed, in a whole run with no hazard,
 * and unless none of its resource blocks was planned.
 */
export function isVerified(pin: PinReport, report: Report): boolean {
  return (
    (pin.standing === 'backed' || pin.standing === 'could-loosen') &&
    !isPartialRun(report) &&
    !isNoneReached(blocksUnder(pin, report.scenarios)) &&
    findEnds(pin, report).missing?.length === 0 &&
    !(isTool(pin.subject) && report.hazards.length > 0)
  );
}

/** What is missing from such a run may fail. */
export function isPartialRun({ shard, findings, interrupted }: Report): boolean {
  return (shard?.total ?? 1) > 1 || interrupted || findings.some(({ kind }) => kind === 'missing-shard');
}
