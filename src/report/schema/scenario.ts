import { z } from 'zod';
import { STEPS } from '../../terraform/steps/step.js';
import { list, strings, text, tool, whole } from './parts.js';

export const declaredPin = z.object({
  constraint: z.string(),
  file: z.string(),
  line: whole,
  block: z.literal('language').optional().describe("Set for a pin in OpenTofu's language block"),
});

export const hazard = z.object({
  scenario: z.string(),
  id: z.string(),
  affects: z.string().describe('A constraint on Terraform releases, or on those of `tool`'),
  tool: tool.optional().describe('The only tool that it affects'),
  file: z.string(),
  line: whole,
  message: z.string(),
  source: text,
});

const folderPin = declaredPin.extend({
  kind: z.enum(['core', 'provider']),
  name: z.string(),
  slot: z.string(),
  readBy: z.array(tool),
  override: z.boolean(),
});

const values = z.record(z.string(), z.unknown());

export const scenario = z.object({
  name: z.string(),
  dir: z.string(),
  folders: list(z.object({ dir: z.string(), calls: strings, pins: list(folderPin) })),
  digest: text,
  madeUp: strings,
  takenFrom: z.string().optional().describe('The example, test or sample file that some made-up values come from'),
  solved: z
    .object({ vars: values, mocks: values, files: values })
    .optional()
    .describe('The inputs that each cured an error'),
  redirected: strings,
  declaresResources: z.boolean().default(false),
  steps: z.array(z.enum(STEPS)).optional(),
  testFiles: z.array(z.string()).optional().describe('The test files of its local modules'),
  reproduces: z
    .object({
      step: z.string(),
      summary: z.string(),
      detail: z.string().optional(),
      block: z.string().optional(),
      argument: z.string().optional(),
    })
    .optional()
    .describe('The failure that a bundle was made of'),
  hazards: list(hazard),
});
