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
