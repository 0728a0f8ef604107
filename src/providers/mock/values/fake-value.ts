import { remember } from '../../../support/collections.js';
import { sha256 } from '../../../support/hash.js';
import type { Json, JsonObject } from '../../../support/json.js';
import type { CtyType } from '../../../support/wire/cty.js';
import { type Usage, usageAt } from '../usage.js';
import { AWS_VALUES } from './aws.js';
import { AZURE_VALUES } from './azure.js';
import { COMMON_VALUES, INSTANCE_VALUES, NUMBERS, UTILITY_VALUES } from './common.js';
import { fillTemplate } from './fill-template.js';
import { GOOGLE_VALUES } from './google.js';
import { guessType } from './guess-type.js';
import type { ValueTable } from './table.js';

export interface FakeRequest {
  /** A type such as `aws_ami`, or `var` for a variable. */
  readonly owner: string;
  /** The attribute's name, or its dotted path without indexes. */
  readonly name: string;
  readonly type: CtyType;
  /** Different seeds give different ids and names. */
  readonly seed: string;
  /** For an owner that names no cloud: the module's providers, which decide what `region` or `subnet_id` look like. */
  readonly providers?: readonly string[];
  /** How the module reads the value, so that the keys and elements it asks for are there. */
  readonly usage?: Usage | undefined;
  /** For a managed resource, whose names and addresses have to differ from those of any number of others. */
  readonly isInstance?: boolean;
}

const CLOUDS: readonly (readonly [RegExp, ValueTable])[] = [
  [/^aws/, AWS_VALUES],
  [/^google/, GOOGLE_VALUES],
  [/^az(ure|api)/, AZURE_VALUES],
];
/** Modules often spread over three zones with `slice(names, 0, 3)`. */
const LIST_LENGTH = 3;
const MAX_LIST_LENGTH = 64;
/** The one key of a map whose keys the module does not name. */
export const FILLER_KEY = 'mock';

/** Each instance and each cell asks for the same attributes, and the tables are long. */
const templates = new Map<string, string>();

/** A believable value for a name and type. The same request always gives the same value. */
export function fakeValue(request: FakeRequest): Json {
  return mockAt(request, undefined);
}

/** `index` is set within a list. */
function mockAt(request: FakeRequest, index: number | undefined): Json {
  const { name, seed, usage } = request;
  const type =
    request.type === 'dynamic' && !isDecoded(usage) ? guessType(name, usage, index !== undefined) : request.type;
  if (type === 'bool') return /(^|[._])(create|enable)|enabled$/.test(name);
  if (type === 'number') {
    if (request.isInstance && name === 'id') return Number.parseInt(sha256(seed).slice(0, 8), 16);
    return (NUMBERS.find(([pattern]) => pattern.test(subjectOf(request, index)))?.[1] ?? 1) + (index ?? 0);
  }
  if (typeof type === 'string') return isDecoded(usage) ? mockDocument(request, index) : mockString(request, index);
  if (type[0] === 'tuple') return type[1].map((item, place) => mockAt({ ...request, type: item }, place));
  if (type[0] === 'object') {
    const field = (key: string, item: CtyType): Json =>
      mockAt(
        { ...request, name: `${name}.${key}`, type: item, seed: `${seed}/${index ?? 0}`, usage: usageAt(usage, key) },
        undefined,
      );
    const required = Object.entries(type[1]).filter(([key]) => !type[2]?.includes(key));
    return Object.fromEntries(required.map(([key, item]) => [key, field(key, item)]));
  }
  // The elements of one collection must share a type.
  const element = { ...request, type: type[1] === 'dynamic' ? 'string' : type[1] };
  if (type[0] === 'map') {
    const keys = usage?.fields.size ? [...usage.fields.keys()] : [FILLER_KEY];
    const entry = (key: string): Json =>
      mockAt(
        { ...element, name: key === FILLER_KEY ? name : `${name}.${key}`, usage: usageAt(usage, key) },
        key === FILLER_KEY ? 0 : undefined,
      );
    return Object.fromEntries(keys.map((key) => [key, entry(key)]));
  }
  const length = Math.max(
    typeof element.type === 'string' && !usage?.passedTo.has('one') ? LIST_LENGTH : 1,
    usage?.length ?? 0,
  );
  const items = Array.from({ length: Math.min(length, MAX_LIST_LENGTH) }, (_, place) => mockAt(element, place));
  return type[0] === 'set' ? [...new Set(items)] : items;
}

function isDecoded(usage: Usage | undefined): boolean {
  return ['jsondecode', 'yamldecode'].some((name) => usage?.passedTo.has(name));
}

/** JSON, which is also YAML: a table's document, with every key that the module may read. A policy stays as it is. */
function mockDocument(request: FakeRequest, index: number | undefined): string {
  const known = mockString(request, index);
  if (/^\[|"(Statement|bindings)"/.test(known)) return known;
  const keys = [...(request.usage?.loose ?? [])];
  const read = Object.fromEntries(
    keys.map((name) => [name, fakeValue({ ...request, name, type: 'dynamic', usage: undefined })]),
  );
  return JSON.stringify({ ...read, ...(known.startsWith('{') && (JSON.parse(known) as JsonObject)) });
}

function mockString(request: FakeRequest, index: number | undefined): string {
  const { providers = [], isInstance = false } = request;
  const subject = subjectOf(request, index);
  const key = [request.owner, subject, isInstance, ...providers].join('\0');
  const template = remember(templates, key, () => findTemplate(request, subject));
  return fillAttribute(template, request, index);
}

function findTemplate({ owner, providers = [], isInstance = false }: FakeRequest, subject: string): string {
  const cloudsOf = (names: readonly string[]): ValueTable[] =>
    CLOUDS.filter(([prefix]) => names.some((word) => prefix.test(word))).map(([, table]) => table);
  const clouds = [cloudsOf([owner]), cloudsOf(providers), [AWS_VALUES, AZURE_VALUES, GOOGLE_VALUES]];
  const tables = [
    isInstance ? INSTANCE_VALUES : [],
    UTILITY_VALUES,
    ...(clouds.find((some) => some.length > 0) ?? []),
    COMMON_VALUES,
  ];
  return tables.flat().find(([pattern]) => pattern.test(subject))?.[1] ?? '{name}';
}

/** Fills in the template of one attribute, or of one element of it. */
export function fillAttribute(
  template: string,
  { owner, name, seed, isInstance = false }: Omit<FakeRequest, 'type'>,
  index = 0,
): string {
  // One object's id and arn share a seed, so that they agree.
  const own = /^(id|arn|name|self_link)$/.test(name) && owner !== 'var' ? '' : name;
  return fillTemplate(template, {
    owner,
    seed: `${owner}/${own}/${seed}/${index}`,
    index,
    isInstance,
  });
}

function subjectOf({ owner, name }: FakeRequest, index: number | undefined): string {
  const path = name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replaceAll('-', '_')
    .toLowerCase();
  return index === undefined ? `${owner}.${path}` : `${singularOf(owner)}.${singularOf(path)}`;
}

function singularOf(word: string): string {
  return word
    .replace(/_list$/, '')
    .replace(/ies$/, 'y')
    .replace(/(ss|x)es$/, '$1')
    .replace(/(?<!s)s$/, '');
}
