import type { JobFacts } from '../execution/facts.js';
import type { PreparedScenario } from '../execution/job.js';
import { type CellJob, createCellJob } from '../matrix/cell-job.js';
import { combineProviders, providerLister } from '../matrix/expand.js';
import { remember, uniqueBy } from '../support/collections.js';
import { isProbe } from '../verdict/blame.js';
import type { Cell } from '../verdict/cell/cell.js';
import { coordinatesOf } from '../verdict/cells.js';
import { isTool, type Release } from '../versions/version.js';
import type { SessionOptions } from './options.js';
import { releasesForProviderSearch } from './releases.js';
import { runCells } from './run-cells.js';
import type { Session } from './session.js';

/** Runs one version of a tool or provider on every scenario of a session, once. */
export interface Search {
  run(subject: string, version: string): Promise<JobFacts<CellJob>[]>;
  /** Of everything that has run. */
  facts(): Promise<JobFacts<CellJob>[]>;
}

/** With a `base`, whatever is not being searched stays as in that run. */
export function createSearch(session: Session, options: SessionOptions, base?: Cell): Search {
  const runs = new Map<string, Promise<JobFacts<CellJob>[]>>();
  let hosts: Promise<Release[]> | undefined;

  // Only a probe's providers are held. A cell's are those that each release picks for itself.
  const heldFor = (prepared: PreparedScenario): Record<string, string> =>
    Object.fromEntries(
      (base && isProbe(base) ? coordinatesOf(base).slice(1) : [])
        .filter(({ subject }) => providerLister(prepared, subject, session.catalog))
        .map(({ subject, version }) => [subject, version]),
    );

  async function jobsFor(subject: string, version: string): Promise<CellJob[]> {
    if (!isTool(subject))
      hosts ??= base?.version
        ? Promise.resolve([{ tool: base.tool, version: base.version }])
        : releasesForProviderSearch(session, options);
    const releases = isTool(subject) ? [{ tool: subject, version }] : ((await hosts) ?? []);
    const own = isTool(subject) ? {} : { [subject]: version };
    const users = session.scenarios.filter(
      (prepared) => isTool(subject) || providerLister(prepared, subject, session.catalog),
    );
    const jobs = users.map(async (prepared) =>
      (await combineProviders(prepared, session, subject)).flatMap((others) =>
        releases.map((release) => {
          const selectors = { ...others.selectors, [release.tool]: [release.version] };
          return createCellJob(prepared, {
            ...others,
            ...release,
            selectors,
            providers: { ...others.providers, ...heldFor(prepared), ...own },
          });
        }),
      ),
    );
    return (await Promise.all(jobs)).flat();
  }

  return {
    run: (subject, version) =>
      remember(runs, `${subject} ${version}`, async () => runCells(session, await jobsFor(subject, version))),
    facts: async () => uniqueBy((await Promise.all(runs.values())).flat(), ({ job }) => job.id),
  };
}
