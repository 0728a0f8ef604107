import { findMisfit } from '../../providers/mock/rules.js';
import { FILLER_KEY } from '../../providers/mock/values/fake-value.js';
import { isJsonObject, type Json, type JsonObject } from '../../support/json.js';
import type { CtyType } from '../../support/wire/cty.js';
import { generateAs, sized } from '../hint.js';
import { typeOfPart, type ValueStyle } from '../slot.js';
import { ANY, type Goal, isFields, isFilled, isList, meets, type Path, type Value } from './value.js';

/** A value that may be changed. `name` is its path from the variable, which decides what a generated value looks like. */
export interface Part {
  readonly name: string;
  readonly type: CtyType;
  readonly value: Json;
}

/**
 * The value with the least change that makes a part of it meet a goal. What is missing on the way is generated, with
 * its required attributes only. Undefined where the type does not allow it.
 */
export function editValue(part: Part, [segment, ...rest]: Path, goal: Goal, style: ValueStyle): Json | undefined {
  if (segment === undefined) return meetGoal(part, goal, style);
  const { name, type, value } = part;
  const kind = typeof type === 'string' ? type : type[0];
  const isAnyList = kind === 'dynamic' && typeof segment !== 'string' && (segment !== ANY || !isJsonObject(value));
  if (kind === 'list' || kind === 'set' || kind === 'tuple' || isAnyList) {
    const items: readonly Json[] =
      Array.isArray(value) && value.length > 0 ? value : (fill({ ...part, value: [] }, undefined, style) as Json[]);
    const index = typeof segment === 'number' && segment < items.length ? segment : 0;
    const element = { name, type: typeOfPart(type, String(index)), value: items[index] ?? null };
    const edited = editValue(element, rest, goal, style);
    return edited === undefined ? undefined : items.with(index, edited);
  }
  if (kind !== 'object' && kind !== 'map' && kind !== 'dynamic') return undefined;

  const fields = isJsonObject(value) ? value : kind === 'object' ? (generateAs(name, type, style) as JsonObject) : {};
  const names = Object.keys(type[0] === 'object' ? type[1] : fields);
  const key = segment === ANY ? (names[0] ?? FILLER_KEY) : String(segment);
  if (kind === 'object' && !names.includes(key)) return undefined;
  const ownName = key === FILLER_KEY ? name : `${name}.${key}`;
  const field = {
    name: ownName,
    type: typeOfPart(type, key),
    value: Object.hasOwn(fields, key) ? (fields[key] ?? null) : null,
  };
  const edited = editValue(field, rest, goal, style);
  return edited === undefined ? undefined : { ...fields, [key]: edited };
}

function meetGoal(part: Part, goal: Goal, style: ValueStyle): Json | undefined {
  const { name, type, value } = part;
  switch (goal.is) {
    case 'equal':
      return goal.value === null || findMisfit(goal.value, type, name) === undefined ? goal.value : undefined;
    case 'present':
      return type === 'bool' ? true : least(generateAs(name, type, style), type);
    case 'filled':
      return fill(part, goal.like, style);
    case 'empty':
      return emptyOf(part);
    case 'sized': {
      const filled = isFilled(value) ? value : fill(part, undefined, style);
      if (meets(filled, goal) || (typeof filled === 'string' && goal.length < filled.length && !isFilled(value)))
        return filled;
      return sized(goal.length)({ ...style, ...part, value: filled, assumption: name, path: [], base: null })[0];
    }
    case 'other': {
      const others = [fill(part, goal.value, style), emptyOf(part), typeof value === 'number' ? value + 1 : 'other'];
      return others.find((other) => meets(other, goal) && findMisfit(other, type, name) === undefined);
    }
  }
}

/** `like` shows the shape of a value that has no type. */
function fill({ name, type, value }: Part, like: Value | undefined, style: ValueStyle): Json {
  const shape = value ?? like;
  if (type === 'bool' || (type === 'dynamic' && typeof shape === 'boolean')) return true;
  // 0.11 has no type for these.
  if (value === 'false' || value === '0') return value === '0' ? '1' : 'true';
  const element = type[0] === 'map' || type[0] === 'list' ? type[1] : type;
  if (element !== 'dynamic') return least(generateAs(name, type, style), type);
  if (type[0] === 'map' || (type === 'dynamic' && isFields(shape))) return { [FILLER_KEY]: {} };
  if (type[0] === 'list' || isList(shape)) return (generateAs(name, ['list', 'string'], style) as Json[]).slice(0, 1);
  return generateAs(name, typeof shape === 'number' ? 'number' : typeof shape === 'string' ? 'string' : type, style);
}

/** A generated list has several elements, and one is enough here. */
function least(value: Json, type: CtyType): Json {
  return Array.isArray(value) && type[0] !== 'tuple' ? value.slice(0, 1) : value;
}

function emptyOf({ type, value }: Part): Json {
  if (type[0] === 'object' || type[0] === 'tuple') return null;
  if (Array.isArray(value) || type[0] === 'list' || type[0] === 'set') return [];
  if (isJsonObject(value) || type[0] === 'map') return {};
  if (type === 'bool' || typeof value === 'boolean') return false;
  return type === 'number' || typeof value === 'number' ? 0 : '';
}
