import type { Values } from '../../model/job.js';
import type { JobRecord, PhaseRecord } from '../../model/record.js';
import { isSameValues } from '../../model/values.js';
import { failedCommandOf, getsPast } from '../commands.js';
import { findMockedRefusal } from '../mocked-plans.js';

/** What other runs show about the failure of one phase. */
export interface Evidence {
  /** The same phase on the same versions, with other values. */
  readonly retries: readonly Retry[];
  /** For a probe: the retries of the failure that it looks into. */
  readonly retriesOfOrigin: readonly Retry[];
  /** The same steps with the same values, on other versions, where they got past the step that failed. */
  readonly passes: readonly PhaseRecord[];
}

export interface Retry {
  readonly phase: PhaseRecord;
  readonly values: Values;
  /** The names of the assumptions that it changed. */
  readonly changed: readonly string[];
  readonly changesShape: boolean;
}

export const NO_EVIDENCE: Evidence = { retries: [], retriesOfOrigin: [], passes: [] };

/** `others` are all the records of the same scenario. */
export function findEvidence(record: JobRecord, index: number, others: readonly JobRecord[]): Evidence {
  const phase = record.phases[index];
  const failed = phase && failedCommandOf(phase);
  if (!failed?.errors.some(({ trace }) => trace.reachedBy.length > 0)) return NO_EVIDENCE;
  const { job } = record;
  const retriesOf = (id: string): Retry[] =>
    others.flatMap(({ job: { probe, values }, phases }) => {
      const same = probe?.of === id && phases[index];
      return same && probe.changed
        ? { phase: same, values, changed: probe.changed, changesShape: probe.changesShape ?? false }
        : [];
    });
  // In an upgrade, the other version is the side before.
  const comparable =
    job.kind === 'upgrade'
      ? record.phases.slice(0, index).slice(-1)
      : others
          .filter((other) => other.job.kind === 'cell' && !other.job.repeat && !other.job.probe?.changed)
          .filter((other) => isSameValues(other.job.values, job.values))
          .flatMap(({ phases }) => phases[index] ?? []);
  return {
    // A repeat is the same job as the one that it repeats.
    retries: retriesOf(job.probe?.asks === 'repeat' ? job.probe.of : job.id),
    retriesOfOrigin: job.probe?.asks === 'blame' ? retriesOf(job.probe.of) : [],
    passes: comparable.filter((other) => getsPast(other, failed.step) && !(phase && findMockedRefusal(phase, other))),
  };
}
