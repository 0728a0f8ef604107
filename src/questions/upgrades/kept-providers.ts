import type { JobRecord, UpgradeRecord } from '../../model/record.js';
import type { Upgrade } from '../../model/upgrade.js';
import { listOf } from '../../support/words.js';
import { isDestructive } from '../../verdict/upgrades/upgrade.js';
import type { Question } from '../question.js';
import { runJob } from '../question.js';
import { settleUpgrade } from './stored-values.js';

/** The gravity of an upgrade that is exit 1. A may-replace has 1, and the rest 0. */
const RED = 2;

/**
 * A wider pin lets a new side with no lock file choose a newer provider, but where the module is deployed, a lock file
 * keeps the old one. Both really happen, so both are planned, and the graver counts.
 */
export function* settleWithKeptProviders(
  record: UpgradeRecord,
  others: readonly JobRecord[],
): Question<{ record: UpgradeRecord; upgrade: Upgrade }> {
  const { job, keptProviders } = record;
  const upgrade = yield* settleUpgrade(record, others);
  if (!keptProviders || gravityOf(upgrade) === RED) return { record, upgrade };
  const keptRecord = yield* runJob({ ...job, to: { ...job.to, ...keptProviders }, hidden: true });
  const kept = yield* settleUpgrade(keptRecord, others);
  if (gravityOf(kept) <= gravityOf(upgrade)) return { record, upgrade };

  const name = (side: Upgrade['to']): string => listOf(Object.keys(keptProviders).map((key) => `${key} ${side[key]}`));
  const note = `This is with ${name(kept.to)}, which the new pins allow and a deployed lock file keeps. With ${name(upgrade.to)}, the status is "${upgrade.status}"`;
  return { record: keptRecord, upgrade: { ...kept, notes: [...(kept.notes ?? []), note] } };
}

function gravityOf({ status, changes }: Upgrade): number {
  if (status === 'destroys' || status === 'fail') return RED;
  return changes.some(isDestructive) ? 1 : 0;
}
