import { ACTIONS } from '../../model/names.js';
import type { Reason } from '../../model/parts.js';
import type { ResourceChange } from '../../model/plan.js';
import type { JobRecord, PhaseRecord, UpgradeRecord } from '../../model/record.js';
import type { Upgrade, UpgradeChange } from '../../model/upgrade.js';
import { compareText, uniqueBy } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { headlineOf } from '../../terraform/diagnostics.js';
import { findEvidence } from '../fault/evidence.js';
import { listProfileErrors } from '../mocked-plans.js';
import type { Outcome } from '../phase.js';
import { judgePhase, NOT_RUN } from '../phase.js';
import { isFailure } from '../status.js';
import type { Transition } from './assumptions.js';
import { findDoubt, findUnplannedTypes } from './assumptions.js';
import { type Doubt, explainMayReplace, followerDoubt } from './doubt.js';
import { isDestructive } from './upgrade.js';

type Result = Pick<Upgrade, 'status' | 'reason'>;

/** A change with a doubt is a "may". */
type JudgedChange = ResourceChange & { readonly doubt?: Doubt | undefined };

/** What an upgrade does. `others` are the records of its scenario, which may settle whether an error is the module's. */
export function judgeUpgrade(record: UpgradeRecord, others: readonly JobRecord[] = []): Upgrade {
  const { job, phases, trouble } = record;
  const sides = record.sides.length > 0 ? record.sides : [job.from, ...job.via, job.to];
  const upgrade: Upgrade = {
    id: job.id,
    scenario: job.scenario,
    from: sides[0] ?? {},
    via: sides.slice(1, -1),
    to: sides.at(-1) ?? {},
    status: 'untested',
    step: null,
    reason: trouble,
    diagnostics: [],
    suspects: [],
    changes: [],
    leftOut: 0,
    log: phases.map(({ log }) => log).join(''),
    cached: record.runs === 0,
    durationMs: phases.reduce((sum, { durationMs }) => sum + durationMs, 0),
    breaks: record.breaks,
    moved: [],
    ...listProfileErrors(phases),
    repro: record.repro,
  };
  // Nothing runs where any side lacks a module.
  const lacking = phases.findIndex(({ missingModule }) => missingModule);
  if (lacking < 0 && phases.every(({ commands }) => commands.length === 0)) return upgrade;

  const outcomes = phases.map((phase, index) => judgePhase(phase, findEvidence(record, index, others)));
  const stoppedAt = lacking >= 0 ? lacking : outcomes.findIndex(({ status }) => status !== 'pass');
  const outcome = outcomes.at(stoppedAt) ?? NOT_RUN;
  const ended = { ...upgrade, step: outcome.step, diagnostics: outcome.diagnostics };
  if (stoppedAt < 0) return { ...ended, ...judgeChanges(record) };
  const isOldSide = stoppedAt === 0 && !job.state;
  if (isOldSide) return { ...ended, suspects: outcome.suspects, reason: explainOldSide(outcome) };
  return {
    ...ended,
    status: isFailure(outcome) ? 'fail' : 'untested',
    reason: outcome.reason,
    suspects: outcome.suspects,
  };
}

function explainOldSide({ reason, step, diagnostics: [error] }: Outcome): Reason {
  const why = reason?.message ?? (error && headlineOf(error));
  return { code: reason?.code ?? 'old-side', message: `the old side does not get past ${step ?? 'its start'}: ${why}` };
}

function judgeChanges(record: UpgradeRecord): Result & Pick<Upgrade, 'changes' | 'leftOut'> {
  const { job, selfPlan } = record;
  const transitions = transitionsOf(record);
  // What a state of the user's would lose, it loses whichever side plans it.
  const ofOldSide = (selfPlan ? changesIn(selfPlan) : []).filter((change) => !(job.state && isDestructive(change)));
  const known = new Map(ofOldSide.map((change) => [change.address, change]));

  const all = transitions.flatMap((transition) =>
    changesIn(transition.phase).map((change) => ({ transition, change })),
  );
  const found = all.flatMap(({ transition, change }) => {
    const old = known.get(change.from ?? change.address);
    const isKnown = old?.action === change.action;
    const attributes = change.attributes.filter((name) => !isKnown || !old.attributes.includes(name));
    if (isKnown && attributes.length === 0) return [];
    return { ...change, attributes, doubt: findDoubt({ ...change, attributes }, transition) };
  });
  const sorted = withFollowers(found)
    // A mocked plan shows every change as an update, since only the provider knows what forces a replacement.
    .map((change) => (change.doubt?.kind === 'mocked-plan' ? { ...change, action: 'replace' } : change))
    .sort(compareChanges);
  const changes = uniqueBy(sorted, ({ address }) => address);
  return {
    changes: changes.map(
      ({ address, action, attributes, from, doubt }) =>
        ({ address, action, attributes, from, doubt: doubt?.condition }) as UpgradeChange,
    ),
    leftOut: all.length - found.length,
    ...judgeStatus(changes, record, transitions),
  };
}

/** The gravest action first, and of one action what is certain. */
function compareChanges(a: JudgedChange, b: JudgedChange): number {
  const rankOf = ({ action }: JudgedChange): number => (ACTIONS as readonly string[]).indexOf(action);
  return (
    rankOf(a) - rankOf(b) ||
    Number(a.doubt !== undefined) - Number(b.doubt !== undefined) ||
    compareText(a.address, b.address)
  );
}

/** A replacement for a value that is not known yet follows from another. If each of those is a may, so is it. */
function withFollowers(changes: readonly JudgedChange[]): JudgedChange[] {
  const isFollower = ({ action, isKnown, doubt }: JudgedChange): boolean => action === 'replace' && !isKnown && !doubt;
  const causes = changes.filter((change) => isDestructive(change) && !isFollower(change));
  const kind = causes.every(({ doubt }) => doubt) ? causes[0]?.doubt?.kind : undefined;
  return changes.map((change) =>
    kind && isFollower(change) ? { ...change, doubt: followerDoubt(kind, change) } : change,
  );
}

function judgeStatus(
  changes: readonly JudgedChange[],
  { job, selfPlan }: UpgradeRecord,
  transitions: readonly Transition[],
): Result {
  const untested = (code: Reason['code'], message: string): Result => ({
    status: 'untested',
    reason: { code, message },
  });
  const altersObjects = changes.some(({ action }) => action === 'update' || action === 'replace');
  if (selfPlan && !job.state && altersObjects && judgePhase(selfPlan).status !== 'pass')
    return untested(
      'faked-state',
      'the old side cannot plan over what it applied, so its own changes cannot be told from those of the new one',
    );

  const destructive = changes.filter(isDestructive);
  if (destructive.some(({ doubt }) => !doubt)) return { status: 'destroys', reason: null };
  const mays = destructive.flatMap(({ address, doubt }) => (doubt ? { address, doubt } : []));
  if (mays.length > 0) return { status: 'untested', reason: explainMayReplace(mays) };

  const unplanned = transitions.flatMap((transition) => findUnplannedTypes(transition, job.state !== undefined));
  if (unplanned.length > 0) return untested('faked-plan', `the provider itself could not plan ${listOf(unplanned)}`);
  return { status: changes.some(({ action }) => action !== 'move') ? 'changes' : 'clean', reason: null };
}

function transitionsOf({ phases, sides, changeTraces }: UpgradeRecord): Transition[] {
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
