import type { JsonObject } from '../../../support/json.js';
import { fromJson, toJson, type WireObject } from '../../../support/wire/cty-msgpack.js';
import { UNKNOWN_TEXT } from '../../../support/wire/legacy-unknown.js';
import type { Instance } from '../lifecycle.js';
import { findReferences } from '../references.js';
import { givenValues } from '../rules.js';
import { blockType, type Kind, labelOf } from '../schema.js';
import type { MockRequest } from '../types.js';
import { usageOf } from '../usage.js';
import { mockData, sampleData } from '../values/mock-data.js';
import { callOf, providerCallOf } from './calls.js';
import type { ProviderClient } from './client.js';
import { createSettingsValidator } from './configure.js';
import { pack, unpackObject } from './dynamic-value.js';
import * as messages from './messages.js';
import { EMPTY } from './proto.js';
import { IMPORTED, serveResources } from './resources.js';
import { blockOf, type SchemaSource } from './schema-source.js';
import type { Service } from './server.js';
import { trackStoredValues } from './stored/serve.js';

/** None of these needs the real provider to be configured. */
const FORWARDED = new Map([
  ['ValidateResourceTypeConfig', 'resource'],
  ['ValidateResourceConfig', 'resource'],
  ['ValidateDataSourceConfig', 'data'],
  ['ValidateDataResourceConfig', 'data'],
  ['ValidateEphemeralResourceConfig', 'ephemeral'],
  ['ValidateListResourceConfig', 'list'],
  ['ValidateActionConfig', 'action'],
  ['CallFunction', 'function'],
]);
const ANSWERED_EMPTY = /^((Renew|Close)EphemeralResource|PlanAction|Stop(Provider)?|Shutdown)$/;

/** One instance's side of plugin protocols 5 and 6. */
export function createService(source: SchemaSource, cell: MockRequest, instance: Instance<ProviderClient>): Service {
  const { files, rules, seed: runSeed = 0 } = cell;
  const calls = serveResources(source, cell, instance);
  const resources = cell.upgrade ? trackStoredValues(calls, source, cell, instance) : calls;

  function mockObject(kind: Kind, type: string, set: WireObject): Uint8Array {
    const block = blockOf(source, kind, type);
    const config = toJson(set) as JsonObject;
    const given = givenValues(rules, kind, type, config, block);
    const usage = usageOf(findReferences(files), kind, type);
    const request = { type, block, config, given: given.all, usage, settings: instance.settings(), runSeed };
    if (kind !== 'resource')
      instance.answerLog.samples.add(labelOf(kind, type), { block, usage, given, values: sampleData(request) });
    const filled = mockData(request);
    const result = fromJson(filled, blockType(block)) as WireObject;
    for (const [name, { nested, writeOnly }] of Object.entries(block.attributes)) {
      // JSON has lost the types of arguments that take any type.
      if (!nested && (config[name] ?? null) !== null) result[name] = set[name] ?? null;
      if (writeOnly) result[name] = null;
    }
    return pack(result);
  }

  async function validateProvider(method: string, request: Uint8Array): Promise<Uint8Array> {
    const { config } = messages.SettingsMessage.decode(request);
    const block = toJson(unpackObject(config) ?? {}, UNKNOWN_TEXT) as JsonObject;
    const diagnostics = await instance.validate(block, async () => createSettingsValidator(source, method));
    // On protocol 5, Terraform configures the provider with the block that it gets back.
    return messages.SettingsMessage.encode({ diagnostics, ...(source.protocol === 5 && { config }) });
  }

  async function configure(request: Uint8Array): Promise<Uint8Array> {
    const block = unpackObject(messages.ConfigureRequest.decode(request).config) ?? {};
    const refusals = await instance.configure(toJson(block, UNKNOWN_TEXT) as JsonObject);
    const diagnostics = refusals.map((refusal) => messages.Diagnostic.encode({ ...refusal, severity: messages.ERROR }));
    return messages.ConfigureResponse.encode({ diagnostics });
  }

  async function read(kind: Kind, method: string, request: Uint8Array): Promise<Uint8Array> {
    const response = kind === 'data' ? messages.ValueResponse : messages.OpenResponse;
    const { type, config } = messages.ConfigRequest.decode(request);
    const set = unpackObject(config) ?? {};
    const real = await instance.read(kind, type, toJson(set) as JsonObject, (changed) => {
      const isSame = Object.keys(changed).length === 0;
      const sent = isSame
        ? request
        : messages.ConfigRequest.encode({ type, config: pack({ ...set, ...(changed as WireObject) }) });
      return callOf(method, sent, response);
    });
    return response.encode(real ? response.decode(real) : { value: mockObject(kind, type, set) });
  }

  function importResource(request: Uint8Array): Uint8Array {
    const { type, id, identity } = messages.ImportRequest.decode(request);
    const idType = blockOf(source, 'resource', type).attributes.id?.type;
    const known = id !== '' && (idType === 'string' || idType === 'dynamic');
    const state = mockObject('resource', type, known ? { id: fromJson(id, idType) } : {});
    return messages.ImportResponse.encode({
      resources: [messages.ImportedResource.encode({ type, state, identity, private: IMPORTED })],
    });
  }

  return async (method, request) => {
    const kind = FORWARDED.get(method);
    if (kind) {
      const label = labelOf(kind, messages.Named.decode(request).name);
      const answer =
        (await instance.askConfigured(label, providerCallOf(method, request))) ?? (await source.ask(method, request));
      if (kind !== 'function' && messages.errorsOf(messages.ValidateResponse.decode(answer)).length > 0)
        instance.answerLog.noteRejected(label);
      return answer;
    }
    if (ANSWERED_EMPTY.test(method)) return EMPTY;
    switch (method) {
      case 'GetSchema':
      case 'GetProviderSchema':
        return source.schema;
      case 'GetFunctions':
        return messages.EntriesResponse.encode({ entries: messages.SchemaResponse.decode(source.schema).functions });
      case 'GetResourceIdentitySchemas':
        return messages.EntriesResponse.encode({ entries: await source.identities() });
      case 'PrepareProviderConfig':
      case 'ValidateProviderConfig':
        return validateProvider(method, request);
      case 'Configure':
      case 'ConfigureProvider':
        return configure(request);
      case 'PlanResourceChange':
        return resources.plan(method, request);
      case 'ApplyResourceChange':
        return resources.apply(method, request);
      case 'InvokeAction':
        return messages.ActionEvent.encode({ completed: Buffer.alloc(0) });
      case 'ReadDataSource':
        return read('data', method, request);
      case 'OpenEphemeralResource':
        return read('ephemeral', method, request);
      case 'UpgradeResourceState':
        return resources.upgrade(method, request);
      case 'MoveResourceState':
        return resources.move(method, request);
      case 'UpgradeResourceIdentity': {
        const value = messages.JsonValue.encode(messages.RawState.decode(messages.UpgradeRequest.decode(request).raw));
        return messages.ValueResponse.encode({ value: messages.ValueResponse.encode({ value }) });
      }
      case 'ImportResourceState':
        return importResource(request);
      case 'ReadResource':
        return messages.ReadResponse.encode(messages.ReadRequest.decode(request));
      default:
        throw new Error('the mock has no answer to this call');
    }
  };
}
