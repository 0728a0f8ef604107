import { z } from 'zod';
import { isJsonObject, type JsonObject } from '../support/json.js';
import { didYouMean } from '../support/nearest.js';
import { splitSelectorList } from '../versions/selector.js';
import { readSelector } from './selectors.js';

/** Keys that start with this are the user's own, as a place for anchors. */
export const EXTENSION_PREFIX = 'x-';

export const text = z.union([z.string(), z.number()], { error: 'expected text.' }).transform(String);

export const word = z
  .union([z.string().min(1, 'this is empty.'), z.number()], {
    error: ({ input }) => (input === undefined ? 'this key is missing.' : 'expected text.'),
  })
  .transform(String);

export function mapOf<Value extends z.ZodType>(value: Value, key: z.ZodString = z.string()) {
  return z.record(key, value, { error: (issue) => (issue.code === 'invalid_type' ? 'expected a map.' : undefined) });
}

// The YAML reader yields nothing but JSON values.
export const valueMap = mapOf(z.unknown()) as z.ZodType<JsonObject>;

/** A list, or one value in its place. */
export function oneOrMany<Item extends z.ZodType>(item: Item, expected: string) {
  return z
    .union([z.array(item), item], { error: `expected ${expected}, or a list of them.` })
    .transform((value) => (Array.isArray(value) ? value : [value]) as z.output<Item>[]);
}

export function selectorList(isTerraform: boolean) {
  const selectors = text.transform((list, context) => {
    const texts = splitSelectorList(list);
    return (texts.length > 0 ? texts : [list]).flatMap((one) => {
      const selector = readSelector(one, isTerraform);
      if (typeof selector !== 'string') return [selector];
      context.addIssue({ code: 'custom', message: selector });
      return [];
    });
  });
  return oneOrMany(selectors, 'a version or a range').transform((lists) => lists.flat());
}

/** A key that may be left out or left empty. */
export function optional<Value extends z.ZodType>(value: Value, description: string) {
  return value.nullish().describe(description);
}

/** A map with fixed keys. `misplaced` explains keys that are right, but somewhere else. */
export function settings<Shape extends z.ZodRawShape>(
  shape: Shape,
  misplaced: (key: string) => string | false = () => false,
) {
  const known = Object.keys(shape);
  const strict = z.strictObject(shape, {
    error: (issue) => {
      if (issue.code !== 'unrecognized_keys') return `expected a map with keys from: ${known.join(', ')}.`;
      const key = issue.keys[0] ?? '';
      return `unknown key ${JSON.stringify(key)}.${misplaced(key) || didYouMean(key.toLowerCase(), known)}`;
    },
  });
  return z.preprocess(dropExtensions, strict);
}

function dropExtensions(value: unknown): unknown {
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).filter(([key]) => !key.startsWith(EXTENSION_PREFIX)));
}
