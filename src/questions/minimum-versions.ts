import type { Cell } from '../model/cell.js';
import type { Step } from '../model/names.js';
import type { CellRecord } from '../model/record.js';
import { capabilitiesOf } from '../terraform/capabilities.js';
import { STEPS_BEFORE_PLAN } from '../terraform/steps/choice.js';
import { runsProviders } from '../terraform/steps/step.js';
import { isEvidence } from '../verdict/blame.js';
import { getsPast, providersOfErrors } from '../verdict/commands.js';
import { isFailure, isProbe, passesWhole } from '../verdict/status.js';
import { compareVersions } from '../versions/version.js';
import type { Question } from './question.js';
import { keepSteady } from './repeats.js';
import type { ScenarioRuns } from './scenario-runs.js';
import { probeVersions } from './values/working-values.js';
import type { VersionChange } from './versions/change.js';
import { narrowVersions } from './versions/narrow.js';
import { findMinimums, findProviderChoices } from './versions/provider-choices.js';

/**
 * Tries every provider at its minimum version in one probe. If that fails, finds which provider is the cause, and
 * the oldest version of it that works.
 */
export function* tryMinimumVersions(runs: ScenarioRuns): Question<void> {
  const start = chooseStart(runs);
  // A bundle is about its one cell.
  if (!start || start.record.scenario.reproduces) return;
  const { record: base, steps } = start;
  const isListed = (name: string): boolean => runs.cells.some(({ job }) => name in job.providers);
  const choices = (yield* findProviderChoices(base, runs.proposed)).filter(({ name }) => !isListed(name));
  const found = yield* findMinimums(base, choices);
  const minimums = choices.flatMap(({ name, version }) => {
    const minimum = found[name];
    return minimum !== undefined && compareVersions(minimum, version) < 0 ? [[name, minimum] as const] : [];
  });
  const unavailable = Object.fromEntries(
    choices.flatMap(({ name, unavailableMinimum }) => (unavailableMinimum ? [[name, unavailableMinimum]] : [])),
  );

  if (minimums.length === 0) {
    // Nothing older is available. Asking for the true minimums starts nothing, and has them listed as not tested.
    if (Object.keys(unavailable).length > 0)
      yield* probeVersions(runs, 'floor', base, [{ providers: unavailable, steps }]);
    return;
  }
  const changeOf = (some: typeof minimums): VersionChange => ({
    providers: Object.fromEntries(some),
    standsInFor: Object.fromEntries(some.flatMap(([name]) => (unavailable[name] ? [[name, unavailable[name]]] : []))),
    steps,
  });
  const withSteps = (record: CellRecord): CellRecord => ({ ...record, job: { ...record.job, steps } });
  const all = { ...changeOf(minimums), standsInFor: unavailable };
  const [together] = (yield* probeAsMinimums(runs, base, [all])) as [CellRecord];
  const cell = runs.judge(together);
  if (!isFailure(cell) || cell.expected || (yield* keepSteady(runs, [together])).length === 0) return;

  // Where the errors lead to one provider, a single run clears all the others.
  const named = providersOfErrors(together);
  const [suspect, second] = minimums.filter(([name]) => named.has(name));
  if (suspect && !second && minimums.length > 1) {
    const others = changeOf(minimums.filter((some) => some !== suspect));
    const [cleared] = (yield* probeAsMinimums(runs, base, [others])) as [CellRecord];
    if (runs.judge(cleared).status === 'pass')
      return yield* narrowVersions(runs, 'floor', withSteps(cleared), suspect[0], cell);
  }
  const each = minimums.map((minimum) => changeOf([minimum]));
  const alone = yield* probeAsMinimums(runs, base, each);
  for (const [index, [name]] of minimums.entries()) {
    const failure = runs.judge(alone[index] as CellRecord);
    if (isFailure(failure)) yield* narrowVersions(runs, 'floor', withSteps(base), name, failure);
  }
}

/**
 * The run to put the minimum versions into: one that passes, or else one that is untested at the plan or later, whose
 * minimum versions can still be validated. The oldest release stays the same from night to night, but 0.11 has providers of its own.
 */
function chooseStart(runs: ScenarioRuns): { record: CellRecord; steps: readonly Step[] | undefined } | undefined {
  const rankOf = (cell: Cell, { phases }: CellRecord): number =>
    Number(!passesWhole(cell)) * 8 +
    Number(cell.pin !== 'allows') * 4 +
    Number(phases.some(({ release }) => capabilitiesOf(release).legacy)) * 2 +
    Number(isProbe(cell));
  const [best] = runs.shown
    .map((record) => ({ record, cell: runs.judge(record) }))
    .filter(({ cell }) => isEvidence(cell) && runsProviders(cell.step))
    .filter(
      ({ cell, record }) =>
        passesWhole(cell) || (cell.status === 'untested' && stepsBeforeStop(record).some(runsProviders)),
    )
    .sort((a, b) => rankOf(a.cell, a.record) - rankOf(b.cell, b.record));
  return best && { record: best.record, steps: passesWhole(best.cell) ? undefined : stepsBeforeStop(best.record) };
}

/** The steps before the plan that a run got past. No value of ours is in those. */
function stepsBeforeStop({ phases: [phase] }: CellRecord): Step[] {
  return STEPS_BEFORE_PLAN.filter((step) => phase && getsPast(phase, step));
}

/** A probe that the search for blame has already run counts as one of the minimum versions from now on. */
function* probeAsMinimums(
  runs: ScenarioRuns,
  base: CellRecord,
  changes: readonly VersionChange[],
): Question<CellRecord[]> {
  const records = yield* probeVersions(runs, 'floor', base, changes);
  return records.map((record, index) => {
    const { job } = record;
    if (job.probe?.asks !== 'blame') return record;
    const probe = { asks: 'floor', of: base.job.id, standsInFor: changes[index]?.standsInFor } as const;
    const relabelled = { ...record, job: { ...job, probe } };
    runs.replace(record, relabelled);
    return relabelled;
  });
}
