import type { Json } from '../support/json.js';
import type { Inputs } from './inputs.js';
import { traceOrigins } from './trace.js';
import { type BlockSite, type ModuleTree, sitesOf } from './tree.js';

const EMPTY = /^(false|0|null|""|"(false|0)"|\[\]|\{\})$/;

/**
 * Whether a scenario that plans nothing was meant to, as with `create = false`. That takes a value of the user's, or a
 * root's own code, in what a `count` or `for_each` reads. A value that we generated is nobody's intention.
 */
export function isSwitchedOff(tree: ModuleTree, inputs: Inputs, isRoot: boolean): boolean {
  const switches = tree.folders.flatMap((folder) => sitesOf(folder, 'resource')).map((site) => switchesOf(tree, site));
  if (isRoot && !switches.flat().some((name) => Object.hasOwn(inputs.generated, name))) return true;

  const isEmpty = (value: Json | undefined): boolean => EMPTY.test(JSON.stringify(value) ?? '');
  const isSetEmpty = (name: string): boolean => isEmpty(inputs.given[name]) || inputs.valuesOf(name).some(isEmpty);
  const isSet = (name: string): boolean => Object.hasOwn(inputs.given, name) || inputs.valuesOf(name).length > 0;
  // With `create = true` beside a list that is empty by default, it is the default that switches the block off.
  return switches.some((names) => names.some(isSetEmpty) || (names.length > 0 && names.every(isSet)));
}

/** The scenario's variables that decide whether a block has an instance. */
function switchesOf(tree: ModuleTree, site: BlockSite): string[] {
  return traceOrigins(tree, site, [], true).flatMap((origin) => (origin.kind === 'variable' ? origin.name : []));
}
