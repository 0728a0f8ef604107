import type { JobRecord, UpgradeRecord } from '../../model/record.js';
import type { Side, Upgrade } from '../../model/upgrade.js';
import { mapValues } from '../../support/collections.js';
import { accountsFor } from '../../terraform/steps/choice.js';
import { explainOldSide, judgeUpgrade } from '../../verdict/upgrades/judge-upgrade.js';
import type { Question } from '../question.js';
import { runJob } from '../question.js';

/**
 * A given state stands for the old side's apply, so nothing has shown yet that the old side works. Before a failure is
 * called the new side's, this plans the old side over the same state.
 */
export function* checkOldSide(
  record: UpgradeRecord,
  upgrade: Upgrade,
  others: readonly JobRecord[],
): Question<Upgrade> {
  const side = record.job.state && upgrade.status === 'fail' ? findOldSide(record, upgrade) : undefined;
  if (!side) return upgrade;
  const old = judgeUpgrade(yield* runJob({ ...record.job, from: side, via: [], to: side, hidden: true }), others);
  if (old.status !== 'fail' || !accountsFor(old.step, upgrade.step)) return upgrade;
  const { step, diagnostics, suspects, log } = old;
  return { ...upgrade, status: 'untested', reason: explainOldSide(old), step, diagnostics, suspects, log };
}

/**
 * With no `--from`, the old code and providers are unknown. The release that wrote the state can still tell whether the
 * file itself is at fault, which an error in the module's code does not suggest.
 */
function findOldSide({ job, stateWrittenBy, sides }: UpgradeRecord, { diagnostics }: Upgrade): Side | undefined {
  if (Object.keys(job.from).length > 0) return job.from;
  if (diagnostics.some(({ severity, file }) => severity === 'error' && file !== null)) return undefined;
  // Any patch release reads the states of its series.
  return stateWrittenBy ? mapValues(stateWrittenBy, (version) => version.split('.', 2).join('.')) : sides[0];
}
