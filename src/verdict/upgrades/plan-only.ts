import type { JobRecord, PhaseRecord, UpgradeRecord } from '../../model/record.js';
import type { PlanOnly, Upgrade } from '../../model/upgrade.js';
import { isSameStep } from '../../terraform/steps/step.js';
import { failedCommandOf } from '../commands.js';
import { findEvidence } from '../fault/evidence.js';
import { judgePhase, NOT_RUN, type Outcome } from '../phase.js';
import { findNewErrors } from '../same-error.js';
import { errorsIn, isFailure } from '../status.js';
import { listDeprecations, listUnavailable } from './judge-upgrade.js';

/**
 * Adds what a plan of the new side from no state shows to an upgrade whose old side was not applied. That plan knows
 * nothing of what is deployed, so the upgrade either fails or stays untested.
 */
export function judgePlanOnly(
  upgrade: Upgrade,
  record: UpgradeRecord,
  alone: UpgradeRecord,
  others: readonly JobRecord[],
): Upgrade {
  const old = judgeFirstPhase(record, others);
  const now = judgeFirstPhase(alone, others);
  // Neither side started, and the cause may well lie with the new one.
  if (!record.isNewFolder && old.step === null && now.step === null) return upgrade;

  const added = findNewErrors(errorsIn(now), allErrorsOf(record.phases[0], old), 'names');
  const planOnly: PlanOnly = {
    oldSide: record.isNewFolder ? 'absent' : isFailure(old) ? 'broken' : 'not-applied',
    why: upgrade.reason?.message ?? 'the old version could not be applied',
    newSide: judgeNewSide(now, old, added.length > 0),
  };
  const [phase] = alone.phases;
  const marked: Upgrade = {
    ...upgrade,
    planOnly,
    to: alone.sides.at(-1) ?? upgrade.to,
    breaks: alone.breaks.length > 0 ? alone.breaks : upgrade.breaks,
    log: upgrade.log + (phase?.log ?? ''),
    cached: (upgrade.cached || old.step === null) && alone.runs === 0,
    durationMs: upgrade.durationMs + (phase?.durationMs ?? 0),
  };
  const ofNewSide = { step: now.step, suspects: now.suspects, repro: alone.repro };
  if (planOnly.newSide === 'fails') {
    const warnings = now.diagnostics.filter(({ severity }) => severity === 'warning');
    const deprecations = listDeprecations(record.phases[0]);
    return {
      ...marked,
      ...ofNewSide,
      status: 'fail',
      reason: null,
      diagnostics: [...added, ...warnings],
      deprecations,
    };
  }
  // What keeps the new side from a verdict is what the user can act on.
  const reason = planOnly.newSide === 'untested' ? (now.reason ?? alone.trouble) : null;
  if (!reason) return marked;
  return { ...marked, ...ofNewSide, reason, diagnostics: now.diagnostics, unavailable: listUnavailable(alone.phases) };
}

function judgeFirstPhase(record: UpgradeRecord, others: readonly JobRecord[]): Outcome {
  const [phase] = record.phases;
  return phase ? judgePhase(phase, findEvidence(record, 0, others)) : NOT_RUN;
}

/** Also those that may come from a value of ours, which the outcome of a failure leaves out. */
function allErrorsOf(phase: PhaseRecord | undefined, outcome: Outcome): Upgrade['diagnostics'] {
  return [...errorsIn(outcome), ...((phase && failedCommandOf(phase)?.errors) ?? [])];
}

function judgeNewSide(now: Outcome, old: Outcome, hasNewError: boolean): PlanOnly['newSide'] {
  if (now.status === 'pass') return 'plans';
  if (!isFailure(now)) return 'untested';
  // A crash may have no error to compare.
  const isSame = errorsIn(now).length > 0 ? !hasNewError : old.status === now.status && isSameStep(old.step, now.step);
  return isSame ? 'same-failure' : 'fails';
}
