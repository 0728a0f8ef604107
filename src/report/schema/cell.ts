import { z } from 'zod';
import { PLAN_KINDS, PROVIDER_MODES } from '../../config/matrix.js';
import { SOURCES } from '../../install/types.js';
import { REASON_CODES } from '../../support/reason.js';
import { STEPS, TEST_STATUSES } from '../../terraform/steps/step.js';
import { QUESTIONS, STATUSES } from '../../verdict/cell/cell.js';
import { json, list, strings, text, tool, version, whole } from './parts.js';

const source = z.enum(SOURCES).nullable();
const optionalText = z.string().nullable().default(null);

const provider = z.object({
  version: version.nullable(),
  mode: z.enum(PROVIDER_MODES),
  listed: z.boolean().default(false).describe('Whether the version comes from a version list'),
  source: source.default(null),
  sha256: optionalText,
  plan: z
    .enum(PLAN_KINDS)
    .optional()
    .describe('Who planned its resources: the real binary, the mock, or each for some types'),
  faked: z
    .array(z.string())
    .optional()
    .describe('Where it has a profile: the types whose values still came from the mock'),
});

const diagnostic = z.object({
  severity: z.enum(['error', 'warning']),
  summary: z.string(),
  detail: z.string(),
  file: z.string().nullable(),
  line: whole.nullable(),
  block: z.string().optional().describe('The block that it is about, by its address within its module'),
  argument: z.string().optional().describe('The argument or nested block that it is about'),
  similar: whole.optional().describe('More warnings with this summary, which Terraform only counted'),
  incidental: z.literal(true).optional().describe('A warning that comes from a file or a value of tfmatrix'),
  test: z.object({ file: z.string(), run: z.string() }).optional().describe('The run block of a test that it came in'),
});

export const cell = z.object({
  id: z.string(),
  scenario: z.string(),
  tool,
  selector: z.string(),
  version: version.nullable().describe('Null where the selector matched nothing'),
  source,
  sha256: optionalText,
  providers: z.record(z.string(), provider),
  status: z.enum(STATUSES),
  step: z.enum(STEPS).nullable().describe('The last step that ran'),
  pin: z.enum(['allows', 'excludes', 'malformed']),
  excludedBy: strings,
  errorDirs: strings,
  blame: z.array(z.string()).optional().describe('The tool or providers whose version a failure counts against'),
  expected: z.boolean(),
  unmetExpect: optionalText,
  reason: z
    .object({ code: z.enum(REASON_CODES), message: z.string() })
    .nullable()
    .describe('Why it is untested or not applicable'),
  diagnostics: z.array(diagnostic),
  suspects: list(z.object({ kind: z.enum(['variable', 'unset', 'mock', 'file']), name: z.string(), yaml: z.string() })),
  unchecked: z
    .array(z.string())
    .optional()
    .describe('The backend, remote states or test files that the release did not check'),
  tests: z
    .array(z.object({ file: z.string(), run: z.string(), status: z.enum(TEST_STATUSES) }))
    .optional()
    .describe('Each run block of its test files'),
  testsSkipped: z.string().optional().describe('Why its test files were not run'),
  unknownFunctions: z
    .array(z.object({ name: z.string(), file: z.string(), line: whole }))
    .optional()
    .describe('Calls of functions that the release lacks'),
  resources: whole.nullable().describe('Managed resources in the plan'),
  coverage: z
    .object({ planned: whole, declared: whole })
    .nullable()
    .optional()
    .describe('Resource blocks with an instance in the plan, of those in the module tree'),
  latest: z.array(z.string()).optional().describe('The tool or providers that ran at the newest version to be had'),
  sandboxed: z.boolean().optional().describe('Whether it ran in a sandbox'),
  cached: z.boolean(),
  durationMs: z.number().nonnegative().default(0),
  log: text,
  repro: optionalText,
});

export const probe = cell.extend({
  asks: z.enum(QUESTIONS),
  of: z.string().describe('The id of the cell or probe that raised the question'),
  standsInFor: z.record(z.string(), z.string()).default({}).describe('By provider: the floor that could not be had'),
});

export const plan = z.object({
  resources: z.record(z.string(), z.string()),
  values: z.record(
    z.string(),
    z.union([z.object({ value: json }), z.object({ unknown: z.literal(true) }), z.object({ sensitive: z.string() })]),
  ),
  legacy: z.boolean(),
});
