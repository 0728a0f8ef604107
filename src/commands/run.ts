import { expandScenario, refuseTooMany } from '../matrix/expand.js';
import { dealShards } from '../matrix/shards.js';
import type { CellJob, UpgradeJob } from '../model/job.js';
import type { Report } from '../model/report.js';
import { checkMatrix } from '../questions/matrix.js';
import type { ScenarioRuns } from '../questions/scenario-runs.js';
import { groupBy } from '../support/collections.js';
import { UsageError } from '../support/errors.js';
import { buildReport } from './build-report.js';
import type { SessionOptions } from './options.js';
import { openRuns, storeValues } from './scenario-runs.js';
import { type Session, withSession } from './session.js';
import { planUpgrades, runUpgrades } from './upgrade-jobs.js';

export interface BaselineOptions {
  /** An earlier report to compare with. */
  readonly baseline?: Report | null | undefined;
  /** Fail only for what the baseline did not have. */
  readonly onlyNew?: boolean | undefined;
}

export interface ShardOptions {
  /** `index` counts from 1. */
  readonly shard?: { readonly index: number; readonly total: number } | undefined;
}

export interface RunOptions extends SessionOptions, BaselineOptions, ShardOptions {}

const MOST_SHARDS = 256;

/** Runs matrix.yml, or the folders given. Rejects with `UsageError` for bad options or config. */
export function run(options: RunOptions = {}): Promise<Report> {
  const { shard, baseline = null, onlyNew = false } = options;
  return withSession(options, async (opened) => {
    const session = await narrowToChange(opened);
    const all = await expandMatrix(session);
    const own = takeShard(all, options);
    const scenarios = openRuns(session, 'run', { explores: true });
    if (shard) reserveOtherShards(scenarios, all, own);
    await session.engine.answer(checkMatrix(scenarios, own, session));
    storeValues(session, scenarios, 'run');
    const upgrades = await runUpgrades(session, listedUpgrades(session, options));
    const part = shard ? { ...shard, cellIds: all.map(({ id }) => id) } : null;
    return buildReport(session, scenarios, { shard: part, upgrades, baseline, onlyNew });
  });
}

/** Before a shard changes any value, the cells of the other shards have their say, so that all end with the same one. */
function reserveOtherShards(
  scenarios: readonly ScenarioRuns[],
  all: readonly CellJob[],
  own: readonly CellJob[],
): void {
  const isOwn = new Set(own);
  const others = groupBy(
    all.filter((job) => !isOwn.has(job)),
    ({ scenario }) => scenario,
  );
  for (const runs of scenarios) {
    runs.reserveJobs = (others.get(runs.name) ?? []).map((job) => ({ ...job, hidden: true }));
    // One shard explores each scenario.
    runs.explores &&= isOwn.has(all.findLast(({ scenario }) => scenario === runs.name) as CellJob);
  }
}

/** The upgrades of matrix.yml, dealt out to the shards in turn. `--steps` asks for less, and so for none. */
export function listedUpgrades(session: Session, { shard, steps }: RunOptions): UpgradeJob[][] {
  if (steps || !session.scenarios.some(({ scenario }) => scenario.upgrades?.length)) return [];
  return planUpgrades(session, {}).filter((_, index) => !shard || index % shard.total === shard.index - 1);
}

export async function narrowToChange(session: Session): Promise<Session> {
  return session.changes ? (await import('./changed.js')).keepChanged(session, session.changes) : session;
}

export async function expandMatrix(session: Session): Promise<CellJob[]> {
  const jobs = (await Promise.all(session.scenarios.map((prepared) => expandScenario(prepared, session)))).flat();
  refuseTooMany(jobs.length);
  return jobs;
}

export function takeShard(jobs: readonly CellJob[], { shard }: ShardOptions): readonly CellJob[] {
  if (!shard) return jobs;
  const { index, total } = shard;
  if (![index, total].every(Number.isInteger) || index < 1 || index > total || total > MOST_SHARDS) {
    throw new UsageError(`--shard takes I/N, with I from 1 to N and N up to ${MOST_SHARDS}`);
  }
  const own = new Set(dealShards(jobs, total)[index - 1]);
  return jobs.filter((job) => own.has(job));
}
