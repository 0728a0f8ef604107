import type { Assumption } from '../model/assumption.js';
import type { Cell, Suspect } from '../model/cell.js';
import type { Diagnostic, TestRun } from '../model/diagnostic.js';
import type { Reason } from '../model/parts.js';
import type { PhaseRecord, RecordedDiagnostic } from '../model/record.js';
import { describeHooks } from '../support/words.js';
import { sortDiagnostics } from '../terraform/place-diagnostics.js';
import { endingOf } from '../terraform/steps/ending.js';
import { FIRST_STEP } from '../terraform/steps/step.js';
import type { FailedCommand } from './commands.js';
import { failedCommandOf, getsPast } from './commands.js';
import type { Evidence } from './fault/evidence.js';
import { NO_EVIDENCE } from './fault/evidence.js';
import { findOpenAssumptions, isOfMock } from './fault/fault.js';
import { findRenamedVariable } from './fault/overrides.js';
import { describeSuspect, toSuspects } from './fault/suspects.js';

/** What one phase shows, apart from pins and expectations. */
export type Outcome = Pick<
  Cell,
  'status' | 'step' | 'reason' | 'diagnostics' | 'suspects' | 'errorDirs' | 'unchecked' | 'tests'
>;

const MOST_DIAGNOSTICS = 50;

export const NOT_RUN: Outcome = {
  status: 'untested',
  step: null,
  reason: null,
  diagnostics: [],
  suspects: [],
  errorDirs: [],
};

/** Terraform's exit code decides, unless there was trouble, or every error may come from an assumption of ours. */
export function judgePhase(phase: PhaseRecord, evidence: Evidence = NO_EVIDENCE): Outcome {
  const last = phase.commands.at(-1);
  if (!last) return judgeMissingModule(phase);
  const failed = failedCommandOf(phase);
  const outcome: Outcome = {
    ...NOT_RUN,
    step: last.step,
    diagnostics: diagnosticsOf(phase, failed?.errors ?? []),
    ...(phase.unchecked && { unchecked: phase.unchecked }),
    ...(last.tests && { tests: judgeTestRuns(last.tests, []) }),
  };
  if (last.trouble) return { ...outcome, reason: last.trouble };

  const unavailable = phase.providers.flatMap((provider) => provider.unavailable ?? []);
  const unpaired = unavailable.find(({ code }) => code === 'protocol');
  const refusal = phase.providers.find((provider) => provider.refusal)?.refusal;
  if (refusal && !unpaired) {
    const diagnostics = [...refusal.map(withoutTrace), ...outcome.diagnostics];
    return { ...outcome, status: 'fail', diagnostics, errorDirs: dirsOf(refusal) };
  }
  if (failed) return { ...outcome, ...judgeFailure(failed, phase, evidence) };
  if (unpaired) return { ...outcome, status: 'not-applicable', reason: unpaired };
  const reason = unavailable[0] ?? findRenamedVariable(phase);
  return reason ? { ...outcome, reason } : { ...outcome, status: 'pass' };
}

/** A failed step is the module's failure if one of its errors is. The folders of those errors answer for it. */
function judgeFailure(failed: FailedCommand, phase: PhaseRecord, evidence: Evidence): Partial<Outcome> {
  const judged = failed.errors.map((error) => ({ error, open: findOpenAssumptions(error, phase, evidence) }));
  const own = judged.filter(({ open }) => open.length === 0).map(({ error }) => error);
  if (own.length > 0 || judged.length === 0) {
    const tests = phase.commands.at(-1)?.tests;
    return {
      status: failed.status,
      // An error that may be ours is no part of the module's failure, so it is not shown as one.
      diagnostics: diagnosticsOf(phase, own),
      errorDirs: dirsOf(own),
      ...(tests && { tests: judgeTestRuns(tests, own) }),
    };
  }
  const cure = evidence.retries.findLast((retry) => getsPast(retry.phase, failed.step))?.values;
  const suspects = toSuspects(
    judged.flatMap(({ open }) => open),
    cure,
  );
  const [ofMock] = judged.flatMap(({ error, open }) => open.filter(isOfMock).map(({ kind }) => ({ kind, error })));
  const reason: Reason = ofMock
    ? explainMockAssumption(ofMock.kind, ofMock.error, phase)
    : {
        code: 'needs-input',
        message: explainSuspects(
          suspects,
          judged.flatMap(({ open }) => open),
        ),
      };
  return { status: 'untested', reason, suspects, errorDirs: dirsOf(failed.errors) };
}

function explainSuspects(suspects: readonly Suspect[], open: readonly Assumption[]): string {
  const hooks = [...new Set(open.filter(({ kind }) => kind === 'hook').map(({ name }) => name))];
  const named = suspects.map(describeSuspect).join(', ');
  if (hooks.length === 0) return `the error may come from ${named}`;
  return `the error may come from ${named && `${named}, or from `}${describeHooks(hooks)}. If a hook writes what is missing, give that file under "files:" in this unit's scenario in matrix.yml`;
}

function explainMockAssumption(
  kind: Assumption['kind'],
  { summary, detail }: Diagnostic,
  { providers }: PhaseRecord,
): Reason {
  if (kind === 'schema') {
    const inferred = providers.filter(({ mode }) => mode === 'inferred').map(({ name }) => name);
    return {
      code: 'inference',
      message: `the error may come from the inferred schema of ${inferred.join(', ')}. Run with the real provider instead of the mode inferred`,
    };
  }
  if (kind === 'state') {
    const message =
      'the provider refuses or would change a resource whose arguments did not change, perhaps because its state is mocked. Check it with "terraform plan" where it is deployed';
    return { code: 'faked-state', message };
  }
  if (kind === 'mock-answer')
    return {
      code: 'mock-fault',
      message: `Terraform could not use a mock: ${summary}. Please report this, with the output of "tfmatrix repro"`,
    };
  const message = `Terraform needs a provider that tfmatrix did not find in the module. Add it to required_providers. ${detail || summary}`;
  return { code: 'provider-unavailable', message };
}

function judgeMissingModule({ missingModule }: PhaseRecord): Outcome {
  if (!missingModule) return NOT_RUN;
  if ('reason' in missingModule) return { ...NOT_RUN, reason: missingModule.reason };
  const { error } = missingModule;
  return {
    ...NOT_RUN,
    status: 'fail',
    step: FIRST_STEP,
    diagnostics: [withoutTrace(error)],
    errorDirs: dirsOf([error]),
  };
}

/** Some errors, then the warnings of every step up to the one that failed. */
function diagnosticsOf({ commands }: PhaseRecord, errors: readonly RecordedDiagnostic[]): Diagnostic[] {
  const failedAt = commands.findIndex((command) => endingOf(command) !== 'succeeded');
  const printed = commands.slice(0, failedAt < 0 ? undefined : failedAt + 1).flatMap(({ diagnostics }) => diagnostics);
  // On 0.11, a step that passes with unknown values had failed only for a placeholder. Its errors are then warnings.
  const isForgiven = errors.length === 0 && commands.every(({ trouble }) => !trouble);
  const warnings = printed.flatMap((some): Diagnostic[] =>
    some.severity === 'warning' ? [some] : isForgiven ? [{ ...some, severity: 'warning', incidental: true }] : [],
  );
  return sortDiagnostics([...errors, ...warnings].map(withoutTrace)).slice(0, MOST_DIAGNOSTICS);
}

/** A run block fails only with an error that is the module's. */
function judgeTestRuns(runs: readonly TestRun[], own: readonly Diagnostic[]): TestRun[] {
  const hasOwnError = ({ file, run }: TestRun): boolean =>
    own.some(({ test }) => test?.file === file && test.run === run);
  return runs.map((run) => (run.status === 'fail' && !hasOwnError(run) ? { ...run, status: 'untested' } : run));
}

function dirsOf(errors: readonly RecordedDiagnostic[]): string[] {
  return [...new Set(errors.flatMap(({ trace }) => trace?.dirs ?? []))];
}

function withoutTrace({ trace: _, ...diagnostic }: RecordedDiagnostic): Diagnostic {
  return diagnostic;
}
