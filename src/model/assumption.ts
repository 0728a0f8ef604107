import { z } from 'zod';
import type { Infer } from './parts.js';
import { jsonObject, jsonValue, stringList } from './parts.js';

export const assumptionSchema = z.object({
  kind: z.enum([
    /** A variable with a generated value. */
    'variable',
    /** An attribute of a data source, a resource or a remote state, with a mocked value. */
    'mock',
    /** A file that we wrote in place of a missing one. */
    'stand-in',
    /** A provider setting that came from its profile's defaults. */
    'setting',
    /** That the workspace is `default`. */
    'workspace',
    /** That callers leave a variable at its default, which is null or empty. */
    'default',
    /** That nothing creates a missing file before Terraform runs. */
    'missing-file',
    /** That a Terragrunt hook, which we do not run, writes nothing that Terraform reads. */
    'hook',
    /** That nobody passes a variable which a test file leaves unset. */
    'test-variable',
    /** A provider's schema, inferred from the module. */
    'schema',
    /** What a mock said to Terraform, apart from the values in it. */
    'mock-answer',
    /** The state that a mocked apply left. */
    'state',
    /** That we found every provider that the module needs. */
    'provider-list',
  ]),
  /** `var.name`, `data.aws_ami.id`, a file's path, or a provider's name. */
  name: z.string(),
  /** The value that it had, where that is known. */
  value: jsonValue.optional(),
  /** The keys under a scenario of matrix.yml that would replace it with a value of the user's. */
  supply: jsonObject.optional(),
});
/** Something that tfmatrix supplied, or took for granted, in place of the user or the cloud. */
export type Assumption = Infer<typeof assumptionSchema>;

export const errorTraceSchema = z.object({
  /** The local folders that answer for it. An error in a remote module belongs to the local folders that call it. */
  dirs: stringList,
  /** The providers whose blocks hold it or feed it. All of them where it has no position. */
  providers: stringList,
  /** A `rule` is a validation, a condition or an assertion of the module's that came out false. */
  raisedBy: z.enum(['rule', 'provider', 'terraform']),
  /** For a variable's validation: the position of the rule, since the error lies where the value is given. */
  rule: z.string().optional(),
  /**
   * The assumptions that can reach it. One is not used by the failing expression if it only switches the block on,
   * goes into another argument of the block, or cannot matter to this kind of error.
   */
  reachedBy: z.array(assumptionSchema.extend({ isUsed: z.boolean() })),
});
/** Where an error comes from, as far as the module's code shows. */
export type ErrorTrace = Infer<typeof errorTraceSchema>;

export const valueChangeSchema = z.object({
  /** The name of the assumption that it changes. */
  assumption: z.string(),
  /** Where it goes in a job's values: `vars`, the variable, and on into its value. */
  path: stringList,
  /** The whole input that it is a part of, for values that do not hold that input yet. */
  base: jsonValue,
  value: jsonValue,
  /** It makes another choice that is a caller's to make: set or null, empty or not, true or false, or another listed value. */
  changesShape: z.boolean(),
  /** It changes the very argument that the error is about, as working back through the code shows. */
  isExact: z.boolean().optional(),
  /** What it would override, besides a value that we generated or mocked for the plan. */
  overrides: z
    .discriminatedUnion('kind', [
      z.object({ kind: z.literal('default'), isSetByExample: z.boolean() }),
      /** A file is the repository's unless git ignores it, it lies outside, or its path is a generated value. */
      z.object({ kind: z.literal('missing-file'), belongsInRepository: z.boolean() }),
      z.object({ kind: z.literal('applied-value') }),
    ])
    .optional(),
});
/** Another value for one assumption. Only a run shows whether it helps. */
export type ValueChange = Infer<typeof valueChangeSchema>;
