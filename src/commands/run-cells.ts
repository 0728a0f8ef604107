import type { JobFacts } from '../execution/facts.js';
import type { Listing } from '../install/types.js';
import { type CellJob, describeCell } from '../matrix/cell-job.js';
import { providerLister } from '../matrix/expand.js';
import { findListing } from '../providers/choose.js';
import { formatAddress } from '../providers/required.js';
import { VERSION } from '../support/package-info.js';
import { createMasker, SHORTEST_SECRET } from '../support/secrets.js';
import { BEFORE_SOURCES } from '../terraform/capabilities.js';
import type { Cell } from '../verdict/cell/cell.js';
import { judgeCell, turnsRunRed } from '../verdict/cell/judge-cell.js';
import { maySolve } from '../verdict/cell/leads.js';
import type { ConcludeOptions } from '../verdict/conclude.js';
import { judge, type RunFacts } from '../verdict/judge.js';
import type { Report } from '../verdict/report.js';
import { showsError } from '../verdict/symptoms.js';
import { isPrerelease, sortVersions } from '../versions/version.js';
import type { Session } from './session.js';

/** Facts come in the order of the jobs. Rejects only for bad config, and only after every job has ended. */
export async function runCells(session: Session, jobs: readonly CellJob[]): Promise<JobFacts<CellJob>[]> {
  const { executor, emit, failFast } = session;
  emit({ type: 'planned', cells: jobs.map(describeCell) });
  const onFacts = (facts: JobFacts<CellJob>): void => {
    const cell = judgeCell(facts, session);
    if (failFast && turnsRunRed(cell) && !(session.solves && !session.tries && maySolve(facts)))
      executor.stop('left out after the first failure (--fail-fast)');
    emit({ type: 'cell', cell });
  };
  // The longest cells go first, so that none is left running alone at the end.
  const weightOf = ({ prepared }: CellJob): number =>
    prepared.whole.files.reduce((sum, file) => sum + file.text.length, 0);
  const running = new Map(
    jobs
      .toSorted((a, b) => weightOf(b) - weightOf(a))
      .map((job) => [job, executor.run(job, { onFacts, onStep: (step) => emit({ type: 'step', id: job.id, step }) })]),
  );
  await Promise.allSettled(running.values());
  return Promise.all(jobs.flatMap((job) => running.get(job) ?? []));
}

/** Judges the cells that ran, and runs the probes that the verdict asks for until it asks for none. */
export async function reachVerdict(
  session: Session,
  cells: readonly JobFacts<CellJob>[],
  { shard = null, upgrades = [], ...options }: ConcludeOptions & Partial<Pick<Report, 'shard' | 'upgrades'>> = {},
): Promise<Report> {
  const { executor, emit, startedAt } = session;
  const jobs = new Map(cells.map((facts) => [facts.job, facts]));
  const ran = new Map<string, JobFacts<CellJob>>();
  const listings = session.probes || session.blamesAll ? await listVersions(session, cells) : null;
  for (;;) {
    const facts: RunFacts = {
      tfmatrix: VERSION,
      startedAt: startedAt.toISOString(),
      durationMs: Date.now() - startedAt.getTime(),
      command: session.command,
      settings: session.settings,
      scenarios: session.scenarios.map(({ info }) => info),
      releases: await listKnownReleases(
        session,
        [...cells, ...ran.values()].map((some) => judgeCell(some, session)),
      ),
      jobs: [...jobs.values()],
      probing: listings && { ran, listings, blamesAll: session.blamesAll ?? false },
      reproCommand: session.reproCommand,
      notices: [...session.notices],
      outages: session.selection.outages,
      shard,
      ...(upgrades.length > 0 && { upgrades }),
      ...(session.unreached && { unreached: session.unreached }),
      interrupted: session.signal.aborted,
    };
    const verdict = judge(facts, options);
    if ('report' in verdict) {
      for (const message of verdict.report.notices) emit({ type: 'notice', message });
      const probes = [...(session.tries ?? []), ...(verdict.report.probes ?? [])];
      return maskCommands({ ...verdict.report, probes }, session);
    }
    await Promise.all([
      ...verdict.probes.map(async ({ job, ...question }) => {
        const facts = await executor.run(job);
        ran.set(job.id, facts);
        if (facts.phases.length > 0) emit({ type: 'probe', probe: { ...judgeCell(facts, session), ...question } });
      }),
      ...verdict.again.map(async (job) => {
        const again = await executor.run(job, {
          fresh: true,
          onStep: (step) => emit({ type: 'step', id: job.id, step }),
        });
        jobs.set(job, { ...again, runs: again.runs + (jobs.get(job)?.runs ?? 0) });
      }),
    ]);
  }
}

/** The commands were worded before any job had shown which variables are sensitive. */
function maskCommands(report: Report, { matrix, executor }: Session): Report {
  const typed = matrix.scenarios.flatMap((scenario) =>
    Object.entries(scenario.flagVars).filter(([name]) => executor.sensitiveVariables.has(name)),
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
    probes: report.probes?.map(maskRepro),
    ...(report.upgrades && { upgrades: report.upgrades.map(maskRepro) }),
  };
}

/** The lists that probes choose from. Those of the tools are needed only for a failure, and one that is out is no loss. */
export async function listVersions(
  session: Session,
  cells: readonly JobFacts<CellJob>[],
): Promise<Map<string, Listing>> {
  const { catalog } = session;
  const lists = new Map<string, () => Promise<Listing>>();
  for (const facts of cells) {
    const cell = judgeCell(facts, session);
    const fails =
      showsError(cell) && (cell.pin === 'allows' || Boolean(session.settings.searched || session.blamesAll));
    for (const tool of fails ? [cell.tool, 'terraform' as const] : [])
      lists.set(tool, () => catalog.listReleases(tool));
    for (const {
      required: { name, address },
      binary,
    } of facts.supplied[0]?.providers ?? []) {
      if (binary && (fails || !(name in facts.job.providers) || facts.phases[0]?.misfits.length))
        lists.set(formatAddress(address), async () => (await findListing(address, BEFORE_SOURCES, catalog)).listing);
    }
  }
  const found = await Promise.all(
    [...lists].map(([key, list]) =>
      list().then(
        (listing) => [[key, listing] as const],
        () => [],
      ),
    ),
  );
  return new Map(found.flat());
}

async function listKnownReleases(
  { catalog, scenarios }: Session,
  cells: readonly Cell[],
): Promise<Record<string, string[]>> {
  const releases = new Map<string, string[]>();
  for (const cell of cells) {
    if (!releases.has(cell.tool)) releases.set(cell.tool, catalog.knownReleases(cell.tool));
    for (const [name, { listed }] of Object.entries(cell.providers)) {
      if (!listed || releases.has(name)) continue;
      const list = scenarios
        .map((prepared) => providerLister(prepared, name, catalog))
        .find((lister) => lister !== undefined);
      // Without the list, the suggestion rests on the versions that ran.
      releases.set(name, [...((await list?.().catch(() => undefined))?.released ?? [])]);
    }
  }
  return Object.fromEntries(
    [...releases].map(([subject, versions]) => [
      subject,
      sortVersions(versions).filter((version) => !isPrerelease(version)),
    ]),
  );
}
