import type { PreparedScenario, ScenarioView, Supplied } from '../../execution/job.js';
import type { PhaseResult, StepResult } from '../../execution/result.js';
import type { Block } from '../../hcl/syntax.js';
import type { Diagnostic } from '../../model/diagnostic.js';
import type { MockFacts } from '../../model/record.js';
import type { BlockSite, ModuleFolder, ModuleTree } from '../../module/tree.js';
import { callsTo, pinDirOf } from '../../module/tree.js';
import { REMOTE_STATE } from '../../providers/mock/remote-state.js';
import { labelOfBlock } from '../../providers/mock/schema.js';
import type { ResolvedProvider } from '../../providers/resolve.js';
import type { Release } from '../../versions/version.js';

/** A provider of a phase, with the account of its mock. */
export interface PhaseProvider extends ResolvedProvider {
  readonly mock: MockFacts | undefined;
}

/** What a phase ran with. */
export interface PhaseContext {
  readonly prepared: PreparedScenario;
  readonly view: ScenarioView;
  readonly release: Release;
  readonly providers: readonly PhaseProvider[];
  /** Of the generated values. */
  readonly seed: number;
}

/** The same, with the command that failed. */
export interface StepFailure extends PhaseContext {
  readonly step: StepResult;
}

export function withMockFacts(supplied: Supplied | undefined, result: PhaseResult | undefined): PhaseProvider[] {
  return (supplied?.providers ?? []).map((provider) => ({ ...provider, mock: result?.mocks[provider.required.name] }));
}

export function providerOf(providers: readonly PhaseProvider[], { block }: BlockSite): PhaseProvider | undefined {
  return providers.find(({ required }) => required.blocks.includes(block));
}

/** Whether we planned or read a block in place of its provider. */
export function isMockedBlock({ report, profile, mock }: PhaseProvider, block: Block): boolean {
  return report.mode !== 'real' && (!profile || !mock || mock.faked.includes(labelOfBlock(block)));
}

/**
 * Whether we supplied a block's values. With `appliedPath`, an attribute that a mocked apply filled in counts too.
 * Of the blocks that belong to no provider, only a remote state is mocked.
 */
export function isMockedAttribute(
  provider: PhaseProvider | undefined,
  block: Block,
  appliedPath: readonly string[] | undefined,
): boolean {
  if (!provider) return block.labels[0] === REMOTE_STATE;
  return isMockedBlock(provider, block) || (appliedPath !== undefined && isMockedAtApply(provider, block, appliedPath));
}

/** Whether a mocked apply gave a resource this attribute, or with an empty path any attribute. */
function isMockedAtApply({ mock }: PhaseProvider, block: Block, [name]: readonly string[]): boolean {
  const prefix = `${labelOfBlock(block)}.`;
  return (mock?.invented ?? []).some((some) => (name === undefined ? some.startsWith(prefix) : some === prefix + name));
}

/** The local or mapped folders that hold an error. One in a fetched module belongs to the local folders that call it. */
export function answeringFolders(tree: ModuleTree, { file }: Diagnostic): string[] {
  const { unit } = tree.root;
  if (unit && [...unit.files.values()].some(({ label }) => label === file)) return [unit.label];
  const holder = tree.folders.find(({ files }) => files.some(({ path }) => path === file)) ?? tree.root;
  const localCallers = (folder: ModuleFolder): string[] => {
    const dir = pinDirOf(folder);
    return dir === undefined ? callsTo(tree, folder).flatMap(({ caller }) => localCallers(caller)) : [dir];
  };
  return localCallers(holder);
}
