import type { CtyType } from '../../../support/wire/cty.js';
import { type AttributeSchema, type BlockSchema, type NestedSchema, type Nesting, nestedType } from '../schema.js';
import { Attribute5, Attribute6, Block, type GrpcProtocol, NestedBlock, NestedObject, Schema } from './messages.js';
import { EMPTY } from './proto.js';

/** In the order of their numbers, from 1. */
const NESTINGS: readonly Nesting[] = ['single', 'list', 'set', 'map', 'group'];

export function decodeSchema(bytes: Uint8Array, protocol: GrpcProtocol): BlockSchema {
  return decodeBlock(Schema.decode(bytes).block, protocol);
}

/** The schema demands nothing: every attribute is optional, and no block has a least number. */
export function encodeSchema(block: BlockSchema, protocol: GrpcProtocol): Uint8Array {
  return Schema.encode({ block: encodeBlock(block, protocol) });
}

export function encodeType(type: CtyType): Uint8Array {
  return Buffer.from(JSON.stringify(type));
}

function decodeBlock(bytes: Uint8Array, protocol: GrpcProtocol): BlockSchema {
  const { attributes, blocks } = Block.decode(bytes);
  const entries = blocks
    .map(NestedBlock.decode)
    .map(({ name, block, nesting }): [string, NestedSchema] => [
      name,
      { nesting: NESTINGS[nesting - 1] ?? 'single', block: decodeBlock(block, protocol) },
    ]);
  return { attributes: decodeAttributes(attributes, protocol), blocks: Object.fromEntries(entries) };
}

function decodeAttributes(encoded: readonly Uint8Array[], protocol: GrpcProtocol): Record<string, AttributeSchema> {
  const entries = encoded.map((bytes): [string, AttributeSchema] => {
    const attribute = protocol === 5 ? Attribute5.decode(bytes) : Attribute6.decode(bytes);
    const { name, type, computed, optional, sensitive, writeOnly } = attribute;
    const flags = { computed, optional, sensitive, writeOnly };
    if (type.length > 0) return [name, { ...flags, type: JSON.parse(Buffer.from(type).toString()) as CtyType }];
    const object = NestedObject.decode(Attribute6.decode(bytes).nested);
    const block = { attributes: decodeAttributes(object.attributes, protocol), blocks: {} };
    const nested = { nesting: NESTINGS[object.nesting - 1] ?? 'single', block };
    return [name, { ...flags, type: nestedType(nested), nested }];
  });
  return Object.fromEntries(entries);
}

function encodeBlock(block: BlockSchema, protocol: GrpcProtocol): Uint8Array {
  const blocks = Object.entries(block.blocks).map(([name, nested]) =>
    NestedBlock.encode({ name, block: encodeBlock(nested.block, protocol), nesting: numberOf(nested) }),
  );
  // Terraform cannot do without the block message, and the version keeps it from being empty.
  return Block.encode({ version: 1, attributes: encodeAttributes(block, protocol), blocks });
}

function encodeAttributes(block: BlockSchema, protocol: GrpcProtocol): Uint8Array[] {
  return Object.entries(block.attributes).map(([name, { type, nested, ...own }]) => {
    const flags = { ...own, optional: true };
    if (protocol === 5) return Attribute5.encode({ ...flags, name, type: encodeType(type) });
    const object =
      nested && NestedObject.encode({ attributes: encodeAttributes(nested.block, 6), nesting: numberOf(nested) });
    return Attribute6.encode({ ...flags, name, type: object ? EMPTY : encodeType(type), nested: object ?? EMPTY });
  });
}

function numberOf({ nesting }: NestedSchema): number {
  return NESTINGS.indexOf(nesting) + 1;
}
