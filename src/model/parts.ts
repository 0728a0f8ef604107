import { z } from 'zod';
import type { Json } from '../support/json.js';
import { REASON_CODES } from '../support/reason.js';
import type { CtyType } from '../support/wire/cty.js';
import { parseVersion } from '../versions/version.js';

/** The type of a schema's values, read-only at every depth. */
export type Infer<Schema extends z.ZodType> = Frozen<z.output<Schema>>;

type Frozen<Value> = Json extends Value
  ? Value
  : Value extends CtyType
    ? Value
    : { readonly [Key in keyof Value]: Frozen<Value[Key]> };

export const wholeNumber = z.int().nonnegative();
export const jsonValue: z.ZodType<Json> = z.json();
export const jsonObject = z.record(z.string(), jsonValue);
export const stringList = z.array(z.string());
export const stringMap = z.record(z.string(), z.string());
export const toolName = z.enum(['terraform', 'tofu']);
export const versionText = z.string().refine((written) => parseVersion(written) !== undefined, 'Not a version');

/** A text that is empty where a stored file leaves it out. */
export const textOrEmpty = z.string().default('');

/** A list that is empty where a stored file leaves it out. */
export function listOrEmpty<Item extends z.ZodType>(item: Item): z.ZodDefault<z.ZodArray<Item>> {
  return z.array(item).default([]);
}

export const reasonSchema = z.object({ code: z.enum(REASON_CODES), message: z.string() });
/** Why a job has no verdict. */
export type Reason = Infer<typeof reasonSchema>;

export const outageSchema = z.object({
  subject: z.string().describe("terraform, tofu or a provider's name"),
  selector: z.string(),
  message: z.string(),
});
/** A selector such as `latest` that was resolved while the official list could not be reached. It counts as untested. */
export type Outage = Infer<typeof outageSchema>;
