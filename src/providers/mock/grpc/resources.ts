import { isDeepStrictEqual } from 'node:util';
import { mapValues } from '../../../support/collections.js';
import { isJsonObject, type Json, type JsonObject } from '../../../support/json.js';
import {
  fromJson,
  fromState,
  holdsUnknown,
  toJson,
  UNKNOWN,
  type WireObject,
  type WireValue,
} from '../../../support/wire/cty-msgpack.js';
import { UNKNOWN_TEXT } from '../../../support/wire/legacy-unknown.js';
import { capabilitiesOf } from '../../../terraform/capabilities.js';
import type { Instance } from '../lifecycle.js';
import { findHiddenEdits, findReplacing } from '../mocked-plan.js';
import { findReferences } from '../references.js';
import { givenValues } from '../rules.js';
import { withoutArguments } from '../samples.js';
import { type BlockSchema, blockType } from '../schema.js';
import type { MockRequest } from '../types.js';
import { usageOf } from '../usage.js';
import { completeGiven, createValue, sampleValue } from '../values/created.js';
import { keepPlanned, withoutGiven } from '../values/lay-over.js';
import { fillUnknowns } from './apply.js';
import { callOf, providerCallOf } from './calls.js';
import type { ProviderClient } from './client.js';
import { pack, unpackObject } from './dynamic-value.js';
import { knownAtPlan } from './known-at-plan.js';
import * as messages from './messages.js';
import { closeTypes, keepUnedited, planBlock, planUpdate } from './plan.js';
import { configFor, refresh, withNewResults } from './refresh.js';
import { mayRestOnMockedValues, refusesEverything } from './refused-state.js';
import { blockOf, type SchemaSource } from './schema-source.js';
import { canonicalText } from './stored/compare.js';

/** Terraform hands an object's private bytes back, so these mark an imported object, whose state we mocked. */
export const IMPORTED = Buffer.from('"imported by tfmatrix"');

type Answer = (method: string, request: Uint8Array) => Promise<Uint8Array>;
export interface ResourceCalls extends Record<'apply' | 'upgrade' | 'move', Answer> {
  /** In an upgrade, `oldConfig` holds the arguments that the object was applied with. */
  plan(method: string, request: Uint8Array, oldConfig?: WireObject): Promise<Uint8Array>;
}

const jsonOf = (value: WireObject): JsonObject => toJson(value, UNKNOWN_TEXT) as JsonObject;

/** The calls that make up a managed resource's life. */
export function serveResources(
  source: SchemaSource,
  { files, rules, release, addressOf, earlier, seed: runSeed = 0 }: MockRequest,
  instance: Instance<ProviderClient>,
): ResourceCalls {
  const { lenientProtocols, fillsOpenTypes } = capabilitiesOf(release);
  const isLenient = lenientProtocols.includes(source.protocol);
  const { objects } = instance;

  function mockPlan(
    type: string,
    block: BlockSchema,
    set: WireObject,
    proposed: WireObject,
    prior: WireObject | undefined,
    realPlan: WireObject | undefined,
  ): { mocked: WireObject; ruled: JsonObject } {
    const json = toJson(set) as JsonObject;
    const read = usageOf(findReferences(files), 'resource', type);
    const given = givenValues(rules, 'resource', type, json, block);
    const ruled = completeGiven(given.all, { type, block, usage: read, runSeed });
    instance.answerLog.samples.add(type, { block, usage: read, given, values: withoutArguments(ruled, json) });
    // Only a provider that claims the old SDK's type system may plan a value for an unset argument.
    const usage = isLenient ? read : undefined;
    const known = knownAtPlan(type, json, block);
    const planned = realPlan ? (toJson(realPlan) as JsonObject) : known;
    const overPlan = mapValues(ruled, (value, name) =>
      block.attributes[name] && set[name] === null ? keepPlanned(value, planned[name]) : value,
    );
    const mocked = prior
      ? planUpdate(block, proposed, prior, ruled, usage)
      : planBlock(block, set, { ...known, ...overPlan }, usage);
    return { mocked: addressOf && !fillsOpenTypes ? closeTypes(block, mocked) : mocked, ruled };
  }

  /** Adds what the profile knows of the type, and makes every edit of the module show as a change. */
  function completeMockedPlan(
    type: string,
    set: WireObject,
    mocked: WireObject,
    prior: WireObject | undefined,
    oldConfig: WireObject | undefined,
  ): { planned: WireObject; replacing: Uint8Array[] } {
    const block = blockOf(source, 'resource', type);
    const { attributes } = block;
    const known = instance.mockedPlanOf(type);
    const planned = { ...mocked };
    for (const [name, value] of Object.entries(known.defaults))
      if (attributes[name] && set[name] === null) planned[name] = fromJson(value, attributes[name].type);
    if (prior && oldConfig) {
      Object.assign(planned, keepUnedited(block, planned, { prior, config: set, oldConfig }));
      const views = {
        oldConfig: jsonOf(oldConfig),
        config: jsonOf(set),
        prior: jsonOf(prior),
        planned: jsonOf(planned),
      };
      for (const name of findHiddenEdits(known, views)) if (!attributes[name]?.writeOnly) planned[name] = UNKNOWN;
    }
    const names = prior ? findReplacing(known, jsonOf(prior), jsonOf(planned)) : [];
    return { planned, replacing: names.map(messages.pathTo) };
  }

  function findFilledIn(type: string, config: Uint8Array, planned: Uint8Array): string[] {
    const set = unpackObject(config) ?? {};
    const { attributes } = blockOf(source, 'resource', type);
    return Object.entries(unpackObject(planned) ?? {})
      .filter(([name, value]) => attributes[name]?.computed && set[name] === null && !holdsUnknown(value))
      .map(([name]) => name);
  }

  async function plan(method: string, request: Uint8Array, oldConfig?: WireObject): Promise<Uint8Array> {
    const { type, identity, private: mark, ...values } = messages.PlanRequest.decode(request);
    const isImported = IMPORTED.equals(mark);
    const answer = await instance.plan(type, isImported ? null : callOf(method, request, messages.PlanResponse));
    // We serve no schema for the identity that a real provider plans.
    const real = answer && { ...messages.PlanResponse.decode(answer), identity };
    if (real?.legacy) objects.legacyTypes.add(type);
    if (real) instance.noteFilledIn(type, () => findFilledIn(type, values.config, real.planned));
    const prior = unpackObject(values.prior);
    let response: Parameters<typeof messages.PlanResponse.encode>[0] = real ?? { planned: values.proposed, identity };
    const isOurs = !real || rules.some((rule) => rule.kind === 'resource' && rule.type === type);
    const set = (isOurs || prior) && unpackObject(values.config);
    const proposed = isOurs && unpackObject(values.proposed);
    if (set && proposed) {
      const realPlan = real ? unpackObject(real.planned) : undefined;
      const { mocked, ruled } = mockPlan(type, blockOf(source, 'resource', type), set, proposed, prior, realPlan);
      // Every value of an imported object is mocked, so none of them shows a removed or a replacing argument.
      const known = real || isImported ? undefined : completeMockedPlan(type, set, mocked, prior, oldConfig);
      const planned = real ? realPlan : (known?.planned ?? mocked);
      const overlaid = planned && pack({ ...planned, ...mapValues(ruled, (_, name) => mocked[name] ?? null) });
      response = {
        private: mark,
        replacing: known?.replacing ?? [],
        ...real,
        ...(overlaid && { planned: overlaid }),
        legacy: true,
        identity,
      };
    }
    if (set && prior) {
      const planned = response.planned && unpackObject(response.planned);
      if (real && messages.errorsOf(real).length > 0) {
        if (await planCreate(type, set)) objects.noteRefusal(type);
      } else if (!planned || !isDeepStrictEqual(jsonOf(planned), jsonOf(prior)))
        objects.noteChange(type, jsonOf(prior), jsonOf(set));
    }
    return messages.PlanResponse.encode(response);
  }

  /** What the real provider plans for a new object with these arguments, unless it refuses them. */
  async function planCreate(
    type: string,
    set: WireObject,
  ): Promise<ReturnType<typeof messages.PlanResponse.decode> | undefined> {
    const request = messages.PlanRequest.encode({ type, prior: pack(null), proposed: pack(set), config: pack(set) });
    const answer = await instance.tryAsking(providerCallOf('PlanResourceChange', request));
    const response = answer && messages.PlanResponse.decode(answer);
    return response && messages.errorsOf(response).length === 0 ? response : undefined;
  }

  async function apply(method: string, request: Uint8Array): Promise<Uint8Array> {
    const sent = messages.ApplyRequest.decode(request);
    const { type } = sent;
    const [planned, prior, set = {}] = [sent.planned, sent.prior, sent.config].map(unpackObject);
    const reply = (state: Uint8Array): Uint8Array =>
      messages.ApplyResponse.encode({ state, private: sent.private, identity: sent.identity });
    if (!planned) return reply(sent.planned);

    const block = blockOf(source, 'resource', type);
    const config = jsonOf(set);
    const seed = await objects.seedOf(type, config, !prior);
    let restored: WireObject = {};
    const answer = await instance.apply(type, config, seed, (moved) => {
      restored = mapValues(moved, (_, name) => planned[name] ?? null);
      const [plannedThere, configThere] = [planned, set].map((value) => pack({ ...value, ...(moved as WireObject) }));
      const there = messages.ApplyRequest.encode({
        ...sent,
        planned: plannedThere as Uint8Array,
        config: configThere as Uint8Array,
      });
      return callOf(method, there, messages.ApplyResponse);
    });
    if (answer) {
      const real = { ...messages.ApplyResponse.decode(answer), identity: sent.identity };
      const state = unpackObject(real.state);
      return messages.ApplyResponse.encode(state ? { ...real, state: pack({ ...state, ...restored }) } : real);
    }

    const creation = {
      type,
      block,
      known: toJson(planned) as JsonObject,
      usage: usageOf(findReferences(files), 'resource', type),
      settings: instance.settings(),
      seed,
      runSeed,
      exampleId: type.startsWith('azurerm_') ? await askExampleId(type) : undefined,
      isLegacy: objects.legacyTypes.has(type),
    };
    // An update keeps what the cloud gave the object.
    const keptAt = ([name = '', ...rest]: readonly string[]): WireValue =>
      rest.length === 0 ? (prior?.[name] ?? null) : null;
    const invented: string[] = [];
    const state = fillUnknowns(planned, blockType(block), (path, own) => {
      invented.push(path[0] ?? '');
      return keptAt(path) ?? fromJson(createValue(creation, path, own), own);
    }) as WireObject;
    const sampled = fillUnknowns(planned, blockType(block), (path, own) =>
      keptAt(path) === null ? fromJson(sampleValue(creation, path, own), own) : null,
    );
    instance.answerLog.samples.add(type, {
      block,
      usage: creation.usage,
      given: givenValues(rules, 'resource', type, config, block),
      values: (withoutGiven(toJson(sampled), jsonOf(planned)) ?? {}) as JsonObject,
    });
    objects.noteApplied(type, jsonOf(state), config, invented);
    return reply(pack(state));
  }

  /** azurerm parses every id that it is given, and refuses to import a wrong one with an example of a right one. */
  async function askExampleId(type: string): Promise<string | undefined> {
    const request = messages.ImportRequest.encode({ type, id: '/a/b' });
    const answer = await instance.tryAsking(providerCallOf('ImportResourceState', request));
    return answer?.toString().match(/^> (\/(?:subscriptions|providers)\/[\w./-]+)$/m)?.[1];
  }

  /** Terraform has every state read this way, whichever version wrote it. */
  async function upgrade(method: string, request: Uint8Array): Promise<Uint8Array> {
    const { type, raw } = messages.UpgradeRequest.decode(request);
    const block = blockOf(source, 'resource', type);
    const stored = (): Json => JSON.parse(Buffer.from(messages.RawState.decode(raw).json).toString() || 'null') as Json;
    function mockUpgrade(): Uint8Array {
      if (!isJsonObject(stored())) throw new Error('only the real provider can read a state of 0.11');
      return messages.ValueResponse.encode({ value: pack(fromState(stored(), blockType(block))) });
    }

    const real = await instance.upgradeState(type, providerCallOf(method, request));
    if (!real) return mockUpgrade();
    const response = messages.ValueResponse.decode(real);
    if (messages.errorsOf(response).length > 0) {
      if (!instance.plansForReal(type) && (await refusesEverything(instance, type, response))) return mockUpgrade();
      if (await mayRestOnMockedValues(instance, request, stored(), response)) objects.noteRefusal(type);
      return real;
    }
    const state = earlier?.refreshes && instance.plansForReal(type) && unpackObject(response.value);
    if (!state) return real;
    // Some types cannot do without an argument that the schema calls computed, such as a DynamoDB table's hash_key.
    const created =
      (await planCreate(type, configFor(block, state))) ?? (await planCreate(type, configFor(block, state, Boolean)));
    if (created?.legacy) objects.legacyTypes.add(type);
    const planned = created && unpackObject(created.planned);
    const written = stored();
    const known = toJson(state) as JsonObject;
    const object = { type, block, known, settings: instance.settings(), seed: String(known.id), runSeed };
    const refreshed = refresh(
      block,
      withNewResults(state, written, object),
      planned,
      written,
      created?.legacy ?? false,
    );
    // A state of 0.11 comes in another format, which does not show what the old provider lacked.
    if (isJsonObject(written))
      instance.answerLog.stored.noteRefreshed(type, canonicalText(refreshed, blockType(block)), {
        written: written as WireObject,
        created: planned,
      });
    return messages.ValueResponse.encode({ ...response, value: pack(refreshed) });
  }

  /** For a `moved` block between two types. */
  async function move(method: string, request: Uint8Array): Promise<Uint8Array> {
    const { target } = messages.MoveRequest.decode(request);
    const real = await instance.askConfigured(target, providerCallOf(method, request));
    if (!real) throw new Error('only a provider that has a profile can move an object to another type');
    const response = messages.MoveResponse.decode(real);
    if (messages.errorsOf(response).length > 0) objects.noteRefusal(messages.MoveRequest.decode(request).source);
    return messages.MoveResponse.encode(response);
  }

  return { plan, apply, upgrade, move };
}
