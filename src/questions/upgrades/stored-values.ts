import type { UpgradeJob } from '../../model/job.js';
import type { JobRecord, UpgradeRecord } from '../../model/record.js';
import type { Upgrade } from '../../model/upgrade.js';
import { judgePhase } from '../../verdict/phase.js';
import { judgeUpgrade } from '../../verdict/upgrades/judge-upgrade.js';
import { findOtherStored } from '../../verdict/upgrades/stored-values.js';
import type { Question } from '../question.js';
import { runJobs } from '../question.js';
import { checkOldSide } from './given-state.js';

/**
 * Judges an upgrade. Where a plan depends on stored values that we mocked, it first runs again with other ones: a
 * change that every run shows is certain, and the rest are mays. `others` are the records of its scenario.
 */
export function* settleUpgrade(record: UpgradeRecord, others: readonly JobRecord[] = []): Question<Upgrade> {
  const hasPlanned = record.phases.every((phase) => judgePhase(phase).status === 'pass');
  const upgrade = judgeUpgrade(record, others, yield* runJobs(hasPlanned ? listExperiments(record) : []));
  return yield* checkOldSide(record, upgrade, others);
}

/** Each side after the old one is tried as the new side of an upgrade that ends there. */
function listExperiments({ job, phases, sides }: UpgradeRecord): UpgradeJob[] {
  return phases.slice(-1 - job.via.length).flatMap((phase, index) => {
    const stop = job.via[index];
    // A stop keeps the source of the side before it, where a new side would get the working tree.
    const ref = sides[index + 1]?.ref;
    const to = stop ? { ...stop, ...(ref !== undefined && { ref }) } : job.to;
    return findOtherStored(phase).map((otherStored) => ({
      ...job,
      via: job.via.slice(0, index),
      to,
      otherStored,
      hidden: true,
    }));
  });
}
