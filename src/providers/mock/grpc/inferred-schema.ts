import { attributeOf, blocksOf } from '../../../hcl/query.js';
import type { Block, Body } from '../../../hcl/syntax.js';
import { groupBy } from '../../../support/collections.js';
import type { JsonObject } from '../../../support/json.js';
import { encodeValue, UNKNOWN } from '../../../support/wire/cty-msgpack.js';
import { findReferences } from '../references.js';
import type { BlockSchema, Kind } from '../schema.js';
import type { MockedProvider, MockRequest } from '../types.js';
import { usageOf } from '../usage.js';
import { findIdentityImports } from './imports.js';
import { inferBlock } from './infer-block.js';
import * as messages from './messages.js';
import { EMPTY } from './proto.js';
import { encodeSchema, encodeType } from './schema-codec.js';
import type { SchemaSource } from './schema-source.js';

const META_ARGUMENTS = ['count', 'for_each', 'provider', 'depends_on', 'lifecycle', 'provisioner', 'connection'];
const PROVIDER_META_ARGUMENTS = ['alias', 'version', 'for_each'];

/** A schema from the module alone, on protocol 5, which every release from 0.12 speaks. It refuses nothing. */
export function createInferredSchemaSource(
  { blocks }: MockedProvider,
  { files, rules }: Pick<MockRequest, 'files' | 'rules'>,
): SchemaSource {
  const references = findReferences(files);
  const blocksOfKind = (kind: string): Block[] => blocks.filter((block) => block.type === kind);

  function inferTypes(kind: Kind): Map<string, BlockSchema> {
    const groups = [...groupBy(blocksOfKind(kind), (block) => block.labels[0] ?? '')];
    return new Map(
      groups.map(([type, found]) => {
        const own = rules.filter((rule) => rule.kind === kind && rule.type === type);
        const ruled = [{ id: null }, ...found.map(ignoredNames), ...own.flatMap((rule) => [rule.values, rule.when])];
        const bodies = found.map((block) => without(block, META_ARGUMENTS));
        return [type, inferBlock({ bodies, usage: usageOf(references, kind, type), ruled }, kind === 'data')];
      }),
    );
  }

  const inferSettings = (bodies: Body[]): BlockSchema =>
    inferBlock({ bodies, usage: undefined, ruled: [] }, false, false);
  const types = { resource: inferTypes('resource'), data: inferTypes('data'), ephemeral: inferTypes('ephemeral') };
  const config = inferSettings(blocksOfKind('provider').map((block) => without(block, PROVIDER_META_ARGUMENTS)));
  const entriesOf = (kind: Kind): Uint8Array[] =>
    [...types[kind]].map(([key, block]) => messages.MapEntry.encode({ key, value: encodeSchema(block, 5) }));
  const calls = files.flatMap((file) => [...file.text.matchAll(/\bprovider::[\w-]+::([\w-]+)/g)]);
  const identities = [...findIdentityImports(files)].filter(([type]) => types.resource.has(type));
  const unknown = messages.ValueResponse.encode({
    value: messages.DynamicValue.encode({ msgpack: encodeValue(UNKNOWN) }),
  });
  return {
    protocol: 5,
    schema: messages.SchemaResponse.encode({
      provider: encodeSchema(config, 5),
      providerMeta: encodeSchema(inferSettings(blocksOfKind('provider_meta')), 5),
      capabilities: messages.Capabilities.encode({ moves: true }),
      functions: [...new Set(calls.map((call) => call[1] ?? ''))].map(anyFunction),
      resource: entriesOf('resource'),
      data: entriesOf('data'),
      ephemeral: entriesOf('ephemeral'),
      actions: [...groupBy(blocksOfKind('action'), ({ labels }) => labels[0] ?? '')].map(([key, found]) => {
        const schema = encodeSchema(inferSettings(found.flatMap((block) => blocksOf(block, 'config'))), 5);
        return messages.MapEntry.encode({ key, value: messages.ValueResponse.encode({ value: schema }) });
      }),
    }),
    config,
    types,
    ask: async (method) => (method === 'CallFunction' ? unknown : EMPTY),
    identities: async () => identities.map(([type, names]) => anyIdentity(type, names)),
  };
}

function without({ attributes, blocks }: Body, names: readonly string[]): Body {
  return {
    attributes: attributes.filter(({ name }) => !names.includes(name)),
    blocks: blocks.filter(({ type }) => !names.includes(type)),
  };
}

/** Terraform checks that what `ignore_changes` names exists. */
function ignoredNames(block: Block): JsonObject {
  const lists = blocksOf(block, 'lifecycle').map((lifecycle) => attributeOf(lifecycle, 'ignore_changes')?.value);
  const items = lists.flatMap((list) => (list?.kind === 'tuple' ? list.items : []));
  return Object.fromEntries(
    items
      .map(({ text }) => {
        const [first, ...rest] = text.match(/[A-Za-z_][\w-]*/g) ?? [];
        return [first, rest.reduceRight<JsonObject | null>((inner, name) => ({ [name]: inner }), null)];
      })
      .filter(([name]) => name !== undefined),
  );
}

function anyFunction(key: string): Uint8Array {
  const type = encodeType('dynamic');
  const variadic = messages.Parameter.encode({ name: 'arguments', type, allowNull: true, allowUnknown: true });
  const value = messages.FunctionSignature.encode({ variadic, returns: messages.Return.encode({ type }) });
  return messages.MapEntry.encode({ key, value });
}

function anyIdentity(key: string, names: Iterable<string>): Uint8Array {
  const type = encodeType('string');
  const attributes = [...names].map((name) => messages.IdentityAttribute.encode({ name, type, optional: true }));
  return messages.MapEntry.encode({ key, value: messages.IdentitySchema.encode({ attributes }) });
}
