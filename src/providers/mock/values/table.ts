/**
 * Patterns, each with the text to use. The first that matches `owner.path` wins; for an element of a list, the
 * path is in the singular (`aws_subnet.id` for `aws_subnets.ids`). fill-template.ts explains each `{placeholder}`.
 */
export type ValueTable = readonly (readonly [pattern: RegExp, template: string])[];

/**
 * What a cloud gives the objects of a type: a pattern for `TYPE`, `resource.TYPE` or `data.TYPE`, and a template for
 * each attribute. Of the rows that match, the earlier wins.
 * `<name>` is the value of another attribute of the object, and `<name?>` is that
 * value if the module sets it, else nothing. A row with `onlyWith` is for the provider versions that have that attribute.
 */
export type ObjectTable = readonly (readonly [
  types: string,
  attributes: Readonly<Record<string, string>>,
  options?: { readonly onlyWith: string },
])[];
