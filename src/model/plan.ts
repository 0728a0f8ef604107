import { z } from 'zod';
import type { Infer } from './parts.js';
import { jsonValue, stringList, stringMap, wholeNumber } from './parts.js';

const planValueSchema = z.union([
  z.object({ value: jsonValue }),
  z.object({ unknown: z.literal(true) }),
  // Four hex digits of a hash: enough to see that two secrets differ, too few to find one.
  z.object({ sensitive: z.string() }),
]);
/** A leaf of a plan. An unknown or sensitive leaf also stands for everything beneath its address. */
export type PlanValue = Infer<typeof planValueSchema>;

export const planSchema = z.object({
  resources: stringMap.describe('Managed resource instances by address, each with its action'),
  values: z
    .record(z.string(), planValueSchema)
    .describe('Leaves by address. An empty list or map is a leaf, and a null attribute of a resource is left out'),
  legacy: z.boolean().describe("From 0.11, where a resource's values are all strings and count = 1 has no index"),
});
/** What a plan holds, in one shape for every release. */
export type PlanSnapshot = Infer<typeof planSchema>;

export const resourceChangeSchema = z.object({
  address: z.string(),
  type: z.string(),
  action: z.string(),
  /** The top-level attributes that force a replacement, or else those that an update changes. */
  attributes: stringList,
  /** What forces a replacement, by its names from the object down. Absent in the plans of old releases, which do not say. */
  forcedBy: stringList.optional(),
  /** Whether the new value of one of those is known. */
  isKnown: z.boolean(),
  /** Its address before a move. */
  from: z.string().optional(),
  /** For one that is destroyed: the address of an object just like it that is created. */
  like: z.string().optional(),
});
/** What a plan would do to one managed resource instance. It holds no value. */
export type ResourceChange = Infer<typeof resourceChangeSchema>;

export const coverageSchema = z.object({ planned: wholeNumber, declared: wholeNumber });
/** Resource blocks with an instance in the plan, and all of them. Each counts once, however often its module is called. */
export type Coverage = Infer<typeof coverageSchema>;
