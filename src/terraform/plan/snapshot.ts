import type { PlanSnapshot, PlanValue } from '../../model/plan.js';
import { SHORTEST_SECRET } from '../../support/secrets.js';
import { createPlanMasker, fingerprint, type Masker, type Masking } from './masking.js';
import { canonicalText, holdsUnknown, type Path, type Plan, type Planned, UNKNOWN } from './planned.js';

type Leaf = [address: string, value: PlanValue];

const WHOLE: readonly Path[] = [[]];

export function takeSnapshot(plan: Plan, masking: Masking): PlanSnapshot {
  const masker = createPlanMasker(masking);
  const resources: [string, string][] = [];
  const leaves: Leaf[] = [];
  /** The sensitive texts of the current resource. A provider may repeat one with no mark, as in `tags_all`. */
  let marked = new Set<Planned>();

  const visit = (address: string, value: Planned, marks: readonly Path[], keepNulls: boolean): void => {
    if (value === UNKNOWN) leaves.push([address, { unknown: true }]);
    else if (value === null) leaves.push([address, { value }]);
    else if (marked.has(value) || isSensitive(value, marks, masker)) leaves.push([address, hide(value)]);
    else if (typeof value !== 'object') leaves.push([address, { value }]);
    else if (!visitChildren(address, value, marks, keepNulls)) {
      leaves.push([address, { value: Array.isArray(value) ? [] : {} }]);
    }
  };

  /** Returns whether there were any. */
  const visitChildren = (
    address: string,
    parent: Planned[] | Map<string, Planned>,
    marks: readonly Path[],
    keepNulls: boolean,
  ): boolean => {
    const before = leaves.length;
    for (const [key, child] of parent.entries()) {
      if (child === null && !keepNulls && typeof key === 'string') continue;
      const named = typeof key === 'string' && masker.isSensitiveName(key);
      const inner = marks.filter((path) => path.length === 0 || String(path[0]) === String(key));
      const step = spellStep(typeof key === 'string' ? masker.maskKey(key) : key);
      visit(address + step, child, named ? WHOLE : inner.map((path) => path.slice(1)), keepNulls);
    }
    return leaves.length > before;
  };

  for (const { name, action, value, sensitivePaths } of plan.resources) {
    const address = masker.maskAddress(name);
    resources.push([address, action]);
    const attributes = replacePaths(value, masker);
    const marks = [...sensitivePaths, ...(masking.secretPathsOf?.(name) ?? [])];
    marked = new Set(marks.flatMap((path) => textsAt(attributes, path)));
    if (attributes instanceof Map) visitChildren(address, attributes, marks, false);
  }
  marked = new Set();
  for (const { name, value, sensitivePaths } of plan.outputs) {
    const marks = [...sensitivePaths, ...(masking.secretPathsOf?.(`output.${name}`) ?? [])];
    visit(`output.${name}`, replacePaths(value, masker), masker.isSensitiveName(name) ? WHOLE : marks, true);
  }
  return { resources: sortedRecord(resources), values: sortedRecord(leaves), legacy: plan.legacy };
}

function replacePaths(value: Planned, masker: Masker): Planned {
  if (typeof value === 'string') return masker.replacePaths(value);
  if (Array.isArray(value)) return value.map((item) => replacePaths(item, masker));
  if (!(value instanceof Map)) return value;
  return new Map([...value].map(([key, item]) => [masker.replacePaths(key), replacePaths(item, masker)]));
}

function textsAt(value: Planned | undefined, [step = null, ...rest]: Path): string[] {
  if (typeof value === 'string') return value.length >= SHORTEST_SECRET ? [value] : [];
  if (!(value instanceof Map || Array.isArray(value))) return [];
  const children = [...value.entries()].filter(([key]) => step === null || String(key) === String(step));
  return children.flatMap(([, child]) => textsAt(child, rest));
}

/** A mark that cannot be followed any further covers all of the value that it got to. */
function isSensitive(value: Exclude<Planned, null | typeof UNKNOWN>, marks: readonly Path[], masker: Masker): boolean {
  if (typeof value !== 'object') return marks.length > 0 || masker.holdsSecret(String(value));
  return marks.some(([step]) => {
    if (step === undefined || step === null) return true;
    return Array.isArray(value) ? typeof step !== 'number' || step >= value.length : !value.has(String(step));
  });
}

/** A sensitive collection is one leaf, as its keys and its length are part of the secret. */
function hide(value: Planned): PlanValue {
  return holdsUnknown(value) ? { unknown: true } : { sensitive: fingerprint(canonicalText(value)) };
}

function spellStep(key: string | number): string {
  return typeof key === 'string' && /^[A-Za-z_][\w-]*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}

/** A plan lists its changes in the order in which they happened to finish. */
function sortedRecord<Value>(entries: [string, Value][]): Record<string, Value> {
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}
