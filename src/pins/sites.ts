import { attributeOf, blocksOf, stringOf } from '../hcl/query.js';
import type { Expression, HclFile } from '../hcl/syntax.js';
import type { FolderPin } from '../model/scenario.js';
import { requiredProviders } from '../module/requirements.js';

export interface PinSite extends Pick<FolderPin, 'kind' | 'slot' | 'constraint' | 'block'> {
  /** `required_version`, `opentofu`, or the name that this module knows the provider by. */
  readonly name: string;
  readonly value: Expression;
}

/** Every core and provider pin that a file writes as a literal. Anything else is left for Terraform to judge. */
export function findPins(file: HclFile): PinSite[] {
  const sites: PinSite[] = [];
  const add = (
    kind: PinSite['kind'],
    name: string,
    slot: string,
    value: Expression | undefined,
    block?: PinSite['block'],
  ): void => {
    if (value?.kind !== 'literal' || value.value === null) return;
    sites.push({ kind, name, slot, value, constraint: String(value.value), ...(block && { block }) });
  };
  for (const block of blocksOf(file, 'terraform'))
    add('core', 'required_version', '', attributeOf(block, 'required_version')?.value);
  for (const block of blocksOf(file, 'language').flatMap((language) => blocksOf(language, 'compatible_with')))
    add('core', 'opentofu', 'language', attributeOf(block, 'opentofu')?.value, 'language');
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
