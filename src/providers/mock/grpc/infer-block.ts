import { blocksOf } from '../../../hcl/query.js';
import type { Attribute, Body, Expression } from '../../../hcl/syntax.js';
import { groupBy } from '../../../support/collections.js';
import { isJsonObject, type Json } from '../../../support/json.js';
import { type CtyType, elementsOf } from '../../../support/wire/cty.js';
import type { AttributeSchema, BlockSchema, NestedSchema } from '../schema.js';
import { type Usage, usageAt } from '../usage.js';
import { guessType } from '../values/guess-type.js';

export interface Evidence {
  /** Every block of this type. */
  readonly bodies: readonly Body[];
  readonly usage: Usage | undefined;
  /** The `values` and `when` of the rules for it. */
  readonly ruled: readonly Json[];
}

const LIST_FUNCTIONS = /^(concat|compact|distinct|flatten|formatlist|keys|list|slice|sort|split|tolist|toset|values)$/;

/**
 * A schema that allows everything written in and read from some blocks. Attributes take any type, but inside the
 * blocks of a data source that makes Terraform panic, so `typedInside` gives those a guessed type.
 */
export function inferBlock(evidence: Evidence, typedInside: boolean, top = true): BlockSchema {
  const { bodies, usage, ruled } = evidence;
  const objects = ruled.flatMap(elementsOf).filter(isJsonObject);
  const written = groupBy(
    bodies.flatMap((body) => body.attributes),
    ({ name }) => name,
  );
  const inner = bodies
    .flatMap((body) => body.blocks)
    .map((block) =>
      block.type === 'dynamic'
        ? { name: block.labels[0] ?? '', labelled: false, bodies: blocksOf(block, 'content') }
        : { name: block.type, labelled: block.labels.length > 0, bodies: [block] },
    );
  const blocks: Record<string, NestedSchema> = {};
  for (const [name, found] of groupBy(inner, (block) => block.name)) {
    const nested = {
      bodies: found.flatMap((block) => block.bodies),
      usage: usageAt(usage, name),
      ruled: objects.map((object) => object[name] ?? null),
    };
    blocks[name] = { nesting: found[0]?.labelled ? 'map' : 'list', block: inferBlock(nested, typedInside, false) };
  }
  const names = [
    ...written.keys(),
    ...(usage?.fields.keys() ?? []),
    ...(usage?.loose ?? []),
    ...objects.flatMap(Object.keys),
  ];
  const attributes: Record<string, AttributeSchema> = {};
  for (const name of names.filter((word) => /^[A-Za-z_][\w-]*$/.test(word) && !Object.hasOwn(blocks, word))) {
    const type = typedInside && !top ? concreteType(name, written.get(name) ?? [], usageAt(usage, name)) : 'dynamic';
    // Providers name their write-only arguments so, and only those may be given an ephemeral value.
    const writeOnly = !typedInside && name.endsWith('_wo');
    attributes[name] = { type, computed: top && !writeOnly, sensitive: false, writeOnly };
  }
  return { attributes, blocks };
}

function concreteType(name: string, written: readonly Attribute[], usage: Usage | undefined): CtyType {
  const guess = guessType(name, usage);
  // Numbers and bools convert to text, but not the other way round.
  return written.map(({ value }) => typeShownBy(value)).find(Boolean) ?? (typeof guess === 'string' ? 'string' : guess);
}

function typeShownBy(value: Expression): CtyType | undefined {
  if (value.kind === 'literal') return value.value === null ? undefined : 'string';
  if (value.kind === 'template') return /^\$\{[^}]*\}$/.test(value.value) ? undefined : 'string';
  if (value.text.startsWith('{')) return ['map', 'string'];
  if (value.text.startsWith('[')) return ['list', 'string'];
  return value.kind === 'call' && LIST_FUNCTIONS.test(value.name) ? ['list', 'string'] : undefined;
}
