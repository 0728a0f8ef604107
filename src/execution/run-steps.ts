import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import type { Reason } from '../model/parts.js';
import type { PlanSnapshot } from '../model/plan.js';
import { argumentsAt, traceOrigins } from '../module/trace.js';
import { isMocked } from '../providers/wire.js';
import { messageOf } from '../support/errors.js';
import { statOf } from '../support/files.js';
import { shellCommand } from '../support/shell.js';
import type { RawDiagnostic } from '../terraform/diagnostics.js';
import { placeDiagnostics } from '../terraform/place-diagnostics.js';
import type { Masking } from '../terraform/plan/masking.js';
import { endingOf } from '../terraform/steps/ending.js';
import { logOfCheck, shortenLog } from '../terraform/steps/log.js';
import type { StepDefinition } from '../terraform/steps/step.js';
import { UNKNOWN_VARIABLE } from '../terraform/steps/validate.js';
import { findChecks } from './checks/find-checks.js';
import { runCheck } from './checks/run-check.js';
import { namePaths } from './copy/path-names.js';
import type { ScenarioView } from './job.js';
import { makeSafe } from './make-safe.js';
import { type OpenPhase, wrapperOf } from './open-phase.js';
import type { ExecutionOptions } from './options.js';
import type { PhaseResult, StepResult } from './result.js';
import { contextOf, runCommand, type StepWatcher } from './run-command.js';
import { blankVolatileValues } from './volatile-values.js';

/** Runs the steps of an open phase, up to the first that does not succeed. */
export async function runSteps(open: OpenPhase, options: ExecutionOptions, watcher: StepWatcher): Promise<PhaseResult> {
  const { phase, copy, env, mocks, binary, providers, provisioners } = open;
  const { prepared, release } = phase;
  const view = prepared.viewFor(release);
  const context = contextOf(open);
  const { capabilities } = context;
  const started = performance.now();
  const steps: StepResult[] = [];
  const kept: { log: string; plan: PlanSnapshot | null; unchecked?: string[] } = { log: '', plan: null };

  async function run(step: StepDefinition, more?: Readonly<Record<string, string>>): Promise<StepResult> {
    const { facts, log } = await runCommand(open, step, options, watcher, more);
    kept.log += log;
    steps.push(facts);
    return facts;
  }

  /** Runs the checks that follow a step. Returns false as soon as one does not succeed. */
  async function passesChecks(step: StepDefinition): Promise<boolean> {
    for (const check of phase.apart ? [] : findChecks(open)) {
      kept.unchecked ??= [];
      let facts: StepResult | null = null;
      if ('definition' in check) {
        const args = check.definition.arguments(context);
        const names = namePaths(open);
        watcher.onStep?.(step.name, args);
        kept.log += names.tidy(`$ ${shellCommand([release.tool, ...args])}\n`);
        const program = { file: binary.path, args, env, wrapper: wrapperOf(open) };
        const output = await runCheck(check, program, options, capabilities.legacy, names);
        open.sandbox?.checkLinks();
        const uses = { ...step.uses(capabilities), variables: check.usesVariables ?? false };
        facts = output && { ...output, step: step.name, uses, check: check.subject };
        if (facts) steps.push(facts);
      }
      const text = logOfCheck(check.subject, facts);
      kept.log += text;
      watcher.onOutput?.(Buffer.from(text), 'stdout');
      if (!facts) kept.unchecked.push(check.subject);
      else if (!succeeded(facts)) return false;
    }
    return true;
  }

  async function keepValues(read: (masking: Masking) => Promise<PlanSnapshot | null>): Promise<void> {
    const { replacements: paths, tidy } = namePaths(open);
    try {
      kept.plan = await read({
        ...open.secrets.masking,
        paths,
      });
    } catch (error) {
      const message = `A plan of ${release.tool} ${release.version} cannot be read, so it is not counted or compared: ${tidy(messageOf(error))}`;
      options.emit({ type: 'notice', message });
    }
  }

  const withValues = (values: PlanSnapshot['values']): PlanSnapshot | null =>
    kept.plan && { ...kept.plan, values: { ...kept.plan.values, ...values } };

  /** Returns false as soon as a step does not succeed. With `unsafe`, it stops before any step that applies. */
  async function runAll(some: readonly StepDefinition[], unsafe: Reason | null = null): Promise<boolean> {
    for (const step of some) {
      const uses = step.uses(capabilities);
      if (uses.objects && unsafe) {
        steps.push({ step: step.name, uses, exitCode: null, diagnostics: [], trouble: unsafe });
        return false;
      }
      let last = await run(step);
      // A module that is only validated is checked for any input, so a placeholder default must not fail it on 0.11.
      if (endingOf(last) === 'failed' && uses.variables && withData.length === 0) {
        const unset = findUnsetVariables(last.diagnostics, view);
        if (unset.length > 0) last = await run(step, Object.fromEntries(unset.map((name) => [name, UNKNOWN_VARIABLE])));
      }
      if (!succeeded(last) || (step.hasChecks && !(await passesChecks(step)))) return false;
      const { readPlan } = step;
      if (readPlan)
        await keepValues(async (masking) =>
          blankVolatileValues(await readPlan(context, masking, kept.plan), view, uses.objects),
        );
    }
    return true;
  }

  // If a provider is unavailable, still run `init`: a failure there is the module's, whatever the provider.
  const due = providers.some(({ obstacle }) => obstacle) ? phase.steps.slice(0, 1) : phase.steps;
  const withData = due.filter(({ uses }) => uses(capabilities).data);
  if ((await runAll(due.filter((step) => !withData.includes(step)))) && withData.length > 0) {
    const unsafe = provisioners && (await makeSafe(open));
    const before = {
      log: kept.log,
      count: steps.length,
      state: statOf(copy.stateFile) && readFileSync(copy.stateFile),
    };
    let hasPassed = await runAll(withData, unsafe);
    // If a resource type switched from the real provider to a mock midway, start again, so that no result mixes both.
    while (mocks?.settle(!hasPassed)) {
      kept.log = before.log;
      kept.plan = null;
      steps.length = before.count;
      provisioners?.clearRecords();
      rmSync(copy.stateFile, { force: true });
      if (before.state) writeFileSync(copy.stateFile, before.state);
      hasPassed = await runAll(withData, unsafe);
    }
  }
  const label = (provisioners && namePaths(open).label) ?? String;
  const recorded = (provisioners?.recorded() ?? []).map((some) => ({ ...some, file: label(some.file) ?? '' }));
  if (recorded.length > 0) {
    const { describeRecords } = await import('./provisioners/records.js');
    await keepValues(async (masking) =>
      withValues(describeRecords(recorded, view.tree, masking, open.secrets.flow, provisioners?.suppressed ?? [])),
    );
  }
  return {
    steps,
    plan: kept.plan,
    unchecked: kept.unchecked,
    skipped: (provisioners?.skipped ?? []).map((some) => ({ ...some, file: label(some.file) ?? '' })),
    misfits: open.misfits,
    sensitiveVariables: open.secrets.variables,
    mocks: Object.fromEntries(
      (mocks?.facts() ?? []).map((facts, index) => [
        providers.filter(isMocked)[index]?.required.name,
        { ...facts, fallbacks: facts.fallbacks.map(({ type, why }) => ({ type, why: open.secrets.mask(why) })) },
      ]),
    ),
    sandboxed: open.sandbox?.confinement.network === false,
    log: shortenLog(kept.log),
    durationMs: Math.round(performance.now() - started),
  };
}

function succeeded(facts: StepResult): boolean {
  return endingOf(facts) === 'succeeded' && !facts.trouble;
}

/** The variables that flow into these errors, and that the user did not set. */
function findUnsetVariables(diagnostics: readonly RawDiagnostic[], { tree, inputs }: ScenarioView): string[] {
  const origins = placeDiagnostics(diagnostics, tree).flatMap(({ site, diagnostic }) =>
    site ? traceOrigins(tree, site, argumentsAt(site, diagnostic.line ?? 0, diagnostic.summary)) : [],
  );
  return inputs.unsetScalars.filter((name) =>
    origins.some((origin) => origin.kind === 'variable' && origin.name === name),
  );
}
