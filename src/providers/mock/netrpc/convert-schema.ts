import { compareText, mapValues } from '../../../support/collections.js';
import type { CtyType } from '../../../support/wire/cty.js';
import { decodeGob } from '../../../support/wire/gob-decode.js';
import type { GobInterface } from '../../../support/wire/gob-types.js';
import type { AttributeSchema, BlockSchema, Nesting } from '../schema.js';

type WireAttribute = {
  readonly Type?: Buffer;
  readonly Computed?: boolean;
  readonly Optional?: boolean;
  readonly Sensitive?: boolean;
};

export type WireBlock = {
  readonly Attributes?: ReadonlyMap<string, WireAttribute>;
  readonly BlockTypes?: ReadonlyMap<string, { readonly Block?: WireBlock; readonly Nesting?: number }>;
};

type WireType = {
  readonly Kind?: number;
  readonly ElementTypeT?: Buffer;
  readonly AttrTypes?: ReadonlyMap<string, Buffer>;
};

/** By number. The SDK of 0.12, which is also the first to list `id`, put a new mode in third place. Neither has maps of blocks. */
const NESTINGS: readonly Nesting[] = ['list', 'single', 'list', 'set', 'set'];
const LATER_NESTINGS: readonly Nesting[] = ['list', 'single', 'list', 'list', 'set'];
const PRIMITIVES: Readonly<Record<string, CtyType>> = { S: 'string', N: 'number', B: 'bool' };
const COLLECTIONS: Readonly<Record<string, 'list' | 'set' | 'map'>> = {
  typeList: 'list',
  typeSet: 'set',
  typeMap: 'map',
};
export const ID: AttributeSchema = { type: 'string', computed: true, sensitive: false };

/** The schema of a resource or data source. Each has an `id`, though early providers do not list it. */
export function convertSchema(wire: WireBlock): BlockSchema {
  const { attributes, blocks } = convertBlock(wire, wire.Attributes?.has('id') ? LATER_NESTINGS : NESTINGS);
  return { attributes: { id: ID, ...attributes }, blocks };
}

export function convertBlock({ Attributes, BlockTypes }: WireBlock, nestings = NESTINGS): BlockSchema {
  return {
    attributes: mapValues(byName(Attributes), (attribute) => ({
      type: convertType(attribute.Type),
      computed: attribute.Computed ?? false,
      optional: attribute.Optional ?? false,
      sensitive: attribute.Sensitive ?? false,
    })),
    blocks: mapValues(byName(BlockTypes), ({ Block = {}, Nesting = 0 }) => ({
      nesting: nestings[Nesting] ?? 'list',
      block: convertBlock(Block, nestings),
    })),
  };
}

/** A type is a gob stream of its own, holding one of go-cty's structs. */
function convertType(gob: Buffer | undefined): CtyType {
  const held = gob && (decodeGob(gob) as { readonly Impl?: GobInterface }).Impl;
  if (!held) return 'dynamic';
  const name = held.name.slice(held.name.lastIndexOf('.') + 1);
  const { Kind = 0, ElementTypeT, AttrTypes } = held.value as WireType;
  const collection = COLLECTIONS[name];
  if (collection) return [collection, convertType(ElementTypeT)];
  if (name === 'typeObject') return ['object', mapValues(byName(AttrTypes), convertType)];
  return PRIMITIVES[String.fromCharCode(Kind)] ?? 'dynamic';
}

/** Go sends a map's entries in random order. */
function byName<Value>(map: ReadonlyMap<string, Value> | undefined): Record<string, Value> {
  return Object.fromEntries([...(map ?? [])].sort(([a], [b]) => compareText(a, b)));
}
