import type { Reason } from '../model/parts.js';
import type { CellRecord, PhaseRecord, ProviderRecord, UpgradeRecord } from '../model/record.js';
import { findMissingModule } from '../module/tree.js';
import { downloadForCells } from '../questions/downloads.js';
import { runJobs } from '../questions/question.js';
import type { Fetched } from '../report/commands/list.js';
import { uniqueBy } from '../support/collections.js';
import type { SessionOptions } from './options.js';
import type { ShardOptions } from './run.js';
import { expandMatrix, listedUpgrades, takeShard } from './run.js';
import { type Session, withSession } from './session.js';

/** Downloads every binary, provider and module that `run` would need, so that it can run offline. */
export function fetchAll(options: SessionOptions & ShardOptions = {}): Promise<Fetched[]> {
  return withSession(options, (session) => fetchFor(session, options), { keepsAll: true });
}

async function fetchFor(session: Session, options: SessionOptions & ShardOptions): Promise<Fetched[]> {
  const { engine, proposed, probes } = session;
  const jobs = takeShard(await expandMatrix(session), options);
  const { cells, minimums } = await engine.answer(downloadForCells(jobs, proposed, probes));
  const listed = listedUpgrades(session, options).flat();
  const upgrades = await engine.answer(runJobs(listed.map((job) => ({ ...job, downloadOnly: true, hidden: true }))));
  session.signal.throwIfAborted();

  const fetched = [...cells.map(describeCell), ...upgrades.map(describeUpgrade)];
  const modules = session.scenarios.flatMap(({ scenario, whole }): Fetched[] => {
    const target = findMissingModule(whole.tree)?.target;
    if (target?.kind !== 'unavailable') return [];
    const { code, message } = target.trouble;
    return [{ name: `modules of ${scenario.name}`, source: null, reason: { code, message } }];
  });
  // A minimum version that is unavailable is no loss, as it is none for the probe itself.
  const ofMinimums = minimums.filter(({ source }) => source).flatMap(describeProvider);
  return uniqueBy(
    [...fetched.flatMap(([binary]) => binary ?? []), ...fetched.flat(), ...ofMinimums, ...modules],
    ({ name, reason }) => `${name} ${reason?.message}`,
  );
}

function describeCell({ job, phases: [phase], trouble }: CellRecord): Fetched[] {
  if (phase) return describePhase(phase, trouble);
  const name = `${job.tool} ${job.version ?? job.selectors[job.tool]?.[0]}`;
  return [{ name, source: null, reason: { code: 'unavailable', message: job.missing?.message ?? '' } }];
}

function describeUpgrade({ job, phases, trouble }: UpgradeRecord): Fetched[] {
  if (phases.length === 0) return [{ name: `an upgrade of ${job.scenario}`, source: null, reason: trouble }];
  return phases.flatMap((phase) => describePhase(phase, trouble));
}

function describePhase({ release, binary, providers }: PhaseRecord, trouble: Reason | null): Fetched[] {
  const name = `${release.tool} ${release.version}`;
  if (!binary) return [{ name, source: null, reason: trouble }];
  return [{ name, source: binary.source, reason: null }, ...providers.flatMap(describeProvider)];
}

function describeProvider({ name, version, source, unavailable }: ProviderRecord): Fetched[] {
  const reason = unavailable && unavailable.code !== 'protocol' ? unavailable : null;
  return source || reason ? [{ name: `provider ${name} ${version ?? ''}`.trim(), source, reason }] : [];
}
