import { Decoder, Encoder, ExtData } from '@msgpack/msgpack';
import { mapValues } from '../collections.js';
import { isJsonObject, type Json, type JsonObject } from '../json.js';
import { type CtyType, convertPrimitive, elementsOf, typeOfJson } from './cty.js';
import { UNKNOWN_TEXT } from './legacy-unknown.js';

/**
 * A value as msgpack carries it. It has no type of its own, except where the schema says `dynamic`: there it is a
 * pair of its type's JSON, as bytes, and the value. Any extension is an unknown value.
 */
export type WireValue = null | boolean | number | bigint | string | ExtData | Uint8Array | WireValue[] | WireObject;

export interface WireObject {
  [key: string]: WireValue;
}

export const UNKNOWN = new ExtData(0, Uint8Array.of(0));

const OPTIONS = { useBigInt64: true, maxDepth: 1000 };

export function decodeValue(bytes: Uint8Array): WireValue {
  return bytes.length === 0 ? null : (new Decoder(OPTIONS).decode(bytes) as WireValue);
}

export function encodeValue(value: WireValue): Uint8Array {
  return new Encoder(OPTIONS).encodeSharedRef(value);
}

export function isUnknown(value: unknown): value is ExtData {
  return value instanceof ExtData;
}

export function holdsUnknown(value: WireValue): boolean {
  return isUnknown(value) || ((Array.isArray(value) || isWireObject(value)) && Object.values(value).some(holdsUnknown));
}

export function isWireObject(value: WireValue | undefined): value is WireObject {
  return isJsonObject(value) && !isUnknown(value) && !(value instanceof Uint8Array);
}

export function isTyped(value: WireValue | undefined): value is [Uint8Array, WireValue] {
  return Array.isArray(value) && value[0] instanceof Uint8Array;
}

/** Drops types. Integers too wide for a number become text. */
export function toJson(value: WireValue, unknown: Json = null): Json {
  if (isUnknown(value)) return unknown;
  if (isTyped(value)) return toJson(value[1], unknown);
  if (Array.isArray(value)) return value.map((item) => toJson(item, unknown));
  if (isWireObject(value)) return mapValues(value, (item) => toJson(item, unknown));
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  return typeof value === 'object' ? null : value;
}

/** Gives a value a type that it fits. `missing` stands for the attributes that its objects leave out. */
export function fromJson(value: Json, type: CtyType, missing: WireValue = null): WireValue {
  if (value === null) return null;
  if (value === UNKNOWN_TEXT) return UNKNOWN;
  if (type === 'dynamic') return withOwnType(value as WireValue);
  const misfit = (): never => {
    throw new TypeError(`A value does not fit the type ${JSON.stringify(type).slice(0, 100)}.`);
  };
  if (typeof type === 'string') return (convertPrimitive(value, type) ?? misfit()) as WireValue;
  if (type[0] === 'tuple')
    return type[1].map((item, index) => fromJson(elementsOf(value)[index] ?? null, item, missing));
  if (type[0] === 'object') {
    const [object] = elementsOf(value);
    if (!isJsonObject(object)) return misfit();
    return mapValues(type[1], (item, name) =>
      Object.hasOwn(object, name) ? fromJson(object[name] ?? null, item, missing) : missing,
    );
  }
  const convert = (item: Json): WireValue => fromJson(item, type[1], missing);
  if (type[0] === 'map') return isJsonObject(value) ? mapValues(value, convert) : misfit();
  return elementsOf(value).map(convert);
}

/** A value as a state file has it, where one of any type comes with its own. What its type has no place for is dropped. */
export function fromState(value: Json | undefined, type: CtyType): WireValue {
  if (value === null || value === undefined) return null;
  if (type === 'dynamic') {
    const { value: inner, type: own } = value as { readonly value: Json; readonly type: CtyType };
    return [Buffer.from(JSON.stringify(own)), fromState(inner, own)];
  }
  if (typeof type === 'string') return fromJson(value, type);
  if (type[0] === 'object') return mapValues(type[1], (item, name) => fromState((value as JsonObject)[name], item));
  if (type[0] === 'map') return mapValues(value as JsonObject, (item) => fromState(item, type[1]));
  return elementsOf(value).map((item, index) =>
    fromState(item, type[0] === 'tuple' ? (type[1][index] ?? 'dynamic') : type[1]),
  );
}

/** Pairs a value with the type that it would have as a literal, in place of any types inside it. */
export function withOwnType(value: WireValue): WireValue {
  const bare = dropTypes(value);
  return [Buffer.from(JSON.stringify(typeOfJson(toJson(bare)))), bare];
}

function dropTypes(value: WireValue): WireValue {
  if (isTyped(value)) return dropTypes(value[1]);
  if (Array.isArray(value)) return value.map(dropTypes);
  return isWireObject(value) ? mapValues(value, dropTypes) : value;
}
