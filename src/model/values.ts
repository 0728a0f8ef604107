import { isDeepStrictEqual } from 'node:util';
import { mapValues, uniqueBy } from '../support/collections.js';
import { sha256 } from '../support/hash.js';
import type { Json, JsonObject } from '../support/json.js';
import { isJsonObject, overlay } from '../support/json.js';
import type { ValueChange } from './assumption.js';
import type { InputPlace } from './exploration.js';
import type { Values } from './job.js';

/** In the path of a change: every element of a collection, and the keys of a map. */
export const EACH = '\0each';
export const KEYS = '\0keys';

export function applyChanges(values: Values, changes: readonly ValueChange[]): Values {
  return changes.reduce(applyChange, values);
}

function applyChange(values: Values, { path, base, value }: ValueChange): Values {
  const [kind, input = '', ...rest] = path as ['vars' | 'mocks' | 'files' | 'settings' | 'workspace', ...string[]];
  if (kind === 'workspace') return { ...values, workspace: String(value) };
  const before = values[kind]?.[input];
  // A variable is always held whole. Of a mocked type, the values hold only the attributes that were changed.
  const whole = kind === 'mocks' ? overlay(base, before) : (before ?? base);
  return { ...values, [kind]: { ...values[kind], [input]: setAt(whole, rest, value) } };
}

function setAt(whole: Json | undefined, [key, ...rest]: readonly string[], value: Json): Json {
  if (key === undefined) return value;
  const object: JsonObject = isJsonObject(whole) ? whole : {};
  if (key === KEYS) return { [String(value)]: Object.values(object)[0] ?? null };
  if (key !== EACH) return { ...object, [key]: setAt(object[key], rest, value) };
  const change = (item: Json): Json => setAt(item, rest, value);
  return Array.isArray(whole) ? uniqueBy(whole.map(change), (item) => JSON.stringify(item)) : mapValues(object, change);
}

/** Whether one change lies within the other. */
export function overlap({ path: a }: ValueChange, { path: b }: ValueChange): boolean {
  return a.slice(0, b.length).every((key, index) => key === b[index]);
}

export function isSameValues(a: Values, b: Values): boolean {
  return a === b || isDeepStrictEqual(a, b);
}

/** The variables that these values set. */
export function varsOf({ explored, vars }: Values): JsonObject {
  return { ...explored, ...vars };
}

/** The id of a job on the same versions with these values. Each explored set has a mark of its own, which a cure changes. */
export function idWithSet(id: string, values: Values): string {
  const versions = id.replace(/#set-\w+$/, '');
  if (!values.explored) return versions;
  const mark = sha256(JSON.stringify({ ...values, explored: undefined, vars: varsOf(values) }));
  return `${versions}#set-${mark.slice(0, 8)}`;
}

/** These values with other variables. One that the solver has changed stays among those. */
export function withVars(values: Values, vars: JsonObject): Values {
  const solved = Object.entries(vars).filter(([name]) => Object.hasOwn(values.vars, name));
  return { ...values, explored: vars, vars: Object.fromEntries(solved) };
}

/** Gives some places in a set the values that they have in `original`, or leaves them out where it has none. */
export function restorePlaces(vars: JsonObject, places: readonly InputPlace[], original: JsonObject = {}): JsonObject {
  return restore(vars, places, original) as JsonObject;
}

function restore(value: Json, places: readonly InputPlace[], original: Json | undefined): Json {
  if (typeof value !== 'object' || value === null || places.length === 0) return value;
  const entries = Object.entries(value).flatMap(([key, item]) => {
    const inner = places.flatMap(([step, ...rest]) => (String(step) === key ? [rest] : []));
    const old =
      typeof original === 'object' ? Object.entries(original ?? {}).find(([some]) => some === key)?.[1] : undefined;
    const now = inner.some(({ length }) => length === 0) ? old : restore(item, inner, old);
    return now === undefined ? [] : [[key, now] as const];
  });
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}
