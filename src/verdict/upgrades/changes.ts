import { ACTIONS } from '../../model/names.js';
import type { ResourceChange } from '../../model/plan.js';
import type { ChangeTrace, PhaseRecord, UpgradeRecord } from '../../model/record.js';
import { compareText, groupBy } from '../../support/collections.js';
import { judgePhase } from '../phase.js';
import { findChangeAssumption, type Transition } from './assumptions.js';
import { assumedIn, describeStoredValues, findOtherStored } from './stored-values.js';
import { type ChangeAssumption, followerAssumption } from './uncertain-changes.js';
import { isDestructive } from './upgrade.js';

/** A change that rests on an assumption may happen, and is not certain. */
export type JudgedChange = ResourceChange &
  Pick<ChangeTrace, 'values'> & { readonly doubt?: ChangeAssumption | undefined };

export interface JudgedChanges {
  /** One for each object, the gravest first. */
  readonly changes: readonly JudgedChange[];
  /** How many the old side also shows against itself. */
  readonly leftOut: number;
  /** The attributes whose other stored values were needed, and got no plan. */
  readonly untried: readonly string[];
}

/** What each side does to the one before it. `experiments` are the runs of the same upgrade with other stored values. */
export function judgeChanges(record: UpgradeRecord, experiments: readonly UpgradeRecord[]): JudgedChanges {
  const withoutOldSide = leaveOutOldSide(record);
  const finished = experiments.filter(({ phases }) => phases.every((phase) => judgePhase(phase).status === 'pass'));
  const judged = transitionsOf(record).map((transition, index) => {
    const others = finished
      .filter(({ job }) => job.via.length === index)
      .flatMap((run) => transitionsOf(run).slice(-1));
    const isTried = others.length >= findOtherStored(transition.phase).length;
    const untried = isTried ? [] : assumedIn(transition.phase);
    const judgePlan = (some: Transition): JudgedChange[] =>
      withoutOldSide(changesIn(some.phase)).map((change) => ({
        ...change,
        values: some.traces.find(({ address }) => address === change.address)?.values,
        doubt: findChangeAssumption(change, some) ?? describeStoredValues(change, untried),
      }));
    const first = judgePlan(transition);
    const plans = [first, ...others.map(judgePlan)];
    return {
      ...comparePlans(plans, [transition, ...others]),
      leftOut: changesIn(transition.phase).length - first.length,
      untried: untried.map(({ type, attribute }) => `${type}.${attribute}`),
    };
  });
  const all = [...withFollowers(judged.flatMap(({ same }) => same)), ...judged.flatMap(({ varying }) => varying)]
    // A mocked plan shows every change as an update, since only the provider knows what forces a replacement.
    .map((change) => (change.doubt?.kind === 'mocked-plan' ? { ...change, action: 'replace' } : change));
  return {
    changes: byObject(all).map(([gravest]) => gravest as JudgedChange),
    leftOut: judged.reduce((sum, { leftOut }) => sum + leftOut, 0),
    untried: judged.flatMap(({ untried }) => untried),
  };
}

export function transitionsOf({ phases, sides, changeTraces }: UpgradeRecord): Transition[] {
  const withoutPhase = sides.length - phases.length;
  return phases.flatMap((phase, index) => {
    const oldSide = sides[index + withoutPhase - 1];
    const side = sides[index + withoutPhase] ?? {};
    return oldSide ? { phase, side, oldPhase: phases[index - 1], oldSide, traces: changeTraces[index] ?? [] } : [];
  });
}

function changesIn({ commands }: PhaseRecord): ResourceChange[] {
  return commands.flatMap(({ changed }) => changed ?? []);
}

/** Gives a filter that takes out what the old side also shows against itself. */
function leaveOutOldSide({ job, selfPlan }: UpgradeRecord): (changes: readonly ResourceChange[]) => ResourceChange[] {
  // What a state of the user's would lose, it loses whichever side plans it.
  const ofOldSide = (selfPlan ? changesIn(selfPlan) : []).filter((change) => !(job.state && isDestructive(change)));
  const known = new Map(ofOldSide.map((change) => [change.address, change]));
  return (changes) =>
    changes.flatMap((change) => {
      const old = known.get(change.from ?? change.address);
      if (old?.action !== change.action) return change;
      const attributes = change.attributes.filter((name) => !old.attributes.includes(name));
      return attributes.length > 0 ? { ...change, attributes } : [];
    });
}

/** An action that every plan has for an object does not depend on the stored values. Otherwise the gravest is a may. */
function comparePlans(
  plans: readonly (readonly JudgedChange[])[],
  transitions: readonly Transition[],
): Record<'same' | 'varying', JudgedChange[]> {
  const assumed = transitions.flatMap(({ phase }) => assumedIn(phase));
  const same: JudgedChange[] = [];
  const varying: JudgedChange[] = [];
  for (const own of byObject(plans.flat())) {
    const gravest = own[0] as JudgedChange;
    const alike = own.filter(({ action }) => action === gravest.action);
    if (alike.length < plans.length) {
      const kind = assumed.every(({ source }) => source === 'refresh') ? 'refresh' : 'stored-value';
      varying.push({ ...gravest, doubt: describeStoredValues(gravest, assumed) ?? followerAssumption(kind, gravest) });
    } else {
      // The plan with the fewest attributes has none that only a mocked stored value put there.
      const [fewest = gravest] = alike.toSorted((a, b) => a.attributes.length - b.attributes.length);
      same.push(alike.find(({ doubt }) => doubt) ?? fewest);
    }
  }
  return { same, varying };
}

/** The changes to each object, the gravest first. Of one action, what is certain comes first. */
function byObject(changes: readonly JudgedChange[]): JudgedChange[][] {
  const rankOf = ({ action }: JudgedChange): number => (ACTIONS as readonly string[]).indexOf(action);
  const sorted = changes.toSorted(
    (a, b) =>
      rankOf(a) - rankOf(b) ||
      Number(a.doubt !== undefined) - Number(b.doubt !== undefined) ||
      compareText(a.address, b.address),
  );
  // An object that is forgotten is no longer the one at its address.
  return [...groupBy(sorted, ({ address, action }) => `${address} ${action === 'forget'}`).values()];
}

/** A replacement for a value that is not known yet follows from another. If each of those is a may, so is it. */
function withFollowers(changes: readonly JudgedChange[]): JudgedChange[] {
  const isFollower = ({ action, isKnown, doubt }: JudgedChange): boolean => action === 'replace' && !isKnown && !doubt;
  const causes = changes.filter((change) => isDestructive(change) && !isFollower(change));
  const kind = causes.every(({ doubt }) => doubt) ? causes[0]?.doubt?.kind : undefined;
  return changes.map((change) =>
    kind && isFollower(change) ? { ...change, doubt: followerAssumption(kind, change) } : change,
  );
}
