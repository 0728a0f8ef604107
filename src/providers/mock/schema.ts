import type { MockRule } from '../../config/matrix.js';
import type { Block } from '../../hcl/syntax.js';
import { type CtyType, hasDynamic } from '../../support/wire/cty.js';

export type Kind = MockRule['kind'];
export const KINDS: readonly Kind[] = ['resource', 'data', 'ephemeral'];

/** A type as matrix.yml writes it. */
export function labelOf(kind: string, type: string): string {
  return kind === 'resource' ? type : `${kind}.${type}`;
}

export function labelOfBlock({ type, labels }: Block): string {
  return labelOf(type, labels[0] ?? '');
}

export type Nesting = 'single' | 'list' | 'set' | 'map' | 'group';

/** What mocking needs of an attribute. Whether it must be set is for Terraform and the real provider to check. */
export interface AttributeSchema {
  /** For a nested attribute, the type that its attributes add up to. */
  readonly type: CtyType;
  readonly computed: boolean;
  readonly optional?: boolean;
  readonly sensitive: boolean;
  readonly writeOnly?: boolean;
  /** Protocol 6 only: attributes inside an attribute, each with flags of its own. */
  readonly nested?: NestedSchema;
}

export interface NestedSchema {
  readonly nesting: Nesting;
  readonly block: BlockSchema;
}

/** Plain JSON, whichever protocol it came from. */
export interface BlockSchema {
  readonly attributes: Readonly<Record<string, AttributeSchema>>;
  readonly blocks: Readonly<Record<string, NestedSchema>>;
}

/** Asked type by type, since a large provider's schema is decoded only as far as it is used. */
export interface ProviderSchema {
  typeNames(kind: Kind): readonly string[];
  blockOf(kind: Kind, type: string): BlockSchema | undefined;
}

/** The type of a block's value: an object of every attribute and every nested block. */
export function blockType(block: BlockSchema): readonly ['object', Record<string, CtyType>] {
  const fields: Record<string, CtyType> = {};
  for (const [name, { type }] of Object.entries(block.attributes)) fields[name] = type;
  for (const [name, nested] of Object.entries(block.blocks)) {
    const type = nestedType(nested);
    // Such blocks may differ in type from one another, so Terraform sends them as one value of any type.
    fields[name] = (nested.nesting === 'list' || nested.nesting === 'map') && hasDynamic(type) ? 'dynamic' : type;
  }
  return ['object', fields];
}

export function nestedType({ nesting, block }: NestedSchema): CtyType {
  return nesting === 'single' || nesting === 'group' ? blockType(block) : [nesting, blockType(block)];
}

/** The names of sensitive attributes, at any depth. */
export function sensitiveNamesOf(block: BlockSchema): string[] {
  return [
    ...Object.entries(block.attributes).flatMap(([name, { sensitive, nested }]) => [
      ...(sensitive ? [name] : []),
      ...(nested ? sensitiveNamesOf(nested.block) : []),
    ]),
    ...Object.values(block.blocks).flatMap((nested) => sensitiveNamesOf(nested.block)),
  ];
}
