import type { Step } from '../model/names.js';
import type { Reason } from '../model/parts.js';
import type { ResourceChange } from '../model/plan.js';
import type { Inputs } from '../module/inputs.js';
import { variablesOf } from '../module/variables.js';
import { mapValues } from '../support/collections.js';
import { isCut, runProcess } from '../support/process.js';
import { MASK } from '../support/secrets.js';
import { shellCommand } from '../support/shell.js';
import { capabilitiesOf } from '../terraform/capabilities.js';
import { sortDiagnostics } from '../terraform/place-diagnostics.js';
import { endingOf } from '../terraform/steps/ending.js';
import { logOf } from '../terraform/steps/log.js';
import { readOutput } from '../terraform/steps/output.js';
import { MOST_JSON_BYTES, readPrinted, reportsError } from '../terraform/steps/printed.js';
import type { OutputReader, StepContext, StepDefinition, StepOutput } from '../terraform/steps/step.js';
import { findDiskTrouble } from './copy/disk-trouble.js';
import { namePaths } from './copy/path-names.js';
import type { PreparedScenario } from './job.js';
import { type OpenPhase, wrapperOf } from './open-phase.js';
import type { ExecutionOptions } from './options.js';
import type { StepResult } from './result.js';
import { blameSandbox } from './sandbox/blame.js';
import { reasonFor } from './trouble.js';

export interface StepWatcher {
  /** The arguments have their secrets masked. */
  readonly onStep?: (step: Step, args: readonly string[]) => void;
  /** With it, commands run without `-json`, so that a person sees Terraform's own text. */
  readonly onOutput?: (chunk: Uint8Array, stream: 'stdout' | 'stderr') => void;
}

const MOST_DIAGNOSTICS = 200;

export function contextOf({ phase: { prepared, release }, copy, providers }: OpenPhase): StepContext {
  const { tree, inputs } = prepared.viewFor(release);
  const ephemeral =
    Object.keys(inputs.flagVars).length > 0 ? variablesOf(tree.root).filter((some) => some.ephemeral) : [];
  return {
    ...copy,
    capabilities: capabilitiesOf(release),
    isWatched: false,
    flagVars: inputs.flagVars,
    ephemeralVariables: ephemeral.map(({ name }) => name),
    inferredTypes: providers
      .filter(({ report }) => report.mode === 'inferred')
      .flatMap(({ required }) => required.blocks.flatMap(({ labels }) => labels[0] ?? [])),
  };
}

/** Runs one step's command, and reads what it printed. `more` are further values of variables. */
export async function runCommand(
  open: OpenPhase,
  step: StepDefinition,
  options: ExecutionOptions,
  watcher: StepWatcher,
  more: Inputs['flagVars'] = {},
): Promise<{ facts: StepResult; log: string }> {
  const { timeoutMs, signal } = options;
  const { phase, copy, env, mocks, binary, sandbox } = open;
  const { prepared, release } = phase;
  const context = { ...contextOf(open), isWatched: watcher.onOutput !== undefined };
  const argumentsWith = (values: Inputs['flagVars']): string[] =>
    step.arguments({ ...context, flagVars: { ...values, ...more } });
  const shown = argumentsWith(
    mapValues(context.flagVars, (text, name) => (open.secrets.variables.includes(name) ? MASK : text)),
  );
  watcher.onStep?.(step.name, shown);
  const follow = open.announcements.follow(step);
  const args = argumentsWith(context.flagVars);
  const printsJson = args.includes('-json');
  const onOutput = (chunk: Buffer, stream: 'stdout' | 'stderr'): void => {
    if (stream === 'stdout') follow(chunk);
    if (!printsJson) watcher.onOutput?.(chunk, stream);
  };
  const command = {
    file: binary.path,
    args,
    cwd: copy.cwd,
    env,
    wrapper: wrapperOf(open),
  };
  const result = await runProcess(command, {
    timeoutMs,
    signal,
    onOutput,
    ...(printsJson && { maxBytes: MOST_JSON_BYTES }),
  });
  sandbox?.checkLinks();

  const printed = readPrinted(result, args, context.capabilities.legacy);
  open.provisioners?.noteSuppressed(result.stdout);
  // Drawing a plan can crash a release, and a real provider's schema is printed with each. Neither is the module's fault.
  const hasCrashed = result.exitCode !== null && result.exitCode > 1;
  if (step.quieter && !context.isWatched && (hasCrashed || isCut(result.stdout)))
    return runCommand(open, step.quieter, options, watcher, more);
  const read: OutputReader = (some) => readOutput(some, (words) => isOwnText(prepared, words));
  const { text, ...output } = await (step.read?.(printed, read, context).catch(
    (error: unknown): StepOutput => ({
      exitCode: result.exitCode,
      diagnostics: [],
      trouble: reasonFor(error, signal),
    }),
  ) ?? read(printed));
  if (text !== undefined) watcher.onOutput?.(Buffer.from(text), 'stdout');
  const names = namePaths(open);
  const placed = output.diagnostics.map(names.place);
  const maskErrors = open.secrets.maskerForErrors(placed, step.uses(context.capabilities).objects ?? false);
  const mask = (address: string | undefined): string | undefined => address && open.secrets.maskAddress(address);
  const diagnostics = placed.map((some) => ({
    ...some,
    summary: maskErrors(some.summary),
    detail: maskErrors(some.detail),
  }));
  const maskKeys = (change: ResourceChange): ResourceChange => ({
    ...change,
    address: mask(change.address) ?? '',
    from: mask(change.from),
    like: mask(change.like),
  });
  const fault = mocks?.faults()[0];
  const facts: StepResult = { ...output, step: step.name, uses: step.uses(context.capabilities) };
  // If Terraform failed without reporting an error, check that the binary runs on this machine at all.
  const isUnexplained = endingOf(facts) !== 'succeeded' && !output.trouble && !output.changed && !reportsError(printed);
  const version =
    isUnexplained && (await runProcess({ ...command, args: ['version'], cwd: copy.home }, { timeoutMs, signal }));
  const troubleInOutput: Reason | null =
    version && version.exitCode !== 0
      ? {
          code: 'system',
          message: `${release.tool} ${release.version} does not start on this machine: ${version.stderr.trim().split('\n')[0]}`,
        }
      : sandbox
        ? blameSandbox(sandbox, copy, facts)
        : output.trouble;
  const trouble: Reason | null = result.timedOut
    ? { code: 'timeout', message: `${step.name} took more than ${timeoutMs / 1000} s (see --timeout)` }
    : (open.provisioners?.findTrouble() ??
      findDiskTrouble(copy) ??
      (fault === undefined ? troubleInOutput : { code: 'mock-fault', message: fault }));
  return {
    facts: {
      ...facts,
      ...(output.changed && { changed: output.changed.map(maskKeys) }),
      diagnostics: trouble ? [] : sortDiagnostics(diagnostics).slice(0, MOST_DIAGNOSTICS),
      trouble: trouble && { ...trouble, message: maskErrors(names.tidy(trouble.message)) },
    },
    log: names.tidy(`$ ${shellCommand([release.tool, ...shown])}\n`) + maskErrors(names.tidy(text ?? logOf(printed))),
  };
}

/** Whether the user wrote these words: in the module, its inputs or a file that it reads. */
function isOwnText({ whole, project }: PreparedScenario, words: string): boolean {
  const files = [...project.named.values()].flatMap((entry) =>
    entry.kind === 'bytes' ? Buffer.from(entry.bytes).toString() : [],
  );
  return [whole.inputs.text, ...files].some((text) => text.replace(/\s+/g, ' ').includes(words));
}
