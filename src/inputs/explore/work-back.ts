import type { Loop, Node } from '../../hcl/expression.js';
import { matching } from '../matching.js';
import { findDeclared, gateOf } from './declarations.js';
import { attempt, evaluate, evaluateCondition, findOutput, iterationsOf, passedTo, predict } from './evaluate.js';
import { FUNCTIONS } from './functions.js';
import { Failure, type Need, type Scope, topOf } from './scope.js';
import {
  ANY,
  EMPTY,
  entriesOf,
  equalTo,
  FILLED,
  type Goal,
  isKnown,
  isList,
  meets,
  type Path,
  PRESENT,
  partAt,
  toBool,
} from './value.js';

/** That a part of one of the root's variables should meet a goal. */
export interface Edit {
  readonly variable: string;
  readonly path: Path;
  readonly goal: Goal;
}

/** The expressions that are followed for one need. Locals can refer to each other in very many ways. */
const MOST_STEPS = 400;

/** The result has the same parts as an argument, at the same places. */
const KEEPS_PARTS = /^(try|coalesce(list)?|merge|to[a-z]+|(non)?sensitive|lower|upper|trimspace)$/;
/** The result has the elements of its arguments, at other places. */
const KEEPS_ELEMENTS = /^(concat|compact|distinct|sort|reverse|slice|values|setunion)$/;

const PICKS_PARTS = /^(try|coalesce|merge|lookup|one|element|to[a-z]+)$/;

/** A goal that no value meets. Working back from it gives the parts of the variables that flow into an expression. */
export const ANYTHING_ELSE: Goal = { is: 'other', value: null };

/**
 * Follows a need back through locals, loops and module calls to the root's variables. Each edit is one step that may
 * bring it nearer, the likeliest first. A condition with several parts takes several steps.
 */
export function* workBack(need: Need): Generator<Edit> {
  const pending = [need];
  for (let count = 0; count < MOST_STEPS; count++) {
    const next = pending.pop();
    if (!next) return;
    const { node, scope, goal, path = [] } = next;
    const value = partAt(predict(node, scope), path);
    if (goal !== ANYTHING_ELSE && meets(value, goal)) continue;
    const [, declared] = findDeclared(node, scope) ?? [];
    if (declared?.kind === 'variable' && !scope.module.caller) yield { variable: declared.name, path, goal };
    else pending.push(...needsOf(node, scope, goal, path).reverse());
  }
}

/** What the parts of an expression could do to meet a goal. */
function needsOf(node: Node, scope: Scope, goal: Goal, path: Path): Need[] {
  const [segment, ...rest] = path;
  switch (node.kind) {
    case 'name': {
      const { from } = scope.names.get(node.name) ?? {};
      if (!from || (from.isPair && segment !== 'value')) return [];
      return [{ ...from, goal, path: [...from.path, ...(from.isPair ? rest : path)] }];
    }
    case 'get':
      return needsOfGet(node, scope, goal, path);
    case 'conditional': {
      const isTrue = toBool(predict(node.test, scope)) ?? true;
      const [taken, other] = isTrue ? [node.ifTrue, node.ifFalse] : [node.ifFalse, node.ifTrue];
      const stay = { node: taken, scope, goal, path };
      if (goal === ANYTHING_ELSE) return [stay];
      const flip = { node: node.test, scope, goal: equalTo(!isTrue) };
      if (meets(partAt(predict(other, scope), path), goal)) return [flip, stay];
      return other.kind === 'literal' ? [stay] : [stay, flip];
    }
    case 'tuple':
      return node.items.flatMap((item, index) =>
        segment === ANY || segment === index ? { node: item, scope, goal, path: rest } : [],
      );
    case 'object':
      return node.entries.flatMap(([key, item]) =>
        segment === ANY || segment === predict(key, scope) ? { node: item, scope, goal, path: rest } : [],
      );
    case 'template':
      return goal.is === 'filled' || goal === ANYTHING_ELSE
        ? node.items.map((item) => ({ node: item, scope, goal }))
        : [];
    case 'for':
      return needsOfLoop(node, scope, goal, path);
    case 'call':
      if (goal === ANYTHING_ELSE && !PICKS_PARTS.test(node.name))
        return node.items.map((item) => ({ node: item, scope, goal }));
      return [...needsOfCondition(node, scope, goal), ...needsOfCall(node, scope, goal, path)];
    default:
      return [];
  }
}

function needsOfGet(node: Node & { kind: 'get' }, scope: Scope, goal: Goal, path: Path): Need[] {
  const [, declared] = findDeclared(node, scope) ?? [];
  if (declared?.kind === 'variable') {
    const passed = passedTo(declared.name, scope.module);
    return passed ? [{ ...passed, goal, path }] : [];
  }
  if (declared?.kind === 'local') return [{ node: declared.node, scope: topOf(scope.module), goal, path }];
  if (declared?.kind === 'block') {
    const gate = gateOf(declared.block);
    return gate ? [{ node: gate.node, scope: topOf(scope.module), goal: goal.is === 'empty' ? EMPTY : FILLED }] : [];
  }
  const output = findOutput(node, scope);
  if (output) return [{ node: output.declaration.node, scope: topOf(output.module), goal, path }];
  return needsOfLookup(node.of, node.key, scope, goal, path);
}

/** Either another key has a part that meets the goal, or the part at this key changes. */
function needsOfLookup(collection: Node, keyNode: Node, scope: Scope, goal: Goal, path: Path): Need[] {
  const key = predict(keyNode, scope);
  const others = entriesOf(keyNode.kind === 'literal' ? undefined : predict(collection, scope)).flatMap(
    ([own, part]) =>
      isKnown(own) && meets(partAt(part, path), goal) ? { node: keyNode, scope, goal: equalTo(own) } : [],
  );
  const segment = typeof key === 'string' || typeof key === 'number' ? key : ANY;
  return [...others, { node: collection, scope, goal, path: [segment, ...path] }];
}

function needsOfLoop(loop: Node & Loop, scope: Scope, goal: Goal, [segment, ...rest]: Path): Need[] {
  const { collection, filter, key, value, groups } = loop;
  const all = attempt(() => iterationsOf(loop, scope) ?? []);
  if (all instanceof Failure) return [{ node: collection, scope, goal: FILLED }, all.need];
  const kept = all.filter((own) => !filter || attempt(() => evaluateCondition(filter, own)) === true);
  const [first] = kept;
  const ofFilter = (own: Scope | undefined, wanted: boolean): Need[] =>
    filter && own ? [{ node: filter, scope: own, goal: equalTo(wanted) }] : [];
  if (segment === undefined && goal.is === 'empty')
    return [...ofFilter(first, false), { node: collection, scope, goal }];
  if (!first)
    return all.length === 0 ? [{ node: collection, scope, goal: FILLED }] : all.flatMap((own) => ofFilter(own, true));
  if (segment !== undefined) {
    const own = kept.find((some, index) => segment === (key ? predict(key, some) : index)) ?? first;
    return [{ node: value, scope: own, goal, path: rest.slice(groups ? 1 : 0) }];
  }
  const failure = attempt(() => evaluate(loop, scope));
  return failure instanceof Failure ? [failure.need] : [{ node: collection, scope, goal }];
}

/** For an operator or a function that gives true or false. */
function needsOfCondition({ name, items }: Node & { kind: 'call' }, scope: Scope, goal: Goal): Need[] {
  const [first, second = first] = items;
  const wanted = [true, false].find((outcome) => meets(outcome, goal));
  if (!first || !second || wanted === undefined) return [];
  const need = (node: Node, own: Goal, path: Path = []): Need => ({ node, scope, goal: own, path });
  const left = predict(first, scope);
  const right = predict(second, scope);
  switch (name) {
    case '!':
      return [need(first, equalTo(!wanted))];
    case '&&':
    case '||': {
      const operands = items.map((item) => need(item, equalTo(wanted)));
      // Where one is enough, the last is mostly the check itself, and the first a guard against null.
      if (wanted === (name === '||')) return operands.reverse();
      return meets(left, equalTo(wanted)) ? operands.slice(1) : operands.slice(0, 1);
    }
    case '==':
    case '!=': {
      const is = wanted === (name === '==') ? 'equal' : 'other';
      return [
        ...(isKnown(right) ? [need(first, { is, value: right })] : []),
        ...(isKnown(left) ? [need(second, { is, value: left })] : []),
      ];
    }
    case '<':
    case '<=':
    case '>':
    case '>=': {
      const near = (bound: unknown): number[] => (typeof bound === 'number' ? [bound, bound + 1, bound - 1] : []);
      const holds = (a: number, b: number): boolean => FUNCTIONS[name]?.(a, b) === wanted;
      return [
        ...near(right).flatMap((some) => (holds(some, Number(right)) ? need(first, equalTo(some)) : [])),
        ...near(left).flatMap((some) => (holds(Number(left), some) ? need(second, equalTo(some)) : [])),
      ];
    }
    case 'can':
      return [need(first, wanted ? PRESENT : equalTo(null))];
    case 'alltrue':
    case 'anytrue':
      return [...entriesOf(left).map((_, index) => index), ANY].map((at) =>
        need(first, equalTo(wanted), [at as number]),
      );
    case 'contains':
      if (!wanted) return isKnown(right) ? [need(second, { is: 'other', value: right }), need(first, EMPTY)] : [];
      return [
        ...entriesOf(left).flatMap(([, item]) => (isKnown(item) ? need(second, equalTo(item)) : [])),
        ...(isKnown(right) ? [need(first, equalTo(right), [ANY])] : []),
      ];
    case 'startswith':
    case 'endswith':
    case 'strcontains': {
      const text = typeof left === 'string' && left !== '' ? left : 'mock';
      if (typeof right !== 'string') return [];
      return [need(first, equalTo(!wanted ? 'mock' : name === 'startswith' ? right + text : text + right))];
    }
    default:
      return [];
  }
}

/** For the other functions. */
function needsOfCall({ name, items, spreads }: Node & { kind: 'call' }, scope: Scope, goal: Goal, path: Path): Need[] {
  const [first, second] = items;
  if (!first || /^([!<>=&|]+|can|a(ll|ny)true|(str)?contains|(starts|ends)with)$/.test(name)) return [];
  const need = (node: Node, own: Goal, at: Path = []): Need => ({ node, scope, goal: own, path: at });
  // A fallback shows what shape an untyped value is meant to have.
  const withShape = (fallback: Node | undefined): Goal =>
    goal.is === 'filled' && fallback && path.length === 0 ? { ...goal, like: predict(fallback, scope) } : goal;
  const inElement: Path = path.length > 0 ? [ANY, ...path.slice(1)] : [];
  if (spreads) return items.flatMap((item) => [need(item, goal, [ANY, ...path]), need(item, FILLED)]);
  if (KEEPS_PARTS.test(name)) {
    const hasPart = (item: Node): boolean => partAt(predict(item, scope), path.slice(0, 1)) !== undefined;
    const ordered = name === 'merge' ? [...items.filter(hasPart).reverse(), ...items] : items;
    return [...new Set(ordered)].map((item) => need(item, withShape(items.at(-1)), path));
  }
  if (KEEPS_ELEMENTS.test(name)) return items.flatMap((item) => [need(item, goal, inElement), need(item, goal, [ANY])]);
  switch (name) {
    case 'length':
      return [need(first, goalOfLength(goal))];
    case 'lookup':
      return second
        ? [
            ...needsOfLookup(first, second, scope, withShape(items[2]), path),
            ...items.slice(2).map((item) => need(item, goal, path)),
          ]
        : [];
    case 'one':
    case 'element':
      return [need(first, goal, [ANY, ...path])];
    case 'keys':
      return [goal.is === 'equal' && path.length > 0 ? need(first, PRESENT, [String(goal.value)]) : need(first, goal)];
    case 'flatten':
      return [inElement, [ANY, ...inElement], [ANY, ANY, ...inElement]].map((at) => need(first, goal, at as Path));
    case '[*]':
      return [
        isList(predict(first, scope))
          ? need(first, goal, path)
          : need(first, path.length > 0 ? goal : PRESENT, path.slice(1)),
      ];
    case 'regex':
    case 'regexall': {
      const pattern = predict(first, scope);
      if (!second || typeof pattern !== 'string') return [];
      const isWanted = goal.is === 'filled' || goal.is === 'present' || goal.is === 'sized';
      return (isWanted ? matching(pattern) : ['mock']).map((text) => need(second, equalTo(text)));
    }
    default:
      // Most functions give something only where their arguments have something.
      return meets(null, goal) ? [] : items.map((item) => need(item, FILLED));
  }
}

function goalOfLength(goal: Goal): Goal {
  if (goal.is === 'other') return goal.value === 0 ? FILLED : EMPTY;
  if (goal.is !== 'equal' || typeof goal.value !== 'number') return goal;
  return goal.value <= 0 ? EMPTY : { is: 'sized', length: goal.value };
}
