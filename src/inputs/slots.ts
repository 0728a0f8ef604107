import type { Solution } from '../config/matrix.js';
import { mapValues, uniqueBy } from '../support/collections.js';
import { isJsonObject, type Json, type JsonObject } from '../support/json.js';
import type { CtyType } from '../support/wire/cty.js';

/** In a path: every element of a collection, and the keys of a map. */
const [EACH, KEYS] = ['\0each', '\0keys'];

/** A value of ours, or a part of one, that may be changed. */
export interface Slot {
  /** From the top of a solution: `vars`, the variable, and on into its value. */
  readonly path: readonly string[];
  /** The whole input, where the solution does not hold it yet. */
  readonly base: Json;
  /** These two decide what a fake for it looks like. */
  readonly owner: string;
  readonly providers: readonly string[];
  readonly name: string;
  readonly type: CtyType;
  /** Null where it is not set, or not known. */
  readonly value: Json;
  /** The module's own default has it as it is, so a failure may be the module's. */
  readonly isDefault: boolean;
}

/** One slot with another value. */
export interface Change {
  readonly slot: Slot;
  readonly value: Json;
}

/** A slot and all its parts. `filled` stands for the value of one that is not set. */
export function partsOf(slot: Slot, filled: Json = slot.value): Slot[] {
  const { type, name } = slot;
  const part = (level: string, more: Pick<Slot, 'name' | 'type' | 'value'>): Slot[] =>
    partsOf({ ...slot, ...more, path: [...slot.path, level] });
  const element = typeof type === 'string' || type[0] === 'object' || type[0] === 'tuple' ? 'dynamic' : type[1];
  if (Array.isArray(filled) && filled.length > 0 && type[0] !== 'tuple')
    return [slot, ...part(EACH, { name, type: element, value: filled[0] ?? null })];
  if (!isJsonObject(filled)) return [slot];
  const [key] = Object.keys(filled);
  if (
    (type[0] === 'map' || type === 'dynamic') &&
    Object.keys(filled).length <= 1 &&
    (type !== 'dynamic' || key === 'mock')
  )
    return key === undefined
      ? [slot]
      : [
          slot,
          ...part(EACH, { name, type: element, value: filled[key] ?? null }),
          ...part(KEYS, { name: 'key', type: 'string', value: key }),
        ];
  const fields = type[0] === 'object' ? type[1] : mapValues(filled, () => element);
  return [
    slot,
    ...Object.entries(fields).flatMap(([field, own]) =>
      part(field, { name: field, type: own, value: filled[field] ?? null }),
    ),
  ];
}

export function applyChange(solution: Solution, { slot: { path, base }, value }: Change): Solution {
  const [kind, input = '', ...rest] = path as ['vars' | 'mocks' | 'files', ...string[]];
  return { ...solution, [kind]: { ...solution[kind], [input]: setAt(solution[kind][input] ?? base, rest, value) } };
}

function setAt(whole: Json | undefined, [level, ...rest]: readonly string[], value: Json): Json {
  if (level === undefined) return value;
  const object: JsonObject = isJsonObject(whole) ? whole : {};
  if (level === KEYS) return { [String(value)]: Object.values(object)[0] ?? null };
  if (level !== EACH) return { ...object, [level]: setAt(object[level], rest, value) };
  const change = (item: Json): Json => setAt(item, rest, value);
  return Array.isArray(whole) ? uniqueBy(whole.map(change), (item) => JSON.stringify(item)) : mapValues(object, change);
}

/** Whether one lies within the other. */
export function overlap({ path: a }: Slot, { path: b }: Slot): boolean {
  return a.slice(0, b.length).every((level, index) => level === b[index]);
}

/** Such a value switches off whatever rests on it. */
export function isEmpty(value: Json): boolean {
  return !value || (typeof value === 'object' && Object.keys(value).length === 0);
}

/** Whether a loop's variable may stand for it. */
export function isElement({ path }: Slot): boolean {
  return path.at(-1) === EACH;
}
