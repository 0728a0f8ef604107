import type { Profile } from '../../config/matrix.js';
import { compareText } from '../../support/collections.js';
import { isJsonObject, type Json, type JsonObject, mapText } from '../../support/json.js';
import { UNKNOWN_TEXT } from '../../support/wire/legacy-unknown.js';

/** What a provider is configured with. */
export interface Setup {
  /** `UNKNOWN_TEXT` stands for a value that is not known at plan. */
  readonly settings: JsonObject;
  /** The names of those that come from the profile's defaults. */
  readonly defaulted: readonly string[];
}

/**
 * Joins a provider block with a profile. A setting that does not count but is unknown stays so: it holds no secret,
 * and some versions cannot be configured with it.
 */
export function chooseSettings({ keep, defaults, settings }: Profile, block: JsonObject): Setup {
  const counts = ([name, value]: [string, Json]): boolean =>
    value === UNKNOWN_TEXT || (keep.includes(name) && value !== null && !(Array.isArray(value) && value.length === 0));
  const own = { ...Object.fromEntries(Object.entries(block).filter(counts)), ...settings };
  const unset = Object.keys(settings).filter((name) => settings[name] === null);
  const joined = unset.reduce((some: Json, name) => without(some, name.split('.')), { ...defaults, ...own });
  const chosen = Object.entries(joined as JsonObject).filter(
    ([name, value]) => value !== null && !unset.includes(name),
  );
  return {
    settings: Object.fromEntries(chosen.sort(([a], [b]) => compareText(a, b))),
    defaulted: Object.keys(defaults).filter((name) => !Object.hasOwn(own, name)),
  };
}

/** Removes a setting, which may lie inside nested blocks. */
function without(value: Json, path: readonly string[]): Json {
  if (Array.isArray(value)) return value.map((item) => without(item, path));
  const [name = '', ...rest] = path;
  if (!isJsonObject(value) || !Object.hasOwn(value, name)) return value;
  const { [name]: inner = null, ...others } = value;
  return rest.length === 0 ? others : { ...others, [name]: without(inner, rest) };
}

export function withTrap<Values extends JsonObject>(values: Values, address: string): Values {
  return mapText(values, (text) => text.replaceAll('{trap}', address)) as Values;
}
