import { isMap, isNode, isScalar, isSeq, type Node, type Pair } from 'yaml';

export type KeyPath = readonly PropertyKey[];

/** `file:line` of a value, by its keys within this part of the file. */
export type Locate = (...keys: PropertyKey[]) => string;

export function isMerge({ key }: Pair): boolean {
  return isScalar(key) && key.type === 'PLAIN' && key.value === '<<';
}

export function mergeSources({ value }: Pair): unknown[] {
  return isSeq(value) ? value.items : [value];
}

/** Where a value was written. A step that the file does not have is skipped, since one value may stand for a list. */
export function placeOf(root: Node | null, path: KeyPath): Node | null {
  const last = path.reduce((at, step) => entryOf(at.value, step) ?? at, { key: root, value: root } as Entry);
  return isNode(last.key) ? last.key : null;
}

type Entry = Pick<Pair, 'key' | 'value'>;

function entryOf(node: unknown, step: PropertyKey): Entry | undefined {
  const item = isSeq(node) && typeof step === 'number' && node.items[step];
  if (!isMap(node)) return item ? { key: item, value: item } : undefined;
  const own = node.items.find((pair) => !isMerge(pair) && isScalar(pair.key) && pair.key.value === step);
  const sources = node.items.filter(isMerge).flatMap(mergeSources);
  return own ?? sources.map((source) => entryOf(source, step)).find(Boolean);
}
