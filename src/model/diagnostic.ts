import { z } from 'zod';
import { TEST_STATUSES } from './names.js';
import type { Infer } from './parts.js';
import { wholeNumber } from './parts.js';

export const diagnosticSchema = z.object({
  severity: z.enum(['error', 'warning']),
  summary: z.string(),
  detail: z.string(),
  file: z
    .string()
    .nullable()
    .describe('Relative to the folder of matrix.yml. A file of a remote module reads SOURCE//PATH'),
  line: wholeNumber.nullable(),
  block: z.string().optional().describe('The block that it is about, by its address within its module'),
  argument: z.string().optional().describe('The argument or nested block that it is about'),
  similar: wholeNumber.optional().describe('More warnings with this summary, which Terraform only counted'),
  incidental: z.literal(true).optional().describe('A warning that comes from a file or a value of tfmatrix'),
  test: z.object({ file: z.string(), run: z.string() }).optional().describe('The run block of a test that it came in'),
});
/** One of Terraform's errors or warnings. */
export type Diagnostic = Infer<typeof diagnosticSchema>;

export const testRunSchema = z.object({
  file: z.string().describe("From the scenario's folder"),
  run: z.string(),
  status: z.enum(TEST_STATUSES),
});
/** One `run` block of a test file. Terraform skips those that follow an error. */
export type TestRun = Infer<typeof testRunSchema>;

export const functionCallSchema = z.object({ name: z.string(), file: z.string(), line: wholeNumber });
/** A call in a template is placed at the `templatefile` that names it, so that it belongs to a module. */
export type FunctionCall = Infer<typeof functionCallSchema>;
