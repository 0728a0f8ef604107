import type { Cell, Probe } from '../../model/cell.js';
import type { CellRecord } from '../../model/record.js';
import { cures, differencesOf, isEvidence, versionsOf } from '../../verdict/blame.js';
import { isFailure, passesWhole } from '../../verdict/status.js';
import { groupByLine, groupByMajor } from '../../versions/selector.js';
import { compareVersions, isPrerelease, isTool, sortVersions } from '../../versions/version.js';
import type { VersionOutcome } from '../boundary.js';
import { searchBoundaries } from '../boundary.js';
import { listVersions, type Question } from '../question.js';
import type { ScenarioRuns } from '../scenario-runs.js';
import { probeVersions } from '../values/working-values.js';
import { findProviderChoices } from './provider-choices.js';

const MOST_UNTESTED = 12;

/**
 * Finds each place where the result changes with one provider or the tool, among the runs that differ from a good one
 * only in that. `good` is free of `failure`: it passes, or gets past that step. `others` are runs with other inputs.
 * A version of theirs that lies among the failures is run too, or it would count as one that passes.
 */
export function* narrowVersions(
  runs: ScenarioRuns,
  asks: Probe['asks'],
  good: CellRecord,
  subject: string,
  failure: Cell,
  others: readonly Cell[] = [],
): Question<void> {
  const base = runs.judge(good);
  const versionIn = (cell: Cell): string | undefined =>
    (isTool(subject) ? cell.tool === subject && cell.version : cell.providers[subject]?.version) || undefined;
  const working = versionIn(base);
  const available = yield* listAvailable(runs, good, subject);
  if (!working || !available) return;
  const outcomeOf = (record: CellRecord): VersionOutcome => {
    const cell = runs.judge(record);
    if (isFailure(cell)) return 'fails';
    return (passesWhole(base) ? passesWhole(cell) : cures(cell, failure)) ? 'works' : null;
  };
  const known = new Map(
    runs.shown.flatMap((record) => {
      const cell = runs.judge(record);
      const version = versionIn(cell);
      const isAlike = differencesOf(versionsOf(base), cell).every((some) => some.subject === subject);
      return version && isAlike && isEvidence(cell) ? [[version, outcomeOf(record)] as const] : [];
    }),
  );
  const failing = versionIn(failure);
  if (failing) known.set(failing, 'fails');
  known.set(working, 'works');
  // Most breaks come with a provider's major or a release's minor, and a large provider is a download of hundreds of megabytes.
  const lines = isTool(subject) ? groupByLine(available) : groupByMajor(available);
  yield* searchBoundaries({
    versions: sortVersions([...available, ...known.keys()]),
    known,
    likely: new Set(lines.flatMap((line) => [...line.slice(0, 1), ...line.slice(-1)])),
    mostUntested: MOST_UNTESTED,
    alsoTry(outcomes) {
      const failures = [...outcomes].flatMap(([version, outcome]) => (outcome === 'fails' ? version : []));
      const isAmong = (version: string): boolean =>
        [-1, 1].every((side) => failures.some((some) => compareVersions(some, version) * side > 0));
      return others.flatMap((cell) => versionIn(cell) ?? []).filter(isAmong);
    },
    *outcomesOf(versions) {
      const changes = versions.map((version) =>
        isTool(subject) ? { release: { tool: subject, version } } : { providers: { [subject]: version } },
      );
      return (yield* probeVersions(runs, asks, good, changes)).map(outcomeOf);
    },
  });
}

function* listAvailable(
  runs: ScenarioRuns,
  good: CellRecord,
  subject: string,
): Question<readonly string[] | undefined> {
  if (isTool(subject)) return (yield* listVersions(subject))?.obtainable.filter((version) => !isPrerelease(version));
  return (yield* findProviderChoices(good, runs.proposed)).find(({ name }) => name === subject)?.available;
}
