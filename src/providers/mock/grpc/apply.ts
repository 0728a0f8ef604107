import { mapValues } from '../../../support/collections.js';
import type { CtyType } from '../../../support/wire/cty.js';
import { isTyped, isUnknown, isWireObject, type WireValue } from '../../../support/wire/cty-msgpack.js';

/** Replaces every unknown in a planned value. `valueAt` gets the names that lead to it, without indexes. */
export function fillUnknowns(
  value: WireValue,
  type: CtyType,
  valueAt: (path: readonly string[], type: CtyType) => WireValue,
  path: readonly string[] = [],
): WireValue {
  if (isUnknown(value)) return valueAt(path, type);
  if (isTyped(value))
    return [value[0], fillUnknowns(value[1], JSON.parse(Buffer.from(value[0]).toString()) as CtyType, valueAt, path)];
  if (typeof type === 'string') return value;
  const typeAt = (key: string | number): CtyType =>
    type[0] === 'tuple'
      ? (type[1][Number(key)] ?? 'dynamic')
      : type[0] === 'object'
        ? (type[1][key] ?? 'dynamic')
        : type[1];
  if (Array.isArray(value)) return value.map((item, index) => fillUnknowns(item, typeAt(index), valueAt, path));
  if (!isWireObject(value)) return value;
  return mapValues(value, (item, name) => fillUnknowns(item, typeAt(name), valueAt, [...path, name]));
}
