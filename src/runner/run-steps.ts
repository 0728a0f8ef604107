import type { Step } from '../model/cell.js';
import { messageOf } from '../model/errors.js';
import { readerOf } from '../model/pins.js';
import type { PlanSnapshot } from '../model/plan.js';
import { shellCommand } from '../model/shell.js';
import type { Obstacle } from '../providers/resolve.js';
import { type Command, runProcess } from '../system/process.js';
import { capabilitiesOf } from '../terraform/capabilities.js';
import type { RawDiagnostic } from '../terraform/diagnostics.js';
import { stepArguments } from '../terraform/invocation.js';
import { readStepResult, type StepResult } from '../terraform/step-result.js';
import { answeringFolders, type BlameContext, blameFailure, keepDiagnostics, placeDiagnostics } from './blame.js';
import { logOf, shortenLog } from './log.js';
import type { OpenCell, ReadyCell } from './open-cell.js';
import { EMPTY_OUTCOME, type Outcome } from './outcome.js';
import { namePaths } from './path-names.js';
import { unknownDefaults } from './unknown-defaults.js';

export interface StepOptions {
  readonly steps: readonly Step[];
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
  readonly onStep: (step: Step, command: Command) => void;
  readonly onOutput?: (chunk: Buffer, stream: 'stdout' | 'stderr') => void;
  readonly onNotice: (message: string) => void;
}

/** Runs the steps in an open cell, and stops at the first that fails. */
export async function runSteps(
  ready: ReadyCell,
  { workspace, env, mocks }: OpenCell,
  options: StepOptions,
): Promise<Outcome> {
  const { prepared, release, providers } = ready;
  const { legacy } = capabilitiesOf(release);
  const view = prepared.viewFor(readerOf(release));
  const obstacle = worstObstacle(ready);
  const started = performance.now();
  const raws: RawDiagnostic[] = [];
  let log = '';
  let step: Step = 'init';
  let end: Pick<Outcome, 'status' | 'reason'> = { status: 'pass', reason: null };

  const contextNow = (): BlameContext => ({
    view,
    rules: prepared.rules,
    providers,
    names: namePaths(workspace, prepared, view),
    legacy,
  });
  const execute = async (extra: readonly string[]): Promise<StepResult> => {
    const command = {
      file: ready.binary.path,
      args: [...stepArguments(step, workspace), ...extra],
      cwd: workspace.cwd,
      env,
    };
    options.onStep(step, command);
    const result = await runProcess(command, options);
    log += `$ ${shellCommand([release.tool, ...command.args])}\n${logOf(result)}`;
    const fault = mocks?.faults()[0];
    if (result.timedOut)
      return {
        status: 'untested',
        reason: { code: 'timeout', message: `${step} took more than ${options.timeoutMs / 1000} s (see --timeout)` },
      };
    return fault === undefined
      ? readStepResult(result, legacy)
      : { status: 'untested', reason: { code: 'mock-fault', message: fault } };
  };

  for (step of obstacle ? (['init'] as const) : options.steps) {
    let read = await execute([]);
    // With a plan to follow, the values count anyway.
    if (legacy && read.status === 'fail' && step === 'validate' && !options.steps.includes('plan')) {
      const unknowns = unknownDefaults(placeDiagnostics(read.diagnostics, contextNow()), contextNow());
      const warnings = read.diagnostics.map((diagnostic) => ({ ...diagnostic, severity: 'warning' as const }));
      if (unknowns.length > 0 && (await execute(unknowns)).status === 'pass')
        read = { status: 'pass', diagnostics: warnings };
    }
    end = { status: read.status, reason: read.status === 'untested' ? read.reason : null };
    if (read.status !== 'untested') raws.push(...read.diagnostics);
    if (end.status !== 'pass') break;
  }

  const context = contextNow();
  const { names } = context;
  const placed = placeDiagnostics(raws, context);
  const outcome: Outcome = {
    ...EMPTY_OUTCOME,
    status: end.status,
    reason: end.reason && { ...end.reason, message: names.tidy(end.reason.message) },
    step,
    diagnostics: keepDiagnostics(placed),
    log: shortenLog(names.tidy(log)),
    durationMs: Math.round(performance.now() - started),
  };
  if (obstacle?.status === 'fail' && end.status !== 'untested') {
    const diagnostics = [...obstacle.diagnostics, ...outcome.diagnostics];
    // Pins clash only where they meet, so no one module answers for it. One pin alone belongs to its folder.
    const errorDirs =
      obstacle.diagnostics.length > 1
        ? [view.tree.root.label]
        : obstacle.diagnostics.flatMap((diagnostic) => answeringFolders(view.tree, { diagnostic }));
    return { ...outcome, status: 'fail', diagnostics, errorDirs };
  }
  if (end.status === 'fail' || end.status === 'crash')
    return { ...outcome, ...blameFailure(end.status, step, placed, context) };
  if (end.status !== 'pass') return outcome;
  if (obstacle) return { ...outcome, ...obstacle };
  if (step !== 'plan') return outcome;

  let plan: PlanSnapshot | null = null;
  try {
    const { readPlan } = await import('../terraform/plan/read-plan.js');
    plan = await readPlan(workspace.planFile, {
      secrets: view.inputs.secrets,
      sensitiveNames: mocks?.sensitiveNames ?? new Set(),
      paths: names.replacements,
    });
  } catch (error) {
    options.onNotice(
      `The plans of ${release.tool} ${release.version} cannot be read, so they are not counted or compared: ${messageOf(error)}`,
    );
  }
  return { ...outcome, plan };
}

function worstObstacle({ providers }: ReadyCell): Obstacle | undefined {
  const obstacles = providers.flatMap(({ obstacle }) => obstacle ?? []);
  const order: Obstacle['status'][] = ['not-applicable', 'fail', 'untested'];
  return obstacles.sort((a, b) => order.indexOf(a.status) - order.indexOf(b.status))[0];
}
