import type { UpgradeJob } from '../../model/job.js';
import type { UpgradeRecord } from '../../model/record.js';
import type { Upgrade } from '../../model/upgrade.js';
import { listOf } from '../../support/words.js';

/**
 * An unavailable provider stops a run after `init`. Where it is not what moves, and the code is the same on every side,
 * this gives the job that infers its schema, and so still shows what the other providers refuse.
 */
export function withoutUnavailable({ job, phases }: UpgradeRecord): UpgradeJob | undefined {
  const sides = [job.from, ...job.via, job.to];
  if (job.inferred || job.state || sides.some((side) => 'ref' in side)) return undefined;
  const inferred = (phases.at(-1)?.providers ?? []).flatMap(({ name, unavailable }) =>
    unavailable?.code === 'provider-unavailable' ? name : [],
  );
  if (inferred.length === 0 || inferred.some((name) => name in job.to)) return undefined;
  return { ...job, id: `${job.id}#inferred`, inferred, hidden: true };
}

/** Such a run can show that an upgrade fails or destroys something, and never that it does not. */
export function joinInferred(upgrade: Upgrade, found: Upgrade, { inferred = [] }: UpgradeJob): Upgrade {
  if (found.status !== 'fail' && found.status !== 'destroys') return upgrade;
  const note = `run without ${listOf(inferred)}, which no source has`;
  return { ...found, id: upgrade.id, unavailable: upgrade.unavailable, notes: [...(found.notes ?? []), note] };
}
