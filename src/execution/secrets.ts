import { basename } from 'node:path';
import { allAttributes, blocksOf } from '../hcl/query.js';
import type { Attribute, Block } from '../hcl/syntax.js';
import { blocksAround } from '../module/locate.js';
import { SecretFlow } from '../module/secret-flow.js';
import { findSensitive } from '../module/sensitive.js';
import { argumentsAt } from '../module/trace.js';
import { type BlockSite, sitesOf } from '../module/tree.js';
import { labelOf, labelOfBlock } from '../providers/mock/schema.js';
import type { MockSession } from '../providers/mock/types.js';
import { remember } from '../support/collections.js';
import { leavesOf } from '../support/json.js';
import {
  createMasker,
  endsInSecret,
  findRepeatedValues,
  MASK,
  type Mask,
  SHORTEST_SECRET,
} from '../support/secrets.js';
import { withoutKeys } from '../terraform/address.js';
import { capabilitiesOf } from '../terraform/capabilities.js';
import type { RawDiagnostic } from '../terraform/diagnostics.js';
import { placeDiagnostics } from '../terraform/place-diagnostics.js';
import { createPlanMasker, type Masking } from '../terraform/plan/masking.js';
import type { Phase, PreparedScenario, Supplied } from './job.js';

/** What a phase must not show: the scenario's secrets, what a schema marks sensitive, and all that is made from those. */
export interface Secrets {
  readonly values: readonly string[];
  readonly variables: readonly string[];
  readonly flow: SecretFlow;
  /** For its plans. */
  readonly masking: Omit<Masking, 'paths'>;
  /** Finds the secrets by their text. */
  readonly mask: Mask;
  /** Masks the instance keys of an address. */
  readonly maskAddress: Mask;
  /** Whether any block gets a secret in a form that `mask` may miss. */
  isEncodedAnywhere(): boolean;
  /**
   * An error about an argument that holds an encoded secret may repeat it. Returns the mask for the output of the step
   * that gave these diagnostics. `applies` tells whether that step runs provisioners.
   */
  maskerForErrors(diagnostics: readonly RawDiagnostic[], applies: boolean): Mask;
}

/** Under an error, Terraform shows the values that the failing expression reads, unless they have its mark. */
const SHOWN_VALUE = /^( +[│|] .*? (?:is|as) )".*/gm;

/** Cells with the same providers share one trace of the scenario's code. */
const FLOWS = new WeakMap<PreparedScenario['whole'], Map<string, SecretFlow>>();

export function findSecrets(
  { prepared, release }: Phase,
  providers: Supplied['providers'],
  mocks: Pick<MockSession, 'sensitive'> | null,
  hasGivenState: boolean,
): Secrets {
  const view = prepared.viewFor(release);
  const { tree, inputs } = view;
  const schemaless = providers.flatMap(({ required, report }) => (report.mode === 'mock' ? [] : `${required.name}_`));
  const sensitiveNamesOf = (label: string): readonly string[] => mocks?.sensitive.get(label) ?? [];
  const isMarked = (label: string, name: string): boolean =>
    sensitiveNamesOf(label).includes(name) ||
    (schemaless.some((prefix) => label.replace(/^\w+\./, '').startsWith(prefix)) && endsInSecret(name));
  const {
    names,
    values: written,
    files,
  } = mocks?.sensitive.size || schemaless.length > 0
    ? findSensitive(tree, (block, name) => isMarked(labelOfBlock(block), name))
    : { names: [], values: [], files: [] };
  const mocked = prepared.rules.flatMap(({ kind, type, values }) =>
    Object.entries(values).flatMap(([name, value]) => (isMarked(labelOf(kind, type), name) ? [value] : [])),
  );
  const secretFiles = [...inputs.secretFiles, ...files];
  const inFiles = secretFiles.flatMap((path) => {
    const entry = prepared.project.named.get(path);
    return entry?.kind === 'bytes' ? Buffer.from(entry.bytes).toString().trim() : [];
  });
  const more = [
    ...inFiles,
    ...[...written, ...mocked].flatMap(leavesOf),
    ...[...names].flatMap(inputs.valuesOf),
  ].filter(({ length }) => length >= SHORTEST_SECRET);
  const maskMore = createMasker(more);
  const mask: Mask = more.length === 0 ? prepared.mask : (text) => maskMore(prepared.mask(text));
  const { ownTokens } = prepared;
  const secrets = [...inputs.secrets, ...more];
  const values = [...secrets, ...ownTokens];
  const variables = [...inputs.sensitiveVariables, ...names];

  const known = new Set(values);
  const flowWith = (isStateSecret: boolean): SecretFlow =>
    remember(
      remember(FLOWS, view, () => new Map()),
      JSON.stringify([isStateSecret, providers.map(({ report: { mode, version } }) => [mode, version])]),
      () =>
        new SecretFlow(tree, {
          values: known,
          isStateSecret,
          readsSecretFile: (text) => secretFiles.some((path) => text.includes(`${basename(path)}"`)),
          isSecretVariable: (name) => variables.includes(name) || inputs.valuesOf(name).some((text) => known.has(text)),
          sensitiveNamesOf: (block) => sensitiveNamesOf(labelOfBlock(block)),
        }),
    );
  const flow = flowWith(false);
  let codeText: string | undefined;
  const code = (): string => (codeText ??= view.files.map(({ text }) => text).join('\n'));
  const masking: Secrets['masking'] = {
    secrets,
    ownTokens,
    sensitiveNames: new Set([...(mocks?.sensitive.values() ?? [])].flat()),
    secretPathsOf: (address) => flow.secretPathsOf(withoutKeys(address), capabilitiesOf(release).marksPlans),
    ...(hasGivenState && { maskStateKeys: prepared.mask }),
    // A key that the user wrote is not an encoded secret.
    isSecretKey: (address, key) =>
      flow.reachesKeys(withoutKeys(address)) && !code().includes(key) && !inputs.text.includes(key),
  };

  const isOurs = ({ block }: BlockSite): boolean => {
    const [name = ''] = block.labels;
    if (block.type === 'variable') return inputs.valuesOf(name).length === 0;
    if (block.type === 'resource' && hasGivenState) return false;
    return !name.startsWith('local_') && !prepared.rules.some(({ type, origin }) => type === name && origin !== null);
  };
  const isEncodedAt = (site: BlockSite, attributes: readonly Attribute[]): boolean =>
    flowWith(hasGivenState).reachesEncoded(site, attributes, isOurs);
  const isEncodedIn = (site: BlockSite, provisioner: Block): boolean =>
    isEncodedAt(site, [provisioner, ...blocksOf(site.block, 'connection')].flatMap(allAttributes));
  // Before 0.15, a provisioner's error has no position.
  const hasEncodingProvisioner = (): boolean =>
    tree.folders
      .flatMap((folder) => sitesOf(folder, 'resource', 'removed'))
      .some((site) => blocksOf(site.block, 'provisioner').some((block) => isEncodedIn(site, block)));

  return {
    values,
    variables,
    flow,
    masking,
    mask,
    maskAddress: createPlanMasker({ ...masking, paths: {} }).maskAddress,
    isEncodedAnywhere: () =>
      tree.folders
        .flatMap((folder) =>
          sitesOf(folder, 'resource', 'data', 'ephemeral', 'removed', 'provider', 'output', 'locals'),
        )
        .some((site) => isEncodedAt(site, allAttributes(site.block))),
    maskerForErrors(diagnostics, applies) {
      const repeating = placeDiagnostics(diagnostics, tree).filter(({ site, diagnostic: { line, summary } }) => {
        if (!site) return applies && hasEncodingProvisioner();
        const provisioner = blocksAround(site.block, line ?? 0).find(({ type }) => type === 'provisioner');
        return provisioner ? isEncodedIn(site, provisioner) : isEncodedAt(site, argumentsAt(site, line ?? 0, summary));
      });
      if (repeating.length === 0) return (text) => text;
      const repeated = repeating
        .flatMap(({ diagnostic }) => [diagnostic.summary, diagnostic.detail])
        .flatMap(findRepeatedValues);
      const maskRepeated = createMasker(repeated, code());
      return (text) => maskRepeated(text.replace(SHOWN_VALUE, `$1${MASK}`));
    },
  };
}
