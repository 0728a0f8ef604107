import { mayNeedValues } from '../../execution/job.js';
import type { UpgradeJob } from '../../model/job.js';
import type { UpgradeRecord } from '../../model/record.js';
import type { Upgrade } from '../../model/upgrade.js';
import { findValuesFor, settleAlone } from '../../questions/one-job.js';
import { ScenarioRuns } from '../../questions/scenario-runs.js';
import { settleUpgrade } from '../../questions/upgrades/stored-values.js';
import { UsageError } from '../../support/errors.js';
import type { Session } from '../session.js';
import { withSession } from '../session.js';
import type { TargetOptions } from '../target.js';
import { findTarget } from '../target.js';
import type { SideOptions } from '../upgrade-jobs.js';
import { planUpgrades } from '../upgrade-jobs.js';

/** Builds one upgrade as `upgrade` builds it, with the values that it would find. */
export async function withUpgrade<Result>(
  given: TargetOptions & SideOptions,
  work: (session: Session, job: UpgradeJob, judge: (record: UpgradeRecord) => Promise<Upgrade>) => Promise<Result>,
): Promise<Result> {
  const { matrix, options } = await findTarget(given, 'one');
  const build = async (session: Session): Promise<Result> => {
    const [job, ...others] = planUpgrades(session, given).flat();
    const [prepared] = session.scenarios;
    if (!job || !prepared || others.length > 0) throw new UsageError('repro takes one --to');
    const runs = new ScenarioRuns(job.scenario, session);
    if (session.triesValues && mayNeedValues(prepared)) await session.engine.answer(findValuesFor(runs, job, []));
    return work(session, { ...job, values: runs.values }, async (record) => {
      await session.engine.answer(settleAlone(runs, record));
      return session.engine.answer(settleUpgrade(record, runs.records));
    });
  };
  return withSession(options, build, { loaded: matrix, keepsExcluded: true });
}
