import { attributeOf, blocksOf, stringOf } from '../hcl/query.js';
import type { Attribute, Block, HclFile } from '../hcl/syntax.js';
import { remember, uniqueBy } from '../support/collections.js';
import { type ModuleFolder, type ModuleTree, sitesOf } from './tree.js';

export interface ProviderSource {
  /** Null for the tool's default registry. */
  readonly host: string | null;
  readonly namespace: string;
  readonly type: string;
}

/** One folder's use of one provider. */
export interface ProviderUse {
  readonly folder: ModuleFolder;
  readonly localName: string;
  readonly source: ProviderSource;
  readonly blocks: readonly Block[];
  /** Named in `required_providers` and nowhere else, which 0.11 does not read. */
  readonly onlyRequired: boolean;
}

export function sourceOf(folder: Pick<ModuleFolder, 'files'>, localName: string): ProviderSource {
  const written = folder.files
    .flatMap(requiredProviders)
    .flatMap(
      ({ name, value }) =>
        (name === localName && value.kind === 'object' && stringOf({ attributes: value.items }, 'source')) || [],
    )
    .at(-1);
  const [type = localName, namespace = 'hashicorp', host = null] = written?.toLowerCase().split('/').reverse() ?? [];
  return { host, namespace, type };
}

/** The name of the provider that a block belongs to, within its own folder. */
function localProviderName(block: Block): string {
  const label = block.labels[0] ?? '';
  if (block.type === 'provider' || block.type === 'provider_meta') return label;
  return firstWord(attributeOf(block, 'provider')?.value.text ?? '') ?? label.split('_')[0] ?? label;
}

function firstWord(text: string): string | undefined {
  return /[\w-]+/.exec(text)?.[0];
}

/** The plugins that a folder needs. The built-in `terraform` provider needs no plugin. */
export function findProviderUses(folder: ModuleFolder): ProviderUse[] {
  const blocks = new Map<string, Block[]>();
  const metas = sitesOf(folder, 'terraform').flatMap(({ block }) => blocksOf(block, 'provider_meta'));
  for (const block of [
    ...sitesOf(folder, 'resource', 'data', 'ephemeral', 'action', 'provider').map((site) => site.block),
    ...metas,
  ]) {
    remember(blocks, localProviderName(block), () => []).push(block);
  }
  for (const { block } of sitesOf(folder, 'module')) {
    const passed = attributeOf(block, 'providers')?.value;
    for (const { value } of passed?.kind === 'object' ? passed.items : [])
      remember(blocks, firstWord(value.text) ?? '', () => []);
  }
  const required = folder.files.flatMap(requiredProviders).map(({ name }) => name);
  return [...new Set([...blocks.keys(), ...required])]
    .map((localName) => ({
      folder,
      localName,
      source: sourceOf(folder, localName),
      blocks: blocks.get(localName) ?? [],
      onlyRequired: !blocks.has(localName),
    }))
    .filter(
      ({ localName, source }) =>
        source.type !== 'terraform' &&
        [localName, source.type, source.namespace, source.host ?? 'x'].every(isPlainName),
    );
}

// We build paths from these names, so skip any other and let Terraform reject it.
function isPlainName(name: string): boolean {
  return /^\w[\w.:-]*$/.test(name);
}

/** The providers that a module tree uses, each once. */
export function providerSourcesOf({ folders }: ModuleTree): ProviderSource[] {
  return uniqueBy(
    folders.flatMap(findProviderUses).map(({ source }) => source),
    (source) => JSON.stringify(source),
  );
}

/** The entries of a file's `required_providers` blocks. */
export function requiredProviders(file: HclFile): Attribute[] {
  return blocksOf(file, 'terraform')
    .flatMap((block) => blocksOf(block, 'required_providers'))
    .flatMap((block) => block.attributes);
}

/** The provider blocks that a caller would pass for a module's `configuration_aliases`. */
export function writeAliases(folder: ModuleFolder): string {
  const own = sitesOf(folder, 'provider').map(({ block }) => `${block.labels[0]}.${stringOf(block, 'alias')}`);
  const lists = folder.files
    .flatMap(requiredProviders)
    .map(({ value }) =>
      value.kind === 'object' ? attributeOf({ attributes: value.items }, 'configuration_aliases') : undefined,
    );
  return [...new Set(lists.flatMap((list) => list?.value.text.match(/[\w-]+\.[\w-]+/g) ?? []))]
    .filter((name) => !own.includes(name))
    .map((name) => name.replace(/(.*)\.(.*)/, 'provider "$1" {\n  alias = "$2"\n}\n'))
    .join('');
}

/** Each provider of a tree, by both of the names that a user may give it. */
export function providerNamesOf(tree: ModuleTree): string[] {
  return providerSourcesOf(tree).flatMap(({ namespace, type }) => [type, `${namespace}/${type}`]);
}
