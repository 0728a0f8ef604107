import { z } from 'zod';
import type { Json } from '../support/json.js';
import { DEFAULT_STEPS } from '../terraform/steps/choice.js';
import { STEPS } from '../terraform/steps/step.js';
import { FAIL_ON, FINDING_KINDS, PIN_STANDINGS, type Report } from '../verdict/report.js';
import { cell, plan, probe } from './schema/cell.js';
import { json, list, strings, text, version, whole } from './schema/parts.js';
import { declaredPin, hazard, scenario } from './schema/scenario.js';
import { upgrade } from './schema/upgrade.js';

const settings = z.object({
  steps: z.array(z.enum(STEPS)).default([...DEFAULT_STEPS]),
  keepPins: z.boolean().default(false),
  allowMissing: z.boolean().default(false),
  failOn: list(z.enum(FAIL_ON)),
  proposed: z
    .object({ core: z.string().nullable().default(null), providers: z.record(z.string(), z.string()).default({}) })
    .prefault({}),
  searched: z.boolean().optional().describe('The cells come from a search of the releases, not from a matrix'),
});

const difference = z.object({
  scenario: z.string(),
  address: z.string(),
  values: z.array(z.object({ cells: z.array(z.string()), value: json, absent: z.literal(true).optional() })),
});

const pin = z.object({
  dir: z.string(),
  subject: z.string().describe("terraform, tofu or a provider's name"),
  declared: z.array(declaredPin),
  suggested: z.string().nullable(),
  gap: z.object({ above: version, upTo: version }).optional().describe('The floor lies between these two'),
  notRun: z.array(version).describe('Releases that the suggestion admits and that were not run'),
  standing: z.enum(PIN_STANDINGS).default('no-evidence'),
  alternatives: strings,
  notes: strings,
});

const finding = z.object({
  kind: z.enum(FINDING_KINDS),
  severity: z.enum(['error', 'warning']),
  scenario: z.string().nullable(),
  message: z.string(),
  cells: strings,
  file: z.string().nullable(),
  line: whole.nullable(),
});

const changes = z.object({
  newlyFailing: strings,
  newlyFailingProbes: z.array(z.string()).optional(),
  fixed: strings,
  newlyReleased: strings,
  newlyUntested: strings,
  newlyFailingUpgrades: z.array(z.string()).optional(),
  fixedUpgrades: z.array(z.string()).optional(),
  newlyUntestedUpgrades: z.array(z.string()).optional(),
});

/** A field with a default may be absent, and fields that it does not name are let through and dropped. */
export const reportSchema = z
  .object({
    schemaVersion: z.literal(1),
    tfmatrix: text.describe('The version of tfmatrix that made the report'),
    startedAt: text,
    durationMs: z.number().nonnegative().default(0),
    command: text.describe('Repeats the run'),
    settings: settings.prefault({}),
    scenarios: list(scenario),
    releases: z.record(z.string(), z.array(version)).default({}).describe('Known stable releases, oldest first'),
    cells: z.array(cell),
    probes: z.array(probe).optional().describe('Jobs that tfmatrix added to settle a question'),
    upgrades: z.array(upgrade).optional().describe('What each new side does to what the old side deployed'),
    unreached: z
      .object({ ref: z.string(), scenarios: z.array(z.string()) })
      .optional()
      .describe('What --changed left out'),
    origin: z.object({ repository: z.string(), commit: z.string(), folder: z.string() }).optional(),
    plans: z.record(z.string(), plan).default({}).describe('By cell id; kept only for a shard'),
    notices: strings,
    outages: list(z.object({ subject: z.string(), selector: z.string(), message: z.string() })),
    shard: z
      .object({ index: whole.min(1), total: whole.min(1), cellIds: z.array(z.string()) })
      .nullable()
      .default(null),
    interrupted: z.boolean().default(false),
    differences: z.array(difference),
    hazards: z.array(hazard),
    pins: z.array(pin),
    findings: list(finding),
    changes: changes.nullable().default(null).describe('Cell ids that changed since the baseline'),
    baselineMissing: z.literal(true).optional().describe('A baseline was asked for, and there was none'),
    // A report that states no verdict must not read as a pass.
    exitCode: z.literal([0, 1, 3, 130]).default(3),
  })
  .meta({ title: 'tfmatrix report' }) satisfies z.ZodType<Report>;

type Frozen<Value> = Json extends Value ? Value : { readonly [Key in keyof Value]: Frozen<Value[Key]> };

// The other direction: the schema asks for nothing that the model lacks, and refuses no value that it allows.
((report: Report) => report) satisfies (report: Report) => Frozen<z.output<typeof reportSchema>>;

export function reportJsonSchema(): object {
  return z.toJSONSchema(reportSchema, { io: 'input', target: 'draft-7' });
}
