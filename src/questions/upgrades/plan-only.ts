import type { UpgradeRecord } from '../../model/record.js';
import type { Upgrade } from '../../model/upgrade.js';
import { judgePhase } from '../../verdict/phase.js';
import { judgePlanOnly } from '../../verdict/upgrades/plan-only.js';
import type { Question } from '../question.js';
import type { ScenarioRuns } from '../scenario-runs.js';
import { runAndRetry } from '../values/working-values.js';

/** Whether the old side left a state for the next one to plan over. */
export function wasApplied({ phases: [old] }: UpgradeRecord): boolean {
  return old !== undefined && judgePhase(old).status === 'pass';
}

/** For an upgrade whose old side was not applied: plans the new side alone, which still shows whether that works. */
export function* planNewSide(runs: ScenarioRuns, record: UpgradeRecord, upgrade: Upgrade): Question<Upgrade> {
  const { job } = record;
  const [alone] = yield* runAndRetry([runs], [{ ...job, id: `${job.id}#plan`, planOnly: true, hidden: true }]);
  return judgePlanOnly(upgrade, record, alone as UpgradeRecord, runs.records);
}
