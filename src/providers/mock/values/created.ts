import type { Json, JsonObject } from '../../../support/json.js';
import type { CtyType } from '../../../support/wire/cty.js';
import { type AttributeSchema, type BlockSchema, blockType, type NestedSchema } from '../schema.js';
import { type Usage, usageAt } from '../usage.js';
import { fakeValue } from './fake-value.js';
import { type CloudObject, derivedValue, placeValue } from './identifiers.js';
import { addReadKeys } from './lay-over.js';
import { reseed, reseedSharedIds } from './seed.js';

/** An object that is being applied. Its seed is the same for one instance on every release and every run. */
export interface Creation extends CloudObject {
  readonly usage: Usage;
  /** The old SDK takes a null for "yet to be computed", and the framework refuses an empty text where it parses one. */
  readonly isLegacy: boolean;
}

const ALWAYS = /^(id|arn|name|bucket|self_link)$/;

/**
 * The value of what a plan left unknown, by its names from the object down. Beside what the tables of objects
 * derive, only what the module reads is mocked: the provider's next plan may take any other mocked value for a change.
 */
export function createValue(creation: Creation, path: readonly string[], type: CtyType): Json {
  const { type: owner, block, seed, isLegacy } = creation;
  const name = path.join('.');
  const usage = path.reduce<Usage | undefined>(usageAt, creation.usage);
  const { attribute, nested } = schemaAt(block, path);
  const derived = typeof type === 'string' && type !== 'bool' ? derivedValue(creation, name) : undefined;
  if (derived !== undefined) return derived;
  // An upgrader may make one of these the new id.
  const isOtherId = isLegacy && attribute?.optional === false && /^\w+_(id|arn)$/.test(name);
  if (!usage && !isOtherId && !ALWAYS.test(name)) return isLegacy ? zeroOf(type) : null;
  const isOpened = usage && (usage.length > 0 || usage.fields.size > 0);
  const isSetting = attribute
    ? attribute.optional && type !== 'string' && type !== 'dynamic'
    : nested && !Object.values(nested.block.attributes).some(({ computed }) => computed);
  if (isSetting && !isOpened) return zeroOf(type);
  return placeValue(fakeValue({ owner, name, type, seed, usage, isInstance: true }), creation);
}

/** As `createValue`, with nothing in it that quotes an argument or a setting. */
export function sampleValue(creation: Creation, path: readonly string[], type: CtyType): Json {
  return createValue({ ...creation, known: {}, settings: {} }, path, type);
}

/**
 * What the rules give a resource, with the keys that the module reads added to its maps. A given map is known at plan,
 * so those are too. They are the same for every instance, as a plan must not change when its arguments become known.
 */
export function completeGiven(
  given: JsonObject,
  { type: owner, block, usage, runSeed }: Pick<Creation, 'type' | 'block' | 'usage' | 'runSeed'>,
): JsonObject {
  const mock = (path: readonly string[], type: CtyType): Json => {
    const read = path.reduce<Usage | undefined>(usageAt, usage);
    const value = fakeValue({ owner, name: path.join('.'), type, seed: reseed('', runSeed), usage: read });
    return reseedSharedIds(value, runSeed);
  };
  return addReadKeys(given, block ? blockType(block) : ['object', {}], usage, mock) as JsonObject;
}

/** The innermost attribute or block on a path. */
function schemaAt(
  block: BlockSchema | undefined,
  [name = '', ...rest]: readonly string[],
): { attribute: AttributeSchema | undefined; nested: NestedSchema | undefined } {
  const attribute = block?.attributes[name];
  const nested = attribute?.nested ?? block?.blocks[name];
  return nested && rest.length > 0 ? schemaAt(nested.block, rest) : { attribute, nested };
}

export function zeroOf(type: CtyType): Json {
  if (typeof type === 'string') return { string: '', number: 0, bool: false, dynamic: null }[type];
  return type[0] === 'map' ? {} : type[0] === 'list' || type[0] === 'set' ? [] : null;
}
