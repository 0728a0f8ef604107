// A remote state has no schema, so the only evidence of an output's type is the variable that it is passed to.
import { attributeOf } from '../../hcl/query.js';
import { scanExpression } from '../../hcl/scan.js';
import type { Expression } from '../../hcl/syntax.js';
import { findTraversals, type TraversalStep } from '../../hcl/traversals.js';
import { calleeOf, callsTo, type ModuleFolder, type ModuleTree, sitesOf } from '../../module/tree.js';
import { definitionsOf, variablesOf } from '../../module/variables.js';
import { mapValues, remember } from '../../support/collections.js';
import type { CtyType } from '../../support/wire/cty.js';
import { type Usage, usageAt } from './usage.js';
import { guessType } from './values/guess-type.js';

/** Functions whose arguments can have the type of their result. */
const KEEPS_TYPE = /^(try|coalesce(list)?|concat|merge|distinct|compact|sort|to(set|list|map)|(non)?sensitive)$/;
/** Locals that refer to each other in a circle are Terraform's to refuse. */
const MAX_DEPTH = 24;

const found = new WeakMap<ModuleTree, ReadonlyMap<string, CtyType>>();

/**
 * By `TYPE.NAME` of a data source: the type that its value needs, as far as it is passed to variables that declare one.
 * It is followed through locals, untyped variables, module outputs, literals and conditionals.
 */
export function findDeclaredTypes(tree: ModuleTree): ReadonlyMap<string, CtyType> {
  return remember(found, tree, () => scanTree(tree));
}

function scanTree(tree: ModuleTree): Map<string, CtyType> {
  const types = new Map<string, CtyType>();
  const seen = new Map<Expression, Set<string>>();

  function follow(folder: ModuleFolder, expression: Expression, type: CtyType | undefined, depth: number): void {
    if (type === undefined || type === 'dynamic' || depth > MAX_DEPTH) return;
    const followed = remember(seen, expression, () => new Set());
    if (followed.has(JSON.stringify(type))) return;
    followed.add(JSON.stringify(type));
    const next = (inner: Expression, own: CtyType | undefined): void => follow(folder, inner, own, depth + 1);
    if (expression.kind === 'object') for (const { name, value } of expression.items) next(value, typeAt(type, name));
    else if (expression.kind === 'tuple')
      for (const [index, item] of expression.items.entries()) next(item, typeAt(type, index));
    else if (expression.kind === 'call' && KEEPS_TYPE.test(expression.name))
      for (const item of expression.items) next(item, type);
    else if (expression.kind === 'template' || expression.kind === 'other') {
      const parts = innerExpressionsOf(expression);
      for (const part of parts) next(part, type);
      if (parts.length === 0) followReference(folder, expression.text.trim(), type, depth + 1);
    }
  }

  function followReference(folder: ModuleFolder, text: string, type: CtyType, depth: number): void {
    const [reference] = findTraversals(text);
    if (reference?.before !== '' || reference.after !== '') return;
    const { root, steps } = reference;
    const name = steps[0]?.text ?? '';
    if (root === 'data') {
      const key = `${name}.${steps[1]?.text}`;
      const needed = typeBefore(withoutInstance(steps.slice(2)), type);
      types.set(key, joinTypes(types.get(key) ?? 'dynamic', needed));
    } else if (root === 'local') {
      for (const definition of definitionsOf(`local.${name}`, folder.files))
        follow(folder, definition, typeBefore(steps.slice(1), type), depth);
    } else if (root === 'var') followVariable(folder, name, typeBefore(steps.slice(1), type), depth);
    else if (root === 'module') {
      const [output, ...rest] = withoutInstance(steps.slice(1));
      const callees = folder.calls.flatMap((call) => (call.name === name && calleeOf(call)) || []);
      for (const site of callees.flatMap((callee) => sitesOf(callee, 'output'))) {
        const value = site.block.labels[0] === output?.text && attributeOf(site.block, 'value')?.value;
        if (value) follow(site.folder, value, typeBefore(rest, type), depth);
      }
    }
  }

  function followVariable(folder: ModuleFolder, name: string, type: CtyType, depth: number): void {
    for (const { caller, call } of callsTo(tree, folder))
      for (const { value } of call.blocks.flatMap(({ block }) => attributeOf(block, name) ?? []))
        follow(caller, value, type, depth);
  }

  for (const folder of tree.folders)
    for (const { name, type } of variablesOf(folder)) followVariable(folder, name, type, 0);
  return types;
}

/** The inside of `"${a}"` or `(a)`, or both results of `a ? b : c`. */
function innerExpressionsOf(expression: Expression): Expression[] {
  const match =
    expression.kind === 'template'
      ? /^\$\{([^}]*)\}$/.exec(expression.value)
      : (/^\((.*)\)$/s.exec(expression.text) ?? /^[^?[{][^?]*\?([^?:]+):(.+)$/s.exec(expression.text));
  return (match?.slice(1) ?? []).flatMap((text) => scanExpression(text.trim()) ?? []);
}

/** Drops the `[0]` or `[each.key]` that picks one instance of a block. */
function withoutInstance(steps: readonly TraversalStep[]): readonly TraversalStep[] {
  return steps[0]?.kind === 'name' ? steps : steps.slice(1);
}

/** The type that a value needs, if these steps into it have to give `type`. */
function typeBefore([step, ...rest]: readonly TraversalStep[], type: CtyType): CtyType {
  if (!step) return type;
  if (step.kind === 'splat') return ['list', typeBefore(rest, typeAt(type, 0) ?? 'dynamic')];
  if (step.kind === 'index') return ['list', typeBefore(rest, type)];
  // A computed index may be a list's or a map's.
  return step.kind === 'computed' ? 'dynamic' : ['object', { [step.text]: typeBefore(rest, type) }];
}

export function typeAt(type: CtyType, key: string | number): CtyType | undefined {
  if (typeof type === 'string') return undefined;
  if (type[0] === 'tuple') return type[1][Number(key)];
  if (type[0] === 'object') return Object.hasOwn(type[1], key) ? type[1][key] : undefined;
  return type[1];
}

/** A type whose values suit both. Where there is none, the first. */
function joinTypes(a: CtyType, b: CtyType): CtyType {
  // Terraform converts a number or a bool to a string.
  if (a === 'dynamic' || (a === 'string' && b !== 'dynamic')) return b;
  if (typeof a === 'string' || typeof b === 'string' || a[0] === 'tuple' || b[0] === 'tuple') return a;
  if (a[0] !== 'object') return b[0] === 'object' ? joinTypes(b, a) : [a[0], joinTypes(a[1], b[1])];
  if (b[0] !== 'object') {
    const element = b[1];
    return ['object', mapValues(a[1], (field) => joinTypes(field, element)), a[2] ?? []];
  }
  const fields = mapValues({ ...a[1], ...b[1] }, (field, name) => joinTypes(typeAt(a, name) ?? 'dynamic', field));
  const isOptional = (name: string): boolean =>
    [a, b].every((side) => typeAt(side, name) === undefined || side[2]?.includes(name));
  return ['object', fields, Object.keys(fields).filter(isOptional)];
}

/** Widens a declared type, so that it also has what the module reads from the value directly. */
export function withReadFields(type: CtyType, name: string, usage: Usage | undefined): CtyType {
  if (!usage?.fields.size) return type;
  if (typeof type === 'string') return 'dynamic';
  if (type[0] === 'tuple') return type;
  if (type[0] === 'map') return typeof type[1] === 'string' && hasInnerFields(usage) ? 'dynamic' : type;
  if (type[0] !== 'object')
    return [type[0], typeof type[1] === 'string' ? guessType(name, usage, true) : withReadFields(type[1], name, usage)];
  const read = Object.fromEntries([...usage.fields.keys()].map((key) => [key, 'dynamic' as const]));
  const fields = mapValues({ ...read, ...type[1] }, (field, key) => withReadFields(field, key, usageAt(usage, key)));
  return ['object', fields, (type[2] ?? []).filter((key) => !usage.fields.has(key))];
}

function hasInnerFields({ fields }: Usage): boolean {
  return [...fields.values()].some((field) => field.fields.size > 0);
}
