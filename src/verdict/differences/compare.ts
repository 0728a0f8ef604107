import type { PlanSnapshot, PlanValue } from '../../model/plan.js';
import type { Difference } from '../../model/report.js';
import { groupBy, remember } from '../../support/collections.js';
import type { Json } from '../../support/json.js';
import { ancestorsOf } from './address.js';
import { alignLegacy, matchesLegacy, occursAtOtherIndex } from './legacy.js';

export interface CellPlan {
  readonly id: string;
  readonly plan: PlanSnapshot;
}

type Sides = Difference['values'];

/** What one plan says of an address. Undefined is an absence. */
interface Statement extends CellPlan {
  readonly value: Json | undefined;
}

/** The addresses at which plans disagree. Secrets are compared by their hashes and are not yet masked. */
export function comparePlans(given: readonly CellPlan[]): Map<string, Sides> {
  const snapshots = given.map(({ plan }) => plan);
  const plans = given.map(({ id, plan }) => ({ id, plan: plan.legacy ? alignLegacy(plan, snapshots) : plan }));
  const found = new Map<string, Sides>();
  const resources = new Set(plans.flatMap(({ plan }) => Object.keys(plan.resources)));
  for (const address of resources) {
    const sides = sidesOf(plans.map((cell) => ({ ...cell, value: cell.plan.resources[address] })));
    if (sides.length > 1) found.set(address, sides);
  }
  const addresses = new Set<string>();
  for (const { plan } of plans) for (const address in plan.values) addresses.add(address);
  for (const address of addresses) {
    const first = plans[0]?.plan.values[address];
    if (plans.every(({ plan }) => isSameLeaf(plan.values[address], first))) continue;
    const sides = compareLeaves(address, plans, resources);
    if (sides.length > 1) found.set(address, sides);
  }
  return found;
}

function isSameLeaf(a: PlanValue | undefined, b: PlanValue | undefined): boolean {
  if (!a || !b) return false;
  if ('value' in a && 'value' in b && a.value === b.value) return true;
  return JSON.stringify(a) === JSON.stringify(b);
}

function compareLeaves(address: string, plans: readonly CellPlan[], resources: ReadonlySet<string>): Sides {
  const ancestors = ancestorsOf(address);
  const resource = ancestors.findLast((ancestor) => resources.has(ancestor));
  const plain: Statement[] = [];
  const secret: Statement[] = [];
  for (const cell of plans) {
    const { values, legacy } = cell.plan;
    const leaf = values[address];
    // A missing resource is reported once, and not again for each of its attributes.
    if (resource !== undefined && !(resource in cell.plan.resources)) continue;
    if (ancestors.some((ancestor) => isOpaque(values[ancestor]))) continue;
    if (!leaf) {
      if (!legacy && !containersOf(cell.plan).has(address)) plain.push({ ...cell, value: undefined });
    } else if ('value' in leaf) plain.push({ ...cell, value: leaf.value });
    else if ('sensitive' in leaf && !legacy) secret.push({ ...cell, value: leaf.sensitive });
  }
  const sides = comparePlain(plain, address, resource);
  // A hash cannot be compared with a value that another release leaves unmarked.
  return sides.length > 1 ? sides : sidesOf(secret);
}

function comparePlain(statements: readonly Statement[], address: string, resource: string | undefined): Sides {
  const isBlank = (value: Json | undefined): boolean =>
    value === undefined ||
    value === null ||
    // Releases differ in whether a resource's unset block is empty or null.
    (resource !== undefined && typeof value === 'object' && Object.keys(value).length === 0);
  const modern = statements.filter(({ plan }) => !plan.legacy);
  const held = modern.filter(({ value }) => !isBlank(value));
  const blank = modern.find(({ value }) => isBlank(value));
  const aligned = statements.flatMap((statement): Statement[] => {
    const { value, plan } = statement;
    if (!plan.legacy) {
      // 0.11 also holds defaults and counts that later plans leave out, so only a later plan can show an absence.
      if (isBlank(value)) return held.length > 0 ? [{ ...statement, value: blank?.value }] : [];
      return [statement];
    }
    if (value === undefined || isBlank(value)) return [];
    const twin = held.find((other) => matchesLegacy(value, other.value ?? null));
    if (twin) return [{ ...statement, value: twin.value }];
    const moved = resource && held.some((other) => occursAtOtherIndex(value, address, resource, other.plan));
    return moved ? [] : [statement];
  });
  return sidesOf(aligned);
}

function sidesOf(statements: readonly Statement[]): Sides {
  return [...groupBy(statements, ({ value }) => JSON.stringify(value)).values()].map((alike) => {
    const cells = alike.map(({ id }) => id);
    const value = alike[0]?.value;
    return value === undefined ? { cells, value: null, absent: true } : { cells, value };
  });
}

function isOpaque(leaf: PlanValue | undefined): boolean {
  return leaf !== undefined && !('value' in leaf);
}

const containers = new WeakMap<PlanSnapshot, Set<string>>();

/** The addresses that have leaves beneath them. A difference there shows at those leaves. */
function containersOf(plan: PlanSnapshot): Set<string> {
  return remember(containers, plan, () => new Set(Object.keys(plan.values).flatMap(ancestorsOf)));
}
