import { mapValues } from '../../../support/collections.js';
import { isJsonObject, type Json, type JsonObject } from '../../../support/json.js';
import { elementsOf } from '../../../support/wire/cty.js';
import {
  fromJson,
  holdsUnknown,
  isTyped,
  isUnknown,
  isWireObject,
  toJson,
  UNKNOWN,
  type WireObject,
  type WireValue,
  withOwnType,
} from '../../../support/wire/cty-msgpack.js';
import { UNKNOWN_TEXT } from '../../../support/wire/legacy-unknown.js';
import { type BlockSchema, blockType, type NestedSchema } from '../schema.js';
import { type Usage, usageAt } from '../usage.js';
import { isSame } from './stored/compare.js';

/**
 * Plans one object: its arguments, then the rules' values, and unknown for what the provider would fill in.
 */
export function planBlock(
  block: BlockSchema,
  config: WireObject,
  given: JsonObject,
  usage: Usage | undefined,
): WireObject {
  const planned: WireObject = {};
  for (const [name, { type, computed, writeOnly, nested }] of Object.entries(block.attributes)) {
    const set = config[name] ?? null;
    const ruled = given[name];
    const read = usageAt(usage, name);
    if (writeOnly) planned[name] = null;
    else if (!isNull(set)) planned[name] = nested ? planNested(nested, set, ruled, read) : set;
    else if (ruled !== undefined) planned[name] = fromJson(ruled, type, UNKNOWN);
    else if (computed) planned[name] = UNKNOWN;
    else planned[name] = mayBeFilledIn(read) ? UNKNOWN : set;
  }
  for (const [name, nested] of Object.entries(block.blocks)) {
    planned[name] = planBlocks(nested, config[name] ?? null, given[name], usageAt(usage, name));
  }
  return planned;
}

/** Plans an object that exists: what Terraform proposes, and the prior value of what its first plan filled in. */
export function planUpdate(
  block: BlockSchema,
  proposed: WireObject,
  prior: WireObject,
  given: JsonObject,
  usage: Usage | undefined,
): WireObject {
  return mapValues(proposed, (value, name) => {
    const was = prior[name] ?? null;
    const ruled = given[name];
    const read = usageAt(usage, name);
    const nested = block.blocks[name] ?? block.attributes[name]?.nested;
    if (block.attributes[name]?.writeOnly) return null;
    const [items, olds] = [value, was].map((some) => (isTyped(some) ? some[1] : some));
    if (items === null || (nested && !isUnknown(items) && Object.keys(items ?? {}).length === 0))
      return ruled !== undefined || mayBeFilledIn(read) ? was : value;
    if (!nested || nested.nesting === 'map') return value;
    const plan = (item: WireValue | undefined, old: WireValue | undefined): WireValue =>
      isWireObject(item) && isWireObject(old)
        ? planUpdate(nested.block, item, old, elementsOf(ruled).find(isJsonObject) ?? {}, read)
        : (item ?? null);
    const planned = Array.isArray(items)
      ? items.map((item, index) => plan(item, Array.isArray(olds) ? olds[index] : null))
      : plan(items, olds);
    // A value that was filled in has another type than the null in its place.
    if (!isTyped(value)) return planned;
    return JSON.stringify(toJson(planned, UNKNOWN_TEXT)) === JSON.stringify(toJson(was)) ? was : value;
  });
}

/**
 * Gives each argument that the module has not edited its stored value. A real plan may have stored a default or a form
 * of its own there, which a mocked plan would otherwise seem to change.
 */
export function keepUnedited(
  block: BlockSchema,
  planned: WireObject,
  { prior, config, oldConfig }: Readonly<Record<'prior' | 'config' | 'oldConfig', WireObject>>,
): WireObject {
  const types = blockType(block)[1];
  return mapValues(planned, (value, name) =>
    isSame(config[name], oldConfig[name], types[name] ?? 'dynamic') ? (prior[name] ?? null) : value,
  );
}

/** Makes each value of any type wholly unknown where a part of it is, so that no type is left open inside another. */
export function closeTypes({ attributes, blocks }: BlockSchema, planned: WireObject): WireObject {
  return mapValues(planned, (value, name) => {
    if (!isTyped(value)) return value;
    const nested = blocks[name]?.block;
    const items = value[1];
    if (attributes[name]) return holdsUnknown(value) ? UNKNOWN : value;
    if (!nested || !Array.isArray(items)) return value;
    return withOwnType(
      items.map((item) => (isWireObject(item) ? closeTypes(nested, mapValues(item, withOwnType)) : item)),
    );
  });
}

/** A typed null, such as an unset variable, comes paired with its type. */
function isNull(value: WireValue): boolean {
  return (isTyped(value) ? value[1] : value) === null;
}

/**
 * No schema shows an argument's default, or that the provider fills in a block. So whatever the module reads and
 * leaves unset is planned as unknown, unless the module is ready for null or needs the value for a `count`.
 */
function mayBeFilledIn(read: Usage | undefined): boolean {
  return read !== undefined && !read.decides;
}

function planBlocks(
  nested: NestedSchema,
  value: WireValue,
  ruled: Json | undefined,
  read: Usage | undefined,
): WireValue {
  const set = isTyped(value) ? value[1] : value;
  if (isUnknown(set)) return value;
  const absent = set === null || Object.keys(set).length === 0;
  if (absent && ruled === undefined) return mayBeFilledIn(read) ? UNKNOWN : value;
  const planned = planNested(nested, absent ? blanksFor(nested, ruled) : set, ruled, read);
  if (!isTyped(value)) return planned;
  // A rule's values may have other types than the nulls that they replace.
  return ruled === undefined ? [value[0], planned] : withOwnType(planned);
}

/** Blocks with nothing set, one for each that a rule gives. */
function blanksFor(nested: NestedSchema, ruled: Json | undefined): WireValue {
  const blank = (): WireValue => blankBlock(nested.block);
  if (nested.nesting === 'map') return Object.fromEntries(Object.keys(ruled ?? {}).map((key) => [key, blank()]));
  const blanks = elementsOf(ruled).map(blank);
  return nested.nesting === 'list' || nested.nesting === 'set' ? blanks : (blanks[0] ?? null);
}

function blankBlock(block: BlockSchema): WireObject {
  const types = blockType(block)[1];
  const entries = Object.entries(block.blocks).map(([name, nested]) => {
    const none = nested.nesting === 'group' ? blankBlock(nested.block) : blanksFor(nested, undefined);
    return [name, types[name] === 'dynamic' ? withOwnType(none) : none];
  });
  return Object.fromEntries(entries);
}

function planNested(
  { nesting, block }: NestedSchema,
  set: WireValue,
  ruled: Json | undefined,
  read: Usage | undefined,
): WireValue {
  const plan = (item: WireValue, given: Json | undefined): WireValue =>
    isWireObject(item) ? planBlock(block, item, isJsonObject(given) ? given : {}, read) : item;
  if (Array.isArray(set)) return set.map((item, index) => plan(item, Array.isArray(ruled) ? ruled[index] : ruled));
  if (nesting !== 'map' || !isWireObject(set)) return plan(set, elementsOf(ruled)[0]);
  const given = isJsonObject(ruled) ? ruled : {};
  return Object.fromEntries(Object.entries(set).map(([key, item]) => [key, plan(item, given[key])]));
}
