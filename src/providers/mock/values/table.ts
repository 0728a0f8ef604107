/**
 * Patterns, each with the text to use. The first that matches `owner.path` wins; for an element of a list, the
 * path is in the singular (`aws_subnet.id` for `aws_subnets.ids`). fill-template.ts explains each `{placeholder}`.
 */
export type ValueTable = readonly (readonly [pattern: RegExp, template: string])[];
