import { isJsonObject, type Json, type JsonObject } from '../../../support/json.js';
import { type CtyType, elementsOf } from '../../../support/wire/cty.js';
import { UNKNOWN_TEXT } from '../../../support/wire/legacy-unknown.js';
import { findReferences } from '../references.js';
import { givenValues, ruleValues } from '../rules.js';
import { type Samples, withoutArguments } from '../samples.js';
import { type BlockSchema, blockType, type Kind, labelOf } from '../schema.js';
import type { MockedProvider, MockRequest } from '../types.js';
import { usageOf } from '../usage.js';
import { type Creation, completeGiven, createValue, sampleValue } from '../values/created.js';
import { fakeValue } from '../values/fake-value.js';
import { mockData, sampleData } from '../values/mock-data.js';
import { reseed, seedOf } from '../values/seed.js';
import { ID } from './convert-schema.js';
import { type Flatmap, flatten, isMissing } from './flatten.js';
import { createShapeGuesser, fieldType, shapeByType } from './shape.js';

/** What the mock makes of the arguments of one type of resource or data source. */
export interface MockedType {
  /** The arguments, with what the provider would compute left unknown. */
  plan(args: JsonObject, samples: Samples): Flatmap;
  /** The names that rules give a value. */
  ruled(args: JsonObject): string[];
  /** What differs between the arguments and a state. */
  update(args: JsonObject, state: ReadonlyMap<string, string>): Flatmap;
  /** The state of an object with these planned attributes, and the names of those that were mocked. */
  create(
    planned: Flatmap,
    instance: Pick<Creation, 'seed' | 'settings'>,
    samples: Samples,
  ): { state: Flatmap; invented: string[] };
  /** A data source's result. */
  read(args: JsonObject, settings: JsonObject, samples: Samples): Flatmap;
}

/** Without `block`, the type has the attributes that the module writes and reads. */
export function createMockedType(
  { files, rules, seed: runSeed = 0 }: Pick<MockRequest, 'files' | 'rules' | 'seed'>,
  provider: MockedProvider,
  kind: Kind,
  type: string,
  block: BlockSchema | undefined,
): MockedType {
  const references = findReferences(files);
  const reads = references.readsOf(kind, type);
  const usage = usageOf(references, kind, type);
  const shape = block ? blockType(block) : 'dynamic';
  const declarations = provider.blocks.filter((declared) => declared.type === kind && declared.labels[0] === type);
  const guessShape = createShapeGuesser(declarations, reads);
  const configOf = (args: JsonObject): JsonObject =>
    block ? (shapeByType(args, shape) as JsonObject) : guessShape(args);
  // Terraform answers for `count` and `id` itself. A name that a real schema lacks stays missing, so that a typo fails.
  const fields = [...new Set(reads.map((read) => read.field))].filter(
    (field) => !['', 'count', 'id'].includes(field) && (shape === 'dynamic' || Object.hasOwn(shape[1], rootOf(field))),
  );

  function addFields(flat: Flatmap, given: JsonObject, valueFor: (field: string) => string): Flatmap {
    const missing = fields.filter((field) => isMissing(flat, field, block !== undefined || rootOf(field) in given));
    for (const field of missing) flat.set(field, valueFor(field));
    return flat;
  }

  return {
    plan(args, samples) {
      const config = configOf(args);
      // A data source's rules apply when it is read.
      const given = givenValues(kind === 'resource' ? rules : [], kind, type, config, block);
      const ruled = completeGiven(given.all, { type, block, usage, runSeed });
      samples.add(type, { block, usage, given, values: withoutArguments(ruled, config) });
      const known = { ...(shapeByType(ruled, shape) as JsonObject), ...config };
      const flat = flatten(block ? withComputed(known, block) : known, shape, true);
      return addFields(flat, {}, () => UNKNOWN_TEXT);
    },
    update(args, state) {
      const wanted = flatten(configOf(args), shape, true);
      // No key tells an empty element of a block from a map's.
      return new Map([...wanted].filter(([key, value]) => state.get(key) !== value && !/\.\d+\.%$/.test(key)));
    },
    create(planned, instance, samples) {
      const known = Object.fromEntries([...planned].filter(([, value]) => value !== UNKNOWN_TEXT));
      const creation = { type, block, known, usage, runSeed, isLegacy: true, ...instance };
      const unknown = [...planned.keys()].filter((key) => !(key in known)).map((key) => key.replace(/\.[#%]$/, ''));
      const state: Flatmap = new Map(Object.entries(known));
      let values: Json = {};
      // An outer value may bring the inner ones that are read.
      for (const key of [...new Set(unknown)].sort()) {
        const steps = key.split('.');
        const own = steps.reduce<CtyType>(fieldType, shape);
        const path = steps.filter((step) => !/^\d+$/.test(step));
        if (unknown.some((outer) => key.startsWith(`${outer}.`)) && !isMissing(state, key, false)) continue;
        for (const entry of flatten({ [key]: createValue(creation, path, own) }, ['object', { [key]: own }], false))
          state.set(...entry);
        values = addAt(values, steps, sampleValue(creation, path, own));
      }
      // What the rules give is known at plan, so none of it is among these values.
      samples.add(type, { block, usage, given: { all: {}, byUser: {} }, values: values as JsonObject });
      return { state, invented: unknown.map(rootOf) };
    },
    ruled: (args) => Object.keys(ruleValues(rules, kind, type, configOf(args), block)),
    read(args, settings, samples) {
      const config = configOf(args);
      const given = givenValues(rules, kind, type, config, block);
      const names = [...Object.keys(config), ...Object.keys(given.all), ...fields.map(rootOf)];
      const request = { type, block: block ?? inferBlock(names), config, given: given.all, usage, settings, runSeed };
      samples.add(labelOf(kind, type), { block, usage, given, values: sampleData(request) });
      const flat = flatten(mockData(request), shape, false);
      const seed = reseed(seedOf(config), runSeed);
      const mock = (name: string): string =>
        String(fakeValue({ owner: type, name: name.replace(/\.\d+/g, ''), type: 'string', seed }));
      // With an empty id, Terraform takes the data source not to exist.
      if (!flat.get('id')) flat.set('id', mock('id'));
      return addFields(flat, given.all, mock);
    },
  };
}

export function rootOf(field: string): string {
  return field.split('.')[0] ?? '';
}

/** Puts a value at the steps of a flat key. A set's hash tells no position, so each index counts as the first. */
function addAt(outer: Json | undefined, [name, ...rest]: readonly string[], value: Json): Json {
  if (name === undefined) return value;
  if (/^~?\d+$/.test(name)) {
    const [first, ...others] = elementsOf(outer);
    return [addAt(first, rest, value), ...others];
  }
  const object = isJsonObject(outer) ? outer : {};
  return { ...object, [name]: addAt(object[name], rest, value) };
}

function inferBlock(names: readonly string[]): BlockSchema {
  const attributes = Object.fromEntries(names.map((name) => [name, { ...ID, type: 'dynamic' as const }]));
  return { attributes: { ...attributes, id: ID }, blocks: {} };
}

/** One unknown key stands for a value of any shape. Terraform adds `id` itself, which makes the change a create. */
function withComputed(value: JsonObject, block: BlockSchema, nested = false): JsonObject {
  const result: Record<string, Json> = { ...value };
  for (const [name, { computed }] of Object.entries(block.attributes)) {
    if (computed && (nested || name !== 'id')) result[name] ??= UNKNOWN_TEXT;
  }
  for (const [name, inner] of Object.entries(block.blocks)) {
    const items = value[name];
    if (!Array.isArray(items)) continue;
    result[name] = items.map((item) => (isJsonObject(item) ? withComputed(item, inner.block, true) : item));
  }
  return result;
}
