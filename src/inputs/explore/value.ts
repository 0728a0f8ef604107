import { isDeepStrictEqual } from 'node:util';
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

/** A set is a list whose keys are its elements. */
const sets = new WeakSet<readonly Value[]>();

export function toSet(items: readonly Value[]): readonly Value[] {
  const set = withoutRepeats(items);
  sets.add(set);
  return set;
}

export function withoutRepeats(items: readonly Value[]): Value[] {
  return items.filter((item, index) => !isKnown(item) || items.findIndex((some) => isSame(some, item)) === index);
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
  if (isList(value)) return value.map((item, index) => [sets.has(value) ? item : index, item]);
  return isFields(value) ? Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)) : [];
}

/** Undefined where there is no such part. */
export function partAt(value: Value | undefined, [step, ...rest]: Path): Value | undefined {
  if (step === undefined || value === UNKNOWN) return value;
  if (step === ANY) return partAt(entriesOf(value)[0]?.[1], rest);
  if (typeof value !== 'object' || value === null || !Object.hasOwn(value, step)) return undefined;
  return partAt((value as Fields)[step], rest);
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
