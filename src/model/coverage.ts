import { z } from 'zod';
import { diagnosticSchema } from './diagnostic.js';
import type { Infer } from './parts.js';
import { wholeNumber } from './parts.js';

export const resourceBlockSchema = z.object({
  dir: z.string().describe("Its module's folder"),
  address: z.string().describe('Within its module'),
  file: z.string().describe('Relative to the folder of matrix.yml. A file of a remote module reads SOURCE//PATH'),
  line: wholeNumber,
  endLine: wholeNumber,
  remote: z.literal(true).optional().describe('It lies in a remote module that is not mapped to a folder'),
  planned: z.boolean().describe('Some run of the scenario had an instance of it in its plan'),
  tested: z.boolean().describe("A run block of the module's own tests planned or applied an instance of it"),
  error: diagnosticSchema.optional().describe('Where it failed under every set of inputs: the last error'),
  source: z
    .string()
    .optional()
    .describe('Its first lines, masked. Kept once, and only where no scenario reached the block'),
});
/** A resource block, with what reached it. It counts once, however often its module is called. */
export type ResourceBlock = Infer<typeof resourceBlockSchema>;
