import { createCellJob } from '../../matrix/cell-job.js';
import type { Probe } from '../../model/cell.js';
import type { CellJob } from '../../model/job.js';
import type { Step } from '../../model/names.js';
import type { CellRecord } from '../../model/record.js';
import { idWithSet } from '../../model/values.js';
import { compareText, mapValues } from '../../support/collections.js';
import { sha256 } from '../../support/hash.js';
import { isAboutVersions } from '../../verdict/blame.js';
import { getsPast } from '../../verdict/commands.js';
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

export function stepsOf({ job, scenario }: CellRecord): readonly Step[] {
  return job.steps ?? scenario.steps;
}

/** Whether a run leaves open what these steps would give, since it was given fewer and got past them all. */
export function stopsShortOf(record: CellRecord, steps: readonly Step[]): boolean {
  const [phase] = record.phases;
  const last = record.job.steps?.at(-1);
  return Boolean(phase && last && stepsOf(record).length < steps.length && getsPast(phase, last));
}

/**
 * Runs probes side by side, and nothing else. A run that already had a probe's versions is used in its place, or is
 * replaced if it had too few steps.
 */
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
    const isShort = (other: CellRecord): boolean => stopsShortOf(other, job.steps ?? from.scenario.steps);
    const known = change.picksProviders ? undefined : earlier.find((other) => hasVersions(other) && !isShort(other));
    const short = runs.find(job);
    if (!known && short && isShort(short)) runs.remove(short);
    return { job, known };
  });
  yield* runs.run(planned.flatMap(({ job, known }) => (known ? [] : job)));
  return planned.map(({ job, known }) => known ?? (runs.find(job) as CellRecord));
}
