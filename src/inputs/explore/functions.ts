import { compareText } from '../../support/collections.js';
import { CHARACTERS_OF_SIZE_ONE, MOST_SIZE } from './budget.js';
import {
  entriesOf,
  type Fields,
  isFields,
  isFilled,
  isKnown,
  isList,
  isSame,
  keyOf,
  kindOf,
  partAt,
  toBool,
  toList,
  toMap,
  toNumber,
  toSet,
  toText,
  UNKNOWN,
  unify,
  type Value,
  withoutRepeats,
} from './value.js';

/**
 * Gives undefined where Terraform would give an error, and `UNKNOWN` where we cannot tell. One with named parameters is
 * only called with that many arguments.
 */
type Implementation = (...args: Value[]) => Value | undefined;

const LONGEST_LIST = 256;
const LONGEST_TEXT = MOST_SIZE * CHARACTERS_OF_SIZE_ONE;

/** Makes the functions whose arguments are all converted in one way. */
function taking<Argument>(convert: (value: Value) => Argument | typeof UNKNOWN) {
  return (work: (...args: Argument[]) => Value | undefined): Implementation =>
    (...args) => {
      const converted = args.map(convert);
      return converted.includes(UNKNOWN) || !takesCount(work, args.length)
        ? UNKNOWN
        : work(...(converted as Argument[]));
    };
}

export function takesCount({ length }: { length: number }, count: number): boolean {
  return length === 0 || count === length;
}

/** Terraform counts, splits and sorts other characters differently. */
function toAscii(value: Value): string | typeof UNKNOWN {
  const text = toText(value);
  return text === UNKNOWN || /\P{ASCII}/u.test(text) ? UNKNOWN : text;
}

/** Whether a number has no digits that JavaScript rounds off. Terraform keeps 512 bits. */
function isExact(number: number): boolean {
  return Number.isSafeInteger(number * 1024);
}

const ofNumbers = taking(toNumber);
const ofTexts = taking(toAscii);
const ofLists = taking((value) => (isList(value) ? value : UNKNOWN));
/** A set has no order to go by. */
const isOrdered = (value: Value): value is readonly Value[] => isList(value) && kindOf(value) !== 'set';

const same = (value: Value): Value => value;

const ifKnown = (args: readonly Value[], result: () => Value | undefined): Value | undefined =>
  args.every(isKnown) ? result() : UNKNOWN;

const arithmetic = (work: (a: number, b: number) => number): Implementation =>
  // Adding 0 turns -0 into 0.
  ofNumbers((a, b) => ([a, b, work(a, b)].every(isExact) ? work(a, b) + 0 : UNKNOWN));

/** One element decides the result, whatever the others are. */
const decidedBy = (deciding: boolean): Implementation =>
  ofLists((list) => {
    if (list.some((item) => toBool(item ?? false) === deciding)) return deciding;
    return list.every((item) => toBool(item ?? false) !== undefined) ? !deciding : UNKNOWN;
  });

/** A list or a map if the arguments are, and else a tuple or an object. */
export function typedLike(args: readonly Value[], result: readonly Value[] | Fields): Value {
  if (!args.every(kindOf)) return result;
  return isList(result) ? toList(result) : toMap(result);
}

/** A list equals no tuple, and a map no object, so `var.names == []` is false even for an empty list. */
function isEqual(a: Value, b: Value): Value | undefined {
  if (a === null || b === null) return a === b;
  const hasSameKinds = (one: Value | undefined, other: Value | undefined): boolean =>
    typeof one !== 'object' ||
    (kindOf(one) === kindOf(other) &&
      Object.entries(one ?? {}).every(([key, item]) => hasSameKinds(item, partAt(other, [key]))));
  return ifKnown([a, b], () => isSame(a, b) && hasSameKinds(a, b));
}

function flatten(list: readonly Value[]): Value {
  const items = (list as unknown[]).flat(Number.POSITIVE_INFINITY) as Value[];
  return items.includes(UNKNOWN) ? UNKNOWN : items;
}

/** The elements of the first list that are in all of the others, or in none. */
function filterBy(lists: readonly (readonly Value[])[], isIn: boolean): Value | undefined {
  return ifKnown(lists, () => {
    const all = [...unify(lists.flat())];
    const [first = [], ...others] = lists.map(({ length }) => all.splice(0, length));
    const keys = others.map((list) => new Set(list.map(keyOf)));
    return toSet(first.filter((item) => keys.every((some) => some.has(keyOf(item)) === isIn)));
  });
}

export function joinTexts(items: readonly Value[], separator: Value): Value {
  const between = toText(separator);
  const texts = items.map(toText);
  if (between === UNKNOWN || texts.includes(UNKNOWN) || between.length * texts.length > LONGEST_TEXT) return UNKNOWN;
  return texts.join(between);
}

/** The operators and functions that commonly decide a `count`, a `for_each` or a validation. No argument is unknown. */
export const FUNCTIONS: Readonly<Record<string, Implementation>> = {
  '==': isEqual,
  '!=': (a, b) => {
    const outcome = isEqual(a, b);
    return outcome === UNKNOWN ? UNKNOWN : !outcome;
  },
  '<': ofNumbers((a, b) => a < b),
  '<=': ofNumbers((a, b) => a <= b),
  '>': ofNumbers((a, b) => a > b),
  '>=': ofNumbers((a, b) => a >= b),
  '+': arithmetic((a, b) => a + b),
  '-': arithmetic((a, b) => a - b),
  '*': arithmetic((a, b) => a * b),
  '%': arithmetic((a, b) => a % b),
  // A fraction is near enough to be compared or rounded.
  '/': ofNumbers((a, b) => (b !== 0 && isExact(a) && isExact(b) ? a / b + 0 : UNKNOWN)),
  '[*]': (value) => (isList(value) ? typedLike([value], value) : value === null ? [] : [value]),
  abs: ofNumbers(Math.abs),
  ceil: ofNumbers((number) => Math.ceil(number) + 0),
  floor: ofNumbers(Math.floor),
  max: ofNumbers((...numbers) => (numbers.length > 0 ? Math.max(...numbers) : undefined)),
  min: ofNumbers((...numbers) => (numbers.length > 0 ? Math.min(...numbers) : undefined)),
  signum: ofNumbers((number) => (Number.isInteger(number) ? Math.sign(number) : UNKNOWN)),
  sum: ofLists((list) => {
    const numbers = list.map(toNumber);
    if (!numbers.every((number): number is number => number !== UNKNOWN && isExact(number))) return UNKNOWN;
    return numbers.length === 0 ? undefined : numbers.reduce((sum, number) => sum + number);
  }),
  range: ofNumbers((...bounds) => {
    const [from = 0, to = 0] = bounds.length === 1 ? [0, ...bounds] : bounds;
    const isPlain = [1, 2].includes(bounds.length) && bounds.every(isExact) && to >= from && to - from <= LONGEST_LIST;
    return isPlain ? toList(Array.from({ length: Math.ceil(to - from) }, (_, index) => from + index)) : UNKNOWN;
  }),

  lower: ofTexts((text) => text.toLowerCase()),
  upper: ofTexts((text) => text.toUpperCase()),
  trimspace: ofTexts((text) => text.trim()),
  startswith: ofTexts((text, start) => text.startsWith(start)),
  endswith: ofTexts((text, end) => text.endsWith(end)),
  strcontains: ofTexts((text, part) => text.includes(part)),
  split: ofTexts((separator, text) => {
    const parts = text.split(separator, MOST_SIZE);
    return parts.length < MOST_SIZE ? toList(parts) : UNKNOWN;
  }),
  replace: ofTexts((text, old, now) => {
    const isPattern = old.length > 1 && old.startsWith('/') && old.endsWith('/');
    return isPattern || text.length * now.length > LONGEST_TEXT ? UNKNOWN : text.replaceAll(old, () => now);
  }),
  join: (separator, list) => (!isList(list) ? UNKNOWN : list.includes(null) ? undefined : joinTexts(list, separator)),

  length: (value) => {
    // To Terraform, "\r\n" is one character.
    if (typeof value === 'string') return toAscii(value) === UNKNOWN ? UNKNOWN : value.replaceAll('\r\n', '\n').length;
    return isList(value) ? value.length : isFields(value) ? Object.keys(value).length : undefined;
  },
  contains: (list, item) => {
    if (!isList(list) || !isKnown(item)) return UNKNOWN;
    return list.some((some) => isSame(some, item) && isEqual(some, item)) || ifKnown(list, () => false);
  },
  alltrue: decidedBy(false),
  anytrue: decidedBy(true),
  keys: (map) =>
    isFields(map)
      ? typedLike(
          [map],
          entriesOf(map).map(([key]) => key),
        )
      : undefined,
  values: (map) =>
    isFields(map)
      ? typedLike(
          [map],
          entriesOf(map).map(([, value]) => value),
        )
      : undefined,
  merge: (...maps) => {
    if (!maps.every((map) => map === null || isFields(map))) return UNKNOWN;
    const merged = Object.fromEntries(maps.flatMap((map) => Object.entries(map ?? {})));
    // Maps of different types give an object.
    return new Set(Object.values(merged).map((item) => typeof item)).size > 1 ? merged : typedLike(maps, merged);
  },
  zipmap: ofLists((keys, values) => {
    const names = keys.map(toText);
    if (names.includes(UNKNOWN) || !isOrdered(values)) return UNKNOWN;
    if (names.length !== values.length) return undefined;
    return typedLike([values], Object.fromEntries(names.map((name, index) => [name, values[index] ?? null])));
  }),
  concat: ofLists((...lists) => (lists.every(isOrdered) ? typedLike(lists, lists.flat()) : undefined)),
  flatten: ofLists(flatten),
  compact: ofLists((list) => toList(list.filter((item) => item !== '' && item !== null).map(toText))),
  distinct: ofLists((list) => toList(withoutRepeats(unify(list)))),
  sort: ofLists((list) => {
    const texts = list.map(toAscii);
    return texts.every((text) => text !== UNKNOWN) ? toList(texts.sort(compareText)) : UNKNOWN;
  }),
  slice: (list, start, end) => {
    const from = toNumber(start);
    const to = toNumber(end);
    if (from === UNKNOWN || to === UNKNOWN) return UNKNOWN;
    const isValid =
      isOrdered(list) && [from, to].every(Number.isInteger) && from >= 0 && from <= to && to <= list.length;
    return isValid ? typedLike([list], list.slice(from, to)) : undefined;
  },
  element: (list, at) => {
    const index = toNumber(at);
    if (index === UNKNOWN || !isList(list)) return UNKNOWN;
    return isOrdered(list) && Number.isInteger(index) ? list.at(index % list.length) : undefined;
  },
  one: ofLists((list) => (list.length > 1 ? undefined : (list[0] ?? null))),
  setunion: ofLists((...lists) => toSet(lists.flat())),
  setsubtract: ofLists((a, b) => filterBy([a, b], false)),
  setintersection: ofLists((...lists) => filterBy(lists, true)),
  setproduct: ofLists((...lists) => {
    if (lists.length < 2) return undefined;
    if (lists.reduce((count, { length }) => count * Math.max(1, length), 1) > LONGEST_LIST) return UNKNOWN;
    const rows = lists
      .map(unify)
      .reduce<Value[][]>((heads, list) => heads.flatMap((head) => list.map((item): Value[] => [...head, item])), [[]]);
    return lists.every(isOrdered) ? toList(rows) : toSet(rows);
  }),
  coalesce: (...args) => unify(args).find((arg) => arg !== null && arg !== ''),
  coalescelist: (...lists) => (lists.every((list) => list === null || isList(list)) ? lists.find(isFilled) : UNKNOWN),

  toset: (list) => (isList(list) ? toSet(list) : list === null ? null : undefined),
  tolist: (list) => (isList(list) ? toList(list) : list === null ? null : undefined),
  tomap: (map) => (isFields(map) ? toMap(map) : map === null ? null : undefined),
  tostring: (value) => (value === null ? null : typeof value === 'object' ? undefined : toText(value)),
  tonumber: (value) => {
    if (value === null || typeof value === 'number') return value;
    // Terraform reads more ways to write a number than we do, such as "1e3" and "Inf".
    return typeof value === 'string' && /^[-+]?([\d.][\d.ep+-]*|inf)$/i.test(value) ? toNumber(value) : undefined;
  },
  tobool: (value) => (value === null ? null : typeof value === 'number' ? undefined : toBool(value)),
  sensitive: same,
  nonsensitive: same,
  // Only releases before 0.15 have it.
  list: (...items) => items,
};

/** Every other function gives an error for a null argument. */
export const TAKES_NULL =
  /^([=!]=|\[\*\]|merge|coalesce(list)?|to[a-z]+|(non|is)?sensitive|ephemeralasnull|list|map|format(list)?|(json|yaml)encode|provider::.*)$/;
