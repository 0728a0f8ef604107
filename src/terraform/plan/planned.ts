export const UNKNOWN = Symbol('unknown');

export type Planned = null | boolean | number | string | typeof UNKNOWN | Planned[] | Map<string, Planned>;

/** A key or an index for each level. Null stands for a step that cannot be followed, such as one into a set. */
export type Path = readonly (string | number | null)[];

export interface PlannedItem {
  /** A resource's address, or an output's name. */
  readonly name: string;
  readonly value: Planned;
  readonly sensitivePaths: readonly Path[];
}

export interface PlannedResource extends PlannedItem {
  readonly action: string;
  readonly before?: Planned | undefined;
  /** What forces its replacement, where the plan says so: `name`, or `root_block_device.encrypted` for a nested attribute. */
  readonly forcing?: readonly string[];
  /** Its address before a move. */
  readonly from?: string | undefined;
}

/** What a plan file holds, before anything is masked. */
export interface Plan {
  readonly resources: readonly PlannedResource[];
  readonly outputs: readonly PlannedItem[];
  readonly legacy: boolean;
}

export function holdsUnknown(value: Planned): boolean {
  if (value instanceof Map || Array.isArray(value)) return [...value.values()].some(holdsUnknown);
  return value === UNKNOWN;
}

/** The same text for the same value on every release: keys in order, no nulls, and scalars as 0.11 has them. */
export function canonicalText(value: Planned): string {
  if (Array.isArray(value)) return `[${value.map(canonicalText)}]`;
  if (!(value instanceof Map)) return value === null ? 'null' : JSON.stringify(String(value));
  const entries = [...value].filter(([, item]) => item !== null);
  return `{${entries.map(([key, item]) => `${JSON.stringify(key)}:${canonicalText(item)}`).sort()}}`;
}

/** Terraform's own order for numbers and strings, and a fixed one for the rest. */
export function compareElements(a: Planned, b: Planned): number {
  if (typeof a === 'number' && typeof b === 'number') return a - b;
  const bytesOf = (value: Planned): Buffer => Buffer.from(typeof value === 'string' ? value : canonicalText(value));
  return Buffer.compare(bytesOf(a), bytesOf(b));
}

/** An unknown element could take any place in a set, so it leaves every place unknown. */
export function orderSet(elements: Planned[]): Planned {
  return elements.length > 1 && holdsUnknown(elements) ? UNKNOWN : elements.toSorted(compareElements);
}
