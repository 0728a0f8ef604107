import type { AskReal } from '../driver.js';
import { checkRules } from '../rules.js';
import { type BlockSchema, KINDS, type Kind, sensitiveNamesOf } from '../schema.js';
import type { MockedProvider, MockRequest } from '../types.js';
import { convertBlock, convertSchema, type WireBlock } from './convert-schema.js';
import { identify, type Request, SCHEMA_REQUEST, VALIDATE_REQUEST, type Validation } from './messages.js';
import type { PluginCall } from './plugin-client.js';

/** What is asked of a real provider that is not configured. */
export interface RealProvider {
  readonly sensitive: readonly (readonly [label: string, names: readonly string[]])[];
  blockOf(kind: Kind, type: string): Promise<BlockSchema | undefined>;
  /** The schema of its own settings. Undefined if it is too old to give one. */
  settingsSchema(): Promise<BlockSchema | undefined>;
  validate(method: `Plugin.Validate${'' | 'Resource' | 'DataSource'}`, request: Request): Promise<Validation>;
}

type Listed = readonly { readonly Name?: string; readonly SchemaAvailable?: boolean }[];
type SchemaReply = {
  readonly Schema?: Partial<Record<'ResourceTypes' | 'DataSources', ReadonlyMap<string, WireBlock>>> & {
    readonly Provider?: WireBlock;
  };
  readonly Error?: { readonly Message?: string };
};

/** Fetches the schemas of the types that the module and the rules name, and checks the rules against them. */
export async function openRealProvider(
  real: AskReal<PluginCall>,
  provider: MockedProvider,
  request: MockRequest,
): Promise<RealProvider> {
  async function ask<Answer>(topic: string, key: string, how: (call: PluginCall) => Promise<Answer>): Promise<Answer> {
    const answer = await real(`netrpc/${topic}`, key, async (call) => Buffer.from(JSON.stringify(await how(call))));
    return JSON.parse(String(answer)) as Answer;
  }

  /** The types that it can describe: none, if it was built before Terraform 0.10.8. */
  const listTypes = (kind: Kind): Promise<string[]> =>
    ask('types', kind, async (call) => {
      const listed = await call(kind === 'data' ? 'Plugin.DataSources' : 'Plugin.Resources', ['interface', null]);
      return (listed as Listed).filter((type) => type.SchemaAvailable).map((type) => type.Name ?? '');
    });
  const names = { resource: await listTypes('resource'), data: await listTypes('data'), ephemeral: [] as string[] };
  const blocks = new Map<string, BlockSchema>();

  /** Type by type, as all of a large provider's take seconds. */
  async function blockOf(kind: Kind, type: string): Promise<BlockSchema | undefined> {
    const key = `${kind}.${type}`;
    const field = kind === 'data' ? 'DataSources' : 'ResourceTypes';
    if (blocks.has(key) || !names[kind].includes(type)) return blocks.get(key);
    const block = await ask('block', key, async (call) => {
      const reply = (await call('Plugin.GetSchema', [SCHEMA_REQUEST, { Req: { [field]: [type] } }])) as SchemaReply;
      const given = reply.Schema?.[field]?.get(type);
      if (!given) throw new Error(reply.Error?.Message ?? `it gave no schema for ${type}`);
      return convertSchema(given);
    });
    blocks.set(key, block);
    return block;
  }

  for (const kind of KINDS) {
    for (const { type, labels } of provider.blocks) if (type === kind) await blockOf(kind, labels[0] ?? '');
  }
  for (const { kind, type } of request.rules) await blockOf(kind, type);
  const hasSchemas = KINDS.some((kind) => names[kind].length > 0);
  if (hasSchemas) {
    checkRules(request, provider, {
      typeNames: (kind) => names[kind],
      blockOf: (kind, type) => blocks.get(`${kind}.${type}`),
    });
  }
  return {
    sensitive: [...blocks].map(([key, block]) => [key.replace(/^resource\./, ''), sensitiveNamesOf(block)]),
    blockOf,
    async settingsSchema() {
      if (!hasSchemas) return undefined;
      return ask('block', 'provider', async (call) => {
        const reply = (await call('Plugin.GetSchema', [SCHEMA_REQUEST, { Req: {} }])) as SchemaReply;
        return convertBlock(reply.Schema?.Provider ?? {});
      });
    },
    validate: (method, sent) =>
      ask(method, identify(sent), async (call) => (await call(method, [VALIDATE_REQUEST, sent])) as Validation),
  };
}
