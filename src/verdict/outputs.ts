import type { PlanSnapshot } from '../model/plan.js';
import type { Json } from '../support/json.js';
import { MASK } from '../support/secrets.js';

export interface OutputValue {
  /** Equal for equal values, secrets included. */
  readonly key: string;
  /** A collection is shown as its leaves, by address. */
  readonly shown: Json;
  readonly known: boolean;
}

/** Undefined when the plan has no such output. */
export function outputOf(plan: PlanSnapshot, name: string): OutputValue | undefined {
  const prefix = `output.${name}`;
  const leaves = Object.entries(plan.values)
    .filter(([address]) => address.startsWith(prefix) && /^($|[.[])/.test(address.slice(prefix.length)))
    .sort(([a], [b]) => (a < b ? -1 : 1));
  if (leaves.length === 0) return undefined;
  const shown = leaves.map(
    ([address, leaf]) =>
      [
        address.slice(prefix.length),
        'value' in leaf ? leaf.value : 'unknown' in leaf ? '(known after apply)' : MASK,
      ] as const,
  );
  return {
    key: JSON.stringify(leaves),
    shown: shown[0]?.[0] === '' ? shown[0][1] : Object.fromEntries(shown),
    known: leaves.some(([, leaf]) => !('unknown' in leaf)),
  };
}
