import { providerAddress, providerLister } from '../matrix/expand.js';
import type { Cell } from '../model/cell.js';
import type { Observations, Report } from '../model/report.js';
import { lastReleasesOf } from '../providers/last-releases.js';
import type { ScenarioRuns } from '../questions/scenario-runs.js';
import { commonItems, mapValues, uniqueBy } from '../support/collections.js';
import { VERSION } from '../support/package-info.js';
import { createMasker, SHORTEST_SECRET } from '../support/secrets.js';
import type { ConcludeOptions } from '../verdict/conclude.js';
import { conclude } from '../verdict/conclude.js';
import { observe } from '../verdict/observe.js';
import { isPrerelease, sortVersions } from '../versions/version.js';
import { withCoverage } from './coverage.js';
import type { Session } from './session.js';

export interface ReportParts
  extends ConcludeOptions,
    Partial<Pick<Report, 'shard' | 'upgrades' | 'findings' | 'base'>> {}

/** The verdict on all that was run for some scenarios. */
export async function buildReport(
  session: Session,
  scenarios: readonly ScenarioRuns[],
  { shard = null, upgrades = [], findings = [], base, ...options }: ReportParts = {},
): Promise<Report> {
  const { engine, startedAt, settings } = session;
  const observed = observe(scenarios, settings.proposed);
  for (const message of observed.notices) session.emit({ type: 'notice', message });
  const prepared = await Promise.all(scenarios.map(({ name, values }) => engine.scenarios.prepare(name, values)));
  const outages = [...session.selection.outages, ...observed.outages];
  const observations: Observations = {
    tfmatrix: VERSION,
    startedAt: startedAt.toISOString(),
    durationMs: Date.now() - startedAt.getTime(),
    command: session.command,
    settings,
    scenarios: withCoverage(prepared, scenarios),
    ...(await listKnownReleases(session, [...observed.cells, ...observed.probes])),
    ...observed,
    notices: [...session.notices],
    outages: uniqueBy(outages, ({ subject, selector }) => `${subject} ${selector}`),
    shard,
    ...(upgrades.length > 0 && { upgrades }),
    ...(session.unreached && { unreached: session.unreached }),
    ...(session.excluded && { excluded: session.excluded }),
    ...(base && { base }),
    interrupted: session.signal.aborted,
  };
  return maskCommands(conclude({ ...observations, findings }, options), session);
}

/** The commands were worded before any job had shown which variables are sensitive. */
function maskCommands(report: Report, { matrix, engine }: Session): Report {
  const typed = matrix.scenarios.flatMap((scenario) =>
    Object.entries(scenario.flagVars).filter(([name]) => engine.sensitiveVariables.has(name)),
  );
  if (typed.length === 0) return report;
  const mask = createMasker(
    typed
      .flatMap(([, value]) => [value, value.replaceAll("'", "'\\''")])
      .filter(({ length }) => length >= SHORTEST_SECRET),
  );
  const maskRepro = <Run extends Pick<Cell, 'repro'>>(run: Run): Run => ({
    ...run,
    repro: run.repro && mask(run.repro),
  });
  return {
    ...report,
    command: mask(report.command),
    cells: report.cells.map(maskRepro),
    probes: report.probes.map(maskRepro),
    ...(report.upgrades && { upgrades: report.upgrades.map(maskRepro) }),
  };
}

/** The stable releases of each tool that ran, and of each provider whose version a run chose. */
async function listKnownReleases(
  { catalog, scenarios }: Session,
  runs: readonly Cell[],
): Promise<Pick<Report, 'releases' | 'fullyListed' | 'lastReleases'>> {
  const releases = new Map<string, readonly string[]>();
  const fullyListed: string[] = [];
  const lastReleases = new Map<string, readonly string[]>();
  for (const { tool, providers } of runs) {
    if (!releases.has(tool)) releases.set(tool, catalog.knownReleases(tool));
    for (const [name, { listed }] of Object.entries(providers)) {
      if (!listed || releases.has(name)) continue;
      const [list] = scenarios.flatMap((prepared) => providerLister(prepared, name, catalog) ?? []);
      // Without the list, the suggestion rests on the versions that ran.
      const listing = await list?.().catch(() => undefined);
      releases.set(name, listing?.released ?? []);
      if (listing?.official === 'answered' && !listing.partial) fullyListed.push(name);
      // One name may stand for another provider in each scenario.
      const last = commonItems(
        scenarios.flatMap((prepared) => providerAddress(prepared, name) ?? []).map(lastReleasesOf),
      );
      if (last.length > 0) lastReleases.set(name, last);
    }
  }
  const stable = mapValues(Object.fromEntries(releases), (versions) =>
    sortVersions(versions).filter((version) => !isPrerelease(version)),
  );
  return {
    releases: stable,
    ...(fullyListed.length > 0 && { fullyListed: fullyListed.sort() }),
    ...(lastReleases.size > 0 && { lastReleases: Object.fromEntries(lastReleases) }),
  };
}
