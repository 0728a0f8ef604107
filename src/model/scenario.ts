import { z } from 'zod';
import { resourceBlockSchema } from './coverage.js';
import { DEFAULT_STEPS, STEPS } from './names.js';
import type { Infer } from './parts.js';
import { jsonObject, listOrEmpty, stringMap, textOrEmpty, toolName, wholeNumber } from './parts.js';
import { coverageSchema } from './plan.js';

export const declaredPinSchema = z.object({
  constraint: z.string(),
  file: z.string(),
  line: wholeNumber,
  block: z.literal('language').optional().describe("Set for a pin in OpenTofu's language block"),
});
export type DeclaredPin = Infer<typeof declaredPinSchema>;

const folderPinSchema = declaredPinSchema.extend({
  kind: z.enum(['core', 'provider']),
  name: z.string().describe("The provider's name, required_version or opentofu"),
  slot: z
    .string()
    .describe(
      'What an override file must match to replace it: required_providers, provider, provider.ALIAS, language or empty',
    ),
  readBy: z
    .array(toolName)
    .describe('The tools that read its file. Only OpenTofu reads x.tofu, and it then skips x.tf'),
  override: z.boolean(),
});
/** A pin as it stands in a file. */
export type FolderPin = Infer<typeof folderPinSchema>;

const folderSchema = z.object({
  dir: z.string(),
  mappedFrom: z
    .string()
    .optional()
    .describe('The remote source that modules: maps to it, where that is how it is called'),
  calls: listOrEmpty(z.string()).describe('The local folders that it calls'),
  pins: listOrEmpty(folderPinSchema).describe('In the order that Terraform reads them'),
});
/** A local module folder. Paths are relative to the folder of matrix.yml. */
export type FolderInfo = Infer<typeof folderSchema>;

export const proposedPinsSchema = z.object({
  core: z.string().nullable().default(null),
  providers: stringMap.default({}),
});
/** Pins to judge in place of the declared ones. */
export type ProposedPins = Infer<typeof proposedPinsSchema>;

export const hazardSchema = z.object({
  scenario: z.string(),
  id: z.string(),
  affects: z.string().describe('A constraint on Terraform releases, or on those of `tool`'),
  tool: toolName.optional().describe('The only tool that it affects'),
  file: z.string(),
  line: wholeNumber,
  message: z.string(),
  source: textOrEmpty.describe('Where the change is documented'),
});
/** Trouble that a passing plan does not show. Without a `tool`, OpenTofu counts as the Terraform that it descends from. */
export type Hazard = Infer<typeof hazardSchema>;

const failureSchema = z.object({
  step: z.string(),
  summary: z.string(),
  detail: z.string().optional(),
  block: z.string().optional(),
  argument: z.string().optional(),
});
/** The step and first error of the failure that a bundle was made of. */
export type Failure = Infer<typeof failureSchema>;

export const scenarioSchema = z.object({
  name: z.string(),
  dir: z.string(),
  folders: listOrEmpty(folderSchema).describe('Its own folder first, then every local module that it reaches'),
  digest: textOrEmpty.describe('A hash of its Terraform files, the files that they name, and its inputs'),
  madeUp: listOrEmpty(z.string()).describe('The variables that got a generated value'),
  takenFrom: z.string().optional().describe('The example, test or sample file that some generated values come from'),
  solved: z
    .object({ vars: jsonObject, mocks: jsonObject, files: jsonObject })
    .optional()
    .describe('The inputs that each cured an error'),
  redirected: listOrEmpty(z.string()).describe('The backend and remote states that were pointed at local state'),
  hooksNotRun: z.array(z.string()).optional().describe('The hooks of a Terragrunt unit, none of which is run'),
  declaresResources: z.boolean().default(false),
  coverage: coverageSchema
    .optional()
    .describe('Its resource blocks that were planned, over all of its inputs. Absent where no run got past the plan'),
  blocks: z
    .array(resourceBlockSchema)
    .optional()
    .describe('Those of its local and mapped folders, or else those of its remote modules'),
  switchedOff: z.literal(true).optional().describe("It plans nothing, as the user's values or a root's own code ask"),
  steps: z.array(z.enum(STEPS)).default([...DEFAULT_STEPS]),
  testFiles: listOrEmpty(z.string()).describe('The test files of its local modules'),
  reproduces: failureSchema.optional().describe('The failure that a bundle was made of'),
  hazards: listOrEmpty(hazardSchema).describe('Every hazard in its files, whether or not the run crosses that release'),
});
/** What a report keeps of a scenario: enough to judge its pins again without its files. */
export type ScenarioInfo = Infer<typeof scenarioSchema>;
