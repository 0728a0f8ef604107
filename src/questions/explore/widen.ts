import type { CellRecord } from '../../model/record.js';
import { currentCells } from '../../verdict/observe.js';
import { isFailure } from '../../verdict/status.js';
import { compareVersions, TOOLS } from '../../versions/version.js';
import type { Question } from '../question.js';
import type { ScenarioRuns } from '../scenario-runs.js';
import { narrowVersions } from '../versions/narrow.js';

/**
 * Where the scenario's own inputs fail on the oldest or the newest release that its pins allow, finds the last release
 * on which they pass. Otherwise no set would run on the releases in between, and a pin that lets those in would look safe.
 */
export function* findLastPassingReleases(runs: ScenarioRuns, passing: readonly CellRecord[]): Question<void> {
  const byRelease = (a: CellRecord, b: CellRecord): number =>
    compareVersions(a.job.version ?? '0', b.job.version ?? '0');
  const failing = currentCells(runs).filter((record) => {
    const cell = runs.judge(record);
    return !record.job.probe && isFailure(cell) && cell.pin === 'allows';
  });
  // Every other run has had these values.
  runs.keepsValues = false;
  for (const tool of TOOLS)
    for (const direction of [1, -1]) {
      const inOrder = (records: readonly CellRecord[]): CellRecord[] =>
        records.filter(({ job }) => job.tool === tool).sort((a, b) => direction * byRelease(a, b));
      const [good] = inOrder(passing);
      const bad = good && inOrder(failing).findLast((record) => direction * byRelease(record, good) < 0);
      if (good && bad) yield* narrowVersions(runs, 'blame', good, tool, runs.judge(bad));
    }
}
