import type { JobFacts } from '../../execution/facts.js';
import type { Stage, UpgradeJob } from '../../matrix/upgrade-job.js';
import { findMissingModule } from '../../module/tree.js';
import { compareText, uniqueBy } from '../../support/collections.js';
import type { Reason } from '../../support/reason.js';
import { listOf } from '../../support/words.js';
import { headlineOf } from '../../terraform/diagnostics.js';
import type { ResourceChange } from '../../terraform/plan/plan-snapshot.js';
import { isFailure } from '../cell/cell.js';
import { judgePhase, type Outcome } from '../cell/outcome.js';
import { findBlindSpots, findDoubt, type Leg } from './doubts.js';
import { ACTIONS, isDestructive, type Upgrade, type UpgradeChange } from './upgrade.js';

/** What a job shows of one of its targets. */
export type UpgradeOutcome = Pick<
  Upgrade,
  'status' | 'step' | 'reason' | 'diagnostics' | 'suspects' | 'changes' | 'leftOut' | 'log' | 'cached' | 'durationMs'
>;

export const NOT_RUN: UpgradeOutcome = {
  ...{ status: 'untested', step: null, reason: null, diagnostics: [], suspects: [] },
  ...{ changes: [], leftOut: 0, log: '', cached: false, durationMs: 0 },
};

export function judgeUpgrade(facts: JobFacts<UpgradeJob>, target: Stage): UpgradeOutcome {
  const { job, phases, trouble, runs } = facts;
  const path = [...job.applied, target];
  const legs = path.flatMap((stage, at): Leg[] => {
    const index = job.stages.indexOf(stage);
    // A given state stands for the first apply.
    return at === 0 && job.state ? [] : [{ facts, index, stage, old: path[at - 1] }];
  });
  const own = legs.flatMap(({ index }) => phases[index] ?? []);
  const base = {
    ...NOT_RUN,
    log: own.map(({ log }) => log).join(''),
    cached: runs === 0,
    durationMs: own.reduce((sum, { durationMs }) => sum + durationMs, 0),
  };
  const lacking = legs.find(({ stage: { prepared, release } }) => findMissingModule(prepared.viewFor(release).tree));
  if (phases.length === 0 && !lacking) return { ...base, reason: trouble };

  let outcome: Outcome | undefined;
  for (const leg of lacking ? [lacking] : legs) {
    outcome = judgePhase(facts, leg.index);
    const { step, diagnostics } = outcome;
    if (outcome.status !== 'pass') return { ...base, step, diagnostics, ...judgeStop(outcome, leg) };
  }
  const { step = null, diagnostics = [] } = outcome ?? {};
  return {
    ...base,
    step,
    diagnostics,
    ...judgeChanges(
      facts,
      legs.filter(({ old }) => old),
    ),
  };
}

/** For a side that did not pass. */
function judgeStop(outcome: Outcome, { stage, old, facts }: Leg): Pick<Upgrade, 'status' | 'reason' | 'suspects'> {
  const { reason, suspects, step, diagnostics } = outcome;
  if (!old) {
    const [error] = diagnostics;
    const why = reason?.message ?? (error && headlineOf(error));
    const message = `the old side does not get past ${step ?? 'its start'}: ${why}`;
    return { status: 'untested', reason: { code: reason?.code ?? 'old-side', message }, suspects };
  }
  // The old side has passed with the same code and the same values of ours.
  const isSettled =
    reason?.code === 'needs-input' && !facts.job.state && old.prepared.info.digest === stage.prepared.info.digest;
  return isFailure(outcome) || isSettled
    ? { status: 'fail', reason: null, suspects: [] }
    : { status: 'untested', reason, suspects };
}

function judgeChanges(
  facts: JobFacts<UpgradeJob>,
  legs: readonly Leg[],
): Pick<Upgrade, 'status' | 'reason' | 'changes' | 'leftOut'> {
  const { job, phases } = facts;
  const changedIn = (index: number): readonly ResourceChange[] =>
    phases[index]?.steps.flatMap(({ changed }) => changed ?? []) ?? [];
  const controlIndex = job.phases.findIndex(({ branch }) => branch === 'after-changes');
  // What a state of the user's would lose, it loses whichever side plans it.
  const control = new Map(
    changedIn(controlIndex).flatMap((change) =>
      job.state && isDestructive(change as UpgradeChange) ? [] : [[change.address, change]],
    ),
  );
  const all = legs.flatMap((leg) => changedIn(leg.index).map((change) => ({ leg, change })));
  const found = all.flatMap(({ leg, change }) => {
    const known = control.get(change.from ?? change.address);
    if (known?.action !== change.action) return { ...change, doubt: findDoubt(change, leg) };
    const attributes = change.attributes.filter((name) => !known.attributes.includes(name));
    return attributes.length === 0 ? [] : { ...change, attributes, doubt: findDoubt({ ...change, attributes }, leg) };
  });

  // A replacement for a value that is not known yet follows from another change.
  const destructive = found.filter((change) => isDestructive(change as UpgradeChange));
  const roots = destructive.filter(({ action, isKnown, doubt }) => action === 'delete' || isKnown || doubt);
  const destroys = destructive.length > 0 && (roots.length === 0 || roots.some(({ doubt }) => !doubt));
  const changes = uniqueBy(
    found
      .map(
        ({ address, action, attributes, from, doubt }) =>
          ({ address, action, attributes, from, doubt }) as UpgradeChange,
      )
      .sort((a, b) => ACTIONS.indexOf(a.action) - ACTIONS.indexOf(b.action) || compareText(a.address, b.address)),
    ({ address }) => address,
  );
  const counted = { changes, leftOut: all.length - found.length };
  const untested = (code: Reason['code'], message: string): ReturnType<typeof judgeChanges> => ({
    ...counted,
    status: 'untested',
    reason: { code, message },
  });

  const controlOutcome = phases[controlIndex] && judgePhase(facts, controlIndex);
  if (
    controlOutcome &&
    controlOutcome.status !== 'pass' &&
    !job.state &&
    changes.some(({ action }) => action === 'update' || action === 'replace')
  )
    return untested(
      'faked-state',
      'the old side cannot plan over what it applied, so its own changes cannot be told from those of the new one',
    );
  if (destroys) return { ...counted, status: 'destroys', reason: null };
  if (destructive.length > 0) return untested('faked-state', 'each replacement may come from a value of ours');
  const blind = legs.flatMap(findBlindSpots);
  if (blind.length > 0) return untested('faked-plan', `the provider itself could not plan ${listOf(blind)}`);
  return { ...counted, status: changes.some(({ action }) => action !== 'move') ? 'changes' : 'clean', reason: null };
}
