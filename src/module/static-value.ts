import { type Node, nodeOf } from '../hcl/expression.js';
import type { Expression, HclFile } from '../hcl/syntax.js';
import { definitionsOf } from './variables.js';

const MAX_LOOKUPS = 20;
/** Text that a variable's type may convert to a number or a bool, which then equals no string. */
const CONVERTIBLE = /^(true|false|[-+.\de]+)$/i;

/** The string that an expression gives from literals, locals and variables alone, as a module's `source` may. */
export function staticString(
  expression: Expression | undefined,
  files: readonly HclFile[],
  given: Readonly<Record<string, unknown>>,
): string | undefined {
  let lookups = 0;
  const read = (value: Expression | undefined): unknown =>
    value && lookups++ <= MAX_LOOKUPS ? evaluate(nodeOf(value)) : undefined;
  function evaluate(node: Node): unknown {
    const { kind, text } = node;
    if (kind === 'literal') return node.value;
    if (kind === 'get') {
      const isGiven = text.startsWith('var.') && Object.hasOwn(given, text.slice(4));
      return isGiven ? given[text.slice(4)] : read(definitionsOf(text, files).at(-1));
    }
    if (kind === 'conditional') {
      const test = String(evaluate(node.test));
      return test === 'true' ? evaluate(node.ifTrue) : test === 'false' ? evaluate(node.ifFalse) : undefined;
    }
    if (kind !== 'template' && !(kind === 'call' && /^[=!]=$/.test(node.name))) return undefined;
    const values = node.items.map(evaluate);
    if (values.some((value) => value === undefined || typeof value === 'object')) return undefined;
    if (kind === 'template') return values.join('');
    const comparable = values.some((value) => !CONVERTIBLE.test(String(value)));
    return comparable ? (values[0] === values[1]) === (node.name === '==') : undefined;
  }
  const value = read(expression);
  return typeof value === 'string' ? value : undefined;
}
