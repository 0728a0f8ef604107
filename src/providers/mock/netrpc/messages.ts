// The bodies of protocol 4 calls. Go matches fields by name, so each type holds only those that we need.
import { compareText, mapValues } from '../../../support/collections.js';
import { isJsonObject, type Json, type JsonObject } from '../../../support/json.js';
import { GobInterface, type GobType, type GobValue } from '../../../support/wire/gob-types.js';
import { UNKNOWN_TEXT } from '../../../support/wire/legacy-unknown.js';

const STRINGS: GobType = { slice: 'string' };
const VALUES: GobType = { map: 'interface' };
const ERROR: GobType = { struct: { Message: 'string' } };
export const CONFIG: GobType = { struct: { ComputedKeys: STRINGS, Raw: VALUES, Config: VALUES } };
const INFO: GobType = { struct: { Type: 'string' } };
const STATE: GobType = {
  struct: {
    ID: 'string',
    Attributes: { map: 'string' },
    Tainted: 'bool',
    Ephemeral: { struct: { ConnInfo: { map: 'string' } } },
  },
};
const ATTRIBUTE_DIFF: GobType = {
  struct: {
    Old: 'string',
    New: 'string',
    NewComputed: 'bool',
    NewRemoved: 'bool',
    NewExtra: 'interface',
    RequiresNew: 'bool',
    Sensitive: 'bool',
  },
};
const DIFF: GobType = { struct: { Attributes: { map: ATTRIBUTE_DIFF }, Meta: VALUES } };

export const DIFF_REQUEST: GobType = { struct: { Info: INFO, State: STATE, Config: CONFIG } };
export const APPLY_REQUEST: GobType = { struct: { Info: INFO, Diff: DIFF } };
export const VALIDATE_REQUEST: GobType = { struct: { Config: CONFIG, Type: 'string' } };
export const SCHEMA_REQUEST: GobType = {
  struct: { Req: { struct: { ResourceTypes: STRINGS, DataSources: STRINGS } } },
};
export const VALIDATE_REPLY: GobType = { struct: { Warnings: STRINGS, Errors: { slice: ERROR } } };
export const PLAIN_REPLY: GobType = { struct: { Error: ERROR } };
export const INPUT_REPLY: GobType = { struct: { Config: CONFIG } };
export const DIFF_REPLY: GobType = { struct: { Diff: DIFF, Error: ERROR } };
export const STATE_REPLY: GobType = { struct: { State: STATE, Error: ERROR } };

type Values = ReadonlyMap<string, GobValue>;

export type AttributeDiff = {
  readonly New?: string;
  readonly NewComputed?: boolean;
  readonly NewRemoved?: boolean;
  readonly RequiresNew?: boolean;
};

/** Every field that an argument of any method may have. */
export type Request = {
  /** `Config` holds the interpolated values, and `Raw` the text as written. */
  readonly Config?: { readonly ComputedKeys?: readonly string[]; readonly Raw?: Values; readonly Config?: Values };
  readonly Type?: string;
  readonly Info?: { readonly Type?: string };
  readonly Diff?: {
    readonly Attributes?: ReadonlyMap<string, AttributeDiff>;
    readonly Destroy?: boolean;
    readonly Meta?: Values;
  };
  readonly State?: { readonly ID?: string; readonly Attributes?: ReadonlyMap<string, string> };
};

export type Validation = {
  readonly Warnings?: readonly string[];
  readonly Errors?: readonly { readonly Message?: string }[];
};

/** A block's arguments. A nested block and a literal map both arrive as a list of maps. */
export function argumentsOf(request: Pick<Request, 'Config'>): JsonObject {
  return toJson(request.Config?.Config ?? new Map()) as JsonObject;
}

/** The other way round. `computed` names what is unknown. */
export function configOf(args: JsonObject): NonNullable<Request['Config']> {
  const { value } = toGob(args) as GobInterface;
  const computed = (item: Json, path: string[]): string[] =>
    item === UNKNOWN_TEXT
      ? [path.join('.')]
      : Object.entries(typeof item === 'object' ? (item ?? {}) : {}).flatMap(([key, inner]) =>
          computed(inner, [...path, key]),
        );
  return { ComputedKeys: computed(args, []), Raw: value as Values, Config: value as Values };
}

function toGob(value: Json): GobInterface | null {
  if (value === null) return null;
  if (isJsonObject(value))
    return new GobInterface('map[string]interface {}', new Map(Object.entries(mapValues(value, toGob))));
  if (typeof value === 'object') return new GobInterface('[]interface {}', value.map(toGob));
  if (typeof value === 'number') return new GobInterface(Number.isInteger(value) ? 'int' : 'float64', value);
  return new GobInterface(typeof value === 'string' ? 'string' : 'bool', value);
}

function toJson(value: GobValue): Json {
  if (value instanceof GobInterface) return toJson(value.value);
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [key, toJson(item)]));
  if (Array.isArray(value)) return value.map(toJson);
  return typeof value === 'bigint' ? String(value) : (value as Json);
}

/** The same text for the same request, although Go sends a map's entries in random order. */
export function identify({ Config, Type, Info, State }: Request): string {
  const computed = Config?.ComputedKeys?.toSorted();
  return JSON.stringify(
    [Type ?? Info?.Type, computed, Config?.Raw, Config?.Config, ...(State ? [State] : [])],
    (_, value: unknown) => {
      if (value instanceof Map) return [...value].sort(([a], [b]) => compareText(a, b));
      return typeof value === 'bigint' ? String(value) : value;
    },
  );
}
