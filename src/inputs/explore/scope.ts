import type { Node } from '../../hcl/expression.js';
import type { ModuleCall, ModuleFolder } from '../../module/tree.js';
import type { Budget } from './budget.js';
import type { Goal, Path, Value } from './value.js';

/** One evaluation of a module tree, with one set of inputs. */
export interface Evaluation {
  /** The root's variables that have a value. The others have their defaults. */
  readonly inputs: Readonly<Record<string, Value>>;
  /** Shared by all evaluations of the tree. */
  readonly budget: Budget;
  /** Collects the root's variables that are read. */
  reads: Set<string>;
  /** Told of each condition that is evaluated, and of each list that a value is looked up in. */
  onCondition?: ((need: Need, isMet: boolean) => void) | undefined;
}

/** One instance of a module. */
export interface ModuleScope {
  readonly evaluation: Evaluation;
  readonly folder: ModuleFolder;
  readonly caller?: { readonly call: ModuleCall; readonly scope: Scope };
  /** Its variables, locals and blocks as far as they were evaluated, each with the root's variables that it reads. */
  readonly known: Map<string, { readonly value: Value; readonly reads: ReadonlySet<string> }>;
  readonly children: Map<ModuleCall, ModuleScope>;
}

/** A name that a loop, a `for_each` or a `count` gives a value. */
export interface Binding {
  readonly value: Value;
  /** The collection that it is an element of. A pair has the element as its `value`. */
  readonly from?: { readonly node: Node; readonly scope: Scope; readonly path: Path; readonly isPair: boolean };
}

/** Where an expression is evaluated. */
export interface Scope {
  readonly module: ModuleScope;
  readonly names: ReadonlyMap<string, Binding>;
  /** The number of loops and repeated blocks around it. */
  readonly depth: number;
}

/** That an expression, or a part of its value, should meet a goal. */
export interface Need {
  readonly node: Node;
  readonly scope: Scope;
  readonly goal: Goal;
  readonly path?: Path;
}

/** An error that Terraform would give, with what would mend it. It is no `Error`, since `try` catches thousands. */
export class Failure {
  readonly need: Need;

  constructor(need: Need) {
    this.need = need;
  }
}

const NO_NAMES: Scope['names'] = new Map();

export function topOf(module: ModuleScope): Scope {
  return { module, names: NO_NAMES, depth: 0 };
}

export function withNames({ module, names, depth }: Scope, more: readonly (readonly [string, Binding])[]): Scope {
  return { module, names: new Map([...names, ...more]), depth: depth + 1 };
}
