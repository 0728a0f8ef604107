import { createCellJob } from '../../matrix/cell-job.js';
import type { Probe } from '../../model/cell.js';
import type { CellJob } from '../../model/job.js';
import type { Step } from '../../model/names.js';
import type { CellRecord } from '../../model/record.js';
import { idWithSet } from '../../model/values.js';
import { compareText, mapValues } from '../../support/collections.js';
import { sha256 } from '../../support/hash.js';
import { isAboutVersions } from '../../verdict/blame.js';
import { currentCells } from '../../verdict/observe.js';
import type { Release } from '../../versions/version.js';
import type { Question } from '../question.js';
import type { ScenarioRuns } from '../scenario-runs.js';

/** What a probe changes in the run that it starts from. */
export interface VersionChange {
  readonly release?: Release;
  readonly providers?: Readonly<Record<string, string>>;
  /** Let the new release pick its own providers, in place of keeping their versions. */
  readonly picksProviders?: boolean;
  readonly standsInFor?: Readonly<Record<string, string>>;
  readonly steps?: readonly Step[] | undefined;
}

/** The versions that a run's providers had. */
export function providerVersionsOf({ job, phases: [phase] }: CellRecord): Record<string, string> {
  const resolved = (phase?.providers ?? []).flatMap(({ name, version }) => (version === null ? [] : [[name, version]]));
  return { ...job.providers, ...Object.fromEntries(resolved) };
}

/** The job of a probe that differs from a run in some versions. */
export function changeJob(asks: Probe['asks'], from: CellRecord, change: VersionChange): CellJob {
  const { job } = from;
  const { release, providers, picksProviders, standsInFor, steps = job.steps } = change;
  // Another release might pick other providers.
  const kept = release && !picksProviders ? providerVersionsOf(from) : job.providers;
  const listed = Object.entries({ ...kept, ...providers }).sort(([a], [b]) => compareText(a, b));
  const selectors = {
    ...job.selectors,
    ...mapValues(providers, () => []),
    ...(release && { [release.tool]: [release.version] }),
  };
  const versions = {
    tool: job.tool,
    version: job.version,
    ...release,
    providers: Object.fromEntries(listed),
    selectors,
  };
  const changed = createCellJob(job.scenario, versions);
  // A run for the sake of our values must not be taken for one that tells of its versions.
  const id =
    asks === 'inputs'
      ? `${changed.id}#inputs-${sha256(JSON.stringify(job.values)).slice(0, 6)}`
      : idWithSet(changed.id, job.values);
  return { ...changed, id, values: job.values, probe: { asks, of: job.id, standsInFor }, ...(steps && { steps }) };
}

/** Runs probes side by side, and nothing else. A run that already had a probe's versions is used in its place. */
export function* runChanges(
  runs: ScenarioRuns,
  asks: Probe['asks'],
  from: CellRecord,
  changes: readonly VersionChange[],
): Question<CellRecord[]> {
  const earlier = currentCells({ values: from.job.values, records: runs.records }).filter(
    ({ job }) => !job.hidden && (!job.probe || isAboutVersions(job.probe.asks)),
  );
  const planned = changes.map((change) => {
    const job = changeJob(asks, from, change);
    const wanted = Object.entries({ ...providerVersionsOf(from), ...job.providers });
    const hasVersions = (other: CellRecord): boolean =>
      other.job.tool === job.tool &&
      other.job.version === job.version &&
      wanted.every(([name, version]) => providerVersionsOf(other)[name] === version);
    return { job, known: change.picksProviders ? undefined : earlier.find(hasVersions) };
  });
  yield* runs.run(planned.flatMap(({ job, known }) => (known ? [] : job)));
  return planned.map(({ job, known }) => known ?? (runs.find(job) as CellRecord));
}
