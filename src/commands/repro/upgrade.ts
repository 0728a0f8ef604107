import type { JobFacts } from '../../execution/facts.js';
import type { UpgradeJob } from '../../matrix/upgrade-job.js';
import { UsageError } from '../../support/errors.js';
import { judgeUpgrade } from '../../verdict/upgrades/judge-upgrade.js';
import type { Upgrade } from '../../verdict/upgrades/upgrade.js';
import { type Session, withSession } from '../session.js';
import { findTarget, type TargetOptions } from '../target.js';
import { openUpgrades, type SideOptions } from '../upgrade/open.js';

/** Builds one upgrade as `upgrade` builds it. */
export async function withUpgrade<Result>(
  given: TargetOptions & SideOptions,
  work: (session: Session, job: UpgradeJob, describe: (facts: JobFacts<UpgradeJob>) => Upgrade) => Promise<Result>,
): Promise<Result> {
  const { matrix, options } = await findTarget(given, 'one');
  const build = async (session: Session): Promise<Result> => {
    const { upgrades, wanted: all } = openUpgrades(session, given);
    const [asked, to] = [all[0], all[0]?.to[0]];
    if (!asked || !to || all.flatMap((some) => some.to).length > 1) throw new UsageError('repro takes one --to');
    const wanted = await upgrades.solve(asked);
    const applied = await upgrades.resolveApplied(wanted);
    const target = await upgrades.resolveTarget(wanted, applied, to);
    return work(session, upgrades.createJob(wanted, applied, [target]), (facts) =>
      upgrades.describe(wanted, to, [...applied, target], judgeUpgrade(facts, target)),
    );
  };
  return withSession(options, build, matrix);
}
