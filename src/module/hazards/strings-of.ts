import { type Node, nodeOf } from '../../hcl/expression.js';
import type { Expression, HclFile } from '../../hcl/syntax.js';
import { definitionsOf } from '../variables.js';

/** Stands for a part of a string that only Terraform can work out. */
const UNKNOWN = '…';
const MOST_STRINGS = 16;
/** Locals can refer to each other in very many ways. */
const MOST_STEPS = 1000;
/** Other functions, such as pathexpand and basename, may well remove what their argument holds. */
const KEEPS_TEXT = ['format', 'join', 'coalesce', 'try'];

/** Strings that an expression may give, following the folder's locals and defaults, each one once. */
export function stringsOf(value: Expression, folder: readonly HclFile[]): string[] {
  let steps = 0;
  function walk(node: Node, via: readonly string[]): string[] {
    if (++steps > MOST_STEPS) return [];
    const walkAll = (nodes: readonly Node[]): string[] => nodes.flatMap((inner) => walk(inner, via));
    switch (node.kind) {
      case 'literal':
        return [String(node.value)];
      case 'template':
        return node.items.map((item) => walk(item, via)).reduce(append, ['']);
      case 'conditional':
        return walkAll([node.ifTrue, node.ifFalse]);
      case 'for':
        return walk(node.value, via);
      case 'tuple':
        return walkAll(node.items);
      case 'object':
        return walkAll(node.entries.map(([, item]) => item));
      case 'call':
        return KEEPS_TEXT.includes(node.name) ? walkAll(node.items) : [];
      case 'get': {
        const definitions = via.includes(node.text) ? [] : definitionsOf(node.text, folder);
        return definitions.flatMap((inner) => walk(nodeOf(inner), [...via, node.text]));
      }
      default:
        return [];
    }
  }
  return walk(nodeOf(value), []);
}

function append(heads: string[], tails: string[]): string[] {
  return heads.flatMap((head) => (tails.length ? tails : [UNKNOWN]).map((tail) => head + tail)).slice(0, MOST_STRINGS);
}
