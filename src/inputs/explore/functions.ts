import {
  entriesOf,
  type Fields,
  isFields,
  isFilled,
  isKnown,
  isList,
  isSame,
  toBool,
  toSet,
  UNKNOWN,
  type Value,
  withoutRepeats,
} from './value.js';

/** Gives undefined where Terraform would give an error, and `UNKNOWN` where we cannot tell. */
type Implementation = (...args: Value[]) => Value | undefined;

const LONGEST_LIST = 256;
const LONGEST_MATCHED = 200;

const same = (value: Value): Value => value;

const ofNumbers =
  (work: (...numbers: number[]) => Value): Implementation =>
  (...args) =>
    args.every((arg) => typeof arg !== 'object' && !Number.isNaN(Number(arg))) ? work(...args.map(Number)) : UNKNOWN;

const ofTexts =
  (work: (...texts: string[]) => Value | undefined): Implementation =>
  (...args) =>
    args.every((arg) => typeof arg !== 'object') ? work(...args.map(String)) : UNKNOWN;

const ofLists =
  (work: (...lists: (readonly Value[])[]) => Value | undefined): Implementation =>
  (...args) =>
    args.every(isList) ? work(...args) : UNKNOWN;

const ifKnown = (args: readonly Value[], result: () => Value): Value => (args.every(isKnown) ? result() : UNKNOWN);

/** One element decides the result, whatever the others are. */
const decidedBy = (deciding: boolean): Implementation =>
  ofLists((list) => (list.some((item) => toBool(item) === deciding) ? deciding : ifKnown(list, () => !deciding)));

function flatten(list: readonly Value[]): Value {
  const items = (list as unknown[]).flat(Number.POSITIVE_INFINITY) as Value[];
  return items.includes(UNKNOWN) ? UNKNOWN : items;
}

/** Null for a pattern that only Go reads, or a text on which JavaScript's engine might take very long. */
function findMatches(pattern: string, text: string): string[] | null {
  const isRisky = text.length > LONGEST_MATCHED || (text.length > 24 && /[+*}]\??\)[+*{]/.test(pattern));
  if (isRisky || /\[:|\\[pAz]/.test(pattern)) return null;
  try {
    return text.match(new RegExp(pattern.replace(/^\(\?i\)/, ''), pattern.startsWith('(?i)') ? 'gi' : 'g')) ?? [];
  } catch {
    return null;
  }
}

/** The operators and functions that commonly decide a `count`, a `for_each` or a validation. No argument is unknown. */
export const FUNCTIONS: Readonly<Record<string, Implementation>> = {
  '==': (a, b) => (a === null || b === null ? a === b : ifKnown([a, b], () => isSame(a, b))),
  '!=': (a, b) => (a === null || b === null ? a !== b : ifKnown([a, b], () => !isSame(a, b))),
  '<': ofNumbers((a, b) => a < b),
  '<=': ofNumbers((a, b) => a <= b),
  '>': ofNumbers((a, b) => a > b),
  '>=': ofNumbers((a, b) => a >= b),
  '+': ofNumbers((a, b) => a + b),
  '-': ofNumbers((a, b) => a - b),
  '*': ofNumbers((a, b) => a * b),
  '/': ofNumbers((a, b) => (b === 0 ? UNKNOWN : a / b)),
  '%': ofNumbers((a, b) => (b === 0 ? UNKNOWN : a % b)),
  '[*]': (value) => (isList(value) ? [...value] : value === null ? [] : [value]),
  abs: ofNumbers(Math.abs),
  ceil: ofNumbers(Math.ceil),
  floor: ofNumbers(Math.floor),
  max: ofNumbers(Math.max),
  min: ofNumbers(Math.min),
  signum: ofNumbers(Math.sign),
  sum: ofLists((list) => ifKnown(list, () => list.reduce((sum: number, item) => sum + Number(item), 0))),
  range: ofNumbers((...bounds) => {
    const [from = 0, to = 0] = bounds.length === 1 ? [0, ...bounds] : bounds;
    const isPlain = bounds.length < 3 && to >= from && to - from <= LONGEST_LIST;
    return isPlain ? Array.from({ length: to - from }, (_, index) => from + index) : UNKNOWN;
  }),

  lower: ofTexts((text) => text.toLowerCase()),
  upper: ofTexts((text) => text.toUpperCase()),
  trimspace: ofTexts((text) => text.trim()),
  startswith: ofTexts((text, start) => text.startsWith(start)),
  endswith: ofTexts((text, end) => text.endsWith(end)),
  strcontains: ofTexts((text, part) => text.includes(part)),
  split: ofTexts((separator, text) => text.split(separator)),
  replace: ofTexts((text, old, now) => (old.startsWith('/') ? UNKNOWN : text.replaceAll(old, () => now))),
  regexall: ofTexts((pattern, text) => findMatches(pattern, text)?.map(() => UNKNOWN) ?? UNKNOWN),
  regex: ofTexts((pattern, text) => {
    const found = findMatches(pattern, text);
    return found === null
      ? UNKNOWN
      : found[0] !== undefined && pattern.includes('(')
        ? found.map(() => UNKNOWN)
        : found[0];
  }),
  join: (separator, list) => (isList(list) ? ifKnown(list, () => list.join(String(separator))) : UNKNOWN),

  length: (value) =>
    typeof value === 'string' ? value.length : typeof value === 'object' ? entriesOf(value).length : undefined,
  contains: (list, item) =>
    isList(list) ? list.some((some) => isSame(some, item)) || ifKnown([list, item], () => false) : UNKNOWN,
  alltrue: decidedBy(false),
  anytrue: decidedBy(true),
  keys: (map) => (isFields(map) ? entriesOf(map).map(([key]) => key) : undefined),
  values: (map) => (isFields(map) ? entriesOf(map).map(([, value]) => value) : undefined),
  merge: (...maps) =>
    maps.every((map) => map === null || isFields(map)) ? (Object.assign({}, ...maps) as Fields) : UNKNOWN,
  zipmap: ofLists((keys, values) =>
    ifKnown(keys, () => Object.fromEntries(keys.map((key, index) => [String(key), values[index] ?? null]))),
  ),
  concat: ofLists((...lists) => lists.flat()),
  flatten: ofLists(flatten),
  compact: ofLists((list) => list.filter((item) => item !== '' && item !== null)),
  distinct: ofLists(withoutRepeats),
  sort: ofLists((list) => ifKnown(list, () => list.toSorted())),
  slice: (list, from, to) => (isList(list) ? list.slice(Number(from), Number(to)) : UNKNOWN),
  element: (list, index) => (isList(list) ? list[Number(index) % list.length] : UNKNOWN),
  one: ofLists((list) => (list.length > 1 ? undefined : (list[0] ?? null))),
  setunion: ofLists((...lists) => toSet(lists.flat())),
  setsubtract: ofLists((a, b) =>
    ifKnown([a, b], () => toSet(a.filter((item) => !b.some((some) => isSame(some, item))))),
  ),
  setintersection: ofLists((first, ...others) =>
    ifKnown([first, ...others], () =>
      toSet(first.filter((item) => others.every((list) => list.some((some) => isSame(some, item))))),
    ),
  ),
  setproduct: ofLists((...lists) =>
    lists.reduce<Value[][]>(
      (rows, list) => rows.flatMap((row) => list.map((item): Value[] => [...row, item])).slice(0, LONGEST_LIST),
      [[]],
    ),
  ),
  coalesce: (...args) => args.find((arg) => arg !== null && arg !== ''),
  coalescelist: (...lists) => lists.find(isFilled),

  toset: (list) => (isList(list) ? toSet(list) : list),
  tolist: (list) => (isList(list) ? [...list] : list),
  tomap: same,
  tostring: (value) => (typeof value === 'object' ? value : String(value)),
  tonumber: (value) => (value === null ? null : Number.isNaN(Number(value)) ? undefined : Number(value)),
  tobool: (value) => (value === null ? null : toBool(value)),
  sensitive: same,
  nonsensitive: same,
  list: (...items) => items,
};

/** Every other function gives an error for a null argument. */
export const TAKES_NULL =
  /^([=!]=|\[\*\]|merge|coalesce(list)?|to[a-z]+|(non|is)?sensitive|ephemeralasnull|list|map|(json|yaml)encode|provider::.*)$/;
