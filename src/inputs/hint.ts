import { fakeValue } from '../providers/mock/values/fake-value.js';
import { groupBy } from '../support/collections.js';
import { isJsonObject, type Json } from '../support/json.js';
import type { CtyType } from '../support/wire/cty.js';
import type { Slot, ValueStyle } from './slot.js';

/** What an expression or an error asks of a value. Only a run shows whether it was read rightly. */
export interface Hint {
  /** The last name of the reference that it is about, where that shows. */
  readonly subject?: string | undefined;
  values(slot: Slot): readonly Json[];
}

export type Candidates = Hint['values'];

const LONGEST_MADE = 300;

/** A believable value for something of this name and type. */
export function generateAs(name: string, type: CtyType = 'string', { owner, providers, seed }: ValueStyle): Json {
  return fakeValue({ owner, name, type, seed: seed === 0 ? name : `${name}/${seed}`, providers });
}

/** A string or a collection of that length. */
export function sized(length: number): Candidates {
  return (slot) => {
    const { value, name } = slot;
    if (!(length >= 0 && length <= LONGEST_MADE)) return [];
    if (typeof value === 'string') return [value.padEnd(length, 'a').slice(0, length).replace(/\W$/, 'a')];
    const items = Array.isArray(value) && value.length > 0 ? value : generateAs(name, slot.type, slot);
    if (!Array.isArray(items)) return isJsonObject(items) && length === 1 ? [items] : [];
    const distinct = (index: number): Json =>
      typeof items[0] === 'string' ? `${items[0]}${index}` : (items[0] ?? null);
    return [Array.from({ length }, (_, index) => items[index] ?? distinct(index))];
  };
}

/** A map with these keys, or a list with these elements. */
export function holding(...keys: string[]): Candidates {
  return (slot) => {
    const { value, type } = slot;
    if (Array.isArray(value)) return typeof value[0] === 'object' ? [] : [[...value, ...keys]];
    const element = type[0] === 'map' ? (type[1] as CtyType) : type === 'dynamic' && type;
    if (!element) return [];
    const added = Object.fromEntries(keys.map((key) => [key, generateAs(key, element, slot)]));
    return [{ ...added, ...(isJsonObject(value) && value) }];
  };
}

/** A value of another type, as far as the slot's own type allows. `fields` are the paths that are read in it. */
export function shaped(shape: string, fields: readonly (readonly string[])[] = []): Candidates {
  return (slot) => {
    const { value, type, name } = slot;
    const first =
      (value && typeof value === 'object' ? Object.values(value)[0] : value) ?? generateAs(name, 'string', slot);
    // Terraform converts a string to what the place where it is used needs.
    if (type === 'string') return shape === 'bool' ? ['true', 'false'] : shape === 'number' ? ['1'] : [];
    if (type !== 'dynamic') return [];
    if (shape === 'bool') return [true];
    if (shape === 'string' || shape === 'number') return [generateAs(name, shape, slot)];
    if (shape === 'list') return Array.isArray(value) ? [] : [[first]];
    const withFields = (own: Json | undefined, paths: readonly (readonly string[])[], field: string): Json => {
      const groups = [
        ...groupBy(
          paths.filter(({ length }) => length > 0),
          ([head = '']) => head,
        ),
      ];
      if (groups.length === 0) return own ?? generateAs(field, 'dynamic', slot);
      const { mock: _, ...kept } = isJsonObject(own) ? own : {};
      return {
        ...kept,
        ...Object.fromEntries(
          groups.map(([head, some]) => [
            head,
            withFields(
              kept[head],
              some.map((path) => path.slice(1)),
              head,
            ),
          ]),
        ),
      };
    };
    return fields.length > 0 ? [withFields(value, fields, name)] : isJsonObject(value) ? [] : [{ mock: first }];
  };
}
