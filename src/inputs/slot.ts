import type { ValueChange } from '../model/assumption.js';
import { EACH, KEYS } from '../model/values.js';
import { mapValues } from '../support/collections.js';
import { isJsonObject, type Json } from '../support/json.js';
import type { CtyType } from '../support/wire/cty.js';

/** What decides how a generated value looks. */
export interface ValueStyle {
  /** A type such as `aws_ami`, or `var` for a variable. */
  readonly owner: string;
  readonly providers: readonly string[];
  readonly seed: number;
}

/** A value of ours, or a part of one, that may be changed. */
export interface Slot extends ValueStyle, Pick<ValueChange, 'assumption' | 'path' | 'base' | 'overrides'> {
  readonly name: string;
  readonly type: CtyType;
  /** Null where it is not set, or not known. */
  readonly value: Json;
}

/** The type of one attribute or element of a value. */
export function typeOfPart(type: CtyType, key: string): CtyType {
  if (typeof type === 'string') return 'dynamic';
  if (type[0] !== 'object' && type[0] !== 'tuple') return type[1];
  return (type[1] as Readonly<Record<string, CtyType>>)[key] ?? 'dynamic';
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

/** Such a value switches off whatever rests on it. */
export function isEmpty(value: Json): boolean {
  return !value || (typeof value === 'object' && Object.keys(value).length === 0);
}

/** Whether a loop's variable may stand for it. */
export function isElement({ path }: Slot): boolean {
  return path.at(-1) === EACH;
}
