import { z } from 'zod';
import { baseSchema } from './base.js';
import { cellSchema, probeSchema } from './cell.js';
import { DEFAULT_STEPS, FAIL_ON, FINDING_KINDS, PIN_STANDINGS, STEPS } from './names.js';
import type { Infer } from './parts.js';
import { jsonValue, listOrEmpty, outageSchema, stringList, textOrEmpty, versionText, wholeNumber } from './parts.js';
import { planSchema } from './plan.js';
import { declaredPinSchema, hazardSchema, proposedPinsSchema, scenarioSchema } from './scenario.js';
import { upgradeSchema } from './upgrade.js';

const settingsSchema = z.object({
  steps: z
    .array(z.enum(STEPS))
    .default([...DEFAULT_STEPS])
    .describe('Those that every scenario runs'),
  keepPins: z.boolean().default(false),
  allowMissing: z.boolean().default(false),
  failOn: listOrEmpty(z.enum(FAIL_ON)),
  minCoverage: z.number().min(0).max(100).optional().describe('The percentage of resource blocks that must be reached'),
  proposed: proposedPinsSchema.prefault({}),
  sandbox: z.enum(['require', 'off']).optional().describe('Absent where a sandbox was used if the machine had one'),
  searched: z.boolean().optional().describe('The runs come from a search of the releases, not from a matrix'),
});
/** The choices that a verdict depends on. */
export type RunSettings = Infer<typeof settingsSchema>;

const shardSchema = z.object({
  index: wholeNumber.min(1),
  total: wholeNumber.min(1),
  cellIds: stringList.describe('Of the whole matrix, in order. Shards that differ here do not belong together'),
});
export type Shard = Infer<typeof shardSchema>;

const differenceSchema = z.object({
  scenario: z.string(),
  address: z.string(),
  values: z
    .array(z.object({ cells: stringList, value: jsonValue, absent: z.literal(true).optional() }))
    .describe('Each value with the runs that plan it. A secret reads (sensitive)'),
});
/** A place where the plans of two releases differ. */
export type Difference = Infer<typeof differenceSchema>;

const pinReportSchema = z.object({
  dir: z.string(),
  subject: z.string().describe("terraform, tofu or a provider's name"),
  declared: z.array(declaredPinSchema).describe("The folder's own pins, then those of the local modules that it calls"),
  suggested: z.string().nullable().describe('Null when the runs support none, or OpenTofu needs no pin of its own'),
  gap: z
    .object({
      above: versionText.describe('It fails'),
      upTo: versionText.describe('It passes'),
      olderPass: versionText
        .optional()
        .describe('An older version that the pin allows passes too, so this is no minimum'),
    })
    .optional()
    .describe('In place of a suggestion: the failures end between these two versions. It says nothing of newer ones'),
  notRun: z.array(versionText).describe('Releases that the suggestion allows and that were not run'),
  standing: z.enum(PIN_STANDINGS).default('no-evidence').describe('Of the proposed pin, or else of those declared'),
  alternatives: listOrEmpty(z.string()).describe('Other passing ranges, which one constraint cannot also hold'),
  notes: listOrEmpty(z.string()),
});
/** What the runs show of one folder's pin on one tool or provider. */
export type PinReport = Infer<typeof pinReportSchema>;

const findingSchema = z.object({
  kind: z.enum(FINDING_KINDS),
  severity: z.enum(['error', 'warning']),
  scenario: z.string().nullable(),
  message: z.string(),
  cells: listOrEmpty(z.string()),
  file: z.string().nullable(),
  line: wholeNumber.nullable(),
});
/** A conclusion that a person should read. Errors decide the exit code. */
export type Finding = Infer<typeof findingSchema>;

const changesSchema = z.object({
  newlyFailing: listOrEmpty(z.string()).describe('Also those that failed before, and now have another error'),
  newlyFailingProbes: stringList.optional(),
  fixed: listOrEmpty(z.string()),
  newlyReleased: listOrEmpty(z.string()).describe('Runs on a version that the baseline did not have'),
  newlyUntested: listOrEmpty(z.string()),
  newlyFailingUpgrades: stringList.optional(),
  fixedUpgrades: stringList.optional(),
  newlyUntestedUpgrades: stringList.optional(),
});
/** The ids of the cells, probes and upgrades that changed since a baseline. */
export type Changes = Infer<typeof changesSchema>;

/** A field with a default may be absent from a stored report. Fields that the schema does not name are dropped. */
export const reportSchema = z
  .object({
    schemaVersion: z.literal(1),
    tfmatrix: textOrEmpty.describe('The version of tfmatrix that made the report'),
    startedAt: textOrEmpty,
    durationMs: z.number().nonnegative().default(0),
    command: textOrEmpty.describe('Repeats the run'),
    settings: settingsSchema.prefault({}),
    scenarios: listOrEmpty(scenarioSchema),
    releases: z.record(z.string(), z.array(versionText)).default({}).describe('Known stable releases, oldest first'),
    fullyListed: stringList.optional().describe('The providers whose registry listed all of their releases'),
    lastReleases: z
      .record(z.string(), z.array(versionText))
      .optional()
      .describe("Each provider's releases that are known to be the last of their major version"),
    cells: z.array(cellSchema).describe('Exactly what the matrix asks for'),
    probes: listOrEmpty(probeSchema).describe('Extra runs that tfmatrix added, such as to find a cause'),
    upgrades: z.array(upgradeSchema).optional().describe('What each new version does to what the old version deployed'),
    unreached: z.object({ ref: z.string(), scenarios: stringList }).optional().describe('What --changed left out'),
    excluded: stringList.optional().describe('The units that were left out, as Terragrunt does not plan them'),
    base: baseSchema.optional().describe('What check compared the working tree with'),
    origin: z
      .object({ repository: z.string(), commit: z.string(), folder: z.string() })
      .optional()
      .describe('What was run. The commit ends in -dirty where tracked files differ from it'),
    plans: z.record(z.string(), planSchema).default({}).describe('By the id of a run; kept only for a shard'),
    notices: listOrEmpty(z.string()),
    outages: listOrEmpty(outageSchema),
    shard: shardSchema.nullable().default(null),
    interrupted: z.boolean().default(false),
    differences: z.array(differenceSchema),
    hazards: z.array(hazardSchema),
    pins: z.array(pinReportSchema),
    findings: listOrEmpty(findingSchema),
    changes: changesSchema.nullable().default(null).describe('What changed since the baseline'),
    baselineMissing: z.literal(true).optional().describe('A baseline was asked for, and there was none'),
    // A report that states no verdict must not read as a pass.
    exitCode: z.literal([0, 1, 3, 130]).default(3),
  })
  .meta({ title: 'tfmatrix report' });
/** The JSON report, the source of every other format. */
export type Report = Infer<typeof reportSchema>;

export type ExitCode = Report['exitCode'];

/** What a run observed, before any conclusion is drawn across its cells. */
export type Observations = Omit<
  Report,
  'schemaVersion' | 'differences' | 'hazards' | 'pins' | 'findings' | 'changes' | 'baselineMissing' | 'exitCode'
>;

export function reportJsonSchema(): object {
  return z.toJSONSchema(reportSchema, { io: 'input', target: 'draft-7' });
}
