import { allAttributes } from '../hcl/query.js';
import type { Attribute } from '../hcl/syntax.js';
import type { PlanSnapshot } from '../model/plan.js';
import { locateAddress } from '../module/locate.js';
import { traceOrigins } from '../module/trace.js';
import type { BlockSite, ModuleTree } from '../module/tree.js';
import { isVolatileType } from '../providers/profiles/utility.js';
import { mapValues, remember } from '../support/collections.js';
import { withoutKeys } from '../terraform/address.js';
import type { ScenarioView } from './job.js';

/** Calls that give another value in each cell: the time, random values, and the path of the working copy. */
const VOLATILE = /\b(?:(?:plan)?timestamp|uuid|bcrypt)\(|(?<!basename\()\b(?:abspath\(|path\.cwd\b)/;

/** Without indexes: the module path and the object, then its argument. */
const ADDRESS = /^((?:module\.[^.]+\.)*[^.]+\.[^.]+)(?:\.([^.]+))?/;

/** The cells of a scenario share its traces. */
const BLANK = new WeakMap<ModuleTree, Map<string, boolean>>();

/**
 * Whether some arguments depend on a value that differs between any two cells. After an apply, random and time
 * resources count too.
 */
export function isVolatile(tree: ModuleTree, site: BlockSite, from: readonly Attribute[], isApplied: boolean): boolean {
  return traceOrigins(tree, site, from, false, () => isApplied).some((origin) =>
    origin.kind === 'expression'
      ? VOLATILE.test(origin.text)
      : isApplied && origin.kind === 'attribute' && isVolatileObject(origin.site, origin.path),
  );
}

/** Terraform's own `terraform_data` gets a random id. */
function isVolatileObject(
  {
    block: {
      type,
      labels: [name = ''],
    },
  }: BlockSite,
  [attribute = 'id']: readonly string[],
): boolean {
  return type === 'resource' && ((name === 'terraform_data' && attribute === 'id') || isVolatileType(name));
}

/** Marks the values that differ in every cell as unknown, so that plans are not compared on them. */
export function blankVolatileValues(
  plan: PlanSnapshot | null,
  { tree, files }: ScenarioView,
  isApplied = false,
): PlanSnapshot | null {
  if (!plan || (!isApplied && !files.some(({ text }) => VOLATILE.test(text)))) return plan;
  const known = remember(BLANK, tree, () => new Map());
  const isBlank = (address: string): boolean => {
    const [whole = '', object = '', argument] = ADDRESS.exec(withoutKeys(address)) ?? [];
    return remember(known, `${object.startsWith('output.') ? object : whole} ${isApplied}`, () => {
      const site = locateAddress(tree, object)?.site;
      if (!site) return false;
      const { type, attributes, blocks } = site.block;
      const nested = blocks.filter((block) => (block.labels[0] ?? block.type) === argument).flatMap(allAttributes);
      const from = attributes.filter(({ name }) => name === (type === 'output' ? 'value' : argument));
      return isVolatile(tree, site, [...from, ...nested], isApplied);
    });
  };
  // An apply changes only the outputs.
  const isDue = (address: string): boolean => !isApplied || address.startsWith('output.');
  return {
    ...plan,
    values: mapValues(plan.values, (leaf, address) => (isDue(address) && isBlank(address) ? { unknown: true } : leaf)),
  };
}
