import { mapValues } from '../../../support/collections.js';
import { isJsonObject, type Json } from '../../../support/json.js';
import { type CtyType, elementsOf } from '../../../support/wire/cty.js';
import { UNKNOWN_TEXT } from '../../../support/wire/legacy-unknown.js';
import { UNREAD, type Usage, usageAt } from '../usage.js';
import { FILLER_KEY } from './fake-value.js';

/**
 * Lays a given value over another, at any depth. Maps are joined, and the given keys win. A list keeps the given
 * length. An empty map stays empty, since that is all that it can mean. Pass `usage` where `under` is a mocked value.
 */
export function layOver(given: Json, under: Json | undefined, usage?: Usage): Json {
  if (Array.isArray(given) && Array.isArray(under))
    return given.map((item: Json, index) => layOver(item, under[index] ?? (usage && under[0]), usage));
  if (!isJsonObject(given) || !isJsonObject(under) || Object.keys(given).length === 0) return given;
  // `vpcs[each.key].id` reads `id` from an element. The mocked map has it as a key, which must not join the real ones.
  if (usage?.length && Object.values(given).some(isJsonObject)) return given;
  const others = Object.entries(under).filter(([key]) => !usage || key !== FILLER_KEY || usage.fields.has(key));
  return {
    ...Object.fromEntries(others),
    ...mapValues(given, (item, key) => layOver(item, under[key], usage && (usageAt(usage, key) ?? UNREAD))),
  };
}

/**
 * A rule's list of objects, with what the plan knows of the attributes that it leaves out. Those must not turn unknown,
 * as a `for_each` may use them. Such a list has the plan's length, and the rule's first object stands for any extra ones.
 */
export function keepPlanned(given: Json, planned: Json | undefined): Json {
  if (!Array.isArray(planned) || !planned.every(isJsonObject)) return given;
  const items = elementsOf(given);
  const [first] = items;
  if (!isJsonObject(first)) return given;
  const known = planned.map((item) => Object.fromEntries(Object.entries(item).filter(([, value]) => value !== null)));
  if (known.every((item) => Object.keys(item).every((name) => Object.hasOwn(first, name)))) return given;
  return known.map((item, index) => layOver(items[index] ?? first, item));
}

/** Adds to each map in a given value the keys that the module reads. `mock` gives the map that we would have mocked. */
export function addReadKeys(
  given: Json,
  type: CtyType,
  usage: Usage | undefined,
  mock: (path: readonly string[], type: CtyType) => Json,
  path: readonly string[] = [],
): Json {
  if (!usage || typeof given !== 'object' || given === null) return given;
  if (type === 'dynamic' || type[0] === 'map') return layOver(given, mock(path, type), usage);
  if (typeof type === 'string' || type[0] === 'tuple') return given;
  // One object may stand for a list of blocks, and a list of one for a single block.
  if (Array.isArray(given))
    return given.map((item: Json) => addReadKeys(item, type[0] === 'object' ? type : type[1], usage, mock, path));
  if (type[0] !== 'object') return addReadKeys(given, type[1], usage, mock, path);
  return mapValues(given as Record<string, Json>, (item, name) =>
    addReadKeys(item, type[1][name] ?? 'dynamic', usageAt(usage, name), mock, [...path, name]),
  );
}

/** The opposite of `layOver`: the parts of a value that `given` does not set. Undefined if it sets them all. */
export function withoutGiven(value: Json, given: Json | undefined): Json | undefined {
  if (given === undefined || given === UNKNOWN_TEXT) return value;
  if (typeof value !== 'object' || value === null || typeof given !== 'object' || given === null) return undefined;
  if (Array.isArray(value)) {
    const items = value.map((item: Json, index) => withoutGiven(item, Array.isArray(given) ? given[index] : given));
    // Blocks are matched by position, so one with nothing left has to keep its place.
    const isPlaceable = value.every((item, index) => isJsonObject(item) || items[index] !== undefined);
    return isPlaceable && items.some((item) => item !== undefined) ? items.map((item) => item ?? {}) : undefined;
  }
  const object = elementsOf(given).find(isJsonObject) ?? {};
  const rest = Object.entries(value).flatMap(([key, item]: [string, Json]) => {
    const left = withoutGiven(item, Object.hasOwn(object, key) ? object[key] : undefined);
    return left === undefined || left === null ? [] : [[key, left] as const];
  });
  return rest.length > 0 ? Object.fromEntries(rest) : undefined;
}
