import { z } from 'zod';
import { cellSchema } from './cell.js';
import { diagnosticSchema } from './diagnostic.js';
import { ACTIONS, BREAK_KINDS, UPGRADE_STATUSES } from './names.js';
import type { Infer } from './parts.js';
import { jsonObject, jsonValue, listOrEmpty, stringList, stringMap, textOrEmpty, wholeNumber } from './parts.js';

export const sideSchema = stringMap.describe("Versions by terraform, tofu or a provider's name, and a git ref");
/** One side of an upgrade. */
export type Side = Infer<typeof sideSchema>;

const statusSchema = z.enum(UPGRADE_STATUSES);

export const forcingValueSchema = z.object({
  attribute: z.string(),
  before: jsonValue.optional().describe("Absent where it came from the cloud, or from the user's state"),
  after: jsonValue.optional().describe('Absent where it is known only after apply'),
});
/** The old and new value of something that forces a replacement. */
export type ForcingValue = Infer<typeof forcingValueSchema>;

export const newDefaultSchema = z.object({ address: z.string(), attribute: z.string(), value: jsonValue });
/** A setting that the module leaves out, and for which the new provider adds or changes a default. */
export type NewDefault = Infer<typeof newDefaultSchema>;

const upgradeChangeSchema = z.object({
  address: z.string(),
  action: z.enum(ACTIONS),
  attributes: listOrEmpty(z.string()).describe('Those that force a replacement, or that an update changes'),
  values: z.array(forcingValueSchema).optional().describe('Of what forces a replacement, unless it is sensitive'),
  from: z.string().optional().describe('Its address before'),
  vars: jsonObject.optional().describe("The explored inputs with which it happens. Absent for the scenario's own"),
  doubt: z.string().optional().describe('Set for a change that may happen, and is not certain: what it depends on'),
});
/** What an upgrade does to one resource instance. */
export type UpgradeChange = Infer<typeof upgradeChangeSchema>;

export const breakSchema = z.object({
  kind: z.enum(BREAK_KINDS),
  dir: z.string().describe("The module's folder"),
  name: z.string().describe('The variable, output, tool or provider'),
  message: z.string(),
});
/** A change to a module's interface that its callers may notice. */
export type Break = Infer<typeof breakSchema>;

export const pinToChangeSchema = z.object({
  kind: z.enum(['pin', 'lock-file', 'version-file']),
  subject: z.string().describe("terraform, tofu or a provider's name"),
  value: z.string().describe('The constraint or the version that the file has today'),
  file: z.string(),
  line: wholeNumber.nullable(),
});
/** A line that keeps a folder from the new version. The upgrade itself was run without it. */
export type PinToChange = Infer<typeof pinToChangeSchema>;

const planOnlySchema = z.object({
  oldSide: z
    .enum(['absent', 'broken', 'not-applied'])
    .describe("The old ref lacks the folder, the failure is the module's own, or the cause may lie with tfmatrix"),
  why: z.string(),
  newSide: z
    .enum(['plans', 'fails', 'same-failure', 'untested'])
    .describe('The status is fail for fails, and untested for the others'),
});
/** Why the old side of an upgrade was not applied, and what a plan of the new side from no state shows. */
export type PlanOnly = Infer<typeof planOnlySchema>;

export const upgradeSchema = cellSchema
  .pick({
    scenario: true,
    step: true,
    reason: true,
    diagnostics: true,
    suspects: true,
    log: true,
    cached: true,
    durationMs: true,
  })
  .extend({
    id: z.string().describe('From the versions as they were written, so that it stays while latest moves'),
    dir: z.string().optional().describe("The scenario's folder"),
    from: sideSchema,
    via: listOrEmpty(sideSchema),
    to: sideSchema,
    target: sideSchema.optional().describe('The new versions as they were asked for'),
    stateWrittenBy: sideSchema.optional().describe('The release that wrote the file given with --state'),
    status: statusSchema,
    identical: z
      .boolean()
      .optional()
      .describe(
        'The old and new versions are the same, so nothing was compared. Any other status is that of the version against itself',
      ),
    planOnly: planOnlySchema
      .optional()
      .describe('The old version could not be applied, so the new one was only planned'),
    notes: z
      .array(z.string())
      .optional()
      .describe('Where a version is not just what its ref has, such as an example that keeps its old code'),
    explored: wholeNumber.optional().describe('The number of other sets of inputs that it was run with'),
    vars: jsonObject.optional().describe('The explored inputs with which it fails'),
    changes: z.array(upgradeChangeSchema),
    newDefaults: listOrEmpty(newDefaultSchema).describe('They do not change the status'),
    leftOut: wholeNumber.default(0).describe('The changes that the old version also shows against itself'),
    breaks: listOrEmpty(breakSchema),
    moved: listOrEmpty(z.object({ dir: z.string(), text: z.string() })).describe(
      'moved blocks that a run showed to work',
    ),
    stops: z
      .object({ via: z.array(sideSchema), status: statusSchema })
      .optional()
      .describe('The releases to apply on the way, with which it does not fail'),
    profileErrors: z
      .array(z.object({ provider: z.string(), version: z.string().nullable(), error: z.string() }))
      .optional()
      .describe('The providers that their profile did not configure, so that all their plans were mocked'),
    deprecations: z
      .array(diagnosticSchema)
      .optional()
      .describe("Where the new version fails: the old version's deprecation warnings"),
    unavailable: stringList
      .optional()
      .describe('The providers that could not be had, each with its version if that is known'),
    pinsToChange: z.array(pinToChangeSchema).optional().describe('For an upgrade from the versions in use today'),
    repro: textOrEmpty,
  });
/** What one new side does to what the old side deployed. Its step and errors are those of the side where it ended. */
export type Upgrade = Infer<typeof upgradeSchema>;
