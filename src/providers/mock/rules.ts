import type { MockRule } from '../../config/matrix.js';
import type { MisfitPart } from '../../model/record.js';
import { UsageError } from '../../support/errors.js';
import { isJsonObject, type Json, type JsonObject } from '../../support/json.js';
import { didYouMean } from '../../support/nearest.js';
import { type CtyType, convertPrimitive, elementsOf } from '../../support/wire/cty.js';
import { UNKNOWN_TEXT } from '../../support/wire/legacy-unknown.js';
import { findReferences } from './references.js';
import { type BlockSchema, blockType, KINDS, type Kind, labelOf, type ProviderSchema } from './schema.js';
import type { MockedProvider, MockRequest } from './types.js';
import { layOver } from './values/lay-over.js';

/**
 * What the rules give one block: the values of all that match, with the earlier laid over the later. Unknown arguments
 * should be left out of `config`. With a real schema, values that do not fit it (a `*.tfmock.hcl` may be written for
 * another provider version) are dropped.
 */
export function ruleValues(
  rules: readonly MockRule[],
  kind: Kind,
  type: string,
  config: JsonObject,
  block?: BlockSchema,
): JsonObject {
  const entries = rules
    .filter((rule) => rule.kind === kind && rule.type === type && matches(rule.when, config))
    .flatMap((rule) => Object.entries(rule.values))
    .filter(([name, value]) => !block || findMisfit({ [name]: value }, blockType(block), type) === undefined);
  const values = new Map<string, Json>();
  for (const [name, value] of entries.reverse()) values.set(name, layOver(value, values.get(name)));
  return Object.fromEntries(values);
}

/** What all the rules give one block, and what those of the user's `mocks:` give it. */
export interface Given {
  readonly all: JsonObject;
  readonly byUser: JsonObject;
}

export function givenValues(
  rules: readonly MockRule[],
  kind: Kind,
  type: string,
  config: JsonObject,
  block?: BlockSchema,
): Given {
  const own = rules.filter(({ origin }) => origin !== null);
  return { all: ruleValues(rules, kind, type, config, block), byUser: ruleValues(own, kind, type, config, block) };
}

/** Objects match on the names that `wanted` has, and lists when each wanted element matches some element. */
function matches(wanted: Json, actual: Json | undefined): boolean {
  if (wanted === null) return elementsOf(actual).length === 0;
  if (Array.isArray(wanted) || Array.isArray(actual)) {
    return elementsOf(wanted).every((item) => elementsOf(actual).some((element) => matches(item, element)));
  }
  if (isJsonObject(wanted)) {
    return isJsonObject(actual) && Object.entries(wanted).every(([name, item]) => matches(item, actual[name]));
  }
  // Terraform 0.11 hands over an interpolated bool as "1" or "0".
  if (typeof wanted === 'boolean' && actual === String(Number(wanted))) return true;
  return actual !== undefined && typeof actual !== 'object' && String(actual) === String(wanted);
}

/** A part of one of the user's rules that one version of a provider has no place for. */
export class Misfit extends UsageError {
  readonly part: MisfitPart;

  constructor(origin: string, part: MisfitPart) {
    super(`${origin}: ${part.message}`);
    this.part = part;
  }
}

/** Throws `Misfit` for the first of the user's rules for this provider that does not fit its real schema. */
export function checkRules(
  { rules, files }: Pick<MockRequest, 'rules' | 'files'>,
  provider: Pick<MockedProvider, 'name'>,
  schema: ProviderSchema,
): void {
  for (const [rule, { kind, type, when, values, origin }] of rules.entries()) {
    if (origin === null) continue;
    const refuse = (attribute: string | null, message: string | undefined): void => {
      if (message) throw new Misfit(origin, { provider: provider.name, rule, attribute, message });
    };
    const block = schema.blockOf(kind, type);
    const label = labelOf(kind, type);
    if (block) {
      for (const [name, value] of Object.entries(values))
        refuse(name, findMisfit({ [name]: value }, blockType(block), label));
      refuse(null, findMisfit(when, blockType(block), label, true));
      continue;
    }
    // A type that the module declares is not a typo in the rule: it is another provider's, or Terraform will refuse it.
    if (type.split('_')[0] !== provider.name.split('-')[0] || findReferences(files).declares(kind, type)) continue;
    const labels = KINDS.flatMap((other) => schema.typeNames(other).map((name) => labelOf(other, name)));
    const sameName = labels.filter((other) => other.split('.').at(-1) === type);
    refuse(
      null,
      `the ${provider.name} provider has no "${label}".${didYouMean(label, sameName.length > 0 ? sameName : labels)}`,
    );
  }
}

/** The settings of the user's profile that one version of a provider lacks. */
export function findUnknownSettings(
  provider: string,
  names: readonly string[],
  schema: BlockSchema | undefined,
): MisfitPart[] {
  if (!schema) return [];
  const known = Object.keys(blockType(schema)[1]);
  return names
    .filter((name) => !known.includes(name))
    .map((name) => {
      const message = `the ${provider} provider has no setting "${name}".${didYouMean(name, known)}`;
      return { provider, rule: null, attribute: name, message };
    });
}

/** Where matrix.yml has a part that does not fit. */
export function originOfMisfit({ provider, rule }: MisfitPart, rules: readonly MockRule[]): string {
  return rule === null ? `providers.${provider}.profile` : (rules[rule]?.origin ?? '');
}

/** The rules without a part that does not fit. A rule with no origin is not checked, and cannot match what is not there. */
export function withoutPart(rules: readonly MockRule[], { rule, attribute }: MisfitPart): MockRule[] {
  return rules.map((some, index) => {
    const values = Object.fromEntries(Object.entries(some.values).filter(([name]) => name !== attribute));
    return index !== rule ? some : attribute === null ? { ...some, origin: null } : { ...some, values };
  });
}

/** Why a value cannot be given that type, if it cannot. Objects may leave attributes out. */
export function findMisfit(value: Json, type: CtyType, path: string, pattern = false): string | undefined {
  if (value === null || value === UNKNOWN_TEXT || type === 'dynamic') return undefined;
  const wrong = (expected: string): string => `${path} must be ${expected}, not ${describe(value)}.`;
  if (typeof type === 'string') return convertPrimitive(value, type) === undefined ? wrong(`a ${type}`) : undefined;
  const first = (parts: (string | undefined)[]): string | undefined => parts.find((part) => part !== undefined);
  if (type[0] === 'object' || type[0] === 'map') {
    // A block in HCL reads as a list of one object.
    const object = Array.isArray(value) && value.length === 1 && type[0] === 'object' ? value[0] : value;
    if (!isJsonObject(object)) return wrong('a map');
    return first(
      Object.entries(object).map(([name, item]) => {
        if (type[0] !== 'object') return findMisfit(item, type[1], `${path}.${name}`, pattern);
        const field = Object.hasOwn(type[1], name) ? type[1][name] : undefined;
        if (field) return findMisfit(item, field, `${path}.${name}`, pattern);
        return `${path} has no attribute "${name}".${didYouMean(name, Object.keys(type[1]))}`;
      }),
    );
  }
  if (type[0] === 'tuple') {
    if (!Array.isArray(value) || value.length !== type[1].length) return wrong(`a list of ${type[1].length}`);
    return first(type[1].map((item, index) => findMisfit(value[index], item, `${path}[${index}]`, pattern)));
  }
  if (!Array.isArray(value) && !pattern && type[1][0] !== 'object') return wrong('a list');
  return first(elementsOf(value).map((item, index) => findMisfit(item, type[1], `${path}[${index}]`, pattern)));
}

function describe(value: Json): string {
  return Array.isArray(value) ? 'a list' : isJsonObject(value) ? 'a map' : `this ${typeof value}`;
}
