import { mapValues } from '../../../../support/collections.js';
import type { CtyType } from '../../../../support/wire/cty.js';
import {
  isTyped,
  isUnknown,
  isWireObject,
  type WireObject,
  type WireValue,
} from '../../../../support/wire/cty-msgpack.js';
import { type AttributeSchema, type BlockSchema, blockType, type NestedSchema } from '../../schema.js';
import { isZero } from './compare.js';

/** One object, or one part of it, as each stage of an upgrade has it. A view is undefined where it has no such part. */
export interface Views {
  /** In the state that the new side plans over. */
  readonly stored: WireValue | undefined;
  /** In the new side's arguments, and in its plan. */
  readonly config: WireValue | undefined;
  readonly planned: WireValue | undefined;
  /** In the old side's arguments, and in its plan. A state of the user's has neither. */
  readonly oldConfig?: WireValue | undefined;
  readonly oldPlanned?: WireValue | undefined;
  /** In the state as the old provider wrote it, and in the new provider's plan for a new object. Only where a provider moved. */
  readonly written?: WireValue | undefined;
  readonly created?: WireValue | undefined;
}

export type Path = readonly (string | number)[];

/** An attribute at any depth, or a nested block that is not there on both sides. */
export interface Setting extends Views {
  /** Its names from the object down, with no index: `root_block_device.encrypted`. */
  readonly name: string;
  /** In the stored object, and in the arguments. They differ inside a set. */
  readonly path: Path;
  readonly configPath: Path;
  readonly type: CtyType;
  readonly attribute: AttributeSchema | undefined;
  readonly nested: NestedSchema | undefined;
}

/** Lays the views of an object side by side, setting by setting. */
export function listSettings(block: BlockSchema, views: Views, path: Path = [], configPath: Path = []): Setting[] {
  return Object.entries(blockType(block)[1]).flatMap(([key, type]): Setting[] => {
    const attribute = block.attributes[key];
    const nested = block.blocks[key] ?? attribute?.nested;
    const own = mapViews(views, (view) => (isUnknown(view) ? view : isWireObject(view) ? view[key] : undefined));
    if (attribute?.writeOnly || Object.values(own).some(isTyped)) return [];
    const place = { path: [...path, key], configPath: [...configPath, key] };
    const isOnBothSides =
      itemsOf(own.stored).length > 0 && itemsOf(own.config).length > 0 && !isUnknown(own.oldPlanned);
    if (!nested || nested.nesting === 'map' || !isOnBothSides) {
      const name = place.path.filter((part) => typeof part === 'string').join('.');
      return [{ ...own, ...place, name, type, attribute, nested }];
    }
    if (!Array.isArray(own.stored)) return listSettings(nested.block, own, place.path, place.configPath);
    return itemsOf(own.stored).flatMap((stored, index) => {
      const items = { ...mapViews(own, (view) => findCounterpart(nested, view, stored, index)), stored };
      const configIndex = itemsOf(own.config).indexOf(items.config as WireObject);
      if (configIndex < 0) return [];
      return listSettings(nested.block, items, [...place.path, index], [...place.configPath, configIndex]);
    });
  });
}

/** The block of `others` that stands for `item`. A set has no order, so there it is the one with the most in common. */
export function findCounterpart(
  { nesting }: NestedSchema,
  others: WireValue | undefined,
  item: WireObject,
  index: number,
): WireObject | undefined {
  const items = itemsOf(others);
  if (nesting !== 'set') return items[index];
  const likeness = (other: WireObject): number =>
    Object.entries(item).filter(([key, value]) => !isZero(value) && other[key] === value).length;
  const scores = items.map(likeness);
  return items[scores.indexOf(Math.max(...scores))];
}

/** The objects of a nested block, whether it is a list, a set or a single one. */
export function itemsOf(value: WireValue | undefined): WireObject[] {
  return (Array.isArray(value) ? value : [value]).filter(isWireObject);
}

/** A copy of an object, with other values at some paths. */
export function withValuesAt(object: WireObject, values: readonly (readonly [Path, WireValue])[]): WireObject {
  const put = (into: WireValue, [key, ...rest]: Path, value: WireValue): WireValue => {
    if (key === undefined) return value;
    if (Array.isArray(into)) return into.map((item, index) => (index === key ? put(item, rest, value) : item));
    return isWireObject(into) ? { ...into, [key]: put(into[key] ?? null, rest, value) } : into;
  };
  return values.reduce<WireValue>((into, [path, value]) => put(into, path, value), object) as WireObject;
}

function mapViews(views: Views, change: (view: WireValue | undefined) => WireValue | undefined): Views {
  return mapValues<WireValue | undefined, WireValue | undefined>({ ...views }, change) as unknown as Views;
}
