import type { Supplied } from '../execution/job.js';
import type { CellJob } from '../matrix/cell-job.js';
import type { Fetched } from '../report/commands/list.js';
import { uniqueBy } from '../support/collections.js';
import { reasonFor } from '../support/errors.js';
import { capabilitiesOf } from '../terraform/capabilities.js';
import { judgeMissingModule } from '../verdict/cell/outcome.js';
import { MOST_UNPAIRED, offersFor } from '../verdict/probes/offers.js';
import type { SessionOptions } from './options.js';
import { expandMatrix, forListedUpgrades, type ShardOptions, takeShard } from './run.js';
import { listVersions } from './run-cells.js';
import { type Session, withSession } from './session.js';
import type { Upgrades, Wanted } from './upgrade/run-upgrades.js';

/** Downloads every binary, provider and module that `run` would need, so that it can run offline. */
export function fetchAll(options: SessionOptions & ShardOptions = {}): Promise<Fetched[]> {
  return withSession(options, async (session) => {
    const jobs = takeShard(await expandMatrix(session), options);
    const fetched = await Promise.all(jobs.map((job) => fetchCell(job, session)));
    fetched.push(
      ...(await forListedUpgrades(session, options, (upgrades, wanted) => fetchUpgrade(upgrades, wanted, session))),
    );
    const floors = await Promise.all(
      session.probes
        ? uniqueBy(
            jobs,
            (job) => job.prepared.scenario.name + job.phases.map(({ release }) => capabilitiesOf(release).legacy),
          ).map((job) => fetchFloors(job, session))
        : [],
    );
    const modules = session.scenarios.flatMap(({ scenario, whole }): Fetched[] => {
      const { reason } = judgeMissingModule(whole.tree);
      return reason ? [{ name: `modules of ${scenario.name}`, source: null, reason }] : [];
    });
    session.signal.throwIfAborted();
    return uniqueBy(
      [...fetched.flatMap(([binary]) => binary ?? []), ...fetched.flat(), ...floors.flat(), ...modules],
      ({ name, reason }) => `${name} ${reason?.message}`,
    );
  });
}

async function fetchCell(
  { tool, version, selectors, phases: [phase], missing }: CellJob,
  { executor, signal }: Session,
): Promise<Fetched[]> {
  const name = `${tool} ${version ?? selectors[tool]?.[0]}`;
  if (!phase) return [{ name, source: null, reason: { code: 'unavailable', message: missing?.message ?? '' } }];
  try {
    return describeSupplied(name, await executor.supplies.supply(phase));
  } catch (error) {
    return [{ name, source: null, reason: reasonFor(error, signal) }];
  }
}

function describeSupplied(name: string, { binary, providers }: Supplied): Fetched[] {
  const plugins = providers.flatMap(({ required, report, obstacle }): Fetched[] => {
    const reason = obstacle && 'reason' in obstacle && obstacle.reason.code !== 'protocol' ? obstacle.reason : null;
    return report.source || reason
      ? [{ name: `provider ${required.name} ${report.version ?? ''}`.trim(), source: report.source, reason }]
      : [];
  });
  return [{ name, source: binary.source, reason: null }, ...plugins];
}

async function fetchUpgrade(upgrades: Upgrades, wanted: Wanted, { signal }: Session): Promise<Fetched[]> {
  try {
    const applied = await upgrades.resolveApplied(wanted);
    const targets = await Promise.all(wanted.to.map((to) => upgrades.resolveTarget(wanted, applied, to)));
    return [...applied, ...targets].flatMap(({ release, supplied }) =>
      describeSupplied(`${release.tool} ${release.version}`, supplied),
    );
  } catch (error) {
    return [{ name: `an upgrade of ${wanted.prepared.scenario.name}`, source: null, reason: reasonFor(error, signal) }];
  }
}

/** The providers that the probe of the floors needs. One that cannot be had is no loss, as for the probe itself. */
async function fetchFloors(job: CellJob, session: Session): Promise<Fetched[]> {
  const [phase] = job.phases;
  const supply = (listed = {}): Promise<Supplied[]> =>
    phase
      ? session.executor.supplies.supply({ ...phase, listed: { ...phase.listed, ...listed } }).then(
          (some) => [some],
          () => [],
        )
      : Promise.resolve([]);
  const facts = { job, supplied: await supply(), phases: [], trouble: null, runs: 1 };
  const offers = offersFor({ facts }, { ...session, listings: await listVersions(session, [facts]) });
  const fetched: Fetched[] = [];
  for (const { name, admitted } of offers.filter((offer) => !(offer.name in job.providers))) {
    for (const version of admitted.slice(0, MOST_UNPAIRED)) {
      const source = (await supply({ [name]: version }))[0]?.providers.find(({ required }) => required.name === name)
        ?.report.source;
      if (!source) continue;
      fetched.push({ name: `provider ${name} ${version}`, source, reason: null });
      break;
    }
  }
  return fetched;
}
