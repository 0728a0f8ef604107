import { remoteStatesOf } from '../../execution/copy/redirects.js';
import type { ErrorSource, MockedAttribute } from '../../inputs/traced-error.js';
import type { Assumption } from '../../model/assumption.js';
import type { Sample } from '../../model/record.js';
import { providerSourcesOf } from '../../module/requirements.js';
import type { BlockSite, MockedValue } from '../../module/tree.js';
import { listEarlyHooks } from '../../module/unit.js';
import { variablesOf } from '../../module/variables.js';
import { defaultsOf, givenOutputs, mockOutputs, REMOTE_STATE } from '../../providers/mock/remote-state.js';
import { labelOf, labelOfBlock } from '../../providers/mock/schema.js';
import { fakeValue } from '../../providers/mock/values/fake-value.js';
import { mapValues } from '../../support/collections.js';
import type { Json } from '../../support/json.js';
import { isJsonObject } from '../../support/json.js';
import { MASK } from '../../support/secrets.js';
import type { CtyType } from '../../support/wire/cty.js';
import { capabilitiesOf } from '../../terraform/capabilities.js';
import type { PhaseContext, PhaseProvider } from './phase-context.js';
import { providerOf } from './phase-context.js';

/** An assumption, before it is known how it reaches an error. */
export type Source = Omit<ErrorSource, 'role'>;

/** All that we supplied in a phase, of what the module may read. */
export function listAssumptions(phase: PhaseContext): Source[] {
  const { view, providers } = phase;
  return [
    ...Object.keys(view.inputs.generated).flatMap((name) => variableSource(name, phase)),
    ...view.inputs.fromUnit.flatMap((name) => variableSource(name, phase)),
    ...standInSources(phase),
    ...(view.tree.folders.some((folder) => remoteStatesOf(folder).length > 0)
      ? [mockSource(`data.${REMOTE_STATE}`, [], undefined)]
      : []),
    ...providers.flatMap((provider) => [
      ...Object.entries(provider.mock?.samples ?? {}).flatMap(([label, samples]) =>
        Object.keys(samples).map((attribute) => mockSource(label, [attribute], samples[attribute])),
      ),
      ...(provider.mock?.real.length ? settingSources(provider, provider.mock.defaulted, phase) : []),
      ...(provider.report.mode === 'inferred' ? [plainSource('schema', provider.required.name)] : []),
    ]),
  ];
}

/** For one that no value of the user's could replace. */
export function plainSource(kind: Assumption['kind'], name: string): Source {
  return { assumption: { kind, name } };
}

/** Nothing for a variable that the user gave, or whose default is a real value. A root's default is always its own. */
export function variableSource(name: string, { view: { tree, inputs }, prepared }: PhaseContext): Source[] {
  const source = (kind: Assumption['kind'], value: Json, shown = value): Source[] => [
    { assumption: { kind, name: `var.${name}`, value, supply: { vars: { [name]: shown } } } },
  ];
  if (Object.hasOwn(inputs.generated, name)) return source('variable', inputs.generated[name] ?? null);
  if (inputs.fromUnit.includes(name)) return (tree.root.unit?.mocked.get(name) ?? []).flatMap(unitSources);
  const variable = variablesOf(tree.root).find((some) => some.name === name);
  if (!variable || prepared.isRoot || !inputs.leftEmpty.includes(name)) return [];
  const providers = providerSourcesOf(tree).map(({ type }) => type);
  return source('default', null, fakeValue({ owner: 'var', name, type: variable.type, seed: name, providers }));
}

export function standInSources({ prepared: { scenario } }: PhaseContext): Source[] {
  return Object.keys(scenario.solved?.files ?? {})
    .filter((path) => Object.hasOwn(scenario.files, path))
    .map((path) => ({ assumption: { kind: 'stand-in', name: path, supply: { files: { [path]: '...' } } } }));
}

/** No `files:` entry can supply a file at an absolute path, or at one that is masked in the error. */
export function missingFileSource(path: string): Source {
  const supply = path.startsWith('/') || path.includes(MASK) ? undefined : { files: { [path]: '...' } };
  return { assumption: { kind: 'missing-file', name: path, supply } };
}

export function hookSources({ view }: PhaseContext): Source[] {
  return listEarlyHooks(view.tree.root.unit).map((name) => plainSource('hook', name));
}

/** A test gets no generated value, and its authors may pass one that the file does not set. */
export function testVariableSource(name: string): Source {
  return { assumption: { kind: 'test-variable', name: `var.${name}`, supply: { vars: { [name]: '...' } } } };
}

export function workspaceSources({ view }: PhaseContext): Source[] {
  if ('TF_WORKSPACE' in view.inputs.passed) return [];
  return [{ assumption: { kind: 'workspace', name: 'terraform.workspace', supply: { workspaces: ['default'] } } }];
}

/** Those of the named settings that came from our profile, and not from one of the user's. */
export function settingSources(
  { required, profile }: PhaseProvider,
  names: readonly string[],
  phase: PhaseContext,
): Source[] {
  const { name: provider } = required;
  const users = phase.prepared.scenario.providers[provider]?.profile?.defaults ?? {};
  const ours = names.filter((name) => !Object.hasOwn(users, name));
  if (!profile || ours.length === 0) return [];
  const defaults = Object.fromEntries(ours.map((name) => [name, profile.defaults[name] ?? null]));
  const supply = { providers: { [provider]: { profile: { defaults } } } };
  return [
    { provider, assumption: { kind: 'setting', name: `${provider} ${ours.join(', ')}`, value: defaults, supply } },
  ];
}

/** For an attribute of a mocked block or of a remote state. Nothing where the user gave its value. */
export function attributeSources(site: BlockSite, path: readonly string[], phase: PhaseContext): Source[] {
  const { block } = site;
  const label = labelOfBlock(block);
  const usersRules = phase.prepared.rules.filter(({ origin }) => origin !== null);
  if (block.labels[0] !== REMOTE_STATE) {
    const isGiven = usersRules.some(
      ({ kind, type, when, values }) =>
        labelOf(kind, type) === label && Object.keys(when).length === 0 && path.length > 0 && holds(values, path),
    );
    const sample = providerOf(phase.providers, site)?.mock?.samples[label]?.[path[0] ?? ''];
    return isGiven ? [] : [mockSource(label, path, sample)];
  }

  // 0.11 has the outputs as attributes of the data source itself.
  const inOutputs = path.slice(path[0] === 'outputs' ? 1 : 0);
  const [output] = inOutputs;
  if (
    output !== undefined &&
    (Object.hasOwn(defaultsOf(block), output) || holds(givenOutputs(block, usersRules), inOutputs))
  )
    return [];
  const { view, prepared, release } = phase;
  const samples = mockOutputs(view.tree, block, capabilitiesOf(release).legacy, prepared.seed);
  return [outputSource([label, ...path].join('.'), inOutputs, samples)];
}

/** For what we mocked while a Terragrunt unit was rendered. A dependency's outputs count as a remote state's. */
export function unitSources({ name, output, variable, isGiven }: MockedValue): Source[] {
  if (isGiven) return [];
  if (variable !== undefined) return [{ assumption: { kind: 'mock', name, supply: { env: [variable] } } }];
  return [output ? outputSource(name, output.path, output.samples) : plainSource('mock', name)];
}

function outputSource(name: string, path: readonly string[], samples: Readonly<Record<string, Sample>>): Source {
  const type: CtyType = ['object', mapValues(samples, (sample) => sample.type)];
  const source = mockSource(`data.${REMOTE_STATE}`, ['outputs', ...path], {
    type,
    value: mapValues(samples, ({ value }) => value),
  });
  return { ...source, assumption: { ...source.assumption, name } };
}

/** Without a sample the attribute's shape is not known, so no `mocks:` block is offered for it. */
export function mockSource(label: string, path: readonly string[], sample: MockedAttribute['sample']): Source {
  const [attribute, ...rest] = path;
  const value = sample && narrowTo(sample.value, rest);
  const supply =
    attribute === undefined || value === undefined ? undefined : { mocks: { [label]: { [attribute]: value } } };
  return {
    assumption: { kind: 'mock', name: [label, ...path].join('.'), value, supply },
    mocked: { label, path, sample, isResource: !label.includes('.') },
  };
}

/** A value with only the keys that a path leads through. A list stays whole, as a rule replaces it whole. */
function narrowTo(value: Json, [key, ...rest]: readonly string[]): Json {
  const inner = key !== undefined && isJsonObject(value) ? value[key] : undefined;
  return key === undefined || inner === undefined ? value : { [key]: narrowTo(inner, rest) };
}

/** Whether given values decide what lies at a path. We fill in the keys that a given object leaves out. */
function holds(given: Json | undefined, [key, ...rest]: readonly string[]): boolean {
  if (given === undefined) return false;
  if (key === undefined || given === null || typeof given !== 'object') return true;
  if (isJsonObject(given)) return holds(Object.hasOwn(given, key) ? given[key] : undefined, rest);
  return given.every((item) => holds(item, [key, ...rest]));
}
