import type { Phase, Supplied } from '../../execution/job.js';
import type { PhaseResult, StepResult } from '../../execution/result.js';
import { attributeOf } from '../../hcl/query.js';
import type { TracedError } from '../../inputs/traced-error.js';
import type { Diagnostic } from '../../model/diagnostic.js';
import type { CommandRecord, PhaseRecord, ProviderRecord, RecordedDiagnostic } from '../../model/record.js';
import { findPlannedBlocks, measureCoverage } from '../../module/coverage.js';
import type { ModuleTree } from '../../module/tree.js';
import { findMissingModule, scenarioDirOf } from '../../module/tree.js';
import { originOfMisfit } from '../../providers/mock/rules.js';
import { placeDiagnostics } from '../../terraform/place-diagnostics.js';
import { listAssumptions } from './assumptions.js';
import type { PhaseContext, PhaseProvider } from './phase-context.js';
import { answeringFolders, withMockFacts } from './phase-context.js';
import { traceError } from './trace-error.js';

/** Turns what a phase did into plain data, in the user's terms. It draws no conclusion. */
export class Recorder {
  readonly sensitiveVariables = new Set<string>();
  readonly #seed: number;
  readonly #traced = new WeakMap<RecordedDiagnostic, TracedError>();

  readonly #contexts = new WeakMap<PhaseRecord, PhaseContext>();

  constructor(seed: number) {
    this.#seed = seed;
  }

  /** `supplied` and `result` are undefined where the job did not get that far. */
  recordPhase(
    { prepared, release }: Phase,
    supplied: Supplied | undefined,
    result: PhaseResult | undefined,
  ): PhaseRecord {
    const view = prepared.viewFor(release);
    const { tree, inputs } = view;
    const providers = withMockFacts(supplied, result);
    const phase: PhaseContext = { prepared, view, release, providers, seed: this.#seed };
    for (const name of result?.sensitiveVariables ?? []) this.sensitiveVariables.add(name);
    const plannedBlocks = result?.plan ? findPlannedBlocks(tree, Object.keys(result.plan.resources)) : undefined;
    const record: PhaseRecord = {
      release,
      dir: scenarioDirOf(tree),
      digest: prepared.info.digest,
      binary: supplied ? { source: supplied.binary.source, sha256: supplied.binary.sha256 } : null,
      providers: providers.map((provider) => recordProvider(provider, tree)),
      missingModule: recordMissingModule(tree),
      commands: (result?.steps ?? []).map((step) => this.#recordCommand(step, phase)),
      assumptions: listAssumptions(phase).map(({ assumption: { kind, name } }) => ({ kind, name })),
      undeclaredVariables: prepared.isRoot ? inputs.undeclared : [],
      plan: result?.plan ?? null,
      coverage: plannedBlocks ? measureCoverage(tree, plannedBlocks) : null,
      plannedBlocks,
      unchecked: result?.unchecked,
      skippedProvisioners: result?.skipped ?? [],
      misfits: (result?.misfits ?? []).map((part) => ({ ...part, origin: originOfMisfit(part, prepared.rules) })),
      sandboxed: result?.sandboxed,
      log: result?.log ?? '',
      durationMs: result?.durationMs ?? 0,
    };
    this.#contexts.set(record, phase);
    return record;
  }

  /** The code and the inputs that a recorded phase ran. */
  contextOf(record: PhaseRecord): PhaseContext {
    return this.#contexts.get(record) as PhaseContext;
  }

  /** All that is known of a recorded error, to work out other values from. */
  tracedErrorOf(error: RecordedDiagnostic): TracedError | undefined {
    return this.#traced.get(error);
  }

  #recordCommand(step: StepResult, phase: PhaseContext): CommandRecord {
    const diagnostics = placeDiagnostics(step.diagnostics, phase.view.tree).map((placed): RecordedDiagnostic => {
      if (placed.diagnostic.severity !== 'error') return placed.diagnostic;
      const { trace, traced } = traceError(placed, { ...phase, step });
      const recorded = { ...placed.diagnostic, trace };
      this.#traced.set(recorded, traced);
      return recorded;
    });
    return { ...step, diagnostics };
  }
}

function recordProvider(
  { required, report, profile, obstacle, outage, mock }: PhaseProvider,
  tree: ModuleTree,
): ProviderRecord {
  const refusal = obstacle && 'refusal' in obstacle ? obstacle.refusal : undefined;
  // Pins clash only where they meet, so no one module answers for that. One pin alone belongs to its folder.
  const dirsOf = (error: Diagnostic): string[] =>
    refusal?.length === 1 ? answeringFolders(tree, error) : [scenarioDirOf(tree)];
  const { samples: _, ...account } = mock ?? {};
  return {
    ...report,
    name: required.name,
    address: required.address,
    pins: required.pins.map(({ pin, local }) => ({ constraint: pin.constraint, isLocal: local })),
    hasProfile: profile !== null,
    unavailable: obstacle && 'reason' in obstacle ? obstacle.reason : undefined,
    refusal: refusal?.map((error) => withPlainTrace(error, dirsOf(error))),
    outage,
    mock: mock && (account as ProviderRecord['mock']),
  };
}

function recordMissingModule(tree: ModuleTree): PhaseRecord['missingModule'] {
  const { name, target, blocks: [site] = [] } = findMissingModule(tree) ?? {};
  if (target?.kind === 'unavailable') return { reason: { code: target.trouble.code, message: target.trouble.message } };
  if (target?.kind !== 'refused' || !site) return undefined;
  const error: Diagnostic = {
    severity: 'error',
    summary: `Module "${name}" cannot be installed`,
    detail: target.message,
    file: site.file.path,
    line: attributeOf(site.block, 'source')?.line ?? site.block.line,
  };
  return { error: withPlainTrace(error, answeringFolders(tree, error)) };
}

/** For an error that comes before any value is used. */
function withPlainTrace(error: Diagnostic, dirs: readonly string[]): RecordedDiagnostic {
  return { ...error, trace: { dirs, providers: [], raisedBy: 'terraform', reachedBy: [] } };
}
