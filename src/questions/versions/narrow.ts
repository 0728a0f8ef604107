import type { Cell, Probe } from '../../model/cell.js';
import type { CellRecord } from '../../model/record.js';
import { cures, differencesOf, isEvidence, versionsOf } from '../../verdict/blame.js';
import { isFailure, passesWhole } from '../../verdict/status.js';
import { groupByMajor } from '../../versions/selector.js';
import { sortVersions } from '../../versions/version.js';
import type { VersionOutcome } from '../boundary.js';
import { searchBoundaries } from '../boundary.js';
import type { Question } from '../question.js';
import type { ScenarioRuns } from '../scenario-runs.js';
import { probeVersions } from '../values/working-values.js';
import { findProviderChoices } from './provider-choices.js';

const MOST_UNTESTED = 12;

/**
 * Finds each place where one provider's result changes, among the runs that differ from a good one only in that
 * provider. `good` is free of `failure`: it passes, or gets past that step.
 */
export function* narrowProvider(
  runs: ScenarioRuns,
  asks: Probe['asks'],
  good: CellRecord,
  name: string,
  failure: Cell,
): Question<void> {
  const choices = (yield* findProviderChoices(good, runs.proposed)).find((some) => some.name === name);
  if (!choices) return;
  const base = runs.judge(good);
  const outcomeOf = (record: CellRecord): VersionOutcome => {
    const cell = runs.judge(record);
    if (isFailure(cell)) return 'fails';
    return (passesWhole(base) ? passesWhole(cell) : cures(cell, failure)) ? 'works' : null;
  };
  const known = new Map(
    runs.shown.flatMap((record) => {
      const cell = runs.judge(record);
      const version = cell.providers[name]?.version;
      const isAlike = differencesOf(versionsOf(base), cell).every(({ subject }) => subject === name);
      return version && isAlike && isEvidence(cell) ? [[version, outcomeOf(record)] as const] : [];
    }),
  );
  const failing = failure.providers[name]?.version;
  if (failing) known.set(failing, 'fails');
  known.set(choices.version, 'works');
  yield* searchBoundaries({
    versions: sortVersions([...choices.available, ...known.keys()]),
    known,
    // Most breaks come with a major, and a large provider is a download of hundreds of megabytes.
    likely: new Set(groupByMajor(choices.available).flatMap((major) => [...major.slice(0, 1), ...major.slice(-1)])),
    mostUntested: MOST_UNTESTED,
    *outcomesOf(versions) {
      const changes = versions.map((version) => ({ providers: { [name]: version } }));
      return (yield* probeVersions(runs, asks, good, changes)).map(outcomeOf);
    },
  });
}
