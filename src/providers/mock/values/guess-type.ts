import type { CtyType } from '../../../support/wire/cty.js';
import { type Usage, usageAt } from '../usage.js';

const MAP_NAME = /(^|[._])(tags|tags_all|labels|annotations|map)$/;
const LIST_NAME = /(_list|(?<!s|u|ia|dn|tl|http|_o|\bo|kubernete|day|second|byte|minute)s)$/;
const BOOL_NAME = /(^|\.)_?(create|enabled?|is|has|use)(_[^.]*)?$|_enabled$/;
const NUMBER_NAME = /(^|[._])(count|port|days|seconds)$/;

/** A type for a value that has none declared: from how it is read, or else from its name. */
export function guessType(name: string, usage: Usage | undefined, isElement = false): CtyType {
  const fields = [...(usage?.fields.keys() ?? [])];
  const object: CtyType | undefined =
    fields.length === 0
      ? undefined
      : ['object', Object.fromEntries(fields.map((key) => [key, guessType(key, usageAt(usage, key))]))];
  if (isElement) return object ?? 'string';
  if (usage?.shape === 'map' || MAP_NAME.test(name)) {
    return [...(usage?.fields.values() ?? [])].some((field) => field.fields.size > 0) && object
      ? object
      : ['map', 'string'];
  }
  if (usage?.shape === 'list' || usage?.length) return ['list', object ?? 'string'];
  if (object) return object;
  if (BOOL_NAME.test(name)) return 'bool';
  if (NUMBER_NAME.test(name)) return 'number';
  return LIST_NAME.test(name) ? ['list', 'string'] : 'string';
}
