import type { FolderPin } from '../model/scenario-info.js';
import { attributeOf, blocksOf, stringOf } from './query.js';
import type { Attribute, Expression, HclFile } from './syntax.js';

export interface PinSite extends Pick<FolderPin, 'kind' | 'slot' | 'constraint'> {
  /** `required_version`, or the name that this module knows the provider by. */
  readonly name: string;
  readonly value: Expression;
}

/** The entries of a file's `required_providers` blocks. */
export function requiredProviders(file: HclFile): Attribute[] {
  return blocksOf(file, 'terraform')
    .flatMap((block) => blocksOf(block, 'required_providers'))
    .flatMap((block) => block.attributes);
}

/** Every core and provider pin that a file writes as a literal. Anything else is left for Terraform to judge. */
export function findPins(file: HclFile): PinSite[] {
  const sites: PinSite[] = [];
  const add = (kind: PinSite['kind'], name: string, slot: string, value: Expression | undefined): void => {
    if (value?.kind !== 'literal' || value.value === null) return;
    sites.push({ kind, name, slot, value, constraint: String(value.value) });
  };
  for (const block of blocksOf(file, 'terraform'))
    add('core', 'required_version', '', attributeOf(block, 'required_version')?.value);
  for (const { name, value } of requiredProviders(file)) {
    add(
      'provider',
      name,
      'required_providers',
      value.kind === 'object' ? attributeOf({ attributes: value.items }, 'version')?.value : value,
    );
  }
  for (const block of blocksOf(file, 'provider')) {
    const alias = stringOf(block, 'alias');
    add(
      'provider',
      block.labels[0] ?? '',
      alias ? `provider.${alias}` : 'provider',
      attributeOf(block, 'version')?.value,
    );
  }
  return sites;
}
