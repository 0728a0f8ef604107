import type { Scenario } from '../../config/matrix.js';
import type { PhaseFacts } from '../../execution/facts.js';
import type { ScenarioView, Supplied } from '../../execution/job.js';
import { allAttributes, attributeOf } from '../../hcl/query.js';
import type { Block } from '../../hcl/syntax.js';
import { type Origin, traceOrigins } from '../../module/trace.js';
import { type ModuleTree, sitesOf } from '../../module/tree.js';
import { labelOfBlock } from '../../providers/mock/schema.js';
import type { MockFacts } from '../../providers/mock/types.js';
import type { CellProvider, ResolvedProvider } from '../../providers/resolve.js';
import type { Diagnostic } from '../../terraform/diagnostics.js';
import type { Suspect } from './cell.js';

/** A provider of a cell, with the account of its mock. */
export interface Answering extends ResolvedProvider {
  readonly facts: MockFacts | undefined;
}

const isResource = (label: string): boolean => !label.includes('.');

/** Which kind of plan it gave, and what was faked in spite of its profile. */
export function describeAnswers({ report, profile, facts }: Answering): Pick<CellProvider, 'plan' | 'faked'> {
  if (report.mode === 'real') return { plan: 'real' };
  if (!profile || !facts) return { plan: 'faked' };
  const hasFakes = facts.faked.some(isResource) || facts.fallbacks.some(({ type }) => type === null);
  const plan = !hasFakes ? 'real' : facts.real.some(isResource) ? 'mixed' : 'faked';
  return { plan, ...(facts.faked.length > 0 && { faked: facts.faked }) };
}

/** Whether we gave values for a block of the provider. */
export function isFaked({ report, profile, facts }: Answering, block: Block): boolean {
  return report.mode !== 'real' && (!profile || !facts || facts.faked.includes(labelOfBlock(block)));
}

/** Whether a faked apply gave a resource this attribute, or with an empty path any. */
export function isInvented({ facts }: Answering, block: Block, [name]: readonly string[]): boolean {
  const prefix = `${labelOfBlock(block)}.`;
  return (facts?.invented ?? []).some((some) =>
    name === undefined ? some.startsWith(prefix) : some === prefix + name,
  );
}

/** Whether the test file that an error came in has Terraform mock the provider, from its real schema, in all its runs. */
export function isMockedByTest({ required, report }: Answering, { test }: Diagnostic, { root }: ModuleTree): boolean {
  const own = root.files
    .flatMap((file) => (file.name === test?.file ? file.blocks : []))
    .filter(({ type, labels }) => /^(mock_)?provider$/.test(type) && labels[0] === required.localName);
  return (
    report.mode !== 'inferred' &&
    own.every(({ type }) => type === 'mock_provider') &&
    own.some((block) => !attributeOf(block, 'alias'))
  );
}

/**
 * The provider's settings behind what it really answered for a block. Those that have a default, such as the region,
 * count where `names` has them or a data source has no arguments. The module's own are traced, and ours are a suspect.
 */
export function traceSettings(
  { required, profile, facts }: Answering,
  block: Block,
  names: readonly string[],
  { view: { tree }, scenario }: { readonly view: ScenarioView; readonly scenario: Scenario },
): { origins: Origin[]; suspects: Suspect[] } {
  if (!profile || !facts?.real.includes(labelOfBlock(block))) return { origins: [], suspects: [] };
  const hasArguments = allAttributes(block).some(({ name }) => !/^(count|for_each|provider|depends_on)$/.test(name));
  const counts = (name: string): boolean =>
    !Object.hasOwn(profile.defaults, name) || names.includes(name) || (block.type === 'data' && !hasArguments);
  const isKept = (name: string): boolean => profile.keep.includes(name) && counts(name);
  const origins = tree.folders
    .flatMap((folder) => sitesOf(folder, 'provider'))
    .filter((site) => required.blocks.includes(site.block))
    .flatMap((site) =>
      traceOrigins(tree, site, [
        ...site.block.attributes.filter(({ name }) => isKept(name)),
        ...site.block.blocks.filter(({ type, labels }) => isKept(labels[0] ?? type)).flatMap(allAttributes),
      ]),
    );
  const own = scenario.providers[required.name]?.profile?.defaults ?? {};
  const ours = facts.defaulted.filter((name) => counts(name) && !Object.hasOwn(own, name));
  const defaults = ours.map((name) => `${name}: ${JSON.stringify(profile.defaults[name])}`).join(', ');
  const yaml = `providers:\n  ${required.name}:\n    profile: { defaults: { ${defaults} } }  # made up: give a real value`;
  return {
    origins,
    suspects: ours.length > 0 ? [{ kind: 'variable', name: `${required.name} ${ours.join(', ')}`, yaml }] : [],
  };
}

/** A notice for each thing that a real provider could not do offline, and for each provisioner that was left out. */
export function describeStandIns(supplied: Supplied | undefined, { mocks, skipped }: PhaseFacts): string[] {
  return [
    ...answeringOf(supplied?.providers, mocks).flatMap(describeFallbacks),
    ...skipped.map(({ file, line, why }) => `${file}:${line}: This provisioner is skipped, as ${why}.`),
  ];
}

function describeFallbacks({ required: { name }, report: { version }, facts }: Answering): string[] {
  return (facts?.fallbacks ?? []).map(({ type, why }) =>
    type === null
      ? `${name} ${version} cannot be configured offline, so its plans are faked: ${why}.`
      : `${type} is faked on ${name} ${version}: ${why}.`,
  );
}

export function answeringOf(
  providers: readonly ResolvedProvider[] = [],
  mocks: Readonly<Record<string, MockFacts>> = {},
): Answering[] {
  return providers.map((provider) => ({ ...provider, facts: mocks[provider.required.name] }));
}
