import type { PlanSnapshot } from '../../model/plan.js';
import type { Json } from '../../support/json.js';
import { ancestorsOf } from './address.js';

/** Gives a 0.11 plan the addresses of later ones, in which a resource with `count = 1` has the index 0. */
export function alignLegacy(plan: PlanSnapshot, others: readonly PlanSnapshot[]): PlanSnapshot {
  const indexed = new Set(
    Object.keys(plan.resources).filter((resource) => others.some((other) => `${resource}[0]` in other.resources)),
  );
  const align = <Value>(entries: Readonly<Record<string, Value>>): Record<string, Value> =>
    Object.fromEntries(
      Object.entries(entries).map(([address, value]) => {
        const resource = [...ancestorsOf(address), address].find((candidate) => indexed.has(candidate));
        return [resource ? `${resource}[0]${address.slice(resource.length)}` : address, value];
      }),
    );
  return { resources: align(plan.resources), values: align(plan.values), legacy: true };
}

/** Whether 0.11, which keeps everything as a string, may have meant this value. */
export function matchesLegacy(legacy: Json, value: Json): boolean {
  if (typeof legacy !== 'string' || typeof value === 'string') return JSON.stringify(legacy) === JSON.stringify(value);
  if (typeof value === 'boolean') return legacy === String(value) || legacy === String(Number(value));
  return typeof value === 'number' ? legacy.trim() !== '' && Number(legacy) === value : legacy === '';
}

/** 0.11 orders a set by hash, so a value that sits at another index of the same collection is no difference. */
export function occursAtOtherIndex(legacy: Json, address: string, resource: string, plan: PlanSnapshot): boolean {
  const shapeOf = (leaf: string): string => leaf.slice(resource.length).replace(/\[\d+\]/g, '[]');
  const shape = shapeOf(address);
  if (!shape.includes('[]')) return false;
  return Object.entries(plan.values).some(
    ([other, leaf]) =>
      other.startsWith(`${resource}.`) &&
      shapeOf(other) === shape &&
      (!('value' in leaf) || matchesLegacy(legacy, leaf.value)),
  );
}
