import { remember } from '../../../support/collections.js';
import { type Json, type JsonObject, mapText } from '../../../support/json.js';
import type { BlockSchema } from '../schema.js';
import { arn } from './aws.js';
import { AWS_CERTAIN, AWS_EMPTY_WITHOUT, AWS_OBJECTS } from './aws-objects.js';
import { fakeValue, fillAttribute } from './fake-value.js';
import { GOOGLE_OBJECTS } from './google.js';
import { localise } from './localise.js';
import { reseedSharedIds } from './seed.js';

/** A resource or a data source, whose attributes have to agree with one another. */
export interface CloudObject {
  readonly type: string;
  readonly isData?: boolean;
  readonly block: BlockSchema | undefined;
  /** What its arguments, its plan and the rules give it. */
  readonly known: JsonObject;
  /** What the provider is configured with. */
  readonly settings: JsonObject;
  readonly seed: string;
  readonly runSeed: number;
  /** An id of this type, where its provider gives one. */
  readonly exampleId?: string | undefined;
}

const ROWS = [...AWS_OBJECTS, ...GOOGLE_OBJECTS].map(([types, attributes, options]) => ({
  pattern: new RegExp(`^(${types})$`),
  attributes,
  onlyWith: options?.onlyWith,
}));
const rowsByLabel = new Map<string, typeof ROWS>();

/** The template of each attribute that the tables have for an object's type. */
function templatesOf({ type, isData, block }: CloudObject): ReadonlyMap<string, string> {
  const label = `${isData ? 'data' : 'resource'}.${type}`;
  const rows = remember(rowsByLabel, label, () =>
    ROWS.filter(({ pattern }) => pattern.test(type) || pattern.test(label)),
  );
  const fitting = rows.filter(({ onlyWith }) => !onlyWith || block?.attributes[onlyWith]);
  return new Map(fitting.reverse().flatMap(({ attributes }) => Object.entries(attributes)));
}

/** The value of an attribute that the cloud derives from others or from an example. Undefined for any other attribute. */
export function derivedValue(object: CloudObject, name: string): string | undefined {
  const { type, isData, block, known, seed, exampleId } = object;
  const templates = templatesOf(object);
  const mock = (attribute: string): string => {
    const own = block?.attributes[attribute]?.type === 'number' ? 'number' : 'string';
    return String(fakeValue({ owner: type, name: attribute, type: own, seed, isInstance: !isData }));
  };
  const knownText = (attribute: string): string | undefined => {
    const value = known[attribute];
    return (typeof value === 'string' || typeof value === 'number') && value !== '' ? String(value) : undefined;
  };
  const textOf = (attribute: string): string =>
    knownText(attribute) ?? derivedValue(object, attribute) ?? String(placeValue(mock(attribute), object));

  if (exampleId && name === 'id') {
    const id = exampleId
      .replace(/(?<=^\/subscriptions\/)[^/]+/, () => mock('subscription_id'))
      .replace(/(?<=\/)[^/]*(Value|Name|Id|-group)$/, () => mock('name'));
    return String(placeValue(id, object));
  }
  // Where two attributes are one value, a rule may have given either.
  const twin = [...templates].find(([other, template]) => template === `<${name}>` && knownText(other));
  if (twin) return knownText(twin[0]);

  const isEc2Arn = name === 'arn' && type.startsWith('aws_') && hasFixedForm(mock('id'));
  const template = templates.get(name) ?? (isEc2Arn ? ec2Arn(type) : undefined);
  if (template === undefined) return undefined;
  const filled = fillAttribute(template, { owner: type, name, seed, isInstance: !isData });
  // The module's own text goes in last, so that a region or an account in it stays as it is.
  return String(placeValue(filled, object)).replace(/(\/?)<(\w+)(\??)>/g, (_, slash, attribute, isOptional) => {
    const text = isOptional ? (knownText(attribute) ?? '') : textOf(attribute);
    return text.startsWith('/') ? text : slash + text;
  });
}

function ec2Arn(type: string): string {
  return arn('ec2', `${type.replace(/^aws_(default_|ec2_|ebs_)?/, '').replaceAll('_', '-')}/<id>`);
}

/** Moves a mocked value to the account of the run's seed, and to the object's own region and project. */
export function placeValue(value: Json, { known, settings, runSeed }: CloudObject): Json {
  const { region, project } = known;
  const place = { ...settings, ...(region && { region }), ...(project && { project }) };
  return mapText(reseedSharedIds(value, runSeed), (text) => localise(text, place));
}

/** Whether the cloud can only have stored what we did, for an attribute that these arguments left to it. */
export function isCertain(type: string, name: string, isSet: (argument: string) => boolean): boolean {
  const giver = AWS_EMPTY_WITHOUT[`${type}.${name}`];
  if (giver !== undefined) return !isSet(giver);
  // An object that was given its whole name has no prefix.
  const named = /^(\w+)_prefix$/.exec(name)?.[1];
  return AWS_CERTAIN.has(`${type}.${name}`) || (type.startsWith('aws_') && named !== undefined && isSet(named));
}

/** Whether a mocked id has the one form that its cloud ever gives, such as `vpc-` and 17 hex digits. */
export function hasFixedForm(id: Json): boolean {
  return typeof id === 'string' && /^[a-z-]+-[0-9a-f]{17}$/.test(id);
}
