import { z } from 'zod';
import { cellSchema } from './cell.js';
import type { Infer } from './parts.js';
import { jsonValue, stringList, stringMap } from './parts.js';

export const bisectionSchema = z.object({
  schemaVersion: z.literal(1),
  /** `terraform`, `tofu` or a provider's name. */
  subject: z.string(),
  change: z.enum(['broke', 'fixed', 'changed']),
  /** The older and the newer release on either side of the change. */
  from: z.string(),
  to: z.string(),
  /** Releases between the two that could not be run, or that failed in another way. */
  skipped: stringList,
  /** The error that was followed, or null for an output. */
  error: z.string().nullable(),
  /** The output that was followed, with its value on either side. */
  output: z.object({ name: z.string(), from: jsonValue, to: jsonValue }).nullable(),
  /** By version, for the two and for those skipped. Empty for a provider of another registry. */
  releaseNotes: stringMap,
  /** Every cell that ran. */
  cells: z.array(cellSchema),
});
/** Where a result changes between two releases. */
export type Bisection = Infer<typeof bisectionSchema>;
