import { mapValues } from '../../../../support/collections.js';
import type { CtyType } from '../../../../support/wire/cty.js';
import { isTyped, isWireObject, type WireObject, type WireValue } from '../../../../support/wire/cty-msgpack.js';
import type { BlockSchema } from '../../schema.js';
import { isSame, type isSameToOldSdk, partOf, typeOfPart } from './compare.js';
import { findCounterpart } from './settings.js';

/** What Terraform would propose to a provider: the arguments, and the stored value of each computed one that is unset. */
export function propose(block: BlockSchema, stored: WireObject | undefined, config: WireObject): WireObject {
  return mapValues(config, (value, name) => {
    const attribute = block.attributes[name];
    const nested = block.blocks[name] ?? attribute?.nested;
    if (attribute?.writeOnly) return null;
    if (value === null) return attribute?.computed ? (stored?.[name] ?? null) : null;
    if (!nested || nested.nesting === 'map' || isTyped(value)) return value;
    const proposeItem = (item: WireValue, index = 0): WireValue =>
      isWireObject(item) ? propose(nested.block, findCounterpart(nested, stored?.[name], item, index), item) : item;
    return Array.isArray(value) ? value.map(proposeItem) : proposeItem(value);
  });
}

/**
 * The provider planned `planned` over `other`, while Terraform holds `stored`. This gives a plan that differs from
 * `stored` in just the parts that the provider would change. The state itself stays as it is, since other objects
 * hold copies of its values, and would seem to change too. `isKept` says whether the provider leaves a value as it is.
 */
export function restate(
  stored: WireValue,
  other: WireValue,
  planned: WireValue,
  type: CtyType,
  isKept: typeof isSameToOldSdk = isSame,
): WireValue {
  if (isKept(planned, other, type)) return stored;
  const restatePart = (part: WireValue, key: string | number): WireValue =>
    restate(partOf(stored, key) ?? null, partOf(other, key) ?? null, part, typeOfPart(type, String(key)), isKept);
  if (type[0] === 'object' && isWireObject(planned) && isWireObject(stored) && isWireObject(other))
    return mapValues(planned, restatePart);
  const hasLengthOf = (list: WireValue[]): boolean =>
    [stored, other].every((some) => Array.isArray(some) && some.length === list.length);
  if (type[0] === 'list' && Array.isArray(planned) && hasLengthOf(planned)) return planned.map(restatePart);
  // A change from the other value to ours has to look like one, so it is shown the other way round.
  return isSame(planned, stored, type) ? other : planned;
}
