import type { Cell, Probe } from '../../model/cell.js';
import type { Step } from '../../model/names.js';
import type { CellRecord } from '../../model/record.js';
import { isLaterStep } from '../../terraform/steps/step.js';
import { cures, differencesOf, isEvidence, versionsOf } from '../../verdict/blame.js';
import { isFailure, passesWhole } from '../../verdict/status.js';
import { groupByLine, groupByMajor } from '../../versions/selector.js';
import { compareVersions, isPrerelease, isTool, sortVersions } from '../../versions/version.js';
import type { Outcomes, VersionOutcome } from '../boundary.js';
import { searchBoundaries } from '../boundary.js';
import { countUnknownNames, listVersions, type Question } from '../question.js';
import type { ScenarioRuns } from '../scenario-runs.js';
import { probeVersions } from '../values/working-values.js';
import { stepsOf, stopsShortOf } from './change.js';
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
  const failing = versionIn(failure);
  const isAlike = (cell: Cell): boolean =>
    isEvidence(cell) && differencesOf(versionsOf(base), cell).every((some) => some.subject === subject);

  const search = (steps: readonly Step[] | undefined, expected: Outcomes, onlyWhile?: 'fails'): Question<Outcomes> => {
    const mustPassWhole = !steps && passesWhole(base);
    const outcomeOf = (record: CellRecord): VersionOutcome => {
      const cell = runs.judge(record);
      if (isFailure(cell)) return 'fails';
      return (mustPassWhole ? passesWhole(cell) : cures(cell, failure)) ? 'works' : null;
    };
    const known = new Map(
      runs.shown.flatMap((record) => {
        const cell = runs.judge(record);
        const version = versionIn(cell);
        const counts = isAlike(cell) && !stopsShortOf(record, steps ?? stepsOf(good));
        return version && counts ? [[version, outcomeOf(record)] as const] : [];
      }),
    );
    if (failing) known.set(failing, 'fails');
    known.set(working, 'works');
    return searchBoundaries({
      versions: sortVersions([...available, ...known.keys()]),
      known,
      expected,
      onlyWhile,
      likely: findLikelyEdges(subject, available, working, failing),
      mostUntested: MOST_UNTESTED,
      alsoTry(outcomes) {
        const failures = [...outcomes].flatMap(([version, outcome]) => (outcome === 'fails' ? version : []));
        const isAmong = (version: string): boolean =>
          [-1, 1].every((side) => failures.some((some) => compareVersions(some, version) * side > 0));
        return others.flatMap((cell) => versionIn(cell) ?? []).filter(isAmong);
      },
      *outcomesOf(versions) {
        const changes = versions.map((version) =>
          isTool(subject)
            ? { release: { tool: subject, version }, steps }
            : { providers: { [subject]: version }, steps },
        );
        return (yield* probeVersions(runs, asks, good, changes)).map(outcomeOf);
      },
    });
  };

  // Cached schemas point the way for runs that stop at the step which failed, and those for a run of every step.
  const bySchemas = failing ? yield* expectFromSchemas(good, subject, available, working, failing) : new Map();
  // While versions fail, no step is left out. That costs nothing, and a failure at a later step is seen early.
  yield* search(undefined, bySchemas, 'fails');
  const failures = [failure, ...runs.shown.map((record) => runs.judge(record)).filter(isAlike)].filter(isFailure);
  const fewer = stepsOf(good).filter((step) => failures.some((some) => !isLaterStep(step, some.step)));
  yield* search(undefined, fewer.length < stepsOf(good).length ? yield* search(fewer, bySchemas) : bySchemas);
}

/**
 * A release changes in a minor, and a provider removes things in a major. But a provider adds them in any version, so
 * above a failure there is no better guess than the middle.
 */
function findLikelyEdges(
  subject: string,
  available: readonly string[],
  working: string,
  failing: string | undefined,
): Set<string> {
  if (!isTool(subject) && failing && compareVersions(failing, working) < 0) return new Set();
  const lines = isTool(subject) ? groupByLine(available) : groupByMajor(available);
  return new Set(lines.flatMap((line) => [...line.slice(0, 1), ...line.slice(-1)]));
}

/** Where the failing version lacks a name that the working one has, expects every version that lacks one to fail too. */
function* expectFromSchemas(
  { phases: [phase] }: CellRecord,
  provider: string,
  available: readonly string[],
  working: string,
  failing: string,
): Question<Outcomes> {
  const between = available.filter((some) => compareVersions(some, working) * compareVersions(some, failing) < 0);
  if (!phase || isTool(provider) || between.length === 0) return new Map();
  const ends = yield* countUnknownNames({ phase, provider, versions: [working, failing] });
  const allowed = ends[working];
  if (allowed === undefined || (ends[failing] ?? 0) <= allowed) return new Map();
  const unknown = yield* countUnknownNames({ phase, provider, versions: between });
  return new Map(Object.entries(unknown).map(([version, count]) => [version, count > allowed ? 'fails' : 'works']));
}

function* listAvailable(
  runs: ScenarioRuns,
  good: CellRecord,
  subject: string,
): Question<readonly string[] | undefined> {
  if (isTool(subject)) return (yield* listVersions(subject))?.obtainable.filter((version) => !isPrerelease(version));
  return (yield* findProviderChoices(good, runs.proposed)).find(({ name }) => name === subject)?.available;
}
