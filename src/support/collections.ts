export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) remember(groups, keyOf(item), () => []).push(item);
  return groups;
}

/** The first item for each key, in order. */
export function uniqueBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => unknown): Item[] {
  const first = new Map<unknown, Item>();
  for (const item of items) remember(first, keyOf(item), () => item);
  return [...first.values()];
}

interface Memory<Key, Value> {
  has(key: Key): boolean;
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

/** The value stored under a key of a Map or WeakMap, made on first use. */
export function remember<Key, Value>(memory: Memory<Key, Value>, key: Key, make: () => NoInfer<Value>): Value {
  if (!memory.has(key)) memory.set(key, make());
  return memory.get(key) as Value;
}

export function mapValues<From, To>(
  record: Readonly<Record<string, From>> | null | undefined,
  convert: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record ?? {}).map(([key, value]) => [key, convert(value, key)]));
}

/** Unlike `localeCompare`, the same on every machine. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** The items that every list has, in the order of the first. None where there is no list. */
export function commonItems<Item>([first = [], ...others]: readonly (readonly Item[])[]): Item[] {
  return first.filter((item) => others.every((list) => list.includes(item)));
}
