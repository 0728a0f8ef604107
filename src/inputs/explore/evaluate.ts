import { type Loop, literalNode, type Node, SPLAT } from '../../hcl/expression.js';
import type { Block } from '../../hcl/syntax.js';
import { calleeOf, type ModuleCall } from '../../module/tree.js';
import { mapValues, remember } from '../../support/collections.js';
import { MOST_SIZE, sizeOf } from './budget.js';
import { argumentOf, type Declaration, declarationsOf, findDeclared, gateOf } from './declarations.js';
import { FUNCTIONS, joinTexts, TAKES_NULL, takesCount, typedLike } from './functions.js';
import { findMatches } from './patterns.js';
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
  kindOf,
  PRESENT,
  partAt,
  toBool,
  toList,
  toMap,
  toNumber,
  toSet,
  toText,
  UNKNOWN,
  unify,
  type Value,
} from './value.js';

/** Of a loop, of a block's instances, and of a function's arguments. */
const MOST_ELEMENTS = 256;
/** Of the instances and the listed values that are looked at. */
const MOST_LISTED = 64;
/** Inside this many repeated blocks, the first instance stands for all. Their numbers multiply. */
const MOST_REPEATED = 4;

/** Predicts an expression's value, as the newest release would work it out. Throws `Failure` for an error. */
export function evaluate(node: Node, scope: Scope): Value {
  const { budget } = scope.module.evaluation;
  try {
    const value = budget.enter() ? evaluateNode(node, scope) : UNKNOWN;
    return sizeOf(value) > MOST_SIZE ? UNKNOWN : value;
  } finally {
    budget.leave();
  }
}

/** Pays for going through some values. False where the budget does not allow it. */
function payFor(values: readonly Value[], { module }: Scope): boolean {
  return module.evaluation.budget.spend(values.reduce((sum: number, value) => sum + sizeOf(value), 0));
}

function evaluateNode(node: Node, scope: Scope): Value {
  switch (node.kind) {
    case 'literal':
      // Terraform keeps every digit of a long number.
      return typeof node.value === 'number' && Math.abs(node.value) > Number.MAX_SAFE_INTEGER ? UNKNOWN : node.value;
    case 'unparsed':
      return UNKNOWN;
    case 'name':
      return scope.names.has(node.name) ? (scope.names.get(node.name) as Binding).value : UNKNOWN;
    case 'template': {
      const parts = node.items.map((item) => evaluatePresent(item, scope));
      return payFor(parts, scope) ? joinTexts(parts, '') : UNKNOWN;
    }
    case 'tuple':
      return node.items.map((item) => evaluate(item, scope));
    case 'object':
      return toObject(node.entries.map(([key, value]) => [evaluatePresent(key, scope), evaluate(value, scope)]));
    case 'conditional': {
      const test = evaluateCondition(node.test, scope);
      if (test === undefined) return UNKNOWN;
      const value = evaluate(test ? node.ifTrue : node.ifFalse, scope);
      // Both results have one type. The other is not evaluated, so only a text that is written out counts.
      const other = test ? node.ifFalse : node.ifTrue;
      const isText = other.kind === 'template' || (other.kind === 'literal' && typeof other.value === 'string');
      return isText && typeof value !== 'object' ? toText(value) : value;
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
  const named = entries.map(([key, value = null]) => [toText(key), value] as const);
  return named.some(([key]) => key === UNKNOWN) ? UNKNOWN : Object.fromEntries(named);
}

function evaluateGet(node: Node & { kind: 'get' }, scope: Scope): Value {
  const declared = findDeclared(node, scope);
  if (declared) return evaluateDeclared(...declared, scope.module);
  const output = findOutput(node, scope);
  if (output) return evaluateDeclared(output.address, output.declaration, output.module);
  const whole = evaluatePresent(node.of, scope);
  const key = evaluatePresent(node.key, scope);
  const name = toText(isList(whole) && toNumber(key) !== UNKNOWN ? toNumber(key) : key);
  if (whole === UNKNOWN || name === UNKNOWN) return UNKNOWN;
  const part = kindOf(whole) === 'set' ? undefined : partAt(whole, [name]);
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
    const value = evaluation.budget.separately(() => attempt(() => evaluateDeclaration(declaration, module)));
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
  if (!gate?.isCount)
    return payFor([value], scope) ? toObject(entriesOf(value).map(([key]) => [key, UNKNOWN])) : UNKNOWN;
  const length = countOf(value);
  return length > MOST_ELEMENTS ? UNKNOWN : Array.from({ length }, () => UNKNOWN);
}

function countOf(value: Value): number {
  const count = toNumber(toBool(value) ?? value);
  return count === UNKNOWN ? 0 : Math.max(0, Math.floor(count));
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
  const { budget } = scope.module.evaluation;
  try {
    return budget.enter() ? convertKnown(value, type, scope) : UNKNOWN;
  } finally {
    budget.leave();
  }
}

function convertKnown(value: Value, type: Node, scope: Scope): Value {
  if (type.kind === 'name' && typeof value !== 'object') {
    if (type.name === 'string') return toText(value);
    return type.name === 'number' ? toNumber(value) : type.name === 'bool' ? (toBool(value) ?? value) : value;
  }
  if (type.kind !== 'call') return value;
  const [inner] = type.items;
  if (type.name === 'object' && inner?.kind === 'object' && isFields(value))
    return toObject(
      inner.entries.map(([key, own]) => {
        const [ownType, fallback] = own.kind === 'call' && own.name === 'optional' ? own.items : [own];
        const name = key.kind === 'literal' ? String(key.value) : '';
        return [name, convert(partAt(value, [name]) ?? (fallback ? evaluate(fallback, scope) : null), ownType, scope)];
      }),
    );
  if (isFields(value)) return toMap(mapValues(value, (item) => convert(item, inner, scope)));
  if (!isList(value)) return value;
  if (type.name === 'tuple')
    return value.map((item, index) => convert(item, inner?.kind === 'tuple' ? inner.items[index] : undefined, scope));
  const items = value.map((item) => convert(item, inner, scope));
  if (type.name !== 'set') return toList(items);
  return payFor(items, scope) ? toSet(items) : UNKNOWN;
}

/** A scope for each instance of a block, or of a `dynamic` block whose iterator has this name. An unknown number gives one. */
export function instancesOf(block: Block, scope: Scope, name = 'each'): Scope[] {
  const gate = gateOf(block);
  if (!gate) return [scope];
  const { node, isCount } = gate;
  const value = evaluatePresent(node, scope);
  if (value === UNKNOWN) return [withNames(scope, [[isCount ? 'count' : name, { value: UNKNOWN }]])];
  const most = scope.depth < MOST_REPEATED ? MOST_LISTED : 1;
  if (isCount)
    return Array.from({ length: Math.min(most, countOf(value)) }, (_, index) =>
      withNames(scope, [['count', { value: { index } }]]),
    );
  return elementsOf(value, scope)
    .slice(0, most)
    .map(({ key, element, path }) =>
      withNames(scope, [[name, { value: { key, value: element }, from: { node, scope, path, isPair: true } }]]),
    );
}

function elementsOf(collection: Value, { module }: Scope): { key: Value; element: Value; path: (string | number)[] }[] {
  const entries = entriesOf(collection);
  module.evaluation.budget.spend(entries.length);
  return entries.map(([key, element], index) => ({ key, element, path: [isList(collection) ? index : String(key)] }));
}

/** A scope for each element of a loop's collection. Undefined where that is unknown, or too long. */
export function iterationsOf({ collection: node, keyName, valueName }: Loop, scope: Scope): Scope[] | undefined {
  const collection = evaluatePresent(node, scope);
  if (collection === UNKNOWN) return undefined;
  if (typeof collection !== 'object') fail(node, scope, { is: 'equal', value: {} });
  const elements = elementsOf(collection, scope);
  if (elements.length > MOST_ELEMENTS) return undefined;
  return elements.map(({ key, element, path }) =>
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
  if (!key) {
    const items = kept.map((own) => evaluate(value, own));
    // A splat of a list is a list.
    return loop.valueName === SPLAT ? typedLike([evaluate(loop.collection, scope)], items) : items;
  }
  const grouped = new Map<string, Value[]>();
  for (const [index, own] of kept.entries()) {
    const text = toText(evaluatePresent(key, own));
    // A key that we cannot work out still makes an element.
    const group = remember(grouped, text === UNKNOWN ? `unknown-${index}` : text, () => []);
    if (group.length > 0 && !groups) fail(key, own, { is: 'other', value: String(text) });
    group.push(evaluate(value, own));
  }
  return Object.fromEntries([...grouped].map(([name, group]) => [name, groups ? group : (group[0] ?? null)]));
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
      if (value === undefined) return false;
      return payFor([value], scope) && isKnown(value) ? true : UNKNOWN;
    }
    case 'try': {
      let failure: Failure | undefined;
      for (const item of items) {
        const value = attempt(() => evaluate(item, scope));
        if (!(value instanceof Failure)) return value;
        failure ??= value;
      }
      if (failure) throw failure;
      return UNKNOWN;
    }
    case 'lookup': {
      const map = evaluatePresent(first, scope);
      const key = toText(evaluatePresent(second, scope));
      // An error in the default is an error even where the key is there.
      const fallback = third && evaluate(third, scope);
      if (map === UNKNOWN || key === UNKNOWN) return UNKNOWN;
      if (!isFields(map)) fail(first, scope, equalTo({}));
      const part = partAt(map, [key]);
      if (part !== undefined) return part;
      if (fallback === undefined) fail(node, scope, PRESENT);
      if (!kindOf(map)) return fallback;
      return payFor([map], scope) ? (unify([fallback, ...Object.values(map)])[0] ?? null) : UNKNOWN;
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
  if (args.length > MOST_ELEMENTS || (spreads && !isList(last))) return UNKNOWN;
  if (name === 'contains' && payFor(args, scope)) tellListedValues(items[1], args, scope);
  const result = args.includes(UNKNOWN) ? UNKNOWN : applyFunction(name, args, scope);
  return result === undefined ? fail(node, scope, FILLED) : result;
}

/** Undefined for an error. */
function applyFunction(name: string, args: readonly Value[], scope: Scope): Value | undefined {
  if (name === 'regex' || name === 'regexall') {
    const [pattern, text] = args.map(toText);
    if (typeof pattern !== 'string' || typeof text !== 'string') return UNKNOWN;
    const found = findMatches(pattern, text, name === 'regex' ? 1 : MOST_SIZE, scope.module.evaluation.budget);
    return !isList(found) ? found : name === 'regex' ? found[0] : toList(found);
  }
  const work = Object.hasOwn(FUNCTIONS, name) ? FUNCTIONS[name] : undefined;
  if (!work || !takesCount(work, args.length)) return UNKNOWN;
  // A test for null does not go through the other value.
  if (!(/^[=!]=$/.test(name) && args.includes(null)) && !payFor(args, scope)) return UNKNOWN;
  const result = work(...args);
  return result === undefined || payFor([result], scope) ? result : UNKNOWN;
}

/** Each value of a list that is written out is worth a try. */
function tellListedValues(node: Node | undefined, [list, value]: readonly Value[], scope: Scope): void {
  const { onCondition } = scope.module.evaluation;
  if (!node || !onCondition || !isList(list) || !isKnown(value)) return;
  for (const item of list.slice(0, MOST_LISTED))
    if (isKnown(item)) onCondition({ node, scope, goal: equalTo(item) }, isSame(item, value));
}
