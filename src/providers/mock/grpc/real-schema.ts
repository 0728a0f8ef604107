import { closest } from 'fastest-levenshtein';
import { remember } from '../../../support/collections.js';
import { Trouble } from '../../../support/errors.js';
import type { AskReal } from '../driver.js';
import type { Answers } from '../real/answer-cache.js';
import { checkRules } from '../rules.js';
import type { BlockSchema, Kind, ProviderSchema } from '../schema.js';
import type { MockedProvider, MockRequest } from '../types.js';
import type { ProviderClient } from './client.js';
import { findIdentityImports } from './imports.js';
import { Capabilities, EntriesResponse, errorsOf, type GrpcProtocol, MapEntry, SchemaResponse } from './messages.js';
import { EMPTY } from './proto.js';
import { decodeSchema, encodeSchema } from './schema-codec.js';
import { type SchemaSource, wordsOf } from './schema-source.js';

/** The real provider's own schema, cut down to what the module names. Throws `UsageError` for a rule that does not fit it. */
export async function createRealSchemaSource(
  real: AskReal<ProviderClient>,
  provider: MockedProvider,
  request: Pick<MockRequest, 'files' | 'rules'>,
): Promise<SchemaSource> {
  const { protocol, whole } = await fetchSchema(real, provider.name);
  const schema = indexSchema(whole, protocol);
  checkRules(request, provider, schema);

  const wanted = new Set([...wordsOf(request.files), ...nearMisses(provider, schema)]);
  const prune = (entries: readonly Uint8Array[]): Uint8Array[] =>
    entries.filter((entry) => wanted.has(MapEntry.decode(entry).key));
  const typesOf = (kind: Kind): Map<string, BlockSchema> =>
    new Map(
      prune(whole[kind])
        .map(MapEntry.decode)
        .map(({ key, value }) => [key, decodeSchema(value, protocol)]),
    );
  const config = decodeSchema(whole.provider, protocol);
  const pruned = SchemaResponse.encode({
    // A provider's settings may come from the environment or from a module's caller, and a cell has neither.
    provider: encodeSchema(config, protocol),
    providerMeta: whole.providerMeta,
    capabilities: Capabilities.encode({ moves: Capabilities.decode(whole.capabilities).moves }),
    functions: whole.functions,
    resource: prune(whole.resource),
    data: prune(whole.data),
    ephemeral: prune(whole.ephemeral),
    lists: prune(whole.lists),
    actions: prune(whole.actions),
  });
  return {
    protocol,
    schema: pruned,
    config,
    types: { resource: typesOf('resource'), data: typesOf('data'), ephemeral: typesOf('ephemeral') },
    ...forwardTo(real, Capabilities.decode(whole.capabilities).schemaOptional, request.files),
  };
}

/** The schema of a provider binary that has run before. Starts nothing. */
export async function readCachedSchema(answers: Answers, sha256: string): Promise<ProviderSchema | undefined> {
  const refuse = (): Promise<never> => Promise.reject(new Error('not cached'));
  const cached: AskReal<ProviderClient> = (method, request) => answers({ sha256 }, method, request, refuse);
  return fetchSchema(cached, '').then(
    ({ whole, protocol }) => indexSchema(whole, protocol),
    () => undefined,
  );
}

export async function fetchSchema(
  real: AskReal<ProviderClient>,
  name: string,
): Promise<{ protocol: GrpcProtocol; whole: ReturnType<typeof SchemaResponse.decode> }> {
  const handshake = await real('protocol', '5,6', async (client) => Buffer.from(String(client.protocol)));
  const protocol = Number(handshake.toString());
  if (protocol !== 5 && protocol !== 6)
    throw new Trouble('protocol', `This version of the ${name} provider speaks only plugin protocol ${protocol}.`);
  return { protocol, whole: SchemaResponse.decode(await real('schema', '', readSchema)) };
}

/** Apart from its caller, so that these closures do not keep the whole schema in memory. */
function forwardTo(
  real: AskReal<ProviderClient>,
  schemaOptional: boolean,
  files: MockRequest['files'],
): Pick<SchemaSource, 'ask' | 'identities'> {
  const imported = findIdentityImports(files);
  const ask: SchemaSource['ask'] = (method, request) =>
    real(method, request, async (client) => {
      if (!schemaOptional) await client.prime();
      return client.call(method, request);
    });
  return {
    ask,
    async identities() {
      if (imported.size === 0) return [];
      const { entries } = EntriesResponse.decode(await ask('GetResourceIdentitySchemas', EMPTY));
      return entries.filter((entry) => imported.has(MapEntry.decode(entry).key));
    },
  };
}

async function readSchema(client: ProviderClient): Promise<Uint8Array> {
  const bytes = await client.schema();
  const [error] = errorsOf(SchemaResponse.decode(bytes));
  if (error) throw new Error(`it gave no schema: ${error.summary}`);
  return bytes;
}

function indexSchema(whole: Readonly<Record<Kind, readonly Uint8Array[]>>, protocol: GrpcProtocol): ProviderSchema {
  const byKind = new Map<Kind, Map<string, Uint8Array>>();
  const typesOf = (kind: Kind): Map<string, Uint8Array> =>
    remember(byKind, kind, () => new Map(whole[kind].map(MapEntry.decode).map(({ key, value }) => [key, value])));
  return {
    typeNames: (kind) => [...typesOf(kind).keys()],
    blockOf(kind, type) {
      const encoded = typesOf(kind).get(type);
      return encoded && decodeSchema(encoded, protocol);
    },
  };
}

/** Keeps Terraform's "Did you mean" for a misspelt type working. */
function nearMisses({ blocks }: MockedProvider, schema: ProviderSchema): string[] {
  return (['resource', 'data'] as const).flatMap((kind) => {
    const names = schema.typeNames(kind);
    const declared = new Set(blocks.filter((block) => block.type === kind).map((block) => block.labels[0] ?? ''));
    return [...declared]
      .filter((type) => names.length > 0 && !names.includes(type))
      .map((type) => closest(type, names));
  });
}
