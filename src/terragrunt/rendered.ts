import { z } from 'zod';
import type { Infer } from '../model/parts.js';
import { jsonObject } from '../model/parts.js';

const texts = z.array(z.string()).nullish();

const generatedSchema = z.object({
  path: z.string(),
  if_exists: z.string().nullish(),
  contents: z.string().nullish(),
  disable: z.boolean().nullish(),
});
export type Generated = Infer<typeof generatedSchema>;

const extraArgumentsSchema = z.object({
  commands: texts,
  arguments: texts,
  required_var_files: texts,
  optional_var_files: texts,
  env_vars: z.record(z.string(), z.string()).nullish(),
});

const hooksSchema = z.record(z.string(), z.object({ commands: texts, if: z.boolean().nullish() })).nullish();

/** The parts of `terragrunt render --json` that we use. The backend's settings are not among them. */
export const renderedSchema = z.object({
  terraform: z
    .object({
      source: z.string().nullish(),
      before_hook: hooksSchema,
      after_hook: hooksSchema,
      error_hook: hooksSchema,
      include_in_copy: texts,
      exclude_from_copy: texts,
      extra_arguments: z.record(z.string(), extraArgumentsSchema).nullish(),
    })
    .nullish(),
  skip: z.boolean().nullish(),
  exclude: z.object({ if: z.boolean().nullish(), actions: texts, no_run: z.boolean().nullish() }).nullish(),
  terraform_version_constraint: z.string().nullish(),
  inputs: jsonObject.nullish(),
  generate: z.record(z.string(), generatedSchema).nullish(),
  remote_state: z.object({ backend: z.string(), generate: generatedSchema.nullish() }).nullish(),
  dependency: z
    .record(
      z.string(),
      z.object({
        config_path: z.string().nullish(),
        mock_outputs: jsonObject.nullish(),
        mock_outputs_allowed_terraform_commands: texts,
      }),
    )
    .nullish(),
});
export type Rendered = Infer<typeof renderedSchema>;

const memberSchema = z.object({
  source: z.string(),
  path: z.string(),
  values: jsonObject.nullish(),
  no_dot_terragrunt_stack: z.boolean().nullish(),
});

/** A stack file, as `read_terragrunt_config` gives it. */
export const stackSchema = z.object({
  unit: z.record(z.string(), memberSchema).nullish(),
  stack: z.record(z.string(), memberSchema).nullish(),
});
