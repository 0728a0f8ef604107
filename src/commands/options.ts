import { availableParallelism, homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { MatrixRequest } from '../config/load.js';
import type { Matrix, Scenario } from '../config/matrix.js';
import type { ExecutionOptions } from '../execution/options.js';
import { checkProposals } from '../matrix/checks.js';
import type { Emit } from '../model/events.js';
import { FAIL_ON, type FailOn, SOURCES, type SourceName, STEPS, type Step } from '../model/names.js';
import type { RunSettings } from '../model/report.js';
import type { Environment } from '../support/environment.js';
import { UsageError } from '../support/errors.js';
import { didYouMean } from '../support/nearest.js';
import type { SandboxMode } from '../support/sandbox.js';
import { chooseSteps, plansResources, type StepChoice } from '../terraform/steps/choice.js';

/** Where binaries come from and where they are kept. */
export interface StoreOptions {
  /** Default: the working directory. */
  readonly cwd?: string | undefined;
  /** Default: `process.env`. Cells see none of it but PATH and what a scenario passes by name. */
  readonly env?: Environment | undefined;
  readonly cacheDir?: string | undefined;
  readonly sources?: readonly SourceName[] | undefined;
  readonly offline?: boolean | undefined;
}

/** What every command that runs cells takes. Each option stands for the flag of the same name. */
export interface SessionOptions extends StoreOptions, StepChoice, Omit<MatrixRequest, 'cwd' | 'discover'> {
  readonly pin?: string | undefined;
  readonly providerPins?: Readonly<Record<string, string>> | undefined;
  readonly keepPins?: boolean | undefined;
  readonly allPatches?: boolean | undefined;
  readonly allowMissing?: boolean | undefined;
  readonly failOn?: readonly FailOn[] | undefined;
  /** From 0 to 100. The exit code is 1 if a smaller percentage of the resource blocks is planned or tested. */
  readonly minCoverage?: number | undefined;
  /** A git ref: only the scenarios that a change since then can reach. */
  readonly changed?: string | undefined;
  readonly failFast?: boolean | undefined;
  /** False runs the matrix and nothing else. So does `failFast`. */
  readonly probes?: boolean | undefined;
  /** False runs a reusable module with its given inputs only. So does `probes: false`. */
  readonly explore?: boolean | undefined;
  readonly jobs?: number | undefined;
  /** For each step. */
  readonly timeoutSeconds?: number | undefined;
  /** Default: TFMATRIX_SANDBOX, else `auto`. On a pull request, `auto` means `require`. */
  readonly sandbox?: SandboxMode | undefined;
  /** On a pull request, or with the sandbox required, honour the keys of matrix.yml that reach outside a cell. */
  readonly trustConfig?: boolean | undefined;
  /** Treat the run as one for a pull request, as `--comment` does. GitHub's and GitLab's are found in `env`. */
  readonly pullRequest?: boolean | undefined;
  /** False runs cached cells again, and replaces what was stored. Binaries stay cached. */
  readonly cache?: boolean | undefined;
  /** From `listCells`, so that every shard runs the same versions. */
  readonly resolved?: string | undefined;
  /** Aborting ends every child, and leaves the remaining cells untested. */
  readonly signal?: AbortSignal | undefined;
  readonly onEvent?: Emit | undefined;
  /** The words that reports show as the way to repeat the run. */
  readonly command?: readonly string[] | undefined;
}

const DEFAULT_TIMEOUT_SECONDS = 300;
const LONGEST_TIMEOUT_SECONDS = 1_000_000;

export function checkChoice<Choice extends string>(flag: string, word: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((candidate) => candidate === word.trim().toLowerCase());
  if (choice === undefined)
    throw new UsageError(`${flag}: "${word}" is not one of ${choices.join(', ')}.${didYouMean(word, choices)}`);
  return choice;
}

/** `isMeasured` is false where the minimum could never be missed. */
export function checkMinCoverage(percent: number | undefined, isMeasured: boolean): void {
  if (percent === undefined) return;
  if (typeof percent !== 'number' || !(percent >= 0 && percent <= 100))
    throw new UsageError('--min-coverage takes a percentage from 0 to 100, such as 85');
  if (!isMeasured)
    throw new UsageError('--min-coverage needs a run that measures coverage, with the step plan or test');
}

export function cacheDirOf(
  { cacheDir, cwd = '.', env = process.env }: StoreOptions,
  configured: string | null,
): string {
  const given = cacheDir || env.TFMATRIX_CACHE_DIR;
  if (given) return resolve(cwd, given);
  const usual = join(env.HOME || homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache');
  return configured ?? resolve(env.XDG_CACHE_HOME || usual, 'tfmatrix');
}

export function sourcesOf({ sources, env = process.env }: StoreOptions): SourceName[] {
  const words = sources ?? env.TFMATRIX_SOURCE?.split(',').filter((word) => word.trim() !== '') ?? [];
  return words.length === 0
    ? [...SOURCES]
    : [...new Set(words.map((word) => checkChoice(sources ? '--source' : 'TFMATRIX_SOURCE', word, SOURCES)))];
}

/** Every option with its default filled in and its value checked. */
export function resolveOptions(
  options: SessionOptions,
  settings: RunSettings,
  matrix: Matrix,
): Omit<ExecutionOptions, 'emit' | 'signal' | 'sandbox' | 'sandboxCause'> {
  const { jobs = availableParallelism(), timeoutSeconds = DEFAULT_TIMEOUT_SECONDS, env = process.env } = options;
  if (!Number.isInteger(jobs) || jobs < 1) throw new UsageError('--jobs takes a whole number from 1 up');
  if (!(timeoutSeconds > 0 && timeoutSeconds <= LONGEST_TIMEOUT_SECONDS))
    throw new UsageError(`--timeout takes seconds, above 0 and up to ${LONGEST_TIMEOUT_SECONDS}`);
  return {
    keepPins: settings.keepPins,
    proposed: settings.proposed,
    jobs,
    timeoutMs: timeoutSeconds * 1000,
    cacheDir: cacheDirOf(options, matrix.cacheDir),
    sources: sourcesOf(options),
    offline: options.offline ?? false,
    env,
    reuse: options.cache ?? true,
    isPrivate: 'state' in options && options.state !== undefined,
  };
}

/** `--steps` sets the scenario's own keys aside. */
export function stepsOf({ steps, apply, test }: StepChoice, scenario: Scenario): Step[] {
  return chooseSteps(
    steps
      ? { steps: steps.map((step) => checkChoice('--steps', step, STEPS)), apply, test }
      : { apply: apply ?? scenario.apply, test: test ?? scenario.test },
  );
}

export function settingsOf(options: SessionOptions, { scenarios }: Matrix): RunSettings {
  const { pin = null, providerPins = {}, keepPins = false, allowMissing = false, minCoverage } = options;
  if (keepPins && (pin !== null || Object.keys(providerPins).length > 0)) {
    throw new UsageError('--keep-pins runs the declared pins, so it cannot be used with a proposed one');
  }
  checkProposals({ core: pin, providers: providerPins });
  const chosen = scenarios.map((scenario) => stepsOf(options, scenario));
  checkMinCoverage(minCoverage, chosen.some(plansResources));
  return {
    steps: (chosen[0] ?? []).filter((step) => chosen.every((own) => own.includes(step))),
    keepPins,
    allowMissing,
    failOn: (options.failOn ?? []).map((word) => checkChoice('--fail-on', word, FAIL_ON)),
    ...(minCoverage !== undefined && { minCoverage }),
    proposed: { core: pin, providers: providerPins },
  };
}

export interface WatchOptions {
  /** Leave the working copy. */
  readonly keep?: boolean | undefined;
  /** Save Terraform's own log at this level. */
  readonly log?: string | undefined;
  /** Show the folder, the environment and each exact command. */
  readonly verbose?: boolean | undefined;
  /** Gets each command, then Terraform's own output. */
  readonly onOutput?: ((text: string | Uint8Array, stream: 'stdout' | 'stderr') => void) | undefined;
}
