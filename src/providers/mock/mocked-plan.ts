// What a mocked plan of an existing object has to show, on any protocol.
import { isDeepStrictEqual } from 'node:util';
import { isJsonObject, type Json, type JsonObject } from '../../support/json.js';

export interface MockedPlanRules {
  /** The arguments that force a replacement. `a.b` is `b` inside `a`. */
  readonly replaces: readonly string[];
  /** The values of arguments that the module leaves unset. */
  readonly defaults: JsonObject;
}

/** The top-level arguments whose change forces a replacement. A value that is not known yet counts as changed. */
export function findReplacing({ replaces }: MockedPlanRules, prior: JsonObject, planned: JsonObject): string[] {
  const changed = replaces
    .map((path) => path.split('.'))
    .filter((path) => !isDeepStrictEqual(valueAt(prior, path), valueAt(planned, path)));
  return [...new Set(changed.map(([name = '']) => name))];
}

/**
 * The arguments that the module has edited since the object was applied, although the plan keeps their stored value.
 * Terraform proposes that for a computed one that is now unset, and a new value may equal the one that we mocked.
 */
export function findHiddenEdits(
  { defaults }: MockedPlanRules,
  { oldConfig, config, prior, planned }: Readonly<Record<'oldConfig' | 'config' | 'prior' | 'planned', JsonObject>>,
): string[] {
  const isSame = (name: string, a: JsonObject, b: JsonObject): boolean =>
    isDeepStrictEqual(withoutEmpty(a[name] ?? defaults[name]), withoutEmpty(b[name] ?? defaults[name]));
  return Object.keys(config).filter((name) => !isSame(name, oldConfig, config) && isSame(name, prior, planned));
}

/** Another version of a provider may have more arguments, or send a block as an object in place of a list of one. */
function withoutEmpty(value: Json | undefined): Json {
  if (typeof value !== 'object' || value === null) return value ?? null;
  const parts = Object.entries(value)
    .map(([key, part]) => [key, withoutEmpty(part)] as const)
    .filter(([, part]) => part !== null);
  if (parts.length === 0) return null;
  return Array.isArray(value) && value.length === 1 ? withoutEmpty(value[0]) : Object.fromEntries(parts);
}

function valueAt(value: Json | undefined, path: readonly string[]): Json {
  const [name, ...rest] = path;
  if (name !== undefined && Array.isArray(value)) return value.map((item) => valueAt(item, path));
  return name !== undefined && isJsonObject(value) ? valueAt(value[name], rest) : (value ?? null);
}
