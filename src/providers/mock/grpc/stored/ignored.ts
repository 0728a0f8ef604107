import { attributeOf, blocksOf, leavesOf } from '../../../../hcl/query.js';
import type { Block } from '../../../../hcl/syntax.js';
import { isSet } from './assumed.js';
import type { Setting } from './settings.js';

/**
 * Under `ignore_changes`, Terraform sends the stored value as the argument, so the new side seems to set it. A run with
 * another stored value would show no change, so this only saves that run. `resources` are the blocks of the object's type.
 */
export function isIgnored(setting: Setting, resources: readonly Block[]): boolean {
  const { path, config } = setting;
  const written = path
    .map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`))
    .join('')
    .slice(1);
  const ignores = (resource: Block): boolean =>
    blocksOf(resource, 'lifecycle')
      .flatMap((lifecycle) => attributeOf(lifecycle, 'ignore_changes')?.value ?? [])
      .flatMap(leavesOf)
      .some(
        ({ text }) =>
          text === 'all' || text === written || written.startsWith(`${text}.`) || written.startsWith(`${text}[`),
      );
  const writes = (resource: Block): boolean =>
    resource.attributes.some((attribute) => attribute.name === path[0]) ||
    resource.blocks.some(({ type, labels }) => (labels[0] ?? type) === path[0]);
  return isSet(setting, config) && resources.some(ignores) && resources.every((some) => ignores(some) || !writes(some));
}
