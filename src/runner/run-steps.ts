import type { Step } from '../model/cell.js';
import { messageOf } from '../model/errors.js';
import { readerOf } from '../model/pins.js';
import type { PlanSnapshot } from '../model/plan.js';
import { shellCommand } from '../model/shell.js';
import type { Obstacle } from '../providers/resolve.js';
import { type Command, type ProcessResult, runProcess } from '../system/process.js';
import { capabilitiesOf } from '../terraform/capabilities.js';
import type { RawDiagnostic } from '../terraform/diagnostics.js';
import { stepArguments } from '../terraform/invocation.js';
import { readStepResult } from '../terraform/step-result.js';
import { answeringFolders, type BlameContext, blameFailure, keepDiagnostics, placeDiagnostics } from './blame.js';
import type { OpenCell, ReadyCell } from './open-cell.js';
import { EMPTY_OUTCOME, type Outcome } from './outcome.js';
import { namePaths } from './path-names.js';

export interface StepOptions {
  readonly steps: readonly Step[];
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
  readonly onStep: (step: Step, command: Command) => void;
  readonly onOutput?: (chunk: Buffer, stream: 'stdout' | 'stderr') => void;
  readonly onNotice: (message: string) => void;
}

const LOG_CHARACTERS = 12_000;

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

  for (step of obstacle ? (['init'] as const) : options.steps) {
    const command = { file: ready.binary.path, args: stepArguments(step, workspace), cwd: workspace.cwd, env };
    options.onStep(step, command);
    const result = await runProcess(command, options);
    log += `$ ${shellCommand([release.tool, ...command.args])}\n${logOf(result)}`;
    const fault = mocks?.faults()[0];
    const read = readStepResult(result, legacy);
    if (result.timedOut)
      end = {
        status: 'untested',
        reason: { code: 'timeout', message: `${step} took more than ${options.timeoutMs / 1000} s (see --timeout)` },
      };
    else if (fault !== undefined) end = { status: 'untested', reason: { code: 'mock-fault', message: fault } };
    else if (read.status === 'untested') end = read;
    else {
      raws.push(...read.diagnostics);
      end = { status: read.status, reason: null };
    }
    if (end.status !== 'pass') break;
  }

  const names = namePaths(workspace, prepared, view);
  const context: BlameContext = { view, rules: prepared.rules, providers, names, legacy };
  const placed = placeDiagnostics(raws, context);
  const outcome: Outcome = {
    ...EMPTY_OUTCOME,
    status: end.status,
    reason: end.reason && { ...end.reason, message: names.tidy(end.reason.message) },
    step,
    diagnostics: keepDiagnostics(placed),
    log: shorten(names.tidy(log)),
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

/** A plan's listing is left out: it is long, and releases before 0.14 print secrets in it. */
function logOf({ exitCode, stdout, stderr }: ProcessResult): string {
  const summary = /^(Plan: .*|No changes\..*|Success!.*|.* successfully initialized!)$/m.exec(stdout)?.[0];
  const beforeListing = stdout.split(
    /^.*(?:will perform the following actions|planned the following actions|Changes to Outputs)/m,
  )[0];
  const text = (exitCode === 0 ? (summary ?? '') : `${beforeListing?.trim()}\n${stderr.trim()}`).trim();
  return text && `${text}\n`;
}

function shorten(log: string): string {
  return log.length <= LOG_CHARACTERS
    ? log
    : `${log.slice(0, LOG_CHARACTERS / 2)}\n[...]\n${log.slice(-LOG_CHARACTERS / 2)}`;
}
