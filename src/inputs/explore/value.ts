import { isDeepStrictEqual } from 'node:util';
import { compareText, uniqueBy } from '../../support/collections.js';
import type { Json } from '../../support/json.js';

/** What only Terraform can work out, such as a resource's attribute or the result of a function that we lack. */
export const UNKNOWN = Symbol('unknown');

/** A value as we predict it. It only guides the choice of inputs: a plan shows what is really there. */
export type Value = typeof UNKNOWN | string | number | boolean | null | readonly Value[] | Fields;

export interface Fields {
  readonly [key: string]: Value;
}

/** In a path into a value: whichever element there is. */
export const ANY = Symbol('any');

export type Path = readonly (string | number | typeof ANY)[];

/** What we want of a value. `filled` is whatever makes a `count` or a `for_each` give an instance. */
export type Goal =
  | { readonly is: 'filled' | 'empty' | 'present'; readonly like?: Value | undefined }
  | { readonly is: 'equal' | 'other'; readonly value: Json }
  | { readonly is: 'sized'; readonly length: number };

export const FILLED: Goal = { is: 'filled' };
export const EMPTY: Goal = { is: 'empty' };
export const PRESENT: Goal = { is: 'present' };

export function equalTo(value: Json): Goal {
  return { is: 'equal', value };
}

/** The values that are a list, a set or a map to Terraform. Any other is a tuple or an object. */
const kinds = new WeakMap<object, 'list' | 'set' | 'map'>();

export function kindOf(value: Value | undefined): 'list' | 'set' | 'map' | undefined {
  return typeof value === 'object' && value !== null ? kinds.get(value) : undefined;
}

export function toList(items: readonly Value[]): readonly Value[] {
  const list = [...unify(items)];
  kinds.set(list, 'list');
  return list;
}

export function toMap(fields: Fields): Fields {
  const values = unify(Object.values(fields));
  const map = Object.fromEntries(
    Object.keys(fields).map((key, index): [string, Value] => [key, values[index] ?? null]),
  );
  kinds.set(map, 'map');
  return map;
}

/** A set's keys are its elements. Texts and numbers are sorted, as Terraform has them. */
export function toSet(items: readonly Value[]): readonly Value[] {
  const set = withoutRepeats(unify(items));
  if (set.every((item) => typeof item === 'string')) set.sort(compareText);
  else if (set.every((item) => typeof item === 'number')) set.sort((a, b) => a - b);
  kinds.set(set, 'set');
  return set;
}

/** Where values have to be of one type, a text among them makes texts of the numbers and bools. */
export function unify(items: readonly Value[]): readonly Value[] {
  const hasText = items.some((item) => typeof item === 'string');
  return hasText ? items.map((item) => (typeof item === 'object' ? item : toText(item))) : items;
}

export function withoutRepeats(items: readonly Value[]): Value[] {
  return uniqueBy(items, (item) => (isKnown(item) ? keyOf(item) : {}));
}

/** The same text for known values with the same contents. */
export function keyOf(value: Value): string {
  return JSON.stringify(value, (_, part: Value) => (isFields(part) ? Object.fromEntries(entriesOf(part)) : part));
}

/** Unknown for a collection, and for a number of which Terraform keeps more digits than we do. */
export function toText(value: Value | undefined): string | typeof UNKNOWN {
  if (typeof value === 'number') return /^[-\d.]{1,15}$/.test(String(value)) ? String(value) : UNKNOWN;
  return typeof value === 'string' || typeof value === 'boolean' ? String(value) : UNKNOWN;
}

/** Unknown for what is not plainly a number. 0.11 also counts with bools. */
export function toNumber(value: Value | undefined): number | typeof UNKNOWN {
  if (typeof value === 'number' || typeof value === 'boolean') return Number(value);
  return typeof value === 'string' && /^-?\d{1,15}(\.\d{1,15})?$/.test(value) ? Number(value) : UNKNOWN;
}

export function isList(value: Value | undefined): value is readonly Value[] {
  return Array.isArray(value);
}

export function isFields(value: Value | undefined): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isKnown(value: Value | undefined): value is Json {
  if (value === UNKNOWN || value === undefined) return false;
  return typeof value !== 'object' || value === null || Object.values(value).every(isKnown);
}

export function isSame(a: Value | undefined, b: Value | undefined): boolean {
  return a === b || (typeof a === 'object' && isDeepStrictEqual(a, b));
}

/** The keys and elements of a collection, in Terraform's order. */
export function entriesOf(value: Value | undefined): (readonly [key: Value, element: Value])[] {
  const isSet = kindOf(value) === 'set';
  if (isList(value)) return value.map((item, index) => [isSet ? item : index, item]);
  return isFields(value) ? Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)) : [];
}

/** Undefined where there is no such part. */
export function partAt(value: Value | undefined, [key, ...rest]: Path): Value | undefined {
  if (key === undefined || value === UNKNOWN) return value;
  if (key === ANY) return partAt(entriesOf(value)[0]?.[1], rest);
  // A list has a `length` too.
  if (typeof value !== 'object' || value === null || !Object.prototype.propertyIsEnumerable.call(value, key))
    return undefined;
  return partAt((value as Fields)[key], rest);
}

/** Terraform reads "true", and 0.11 also 1 and "1", as true. */
export function toBool(value: Value | undefined): boolean | undefined {
  if (value === true || value === 'true' || value === 1 || value === '1') return true;
  return value === false || value === 'false' || value === 0 || value === '0' ? false : undefined;
}

export function isFilled(value: Value): boolean {
  if (typeof value === 'object') return Object.keys(value ?? {}).length > 0;
  return value !== '' && toBool(value) !== false;
}

/** What is unknown may well meet a goal, so nothing is changed for it. */
export function meets(value: Value | undefined, goal: Goal): boolean {
  if (value === undefined) return false;
  if (value === UNKNOWN) return true;
  switch (goal.is) {
    case 'filled':
    case 'empty':
      return isFilled(value) === (goal.is === 'filled');
    case 'present':
      return value !== null;
    case 'equal':
      return isSame(value, goal.value) || (typeof goal.value === 'boolean' && toBool(value) === goal.value);
    case 'other':
      return !isSame(value, goal.value);
    case 'sized':
      return (typeof value === 'string' ? value.length : entriesOf(value).length) === goal.length;
  }
}
