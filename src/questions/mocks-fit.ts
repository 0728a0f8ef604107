import type { CellRecord } from '../model/record.js';
import { findMisfits, judgeMisfits } from '../verdict/misfits.js';
import type { Question } from './question.js';
import type { ScenarioRuns } from './scenario-runs.js';
import { runChanges } from './versions/change.js';
import { findProviderChoices } from './versions/provider-choices.js';

/**
 * Tries the newest provider with each part of `mocks:` that no cell's version had a place for. Throws `UsageError` if
 * that has none either, as the part is then a slip.
 */
export function* checkMocksFit(runs: ScenarioRuns): Question<void> {
  for (const { part, without, fitsElsewhere } of findMisfits(runs.shown)) {
    if (fitsElsewhere) continue;
    const record = without.at(-1) as CellRecord;
    const choices = yield* findProviderChoices(record, runs.proposed);
    const newest = choices.find(({ name }) => name === part.provider)?.available.at(-1);
    if (newest !== undefined) yield* runChanges(runs, 'mocks', record, [{ providers: { [part.provider]: newest } }]);
  }
  judgeMisfits(runs.shown);
}
