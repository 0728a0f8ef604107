import type { UpgradeJob } from '../../model/job.js';
import type { UpgradeRecord } from '../../model/record.js';
import type { Upgrade } from '../../model/upgrade.js';
import { exploreUpgrade, type SettleUpgrade } from '../explore/upgrades.js';
import type { Question } from '../question.js';
import { askAll } from '../question.js';
import type { ScenarioRuns } from '../scenario-runs.js';
import { runAndRetry, withWorkingValues } from '../values/working-values.js';
import { settleWithKeptProviders } from './kept-providers.js';
import { tryMovedBlocks } from './moved-blocks.js';
import { planNewSide, wasApplied } from './plan-only.js';
import { findStops } from './stops.js';
import { joinInferred, withoutUnavailable } from './unavailable-providers.js';

/** Runs upgrades of one scenario. With `probes`, looks for a way through each that fails or destroys something. */
export function* checkUpgrades(runs: ScenarioRuns, jobs: readonly UpgradeJob[], probes: boolean): Question<Upgrade[]> {
  const checked = yield* checkAll(runs, jobs, probes);
  const settle: SettleUpgrade = function* (ofSet, job) {
    return ((yield* checkAll(ofSet, [job], probes))[0] as Checked).upgrade;
  };
  return yield* askAll(checked.map(({ record, upgrade }) => exploreUpgrade(runs, record, upgrade, settle)));
}

interface Checked {
  readonly record: UpgradeRecord;
  readonly upgrade: Upgrade;
}

function checkAll(runs: ScenarioRuns, jobs: readonly UpgradeJob[], probes: boolean): Question<Checked[]> {
  return withWorkingValues([runs], function* () {
    const records = yield* runAndRetry([runs], jobs);
    const upgrades = yield* askAll(records.map((record) => checkOne(record, runs, probes)));
    return records.map((record, index) => ({ record, upgrade: upgrades[index] as Upgrade }));
  });
}

function* checkOne(first: UpgradeRecord, runs: ScenarioRuns, probes: boolean): Question<Upgrade> {
  const { record, upgrade } = yield* settleWithKeptProviders(first, runs.records);
  const other = upgrade.status === 'untested' ? withoutUnavailable(record) : undefined;
  if (other) {
    const [without] = yield* runAndRetry([runs], [other]);
    return joinInferred(upgrade, yield* checkOne(without as UpgradeRecord, runs, probes), other);
  }
  if (!record.job.state && !wasApplied(record) && upgrade.status === 'untested')
    return yield* planNewSide(runs, record, upgrade);
  if (!probes) return upgrade;
  if (upgrade.status === 'fail') return { ...upgrade, stops: yield* findStops(record) };
  return { ...upgrade, moved: yield* tryMovedBlocks(record) };
}
