import { type Ast, parseExpression } from '../hcl/ast.js';
import type { Expression, HclFile } from '../hcl/syntax.js';
import { definitionsOf } from './variables.js';

const MAX_LOOKUPS = 20;
/** Text that a variable's type may convert to a number or a bool, which then equals no string. */
const CONVERTIBLE = /^(true|false|[-+.\de]+)$/i;

/** The string that an expression gives from literals, locals and variables alone, as a module's `source` may. */
export async function staticString(
  expression: Expression | undefined,
  files: readonly HclFile[],
  given: Readonly<Record<string, unknown>>,
): Promise<string | undefined> {
  let lookups = 0;
  const read = async (value: Expression | undefined): Promise<unknown> =>
    value && lookups++ <= MAX_LOOKUPS ? evaluate(await parseExpression(value)) : undefined;
  async function evaluate({ type, name, scanned, items }: Ast): Promise<unknown> {
    if (name.startsWith('var.') && Object.hasOwn(given, name.slice(4))) return given[name.slice(4)];
    if (items.length === 0 && scanned?.kind === 'literal') return scanned.value;
    if (items.length === 0) return read(definitionsOf(name, files).at(-1));
    const values = await Promise.all(items.map(evaluate));
    if (type === 'conditional') return { true: values[1], false: values[2] }[String(values[0])];
    if (values.some((value) => value === undefined || typeof value === 'object')) return undefined;
    if (type === 'template') return values.join('');
    const comparable = values.some((value) => !CONVERTIBLE.test(String(value)));
    return comparable && /^(equal|notEqual)$/.test(name) ? (values[0] === values[1]) === (name === 'equal') : undefined;
  }
  const value = await read(expression);
  return typeof value === 'string' ? value : undefined;
}
