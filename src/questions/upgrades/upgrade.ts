import type { UpgradeJob } from '../../model/job.js';
import type { UpgradeRecord } from '../../model/record.js';
import type { Upgrade } from '../../model/upgrade.js';
import type { Question } from '../question.js';
import { askAll } from '../question.js';
import type { ScenarioRuns } from '../scenario-runs.js';
import { runAndRetry, withWorkingValues } from '../values/working-values.js';
import { settleWithKeptProviders } from './kept-providers.js';
import { tryMovedBlocks } from './moved-blocks.js';
import { findStops } from './stops.js';

/** Runs upgrades of one scenario. With `probes`, looks for a way through each that fails or destroys something. */
export function checkUpgrades(runs: ScenarioRuns, jobs: readonly UpgradeJob[], probes: boolean): Question<Upgrade[]> {
  return withWorkingValues([runs], function* () {
    const records = yield* runAndRetry([runs], jobs);
    return yield* askAll(records.map((record) => checkOne(record, runs, probes)));
  });
}

function* checkOne(first: UpgradeRecord, runs: ScenarioRuns, probes: boolean): Question<Upgrade> {
  const { record, upgrade } = yield* settleWithKeptProviders(first, runs.records);
  if (!probes) return upgrade;
  if (upgrade.status === 'fail') return { ...upgrade, stops: yield* findStops(record) };
  return { ...upgrade, moved: yield* tryMovedBlocks(record) };
}
