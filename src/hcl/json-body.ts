import type { Attribute, Block, Body, Expression } from './syntax.js';

type LabelCounts = Readonly<Record<string, number>>;

const RESOURCE: LabelCounts = { lifecycle: 0, provisioner: 1, connection: 0, dynamic: 1 };

/** JSON does not tell blocks from arguments. By parent block: Terraform's own block types and their labels. */
const BLOCK_TYPES: Readonly<Record<string, LabelCounts>> = {
  '': {
    terraform: 0,
    language: 0,
    locals: 0,
    import: 0,
    moved: 0,
    removed: 0,
    run: 1,
    mock_provider: 1,
    variables: 0,
    variable: 1,
    output: 1,
    module: 1,
    provider: 1,
    check: 1,
    resource: 2,
    data: 2,
    ephemeral: 2,
  },
  terraform: { required_providers: 0, cloud: 0, backend: 1, provider_meta: 1 },
  language: { compatible_with: 0 },
  variable: { validation: 0 },
  check: { data: 2, assert: 0 },
  resource: RESOURCE,
  data: RESOURCE,
  removed: RESOURCE,
  run: { module: 0, variables: 0, assert: 0 },
  provisioner: { connection: 0 },
  dynamic: { content: 0 },
  content: { dynamic: 1 },
};

/** Turns the object-valued attributes that stand for Terraform's own blocks into blocks. */
export function liftBlocks(items: readonly Attribute[], parent: string): Body {
  const types = Object.hasOwn(BLOCK_TYPES, parent) ? BLOCK_TYPES[parent] : undefined;
  const attributes: Attribute[] = [];
  const blocks: Block[] = [];
  for (const item of items) {
    const labelCount = types && Object.hasOwn(types, item.name) ? types[item.name] : undefined;
    const lifted = labelCount === undefined ? [] : toBlocks(item.name, [], labelCount, item.value);
    if (lifted.length > 0) blocks.push(...lifted);
    else if (item.name !== '//') attributes.push(item);
  }
  return { attributes, blocks };
}

function toBlocks(type: string, labels: readonly string[], labelCount: number, value: Expression): Block[] {
  if (value.kind === 'tuple') return value.items.flatMap((item) => toBlocks(type, labels, labelCount, item));
  if (value.kind !== 'object') return [];
  if (labels.length < labelCount)
    return value.items.flatMap((item) => toBlocks(type, [...labels, item.name], labelCount, item.value));
  const { start, end, line, endLine } = value;
  return [{ start, end, line, endLine, bodyStart: start + 1, type, labels, ...liftBlocks(value.items, type) }];
}
