// A provider block is validated by the real provider, which must see no secret and no path of the user's machine.
// A cell also lacks the environment variables that would complete the block. So the provider is asked about an
// altered block, and further runs tell the module's own errors from those that the alterations caused.
import { mapValues, remember } from '../../support/collections.js';
import { isJsonObject, type Json, type JsonObject, mapText } from '../../support/json.js';
import { namesSecret } from '../../support/secrets.js';
import { type CtyType, elementsOf } from '../../support/wire/cty.js';
import { UNKNOWN_TEXT } from '../../support/wire/legacy-unknown.js';
import { type BlockSchema, sensitiveNamesOf } from './schema.js';

/** One wire format's way to have the real provider validate its settings. */
export interface SettingsValidator<Problem> {
  /** Of its settings. Undefined for a provider that is too old to give one. */
  readonly schema: BlockSchema | undefined;
  /** Gives the errors. A setting that is null or left out is unset, and `UNKNOWN_TEXT` is not known yet. */
  validate(settings: JsonObject): Promise<readonly Problem[]>;
  /** Two errors are the same if this text is. */
  describe(problem: Problem): string;
}

const PLACEHOLDER = 'tfmatrix-placeholder';
/** Words in the name of a setting, block or map that may hold credentials anywhere inside it. */
const CREDENTIAL_NAME =
  /cred|key|cert|auth|login|jwt|oidc|pass|pwd|cookie|header|licen[cs]e|connection|endpoint|(^|_)(env|args|exec|pat|sas|dsn|pin|otp|pem|ca)($|_)/i;
/** Words in the name of a setting that says who signs in, or where. */
const IDENTITY_NAME =
  /user|mail|account|role|profile|host|server|address|proxy|config|file|path|bundle|command|(^|_)(id|arn|ur[il]|dir)s?($|_)/i;
/** A path, a URL, a key or a document, whatever its setting is called. */
const PRIVATE_TEXT = /[/\\\n{]|^~|\.[a-z]\w{1,5}$/i;
/** These hide nothing. Terraform 0.11 sends a bool as text. */
const PLAIN_TEXT = /^(true|false|0|1|)$/;

/** Where a value lies: the names and indexes that lead to it. */
type Path = readonly (string | number)[];

/** Whether a provider block sets anything that is known, or has a nested block. Otherwise it cannot be wrong. */
export function hasSettings(settings: JsonObject): boolean {
  return Object.values(settings).some(
    (value) => value !== null && value !== UNKNOWN_TEXT && !(Array.isArray(value) && value.length === 0),
  );
}

/** The errors in a provider block that are the module's own. A valid block usually costs one call. */
export async function validateSettings<Problem>(
  settings: JsonObject,
  { schema, validate, describe }: SettingsValidator<Problem>,
): Promise<Problem[]> {
  const { safe, replaced } = replacePrivateValues(settings, schema ? sensitiveNamesOf(schema) : []);
  const quotesOurs = (problem: Problem): boolean =>
    [PLACEHOLDER, UNKNOWN_TEXT].some((text) => describe(problem).includes(text));
  let problems = (await validate(safe)).filter((problem) => !quotesOurs(problem));

  /** Splits some errors into those that other settings give too, and the rest. */
  async function tryWith(some: Problem[], other: JsonObject): Promise<{ kept: Problem[]; gone: Problem[] }> {
    const found = new Set(some.length === 0 ? [] : (await validate(other)).map(describe));
    return {
      kept: some.filter((problem) => found.has(describe(problem))),
      gone: some.filter((problem) => !found.has(describe(problem))),
    };
  }

  // An error that an empty block gives too is about a missing setting.
  problems = (await tryWith(problems, {})).gone;
  // So is one that goes away once the unset settings are there, such as a user name that needs a password.
  // Unknown values conflict with nothing, but make the SDK skip the whole block that holds them, so try known ones too.
  if (schema) {
    const { gone } = await tryWith(
      problems,
      fillUnset(safe, schema, () => UNKNOWN_TEXT),
    );
    const missing = (await tryWith(gone, fillUnset(safe, schema, placeholderOf))).gone;
    problems = problems.filter((problem) => !missing.includes(problem));
  }
  if (replaced.size === 0) return problems;

  // An error that stays when the replaced values are unknown, or are left out, does not depend on them.
  let candidates = problems;
  for (const instead of [UNKNOWN_TEXT, undefined]) {
    const without = mapSettings(safe, (value, path) => (replaced.has(String(path)) ? instead : value));
    candidates = (await tryWith(candidates, without)).gone;
  }
  const certain = problems.filter((problem) => !candidates.includes(problem));
  // Any other counts only as a conflict: it names two settings of the block, and no placeholder causes it alone.
  candidates = candidates.filter((problem) => countNamed(describe(problem), safe) >= 2);
  for (const place of replaced) {
    for (const rest of [UNKNOWN_TEXT, undefined]) {
      const alone = mapSettings(safe, (value, path) => (String(path) === place ? value : rest));
      candidates = (await tryWith(candidates, alone)).gone;
    }
  }
  return problems.filter((problem) => certain.includes(problem) || candidates.includes(problem));
}

/** Gives a value to each setting that is unset, in the block and in those of its nested blocks that are there. */
function fillUnset(settings: JsonObject, schema: BlockSchema, valueFor: (type: CtyType) => Json): JsonObject {
  const unset = mapValues(schema.attributes, ({ type }) => valueFor(type));
  return mapValues({ ...unset, ...settings }, (value, name) => {
    const nested = schema.blocks[name] ?? schema.attributes[name]?.nested;
    if (value === null) return unset[name] ?? null;
    if (!nested || nested.nesting === 'map') return value;
    const fill = (item: Json): Json => (isJsonObject(item) ? fillUnset(item, nested.block, valueFor) : item);
    return Array.isArray(value) ? elementsOf(value).map(fill) : fill(value);
  });
}

function placeholderOf(type: CtyType): Json {
  if (typeof type === 'string') return { string: PLACEHOLDER, dynamic: PLACEHOLDER, number: 1, bool: true }[type];
  if (type[0] === 'tuple') return type[1].map(placeholderOf);
  if (type[0] === 'object') return mapValues(type[1], placeholderOf);
  return type[0] === 'map' ? {} : [placeholderOf(type[1])];
}

/** How many of the settings that are set an error names. */
function countNamed(message: string, settings: JsonObject): number {
  const words = new Set(message.split(/\W+/));
  const named = new Set<string>();
  mapSettings(settings, (value, path) => {
    const name = String(path.at(-1));
    if (value !== null && words.has(name)) named.add(name);
    return value;
  });
  return named.size;
}

/** Equal values get equal placeholders, and different ones different. `replaced` holds their paths, as text. */
function replacePrivateValues(
  settings: JsonObject,
  sensitive: readonly string[],
): { safe: JsonObject; replaced: ReadonlySet<string> } {
  const placeholders = new Map<string, string>();
  const replaced = new Set<string>();
  const isCredential = (name: string): boolean =>
    sensitive.includes(name) || namesSecret(name) || CREDENTIAL_NAME.test(name);
  const safe = mapSettings(settings, (value, path) => {
    const hasPrivateName = path.map(String).some(isCredential) || IDENTITY_NAME.test(String(path.at(-1)));
    const replace = (text: string): string =>
      text === UNKNOWN_TEXT || PLAIN_TEXT.test(text) || !(hasPrivateName || PRIVATE_TEXT.test(text))
        ? text
        : remember(placeholders, text, () => `${PLACEHOLDER}-${placeholders.size}`);
    const result = hasPrivateName && typeof value === 'number' ? 1 : mapText(value, replace);
    if (JSON.stringify(result) !== JSON.stringify(value)) replaced.add(String(path));
    return result;
  });
  return { safe, replaced };
}

/** Changes each setting, in nested blocks and maps too. A list of plain values is one setting. Undefined unsets it. */
function mapSettings(
  settings: JsonObject,
  change: (value: Json, path: Path) => Json | undefined,
  outer: Path = [],
): JsonObject {
  const changed = mapValues(settings, (value, name): Json | undefined => {
    const path = [...outer, name];
    if (isJsonObject(value)) return mapSettings(value, change, path);
    if (Array.isArray(value) && value.every(isJsonObject))
      return value.map((item, index) => mapSettings(item, change, [...path, index]));
    return change(value, path);
  });
  return Object.fromEntries(Object.entries(changed).filter(([, value]) => value !== undefined)) as JsonObject;
}
