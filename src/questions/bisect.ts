import type { Bisection } from '../model/bisection.js';
import type { Cell } from '../model/cell.js';
import type { PlanSnapshot } from '../model/plan.js';
import { Trouble, UsageError } from '../support/errors.js';
import type { Json } from '../support/json.js';
import { cures } from '../verdict/blame.js';
import { mentionsError } from '../verdict/cell/expectations.js';
import { outputOf } from '../verdict/outputs.js';
import { isSameError } from '../verdict/same-error.js';
import { errorsIn, firstError, isFailure } from '../verdict/status.js';
import { compareVersions, isPrerelease, sortVersions } from '../versions/version.js';
import { searchBoundaries } from './boundary.js';
import type { Question } from './question.js';
import type { ScenarioRuns } from './scenario-runs.js';
import type { SearchPlan } from './search-plan.js';
import { runVersions } from './search-plan.js';
import { withWorkingValues } from './values/working-values.js';

export interface BisectPlan extends SearchPlan {
  /** Either may be the newer. */
  readonly good: string;
  readonly bad: string;
  /** Every known release of the subject. */
  readonly released: readonly string[];
  /** Follow this text, in place of the bad version's own error. */
  readonly error?: string | undefined;
  /** Follow the value of this output, in place of an error. */
  readonly output?: string | undefined;
}

interface Tried {
  readonly cell: Cell;
  readonly plan: PlanSnapshot | null;
}

/** Which of the two versions another one behaves like. Null for neither. */
type Likeness = (tried: Tried) => 'good' | 'bad' | null;

/** Finds the two neighbouring versions between which a result changes. Throws `Trouble` where an end cannot be run. */
export function bisectVersions(
  runs: ScenarioRuns,
  plan: BisectPlan,
): Question<Pick<Bisection, 'change' | 'from' | 'to' | 'skipped' | 'error' | 'output'>> {
  const { good, bad, output } = plan;
  function* tryVersions(versions: readonly string[]): Question<Tried[]> {
    return (yield* runVersions([runs], plan, versions)).map(([record, ...others]) => {
      if (!record || others.length > 0)
        throw new UsageError(
          'bisect changes one thing at a time: name one release, and one version of each other listed provider',
        );
      const cell = runs.judge(record);
      if (cell.reason?.code === 'interrupted') throw new Trouble('interrupted', cell.reason.message);
      return { cell, plan: record.phases[0]?.plan ?? null };
    });
  }

  return withWorkingValues([runs], function* () {
    const [atGood, atBad] = (yield* tryVersions([good, bad])) as [Tried, Tried];
    const likeness =
      output === undefined ? followError(atGood, atBad, plan.error) : followOutput(atGood, atBad, output);
    const broke = compareVersions(good, bad) < 0;
    const [oldest = '', newest = ''] = sortVersions([good, bad]);
    const between = plan.released.filter(
      (version) =>
        !isPrerelease(version) && compareVersions(oldest, version) < 0 && compareVersions(version, newest) < 0,
    );
    const versions = [oldest, ...between, newest];
    const outcomes = yield* searchBoundaries({
      versions,
      known: new Map([
        [good, 'good'],
        [bad, 'bad'],
      ]),
      *outcomesOf(round) {
        return (yield* tryVersions(round)).map(likeness);
      },
    });

    const from = versions.findLast((version) => outcomes.get(version) === outcomes.get(oldest)) ?? oldest;
    const to = versions.find((version) => outcomes.get(version) === outcomes.get(newest)) ?? newest;
    const shown = ({ plan: some }: Tried): Json =>
      some && output !== undefined ? (outputOf(some, output)?.shown ?? null) : null;
    return {
      change: output !== undefined ? 'changed' : broke ? 'broke' : 'fixed',
      from,
      to,
      skipped: versions.slice(versions.indexOf(from) + 1, versions.indexOf(to)),
      error: output === undefined ? (plan.error ?? firstError(atBad.cell)?.summary ?? null) : null,
      output:
        output === undefined
          ? null
          : { name: output, from: shown(broke ? atGood : atBad), to: shown(broke ? atBad : atGood) },
    };
  });
}

function requirePass({ cell }: Tried, flag: string): void {
  if (cell.reason) throw new Trouble(cell.reason.code, `${cell.id} cannot be tested: ${cell.reason.message}`);
  if (cell.status !== 'pass')
    throw new UsageError(`${flag} must pass, but ${cell.id} fails at ${cell.step}: ${firstError(cell)?.summary}`);
}

function followError(good: Tried, bad: Tried, text: string | undefined): Likeness {
  requirePass(good, '--good');
  const wanted = isFailure(bad.cell) ? firstError(bad.cell) : undefined;
  if (!wanted) {
    requirePass(bad, '--bad');
    throw new UsageError(`--bad must fail, but ${bad.cell.id} passes. To follow a changed value, use --output NAME.`);
  }
  if (!cures(good.cell, bad.cell))
    throw new UsageError(`--good must pass its tests, but ${good.cell.id} ${good.cell.testsSkipped}`);
  if (text !== undefined && !mentionsError(bad.cell, text))
    throw new UsageError(`${bad.cell.id} fails, but not with "${text}". Its error is: ${wanted.summary}`);
  const hasError = (cell: Cell): boolean =>
    text === undefined
      ? errorsIn(cell).some((error) => isSameError(error, wanted, 'heading'))
      : mentionsError(cell, text);
  return ({ cell }) => {
    if (cell.status === 'pass') return cures(cell, bad.cell) ? 'good' : null;
    return isFailure(cell) && hasError(cell) ? 'bad' : null;
  };
}

function followOutput(good: Tried, bad: Tried, name: string): Likeness {
  const [goodKey, badKey] = [good, bad].map((tried) => {
    requirePass(tried, 'with --output, each end');
    const value = tried.plan ? outputOf(tried.plan, name) : undefined;
    if (!value?.known) throw new UsageError(`the plan of ${tried.cell.id} has no known output "${name}"`);
    return value.key;
  });
  if (goodKey === badKey) throw new UsageError(`output "${name}" is the same on ${good.cell.id} and ${bad.cell.id}`);
  return ({ plan }) => {
    const key = plan && outputOf(plan, name)?.key;
    return key === goodKey ? 'good' : key === badKey ? 'bad' : null;
  };
}
