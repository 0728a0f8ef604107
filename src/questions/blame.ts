import type { Cell } from '../model/cell.js';
import type { CellRecord } from '../model/record.js';
import { groupBy } from '../support/collections.js';
import { cures, differencesOf, versionsOf } from '../verdict/blame.js';
import { keyOf } from '../verdict/cells.js';
import { failsInsidePins, failureKey, isFailure, isProbe } from '../verdict/status.js';
import { isTool } from '../versions/version.js';
import type { Question } from './question.js';
import { keepSteady } from './repeats.js';
import type { ScenarioRuns } from './scenario-runs.js';
import { probeVersions } from './values/working-values.js';
import type { VersionChange } from './versions/change.js';
import { narrowVersions } from './versions/narrow.js';
import { seekPass } from './versions/seek-pass.js';

/** Of the ways in which a scenario fails. The others mostly share a cause with one of these. */
const MOST_CAUSES = 6;

/** Of the cells that fail in one way. Where this many fail every time, the failure is no matter of chance. */
const MOST_REPEATED = 4;

/** Finds out whether each of these failures repeats, and which version is to blame for it. */
export function* findBlame(runs: ScenarioRuns, failures: readonly CellRecord[]): Question<void> {
  const groups = [
    ...groupBy(failures, (record) => {
      const cell = runs.judge(record);
      return failureKey(cell) + versionsOf(cell).slice(1).map(keyOf);
    }).values(),
  ];
  const repeated = groups.flatMap((alike) =>
    alike.filter((record) => failsInsidePins(runs.judge(record))).slice(0, MOST_REPEATED),
  );
  const steady = yield* keepSteady(runs, repeated);
  const isFlaky = (record: CellRecord): boolean => repeated.includes(record) && !steady.includes(record);
  const causes = groups.flatMap((alike) => alike.findLast((record) => !isFlaky(record)) ?? []);

  // One after another, since the pass that is found for one serves the next.
  for (const failure of causes.slice(0, MOST_CAUSES)) {
    const cell = runs.judge(failure);
    if (!findNearestCure(runs, cell))
      yield* seekPass({
        failure,
        proposed: runs.proposed,
        varies: 'both',
        tryChanges: (from, changes) => probeVersions(runs, 'blame', from, changes),
        isCure: (record) => cures(runs.judge(record), cell),
      });
    const good = findNearestCure(runs, cell);
    if (good) yield* isolate(runs, failure, good);
  }
}

/** The run without the failure that differs from it least. A cell is nearer than a probe, and a provider than a release. */
function findNearestCure(runs: ScenarioRuns, failure: Cell): CellRecord | undefined {
  const versions = versionsOf(failure);
  const found = runs.shown.flatMap((record) => {
    const cell = runs.judge(record);
    if (!cures(cell, failure)) return [];
    const differences = differencesOf(versions, cell);
    const penalty = !isProbe(cell) ? 0 : differences.some(({ subject }) => isTool(subject)) ? 0.2 : 0.1;
    return { record, distance: differences.length + penalty };
  });
  return found.sort((a, b) => a.distance - b.distance)[0]?.record;
}

/**
 * Puts each of a failure's versions into a good run, one at a time. A provider that breaks it is then narrowed down.
 * So is any version of an explored set, for which `others` are the runs with the scenario's own inputs.
 */
export function* isolate(
  runs: ScenarioRuns,
  failure: CellRecord,
  good: CellRecord,
  others?: readonly Cell[],
): Question<void> {
  const failed = runs.judge(failure);
  const differences = differencesOf(versionsOf(failed), runs.judge(good));
  const changes = differences.map(
    ({ subject, version }): VersionChange =>
      isTool(subject) ? { release: { tool: subject, version } } : { providers: { [subject]: version } },
  );
  const alone = differences.length === 1 ? [failure] : yield* probeVersions(runs, 'blame', good, changes);
  for (const [index, { subject }] of differences.entries()) {
    const cell = runs.judge(alone[index] as CellRecord);
    // A version list is the user's own choice of what to run.
    const isChosen = isTool(subject) || subject in failure.job.providers;
    if (isFailure(cell) && (others || !isChosen)) yield* narrowVersions(runs, 'blame', good, subject, cell, others);
  }
}
