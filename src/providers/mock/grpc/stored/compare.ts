import type { CtyType } from '../../../../support/wire/cty.js';
import { isTyped, isUnknown, isWireObject, toJson, type WireValue } from '../../../../support/wire/cty-msgpack.js';
import { UNKNOWN_TEXT } from '../../../../support/wire/legacy-unknown.js';

/** Providers store an argument that nobody set as null, as "" or as an empty collection. */
export function isEmpty(value: WireValue | undefined): boolean {
  if (value === undefined || value === null || value === '') return true;
  return (Array.isArray(value) || isWireObject(value)) && Object.keys(value).length === 0;
}

/** Empty, false or 0. */
export function isZero(value: WireValue | undefined): boolean {
  return isEmpty(value) || value === false || value === 0;
}

/** The order of a set does not count, and all empty values are the same. */
export function isSame(a: WireValue | undefined, b: WireValue | undefined, type: CtyType): boolean {
  return canonicalText(a, type) === canonicalText(b, type);
}

/** As `isSame`, and false and 0 are the same as null too. */
export function isSameToOldSdk(a: WireValue, b: WireValue, type: CtyType): boolean {
  return canonicalText(a, type, isZero) === canonicalText(b, type, isZero);
}

/** One text for all the values that `isSame` takes for one. */
export function canonicalText(value: WireValue | undefined, type: CtyType, isUnset = isEmpty): string {
  if (value === undefined || isUnset(value)) return 'null';
  if (typeof type === 'string' || isUnknown(value) || isTyped(value))
    return JSON.stringify(toJson(value, UNKNOWN_TEXT));
  const parts = Object.entries(value ?? {}).map(([key, part]: [string, WireValue]) => {
    const text = canonicalText(part, typeOfPart(type, key), isUnset);
    return type[0] === 'set' ? text : `${JSON.stringify(key)}:${text}`;
  });
  return `[${parts.sort().join()}]`;
}

export function typeOfPart(type: CtyType, key: string): CtyType {
  if (typeof type === 'string') return 'dynamic';
  if (type[0] === 'object') return type[1][key] ?? 'dynamic';
  return type[0] === 'tuple' ? (type[1][Number(key)] ?? 'dynamic') : type[1];
}

export function partOf(value: WireValue | undefined, key: string | number): WireValue | undefined {
  return Array.isArray(value) ? value[Number(key)] : isWireObject(value) ? value[key] : undefined;
}
