import { z } from 'zod';
import { OTHER_STORED, QUESTIONS, STEPS } from './names.js';
import type { Infer } from './parts.js';
import { jsonObject, reasonSchema, stringList, stringMap, toolName, wholeNumber } from './parts.js';
import { sideSchema } from './upgrade.js';

export const valuesSchema = z.object({
  /** These three have the form of the matrix.yml keys of the same names. */
  vars: jsonObject,
  mocks: jsonObject,
  files: jsonObject,
  /** A set of inputs that exploring chose, for variables that the user did not set. `vars` wins over it. */
  explored: jsonObject.optional(),
  /** By provider: settings to use in place of its profile's defaults. */
  settings: z.record(z.string(), jsonObject).optional(),
  workspace: z.string().optional(),
  /** Another seed gives other mocked names and ids. */
  seed: wholeNumber.optional(),
});
/** Values that replace the ones that tfmatrix would use at first. They stay ours: an error may come from them. */
export type Values = Infer<typeof valuesSchema>;

const common = z.object({
  id: z.string(),
  /** The scenario's name. */
  scenario: z.string(),
  values: valuesSchema,
  /** Set for a job that a question added. It starts nothing unless every provider is available. */
  probe: z
    .object({
      asks: z.enum(QUESTIONS),
      /** The id of the job that raised the question. */
      of: z.string(),
      /** By provider: the minimum version that is unavailable, and that this job's version is used instead of. */
      standsInFor: stringMap.optional(),
      /** Where it runs a failure again with other values: the names of the assumptions that now differ. */
      changed: stringList.optional(),
      /** Whether one of those changes is a choice that any caller is free to make. */
      changesShape: z.boolean().optional(),
    })
    .optional(),
  /** It is run only as evidence for other jobs, and no report or event shows it. */
  hidden: z.boolean().optional(),
  /** Run it even if its result is cached. */
  fresh: z.boolean().optional(),
  /** Show it only the files that the module names, to see whether a bundle needs the rest. */
  namedFilesOnly: z.boolean().optional(),
});

export const cellJobSchema = common.extend({
  kind: z.literal('cell'),
  tool: toolName,
  /** Null where the selector matched nothing. */
  version: z.string().nullable(),
  /** The version of each provider that the matrix or a probe chose. Their pins are lifted. */
  providers: stringMap,
  /** By tool or provider: every selector that led to its version, in the order given. */
  selectors: z.record(z.string(), stringList),
  /** Why it cannot run, where that is known before it starts. */
  missing: reasonSchema.optional(),
  /** Provider versions to use in place of the lock file's, each with the file that names it. */
  locked: z.record(z.string(), z.object({ version: z.string(), file: z.string(), line: wholeNumber })).optional(),
  /** Fewer steps than the scenario's. With none, the binary and the providers are only downloaded. */
  steps: z.array(z.enum(STEPS)).optional(),
  /** Counts the repeats of a job from 1. Each is cached apart, and draws its own random values. */
  repeat: wholeNumber.optional(),
});
/** One scenario, on one release, with one version of each provider. */
export type CellJob = Infer<typeof cellJobSchema>;

/** Stored values to plan with in place of those that we mocked: what the new side wants, or something else. */
export type OtherStored = (typeof OTHER_STORED)[number];

export const upgradeJobSchema = common.extend({
  kind: z.literal('upgrade'),
  /** The sides as they were written, with selectors. */
  from: sideSchema,
  via: z.array(sideSchema),
  to: sideSchema,
  /** Provider versions to use in place of each side's own, until a side names another. */
  providers: stringMap.optional(),
  /** A state file of the user's that stands for the apply of the old side, and its name in messages. */
  state: z.object({ path: z.string(), label: z.string() }).optional(),
  /** Files to add to the new side, by their path from the scenario's folder. */
  addedFiles: stringMap.optional(),
  otherStored: z.enum(OTHER_STORED).optional(),
  /** The providers to run in the mode `inferred`, whatever the scenario says. */
  inferred: stringList.optional(),
  /** Plan the new side from no state, and run no other side. */
  planOnly: z.boolean().optional(),
  /** Only download what its sides need. */
  downloadOnly: z.boolean().optional(),
});
/** Applies the old side and each side on the way, then plans the new side over the state that they leave. */
export type UpgradeJob = Infer<typeof upgradeJobSchema>;

/** What a question asks the engine to run. */
export type Job = CellJob | UpgradeJob;
