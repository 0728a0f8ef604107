import type { ScenarioView } from '../../execution/job.js';
import { constantOf } from '../../hcl/query.js';
import { providerSourcesOf } from '../../module/requirements.js';
import type { ModuleFolder } from '../../module/tree.js';
import { type Variable, variablesOf } from '../../module/variables.js';
import { isSameJson, type Json, type JsonObject } from '../../support/json.js';
import type { ValueStyle } from '../slot.js';
import { Budget } from './budget.js';
import { editValue } from './edit.js';
import type { ModuleScope } from './scope.js';
import { listSites, type Site } from './sites.js';
import { UNKNOWN, type Value } from './value.js';
import type { Edit } from './work-back.js';

/** A module whose inputs are explored: what stays the same for every set. */
export class Subject {
  readonly root: ModuleFolder;
  readonly sites: readonly Site[];
  /** The variables that a set may change. */
  readonly free: ReadonlyMap<string, Variable>;
  readonly style: ValueStyle;
  /** The user's own values, and the first that we generated. */
  readonly #given: Readonly<Record<string, Value>>;
  readonly #budget = new Budget();

  constructor({ tree, inputs }: ScenarioView, seed: number, fixed: readonly string[] = []) {
    const variables = variablesOf(tree.root);
    const free = variables.filter(({ name }) => inputs.unset.includes(name) && !fixed.includes(name));
    const givenValue = ({ name, fallback }: Variable): Value | undefined => {
      if (inputs.unset.includes(name)) return fallback ? undefined : inputs.firstGenerated[name];
      // A secret of the user's must not find its way into another variable.
      const isOpen = Object.hasOwn(inputs.given, name) && !inputs.sensitiveVariables.includes(name);
      return isOpen ? inputs.given[name] : UNKNOWN;
    };
    this.root = tree.root;
    this.sites = listSites(tree, free);
    this.free = new Map(free.map((variable) => [variable.name, variable]));
    this.style = { owner: 'var', providers: providerSourcesOf(tree).map(({ type }) => type), seed };
    this.#given = Object.fromEntries(
      variables.map((variable) => [variable.name, givenValue(variable)]).filter(([, value]) => value !== undefined),
    );
  }

  scopeWith(vars: JsonObject): ModuleScope {
    const evaluation = { inputs: { ...this.#given, ...vars }, budget: this.#budget, reads: new Set<string>() };
    return { evaluation, folder: this.root, known: new Map(), children: new Map() };
  }

  /** The value that a free variable has in a set, be that its default. */
  valueIn(vars: JsonObject, name: string): Json {
    if (Object.hasOwn(vars, name)) return vars[name] ?? null;
    const fallback = this.free.get(name)?.fallback;
    return (fallback ? constantOf(fallback) : (this.#given[name] as Json | undefined)) ?? null;
  }

  /** The variable's value after an edit. Undefined where we may not make it, or where it changes nothing. */
  edit(vars: JsonObject, { variable: name, path, goal }: Edit): Json | undefined {
    const type = this.free.get(name)?.type;
    const value = this.valueIn(vars, name);
    const edited = type && editValue({ name, type, value }, path, goal, this.style);
    return isSameJson(edited, value) ? undefined : edited;
  }
}
