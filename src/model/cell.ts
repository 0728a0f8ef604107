import { z } from 'zod';
import { diagnosticSchema, functionCallSchema, testRunSchema } from './diagnostic.js';
import { PLAN_KINDS, PROVIDER_MODES, QUESTIONS, SOURCES, STATUSES, STEPS } from './names.js';
import type { Infer } from './parts.js';
import {
  jsonObject,
  listOrEmpty,
  reasonSchema,
  stringList,
  stringMap,
  textOrEmpty,
  toolName,
  versionText,
  wholeNumber,
} from './parts.js';
import { coverageSchema } from './plan.js';

const sourceOrNull = z.enum(SOURCES).nullable();
const textOrNull = z.string().nullable().default(null);

export const cellProviderSchema = z.object({
  version: versionText.nullable().describe('Null for an inferred provider, and for one that could not be resolved'),
  mode: z.enum(PROVIDER_MODES),
  listed: z.boolean().default(false).describe('Whether the version comes from a version list, and not from the pins'),
  realByDefault: z.literal(true).optional().describe('It ran for real, though nobody had asked for that'),
  source: sourceOrNull.default(null),
  sha256: textOrNull,
  plan: z
    .enum(PLAN_KINDS)
    .optional()
    .describe('Who planned its resources: the real binary, the mock, or each for some types. Absent where no plan ran'),
  faked: stringList
    .optional()
    .describe('Where it has a profile, or planned without one: the types whose values still came from the mock'),
  profileError: z
    .string()
    .optional()
    .describe('Why its profile did not configure it, so that all its plans were mocked'),
});
export type CellProvider = Infer<typeof cellProviderSchema>;

const suspectSchema = z.object({
  kind: z.enum(['variable', 'unset', 'mock', 'file']),
  name: z.string().describe("var.name, data.aws_ami.id, or a file's path"),
  yaml: z.string().describe('The lines that would supply it, to go under the scenario in matrix.yml'),
});
/** An assumption that a failure may come from, and that the user can replace with a real value. */
export type Suspect = Infer<typeof suspectSchema>;

export const cellSchema = z.object({
  id: z.string().describe('Stable across runs: scenario/terraform@1.5.7, then /aws@5.1.0 for each listed provider'),
  scenario: z.string(),
  tool: toolName,
  selector: z.string(),
  version: versionText.nullable().describe('Null where no release matched'),
  source: sourceOrNull,
  sha256: textOrNull.describe('Of the binary that ran'),
  providers: z.record(z.string(), cellProviderSchema),
  status: z.enum(STATUSES),
  step: z.enum(STEPS).nullable().describe('The last step that ran'),
  pin: z.enum(['allows', 'excludes', 'malformed']),
  excludedBy: listOrEmpty(z.string()).describe('The tool or listed providers whose pins exclude it'),
  errorDirs: listOrEmpty(z.string()).describe('The local folders that hold its errors'),
  blame: stringList.optional().describe('For a failure: the tool or providers whose version it counts against'),
  expected: z.boolean().describe('It failed as an expect entry says'),
  unmetExpect: textOrNull.describe('The error text of an expect entry that covers it and was not met'),
  reason: reasonSchema.nullable().describe('Why it is untested or not applicable'),
  diagnostics: z.array(diagnosticSchema),
  suspects: listOrEmpty(suspectSchema),
  unchecked: stringList.optional().describe('The backend, remote states or test files that the release did not check'),
  tests: z.array(testRunSchema).optional().describe('Each run block of its test files'),
  testsSkipped: z.string().optional().describe('Why its test files were not run'),
  unknownFunctions: z.array(functionCallSchema).optional().describe('Calls of functions that the release lacks'),
  resources: wholeNumber.nullable().describe('Managed resources in the plan'),
  coverage: coverageSchema
    .nullable()
    .optional()
    .describe('Resource blocks with an instance in the plan, of those in the module tree'),
  latest: stringList.optional().describe('The tool or providers that ran at the newest available version'),
  sandboxed: z.boolean().optional().describe('Whether it ran in a sandbox. Absent where nothing ran'),
  cached: z.boolean(),
  durationMs: z.number().nonnegative().default(0),
  log: textOrEmpty.describe('The commands and the end of their output, with secrets masked'),
  repro: textOrNull.describe('The tfmatrix repro command for it, quoted for a POSIX shell'),
});
/** The verdict on one scenario, on one binary, with one set of provider versions. */
export type Cell = Infer<typeof cellSchema>;

export const probeSchema = cellSchema.extend({
  asks: z.enum(QUESTIONS),
  of: z.string().describe('The id of the run that led to this one'),
  standsInFor: stringMap.default({}).describe('By provider: the minimum version that is unavailable'),
  vars: jsonObject
    .optional()
    .describe('The explored inputs that it had. It is compared only with runs that had the same'),
  partial: z.literal(true).optional().describe("It was given only the first of its scenario's steps"),
});
/** A run that tfmatrix added to settle a question. Every provider whose version it chose counts as listed. */
export type Probe = Infer<typeof probeSchema>;

/** What is known of a cell before it runs. In `providers`, a selector that matched nothing stands for itself. */
export type PlannedCell = Pick<Cell, 'id' | 'scenario' | 'tool' | 'selector' | 'version'> & {
  readonly providers: Readonly<Record<string, string>>;
};
