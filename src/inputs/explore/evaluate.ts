import { type Loop, literalNode, type Node } from '../../hcl/expression.js';
import type { Block } from '../../hcl/syntax.js';
import { calleeOf, type ModuleCall } from '../../module/tree.js';
import { mapValues, remember } from '../../support/collections.js';
import { argumentOf, type Declaration, declarationsOf, findDeclared, gateOf } from './declarations.js';
import { FUNCTIONS, TAKES_NULL } from './functions.js';
import { type Binding, Failure, type ModuleScope, type Scope, topOf, withNames } from './scope.js';
import {
  entriesOf,
  equalTo,
  FILLED,
  type Goal,
  isFields,
  isKnown,
  isList,
  isSame,
  PRESENT,
  partAt,
  toBool,
  toSet,
  UNKNOWN,
  type Value,
} from './value.js';

const MOST_ELEMENTS = 64;

/** Predicts an expression's value, as the newest release would work it out. Throws `Failure` for an error. */
export function evaluate(node: Node, scope: Scope): Value {
  switch (node.kind) {
    case 'literal':
      return node.value;
    case 'unparsed':
      return UNKNOWN;
    case 'name':
      return scope.names.has(node.name) ? (scope.names.get(node.name) as Binding).value : UNKNOWN;
    case 'template': {
      const parts = node.items.map((item) => evaluatePresent(item, scope));
      return parts.every((part) => part !== UNKNOWN && typeof part !== 'object') ? parts.join('') : UNKNOWN;
    }
    case 'tuple':
      return node.items.map((item) => evaluate(item, scope));
    case 'object':
      return toObject(node.entries.map(([key, value]) => [evaluate(key, scope), evaluate(value, scope)]));
    case 'conditional': {
      const test = evaluateCondition(node.test, scope);
      return test === undefined ? UNKNOWN : evaluate(test ? node.ifTrue : node.ifFalse, scope);
    }
    case 'for':
      return evaluateLoop(node, scope);
    case 'get':
      return evaluateGet(node, scope);
    case 'call':
      return evaluateCall(node, scope);
  }
}

/** The value, or else the error. */
export function attempt<Result>(work: () => Result): Result | Failure {
  try {
    return work();
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
}

/** Undefined for an error. */
export function predict(node: Node, scope: Scope): Value | undefined {
  const value = attempt(() => evaluate(node, scope));
  return value instanceof Failure ? undefined : value;
}

function fail(node: Node, scope: Scope, goal: Goal): never {
  throw new Failure({ node, scope, goal });
}

function evaluatePresent(node: Node, scope: Scope): Value {
  return evaluate(node, scope) ?? fail(node, scope, PRESENT);
}

/** Undefined where it is unknown. */
export function evaluateCondition(node: Node, scope: Scope): boolean | undefined {
  const outcome = toBool(evaluatePresent(node, scope));
  const isCompound = node.kind === 'call' && /^(&&|\|\||!)$/.test(node.name);
  const { onCondition } = scope.module.evaluation;
  if (onCondition && outcome !== undefined && !isCompound)
    for (const wanted of [true, false]) onCondition({ node, scope, goal: equalTo(wanted) }, wanted === outcome);
  return outcome;
}

function toObject(entries: readonly (readonly Value[])[]): Value {
  if (entries.some(([key]) => key === UNKNOWN)) return UNKNOWN;
  return Object.fromEntries(entries.map(([key, value = null]) => [String(key), value]));
}

function evaluateGet(node: Node & { kind: 'get' }, scope: Scope): Value {
  const declared = findDeclared(node, scope);
  if (declared) return evaluateDeclared(...declared, scope.module);
  const output = findOutput(node, scope);
  if (output) return evaluateDeclared(output.address, output.declaration, output.module);
  const whole = evaluatePresent(node.of, scope);
  const key = evaluatePresent(node.key, scope);
  if (whole === UNKNOWN || key === UNKNOWN) return UNKNOWN;
  const part = partAt(whole, [String(key)]);
  return part === undefined ? fail(node, scope, PRESENT) : part;
}

/** For `module.NAME.OUTPUT`, of a call with no `count` or `for_each`. */
export function findOutput(
  { of, key }: Node & { kind: 'get' },
  scope: Scope,
): { address: string; declaration: Declaration & { kind: 'output' }; module: ModuleScope } | undefined {
  const [, called] = findDeclared(of, scope) ?? [];
  if (called?.kind !== 'block' || !called.call || gateOf(called.block) || key.kind !== 'literal') return undefined;
  const module = enterModule(called.call, topOf(scope.module));
  const address = `output.${key.value}`;
  const declaration = module && declarationsOf(module.folder).get(address);
  return module && declaration?.kind === 'output' ? { address, declaration, module } : undefined;
}

/** The first instance of a call stands for all. `scope` is that instance's. */
export function enterModule(call: ModuleCall, scope: Scope): ModuleScope | undefined {
  const folder = calleeOf(call);
  const { evaluation, children } = scope.module;
  const create = (): ModuleScope | undefined =>
    folder && { evaluation, folder, caller: { call, scope }, known: new Map(), children: new Map() };
  return remember(children as Map<ModuleCall, ModuleScope | undefined>, call, create);
}

/** Evaluates each declaration once. One that fails is unknown to its readers, since the error is its own. */
function evaluateDeclared(address: string, declaration: Declaration, module: ModuleScope): Value {
  const { evaluation, known } = module;
  const { reads, onCondition } = evaluation;
  if (!known.has(address)) {
    evaluation.reads = new Set();
    evaluation.onCondition = undefined;
    // It may refer to itself.
    known.set(address, { value: UNKNOWN, reads: evaluation.reads });
    const value = attempt(() => evaluateDeclaration(declaration, module));
    known.set(address, { value: value instanceof Failure ? UNKNOWN : value, reads: evaluation.reads });
    Object.assign(evaluation, { reads, onCondition });
  }
  const entry = known.get(address);
  for (const name of entry?.reads ?? []) reads.add(name);
  return entry ? entry.value : UNKNOWN;
}

export function evaluateDeclaration(declaration: Declaration, module: ModuleScope): Value {
  const scope = topOf(module);
  if (declaration.kind === 'variable') return evaluateVariable(declaration.name, declaration.block, module);
  if (declaration.kind !== 'block') return evaluate(declaration.node, scope);
  const gate = gateOf(declaration.block);
  const value = gate ? evaluatePresent(gate.node, scope) : UNKNOWN;
  if (value === UNKNOWN) return UNKNOWN;
  if (gate?.isCount) return Array.from({ length: countOf(value) }, () => UNKNOWN);
  return toObject(entriesOf(value).map(([key]) => [key, UNKNOWN]));
}

function countOf(value: Value): number {
  return Math.min(MOST_ELEMENTS, toBool(value) ? 1 : Math.max(0, Math.floor(Number(value)) || 0));
}

/** The argument that a module's caller gives a variable. */
export function passedTo(name: string, { caller }: ModuleScope): { node: Node; scope: Scope } | undefined {
  const node = caller?.call.blocks.flatMap(({ block }) => argumentOf(block, name) ?? []).at(-1);
  return caller && node && { node, scope: caller.scope };
}

function evaluateVariable(name: string, block: Block, module: ModuleScope): Value {
  const { evaluation, caller } = module;
  if (!caller) evaluation.reads.add(name);
  const passed = passedTo(name, module);
  const given = passed ? evaluate(passed.node, passed.scope) : caller ? undefined : partAt(evaluation.inputs, [name]);
  const takesDefault = given === undefined || (given === null && argumentOf(block, 'nullable')?.text === 'false');
  const fallback = argumentOf(block, 'default');
  const value = !takesDefault ? given : fallback ? evaluate(fallback, topOf(module)) : UNKNOWN;
  return convert(value, argumentOf(block, 'type'), topOf(module));
}

/** Converts a value to a variable's type, which gives each optional attribute its default. */
function convert(value: Value, type: Node | undefined, scope: Scope): Value {
  if (value === null || value === UNKNOWN || !type) return value;
  if (type.kind === 'name' && typeof value !== 'object') {
    if (type.name === 'string') return String(value);
    return type.name === 'number' ? Number(value) : type.name === 'bool' ? (toBool(value) ?? value) : value;
  }
  if (type.kind !== 'call') return value;
  const [inner] = type.items;
  if (type.name === 'object' && inner?.kind === 'object' && isFields(value))
    return toObject(
      inner.entries.map(([key, own]) => {
        const [ownType, fallback] = own.kind === 'call' && own.name === 'optional' ? own.items : [own];
        const name = String(evaluate(key, scope));
        return [name, convert(partAt(value, [name]) ?? (fallback ? evaluate(fallback, scope) : null), ownType, scope)];
      }),
    );
  if (isFields(value)) return mapValues(value, (item) => convert(item, inner, scope));
  const items = isList(value) && type.name !== 'tuple' ? value.map((item) => convert(item, inner, scope)) : value;
  return type.name === 'set' && isList(items) ? toSet(items) : items;
}

/** A scope for each instance of a block, or of a `dynamic` block whose iterator has this name. An unknown number gives one. */
export function instancesOf(block: Block, scope: Scope, name = 'each'): Scope[] {
  const gate = gateOf(block);
  if (!gate) return [scope];
  const { node, isCount } = gate;
  const value = evaluatePresent(node, scope);
  if (value === UNKNOWN) return [withNames(scope, [[isCount ? 'count' : name, { value: UNKNOWN }]])];
  if (isCount)
    return Array.from({ length: countOf(value) }, (_, index) => withNames(scope, [['count', { value: { index } }]]));
  return elementsOf(value).map(({ key, element, path }) =>
    withNames(scope, [[name, { value: { key, value: element }, from: { node, scope, path, isPair: true } }]]),
  );
}

function elementsOf(collection: Value): { key: Value; element: Value; path: (string | number)[] }[] {
  return entriesOf(collection)
    .slice(0, MOST_ELEMENTS)
    .map(([key, element], index) => ({ key, element, path: [isList(collection) ? index : String(key)] }));
}

/** A scope for each element of a loop's collection. Undefined where that is unknown. */
export function iterationsOf({ collection: node, keyName, valueName }: Loop, scope: Scope): Scope[] | undefined {
  const collection = evaluatePresent(node, scope);
  if (collection === UNKNOWN) return undefined;
  if (typeof collection !== 'object') fail(node, scope, { is: 'equal', value: {} });
  return elementsOf(collection).map(({ key, element, path }) =>
    withNames(scope, [
      [keyName ?? '', { value: key }],
      [valueName, { value: element, from: { node, scope, path, isPair: false } }],
    ]),
  );
}

function evaluateLoop(loop: Loop, scope: Scope): Value {
  const { key, value, filter, groups } = loop;
  const all = iterationsOf(loop, scope);
  const outcomes = all?.map((own) => (filter ? evaluateCondition(filter, own) : true));
  if (!all || outcomes?.includes(undefined)) return UNKNOWN;
  const kept = all.filter((_, index) => outcomes?.[index]);
  if (!key) return kept.map((own) => evaluate(value, own));
  // A key that we cannot work out still makes an element.
  const keyOf = (own: Scope, index: number): Value => {
    const text = evaluatePresent(key, own);
    return text === UNKNOWN ? `unknown-${index}` : text;
  };
  return toObject(
    kept.map((own, index) => [keyOf(own, index), groups ? [evaluate(value, own)] : evaluate(value, own)]),
  );
}

function evaluateCall(node: Node & { kind: 'call' }, scope: Scope): Value {
  const { name, items } = node;
  const [first = literalNode(null), second = first, third] = items;
  switch (name) {
    case '!': {
      const outcome = evaluateCondition(first, scope);
      return outcome === undefined ? UNKNOWN : !outcome;
    }
    case '&&':
    case '||': {
      const deciding = name === '||';
      const left = evaluateCondition(first, scope);
      const right = left === deciding ? left : evaluateCondition(second, scope);
      return right === deciding ? deciding : left === undefined || right === undefined ? UNKNOWN : !deciding;
    }
    case 'can': {
      const value = predict(first, scope);
      return value === UNKNOWN ? UNKNOWN : value !== undefined;
    }
    case 'try':
      for (const item of items) {
        const value = predict(item, scope);
        if (value !== undefined) return value;
      }
      return evaluate(first, scope);
    case 'lookup': {
      const map = evaluatePresent(first, scope);
      const key = evaluatePresent(second, scope);
      if (map === UNKNOWN || key === UNKNOWN) return UNKNOWN;
      if (!isFields(map)) fail(first, scope, equalTo({}));
      const part = partAt(map, [String(key)]);
      return part !== undefined ? part : third ? evaluate(third, scope) : fail(node, scope, PRESENT);
    }
    default:
      return callFunction(node, scope);
  }
}

function callFunction(node: Node & { kind: 'call' }, scope: Scope): Value {
  const { name, items, spreads } = node;
  const values = items.map((item) => (TAKES_NULL.test(name) ? evaluate(item, scope) : evaluatePresent(item, scope)));
  const last = values.at(-1);
  const args = spreads && isList(last) ? [...values.slice(0, -1), ...last] : values;
  if (name === 'contains') tellListedValues(items[1], args, scope);
  if (!Object.hasOwn(FUNCTIONS, name) || args.includes(UNKNOWN)) return UNKNOWN;
  const result = FUNCTIONS[name]?.(...args);
  return result === undefined ? fail(node, scope, FILLED) : result;
}

/** Each value of a list that is written out is worth a try. */
function tellListedValues(node: Node | undefined, [list, value]: readonly Value[], scope: Scope): void {
  const { onCondition } = scope.module.evaluation;
  if (!node || !onCondition || !isList(list) || !isKnown(value)) return;
  for (const item of list.slice(0, MOST_ELEMENTS))
    if (isKnown(item)) onCondition({ node, scope, goal: equalTo(item) }, isSame(item, value));
}
