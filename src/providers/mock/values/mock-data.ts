import { mapValues } from '../../../support/collections.js';
import { isJsonObject, type Json, type JsonObject, mapText } from '../../../support/json.js';
import { type CtyType, elementsOf } from '../../../support/wire/cty.js';
import { withoutArguments } from '../samples.js';
import type { BlockSchema, NestedSchema } from '../schema.js';
import { type Usage, usageAt } from '../usage.js';
import { fakeValue } from './fake-value.js';
import { derivedValue } from './identifiers.js';
import { addReadKeys, layOver } from './lay-over.js';
import { localise } from './localise.js';
import { reseed, reseedSharedIds, seedOf } from './seed.js';

export interface DataRequest {
  readonly type: string;
  readonly block: BlockSchema;
  /** Wholly known. Unset arguments are null or left out. */
  readonly config: JsonObject;
  /** From `ruleValues`. */
  readonly given: JsonObject;
  /** From `usageOf`. */
  readonly usage: Usage;
  /** What the provider is configured with. */
  readonly settings: JsonObject;
  readonly runSeed: number;
}

interface Place extends Pick<DataRequest, 'settings' | 'runSeed'> {
  readonly owner: string;
  readonly seed: string;
  readonly name: string;
  readonly usage: Usage | undefined;
}

/** The whole result of a data source or ephemeral resource: its arguments, then the rules' values, then mocked ones. */
export function mockData(request: DataRequest): JsonObject {
  return fillObject(request, { ...derivedValues(request, request.config), ...quotedValues(request) });
}

/** The mocked part of that result, with nothing in it that quotes an argument or a setting. */
export function sampleData(request: DataRequest): JsonObject {
  const unset = { ...request, settings: {}, given: {} };
  return withoutArguments(fillObject({ ...request, settings: {} }, derivedValues(unset, {})), request.config);
}

function fillObject(
  { type, block, config, given, usage, settings, runSeed }: DataRequest,
  quoted: JsonObject,
): JsonObject {
  const place = { owner: type, seed: reseed(seedOf(config), runSeed), name: '', usage, settings, runSeed };
  const implied: JsonObject = { ...impliedValues(type, config, place), ...quoted };
  const joined = mapValues(given, (value, name) => layOver(value, implied[name]));
  return fillBlock(block, config, { ...implied, ...joined }, place);
}

/** Results that have to agree with one another, and with these arguments and the rules. */
function derivedValues({ type, block, config, given, settings, runSeed }: DataRequest, set: JsonObject): JsonObject {
  const known = { ...given, ...Object.fromEntries(Object.entries(set).filter(([, value]) => value !== null)) };
  const object = { type, isData: true, block, known, settings, seed: reseed(seedOf(config), runSeed), runSeed };
  const entries = Object.entries(block.attributes).flatMap(([name, { type: own, computed }]) => {
    const value = computed && own === 'string' ? derivedValue(object, name) : undefined;
    return value === undefined ? [] : [[name, value] as const];
  });
  return Object.fromEntries(entries);
}

/** Results that repeat an argument. */
function quotedValues({ type, config }: DataRequest): JsonObject {
  if (type === 'aws_service_principal') return { name: `${config.service_name}.amazonaws.com` };
  const region = type === 'aws_region' ? (config.name ?? config.region) : undefined;
  return region ? { id: region, name: region, region } : {};
}

/** Results whose form depends on the arguments or on the module, which a table of names cannot tell. */
function impliedValues(type: string, config: JsonObject, { seed, usage }: Place): JsonObject {
  const text = (name: string): Json => fakeValue({ owner: type, name, type: 'string', seed });
  if (type === 'external') {
    const result = usageAt(usage, 'result');
    const keys = [...(result?.fields.keys() ?? []), ...(result?.loose ?? [])];
    return { result: Object.fromEntries(keys.map((key) => [key, text(key)])) };
  }
  if (type === 'http' && /checkip|icanhazip|ifconfig|ipify|myip/.test(String(config.url))) {
    return { body: text('public_ip'), response_body: text('public_ip') };
  }
  if (type === 'aws_ssm_parameter' && /image[_-]id|ami-/.test(String(config.name))) {
    return { value: text('image_id'), insecure_value: text('image_id') };
  }
  return {};
}

function mock(place: Place, type: CtyType): Json {
  const value = reseedSharedIds(fakeValue({ ...place, type }), place.runSeed);
  // A list of all regions would have one of them twice.
  return place.owner.endsWith('_regions') ? value : mapText(value, (text) => localise(text, place.settings));
}

function enter(place: Place, name: string): Place {
  return { ...place, name: place.name ? `${place.name}.${name}` : name, usage: usageAt(place.usage, name) };
}

function fillBlock(block: BlockSchema, config: JsonObject, given: JsonObject, outer: Place): JsonObject {
  const result: Record<string, Json> = {};
  const isMockedBlock = outer.name !== '' && Object.keys(config).length === 0;
  for (const [name, { type, computed, nested }] of Object.entries(block.attributes)) {
    const place = enter(outer, name);
    const set = config[name] ?? null;
    const ruled = given[name];
    if (set !== null) result[name] = nested ? fillNested(nested, set, ruled, place) : set;
    else if (ruled !== undefined) result[name] = fillGaps(withReadKeys(ruled, type, place), type, place);
    // An unset argument that is read may have a default, which no schema shows.
    else result[name] = computed || isMockedBlock || outer.usage?.fields.has(name) ? mock(place, type) : null;
  }
  for (const [name, nested] of Object.entries(block.blocks)) {
    result[name] = fillNested(nested, config[name] ?? null, given[name], enter(outer, name));
  }
  return result;
}

function fillNested({ nesting, block }: NestedSchema, set: Json, ruled: Json | undefined, place: Place): Json {
  const fill = (config: Json | undefined, given: Json | undefined, key: string | number): Json =>
    config === null
      ? null
      : fillBlock(block, objectOf(config), objectOf(given), { ...place, seed: `${place.seed}/${key}` });
  if (nesting === 'map') {
    const config = objectOf(set);
    const given = objectOf(ruled);
    const keys = Object.keys(Object.keys(config).length > 0 ? config : given);
    return Object.fromEntries(keys.map((key) => [key, fill(config[key], given[key], key)]));
  }
  const config = elementsOf(set);
  const given = elementsOf(ruled);
  // No schema shows which blocks the provider fills in, so one that is read is taken to be such a block.
  const length = config.length || (ruled === undefined ? Number(place.usage !== undefined) : given.length);
  const items = Array.from({ length }, (_, index) =>
    fill(config[index], Array.isArray(ruled) ? ruled[index] : ruled, index),
  );
  return nesting === 'list' || nesting === 'set' ? items : (items[0] ?? null);
}

function withReadKeys(value: Json, type: CtyType, place: Place): Json {
  return addReadKeys(value, type, place.usage, (path, own) => mock(path.reduce(enter, place), own));
}

/** A rule's value, with mocked values for the attributes that its objects leave out. */
function fillGaps(value: Json, type: CtyType, place: Place): Json {
  if (value === null || typeof type === 'string' || type[0] === 'tuple') return value;
  if (type[0] === 'object') {
    const given = objectOf(elementsOf(value)[0]);
    const field = (name: string, item: CtyType, inner = enter(place, name), ruled = given[name]): Json =>
      ruled === undefined ? mock(inner, item) : fillGaps(ruled, item, inner);
    return Object.fromEntries(Object.entries(type[1]).map(([name, item]) => [name, field(name, item)]));
  }
  if (type[0] !== 'map') return elementsOf(value).map((item) => fillGaps(item, type[1], place));
  return Object.fromEntries(
    Object.entries(objectOf(value)).map(([key, item]) => [key, fillGaps(item, type[1], place)]),
  );
}

function objectOf(value: Json | undefined): JsonObject {
  return isJsonObject(value) ? value : {};
}
