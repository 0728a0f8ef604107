import { type Node, nodeOf } from '../../hcl/expression.js';
import { isTestFile } from '../../hcl/file-names.js';
import { attributeOf } from '../../hcl/query.js';
import type { Block } from '../../hcl/syntax.js';
import type { ModuleCall, ModuleFolder } from '../../module/tree.js';
import { remember } from '../../support/collections.js';
import type { Scope } from './scope.js';

/** What a reference such as `var.a`, `local.b` or `data.c.d` names. */
export type Declaration =
  | { readonly kind: 'variable'; readonly name: string; readonly block: Block }
  | { readonly kind: 'local'; readonly node: Node }
  /** A resource, a data source or a module call. */
  | { readonly kind: 'block'; readonly block: Block; readonly call?: ModuleCall | undefined }
  | { readonly kind: 'output'; readonly node: Node };

const byFolder = new WeakMap<ModuleFolder, Map<string, Declaration>>();
const addresses = new WeakMap<Node, string | null>();

/** By address. An output's is `output.NAME`. */
export function declarationsOf(folder: ModuleFolder): ReadonlyMap<string, Declaration> {
  return remember(byFolder, folder, () => {
    const blocks = folder.files.flatMap(({ name, blocks: own, override }) => (isTestFile(name) || override ? [] : own));
    return new Map(blocks.flatMap((block) => declare(block, folder)));
  });
}

function declare(block: Block, { calls }: ModuleFolder): [string, Declaration][] {
  const { type, labels, attributes } = block;
  const [name = ''] = labels;
  switch (type) {
    case 'variable':
      return [[`var.${name}`, { kind: 'variable', name, block }]];
    case 'locals':
      return attributes.map((local) => [`local.${local.name}`, { kind: 'local', node: nodeOf(local.value) }]);
    case 'output': {
      const node = argumentOf(block, 'value');
      return node ? [[`output.${name}`, { kind: 'output', node }]] : [];
    }
    case 'module':
      return [[`module.${name}`, { kind: 'block', block, call: calls.find((call) => call.name === name) }]];
    case 'resource':
      return [[labels.join('.'), { kind: 'block', block }]];
    case 'data':
    case 'ephemeral':
      return [[[type, ...labels].join('.'), { kind: 'block', block }]];
    default:
      return [];
  }
}

/** The declaration that a node names, if it is a whole reference. */
export function findDeclared(node: Node, { module, names }: Scope): readonly [string, Declaration] | undefined {
  const address = addressOf(node);
  const declaration = address === null ? undefined : declarationsOf(module.folder).get(address);
  return address && declaration && !names.has(address.slice(0, address.indexOf('.')))
    ? [address, declaration]
    : undefined;
}

function addressOf(node: Node): string | null {
  if (node.kind === 'name') return node.name;
  if (node.kind !== 'get' || node.key.kind !== 'literal') return null;
  const { of, key } = node;
  return remember(addresses, node, () => {
    const before = addressOf(of);
    return before && `${before}.${key.value}`;
  });
}

export function argumentOf(block: Block, name: string): Node | undefined {
  const attribute = attributeOf(block, name);
  return attribute && nodeOf(attribute.value);
}

/** The `count` or `for_each` of a block. */
export function gateOf(block: Block): { readonly node: Node; readonly isCount: boolean } | undefined {
  const count = argumentOf(block, 'count');
  const node = count ?? argumentOf(block, 'for_each');
  return node && { node, isCount: count !== undefined };
}
