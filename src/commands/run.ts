import type { JobFacts } from '../execution/facts.js';
import type { PreparedScenario } from '../execution/job.js';
import type { CellJob } from '../matrix/cell-job.js';
import { expandScenario, refuseTooMany } from '../matrix/expand.js';
import { dealShards } from '../matrix/shards.js';
import { groupBy } from '../support/collections.js';
import { UsageError } from '../support/errors.js';
import type { Report } from '../verdict/report.js';
import type { SessionOptions } from './options.js';
import { reachVerdict, runCells } from './run-cells.js';
import { type Session, withSession } from './session.js';
import { withSolvedInputs } from './solve.js';
import type { Upgrades, Wanted } from './upgrade/run-upgrades.js';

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
    const ran = new Map<PreparedScenario, JobFacts<CellJob>[]>();
    let all: CellJob[] = [];
    const { session, facts } = await withSolvedInputs(
      await narrowToChange(opened, options),
      { asked: 'run', isShard: shard !== undefined },
      async (now) => {
        all = await expandMatrix(now);
        const fresh = await runCells(
          now,
          takeShard(all, options).filter(({ prepared }) => !ran.has(prepared)),
        );
        for (const [prepared, own] of groupBy(fresh, ({ job }) => job.prepared)) ran.set(prepared, own);
        return now.scenarios.flatMap((prepared) => ran.get(prepared) ?? []);
      },
    );
    const upgrades = await forListedUpgrades(session, options, (some, wanted) => some.run(wanted));
    const part = shard ? { ...shard, cellIds: all.map(({ id }) => id) } : null;
    return reachVerdict(session, facts, { shard: part, upgrades: upgrades.flat(), baseline, onlyNew });
  });
}

/** Those of matrix.yml, dealt out to the shards in turn. `--steps` asks for less. */
export async function forListedUpgrades<Result>(
  session: Session,
  { shard, steps }: RunOptions,
  work: (upgrades: Upgrades, wanted: Wanted) => Promise<Result>,
): Promise<Result[]> {
  if (steps || !session.scenarios.some(({ scenario }) => scenario.upgrades?.length)) return [];
  const { upgrades, wanted } = (await import('./upgrade/open.js')).openUpgrades(session, {});
  const own = wanted.filter((_, index) => !shard || index % shard.total === shard.index - 1);
  return Promise.all(own.map((some) => work(upgrades, some)));
}

export async function narrowToChange(session: Session, { changed }: SessionOptions): Promise<Session> {
  return changed === undefined ? session : (await import('./changed.js')).keepChanged(session, changed);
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
