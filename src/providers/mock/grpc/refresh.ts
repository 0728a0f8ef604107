import { mapValues } from '../../../support/collections.js';
import { isJsonObject, type Json } from '../../../support/json.js';
import { elementsOf } from '../../../support/wire/cty.js';
import {
  fromJson,
  holdsUnknown,
  isWireObject,
  type WireObject,
  type WireValue,
} from '../../../support/wire/cty-msgpack.js';
import type { BlockSchema } from '../schema.js';
import { zeroOf } from '../values/created.js';
import { type CloudObject, derivedValue } from '../values/identifiers.js';

/** The arguments that would create an object like this one. `keeps` picks the optional, computed ones to set too. */
export function configFor(
  { attributes, blocks }: BlockSchema,
  state: WireObject,
  keeps: (value: WireValue) => boolean = () => false,
): WireObject {
  return mapValues(state, (value, name) => {
    const nested = blocks[name] ?? attributes[name]?.nested;
    if (attributes[name]?.computed && !(attributes[name].optional && name !== 'id' && keeps(value))) return null;
    return nested ? eachObject(value, nested.nesting === 'map', (item) => configFor(nested.block, item, keeps)) : value;
  });
}

/**
 * What a refresh by a newer provider would make of an object: each null that the old version had no attribute for, or
 * that is now computed, takes the value that a `created` one is planned with. `stored` is the state as it was written.
 */
export function refresh(
  block: BlockSchema,
  state: WireObject,
  created: WireValue | undefined,
  stored: Json | undefined,
  isLegacy: boolean,
): WireObject {
  return mapValues(state, (value, name) => {
    const attribute = block.attributes[name];
    const planned = isWireObject(created) ? created[name] : undefined;
    const was = isJsonObject(stored) ? stored[name] : undefined;
    const nested = block.blocks[name] ?? attribute?.nested;
    if (nested && nested.nesting !== 'map' && value !== null)
      return eachObject(value, false, (item, index) =>
        refresh(
          nested.block,
          item,
          Array.isArray(planned) ? planned[index] : planned,
          elementsOf(was)[index],
          isLegacy,
        ),
      );
    if (value !== null || !attribute || attribute.writeOnly || (was !== undefined && !attribute.computed)) return value;
    if (planned !== undefined && !holdsUnknown(planned)) return planned;
    return attribute.computed && isLegacy ? fromJson(zeroOf(attribute.type), attribute.type) : null;
  });
}

/** Fills in the results that are new in this version of the provider, where the cloud derives them from the others. */
export function withNewResults(state: WireObject, stored: Json, object: CloudObject): WireObject {
  return mapValues(state, (value, name) => {
    const attribute = object.block?.attributes[name];
    const isNew = value === null && isJsonObject(stored) && !Object.hasOwn(stored, name);
    const isResult = attribute?.computed && !attribute.optional && attribute.type === 'string';
    return isNew && isResult ? (derivedValue(object, name) ?? null) : value;
  });
}

function eachObject(
  value: WireValue,
  isMap: boolean,
  change: (item: WireObject, index: number) => WireValue,
): WireValue {
  const one = (item: WireValue, index = 0): WireValue => (isWireObject(item) ? change(item, index) : item);
  if (Array.isArray(value)) return value.map(one);
  return isMap && isWireObject(value) ? mapValues(value, (item) => one(item)) : one(value);
}
