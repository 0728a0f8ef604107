import type { Block, HclFile } from '../../hcl/syntax.js';
import { groupBy } from '../../support/collections.js';
import { inferBlock } from './grpc/infer-block.js';
import { findReferences } from './references.js';
import { type BlockSchema, KINDS, type ProviderSchema } from './schema.js';
import { usageOf } from './usage.js';

/**
 * Counts the types, arguments and attributes that a provider's blocks use and that a schema lacks. Terraform's own, such
 * as `count`, are lacking in every schema, so only the difference between two counts says something.
 */
export function countUnknownNames(schema: ProviderSchema, blocks: readonly Block[], files: readonly HclFile[]): number {
  const names = KINDS.flatMap((kind) => {
    const byType = groupBy(
      blocks.filter(({ type }) => type === kind),
      ({ labels }) => labels[0] ?? '',
    );
    return [...byType].flatMap(([type, bodies]) => {
      const known = schema.blockOf(kind, type);
      const written = pathsOf(inferBlock({ bodies, usage: undefined, ruled: [] }, false));
      const read = usageOf(findReferences(files), kind, type).fields.keys();
      const used = [...written, ...[...read].map((name) => [name])];
      return known ? used.filter((path) => !has(known, path)) : [[type], ...used];
    });
  });
  return names.length;
}

function pathsOf({ attributes, blocks }: BlockSchema): string[][] {
  return [
    ...[...Object.keys(attributes), ...Object.keys(blocks)].map((name) => [name]),
    ...Object.entries(blocks).flatMap(([name, { block }]) => pathsOf(block).map((path) => [name, ...path])),
  ];
}

/** What lies inside an attribute is not looked at. */
function has({ attributes, blocks }: BlockSchema, [name, ...rest]: readonly string[]): boolean {
  if (name === undefined || Object.hasOwn(attributes, name)) return true;
  const nested = Object.hasOwn(blocks, name) ? blocks[name] : undefined;
  return nested !== undefined && has(nested.block, rest);
}
