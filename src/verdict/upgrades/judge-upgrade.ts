import type { Reason } from '../../model/parts.js';
import type { JobRecord, PhaseRecord, UpgradeRecord } from '../../model/record.js';
import type { Upgrade, UpgradeChange } from '../../model/upgrade.js';
import { listOf } from '../../support/words.js';
import { headlineOf, isDeprecation } from '../../terraform/diagnostics.js';
import { findEvidence } from '../fault/evidence.js';
import { listProfileErrors } from '../mocked-plans.js';
import type { Outcome } from '../phase.js';
import { judgePhase, NOT_RUN } from '../phase.js';
import { isFailure } from '../status.js';
import { findUnplannedTypes } from './assumptions.js';
import { type JudgedChanges, judgeChanges, transitionsOf } from './changes.js';
import { explainMayReplace, explainUntried } from './uncertain-changes.js';
import { isDestructive } from './upgrade.js';

type Result = Pick<Upgrade, 'status' | 'reason'>;

/**
 * What an upgrade does. `others` are the records of its scenario, which may settle whether an error is the module's.
 * `experiments` are its runs with other stored values.
 */
export function judgeUpgrade(
  record: UpgradeRecord,
  others: readonly JobRecord[] = [],
  experiments: readonly UpgradeRecord[] = [],
): Upgrade {
  const { job, phases, trouble } = record;
  const sides = record.sides.length > 0 ? record.sides : [job.from, ...job.via, job.to];
  const upgrade: Upgrade = {
    id: job.id,
    scenario: job.scenario,
    dir: record.scenario.dir,
    from: sides[0] ?? {},
    via: sides.slice(1, -1),
    to: sides.at(-1) ?? {},
    target: job.to,
    ...(record.stateWrittenBy && { stateWrittenBy: record.stateWrittenBy }),
    status: record.identical && phases.length === 0 && !trouble ? 'identical' : 'untested',
    identical: record.identical,
    notes: record.notes,
    step: null,
    reason: trouble,
    diagnostics: [],
    suspects: [],
    changes: [],
    newDefaults: record.newDefaults ?? [],
    leftOut: 0,
    log: phases.map(({ log }) => log).join(''),
    cached: record.runs === 0,
    durationMs: phases.reduce((sum, { durationMs }) => sum + durationMs, 0),
    breaks: record.breaks,
    moved: [],
    ...listProfileErrors(phases),
    unavailable: listUnavailable(phases),
    pinsToChange: record.pinsToChange,
    repro: record.repro,
  };
  // Nothing runs where any side lacks a module.
  const lacking = phases.findIndex(({ missingModule }) => missingModule);
  if (lacking < 0 && phases.every(({ commands }) => commands.length === 0)) return upgrade;

  const outcomes = phases.map((phase, index) => judgePhase(phase, findEvidence(record, index, others)));
  const stoppedAt = lacking >= 0 ? lacking : outcomes.findIndex(({ status }) => status !== 'pass');
  const outcome = outcomes.at(stoppedAt) ?? NOT_RUN;
  const ended = { ...upgrade, step: outcome.step, diagnostics: outcome.diagnostics };
  if (stoppedAt < 0) return { ...ended, ...judgePlans(record, experiments) };
  const isOldSide = stoppedAt === 0 && !job.state;
  if (isOldSide) return { ...ended, suspects: outcome.suspects, reason: explainOldSide(outcome) };
  return {
    ...ended,
    status: isFailure(outcome) ? 'fail' : 'untested',
    reason: outcome.reason,
    suspects: outcome.suspects,
    deprecations: isFailure(outcome) ? listDeprecations(phases[stoppedAt - 1]) : undefined,
  };
}

/** What a side's providers said would stop working, which is often the fix for a failure of the next. */
export function listDeprecations(phase: PhaseRecord | undefined): Upgrade['deprecations'] {
  const warnings = phase ? judgePhase(phase).diagnostics.filter(isDeprecation) : [];
  return warnings.length > 0 ? warnings : undefined;
}

/** `fastly 9.5.0`, for each provider that a side had to do without. */
export function listUnavailable(phases: readonly PhaseRecord[]): Upgrade['unavailable'] {
  const names = phases
    .flatMap(({ providers }) => providers)
    .filter(({ unavailable }) => unavailable?.code === 'provider-unavailable')
    .map(({ name, version }) => (version === null ? name : `${name} ${version}`));
  return names.length > 0 ? [...new Set(names)] : undefined;
}

export function explainOldSide({
  reason,
  step,
  diagnostics: [error],
}: Pick<Outcome, 'reason' | 'step' | 'diagnostics'>): Reason {
  const why = reason?.message ?? `${error && headlineOf(error)}. Fix that first, or name another version with --from`;
  return {
    code: reason?.code ?? 'old-side',
    message: `the old version does not get past ${step ?? 'its start'}: ${why}`,
  };
}

function judgePlans(
  record: UpgradeRecord,
  experiments: readonly UpgradeRecord[],
): Result & Pick<Upgrade, 'changes' | 'leftOut'> {
  const judged = judgeChanges(record, experiments);
  return {
    changes: judged.changes.map(
      ({ address, action, attributes, values, from, doubt }) =>
        ({ address, action, attributes, values, from, doubt: doubt?.condition }) as UpgradeChange,
    ),
    leftOut: judged.leftOut,
    ...judgeStatus(judged, record),
  };
}

function judgeStatus({ changes, untried }: JudgedChanges, record: UpgradeRecord): Result {
  const { job, selfPlan } = record;
  const untested = (code: Reason['code'], message: string): Result => ({
    status: 'untested',
    reason: { code, message },
  });
  const altersObjects = changes.some(({ action }) => action === 'update' || action === 'replace');
  if (selfPlan && !job.state && altersObjects && judgePhase(selfPlan).status !== 'pass')
    return untested(
      'faked-state',
      'the old version cannot plan over its own mocked state, so the changes may not come from the upgrade. Add --state with your real state',
    );

  const destructive = changes.filter(isDestructive);
  if (destructive.some(({ doubt }) => !doubt)) return { status: 'destroys', reason: null };
  const mays = destructive.flatMap(({ address, doubt }) => (doubt ? { address, doubt } : []));
  if (mays.length > 0) return { status: 'untested', reason: explainMayReplace(mays) };
  if (untried.length > 0) return { status: 'untested', reason: explainUntried(untried) };

  const unplanned = transitionsOf(record).flatMap((transition) =>
    findUnplannedTypes(transition, job.state !== undefined),
  );
  if (unplanned.length > 0)
    return untested(
      'faked-plan',
      `the provider itself could not plan ${listOf(unplanned)} offline. Run "terraform plan" where it is deployed`,
    );
  return { status: changes.some(({ action }) => action !== 'move') ? 'changes' : 'clean', reason: null };
}
