import type { Server } from 'node:net';
import type { Profile } from '../../config/matrix.js';
import type { HclFile } from '../../hcl/syntax.js';
import type { Binary } from '../../install/types.js';
import { remember } from '../../support/collections.js';
import { Trouble } from '../../support/errors.js';
import { sha256 } from '../../support/hash.js';
import { createLifecycle, type Instance } from './lifecycle.js';
import type { AnswerCache } from './real/answer-cache.js';
import { type Configure, createConfigurer } from './real/configured.js';
import { type Connector, createProcessPool, type HostContext } from './real/process-pool.js';
import { findUnknownSettings } from './rules.js';
import type { BlockSchema } from './schema.js';
import { type Mock, type OnFault, openSession, type Served, type Tls, type Wiring } from './session.js';
import type { MockedProvider, MockHost, MockRequest, Transport } from './types.js';

/** Asks the unconfigured real provider. Gives the cached answer, or else runs `how` against its process. */
export type AskReal<Client> = (
  method: string,
  request: Uint8Array | string,
  how: (client: Client) => Promise<Uint8Array>,
) => Promise<Buffer>;

/** One provider, ready to answer for one scenario. It holds no state, so cells share it. */
export interface Prepared<Client> extends Pick<Mock, 'protocol' | 'sensitive'> {
  /** The schema of the provider's own block. Undefined if it is too old to give one. */
  settingsSchema(): Promise<BlockSchema | undefined>;
  createServer(start: () => Instance<Client>, request: MockRequest, onFault: OnFault, tls?: Tls): Server;
}

/** All that differs between plugin wire formats. */
export interface Adapter<Client> extends Connector<Client> {
  /** `real` is null when the schema is to be inferred. Rejects with `UsageError` for a rule that does not fit it. */
  prepare(provider: MockedProvider, request: MockRequest, real: AskReal<Client> | null): Promise<Prepared<Client>>;
  /** Learns how to send settings to one version of a provider. */
  configurer(real: AskReal<Client>): Promise<Configure<Client>>;
  wire(cell: Served, transport: Transport): Promise<Wiring>;
}

export type Driver = Pick<MockHost, 'open' | 'close'>;

/** A mocked provider is prepared once for a scenario, then served to each of its cells. */
export function createDriver<Client>(adapter: Adapter<Client>, host: HostContext, answers: AnswerCache): Driver {
  const pool = createProcessPool(host, adapter);
  const prepared = new WeakMap<readonly HclFile[], Map<string, Promise<Prepared<Client>>>>();
  const configurers = new Map<string, Promise<Configure<Client>>>();
  const configured = createConfigurer(pool, answers.sealed, (binary, env) =>
    rememberSuccess(configurers, binary.sha256 + prefixOf(env), () => adapter.configurer(askerOf(binary, env))),
  );

  function askerOf(binary: Binary, env: Profile['env'] = {}): AskReal<Client> {
    const prefix = prefixOf(env);
    return (method, request, how) => {
      const cached = request.length === 0 || method === 'protocol' ? answers.plain : answers.sealed;
      return cached(binary, prefix + method, request, () => pool.call(binary.sha256 + prefix, { binary, env }, how));
    };
  }

  async function prepare(provider: MockedProvider, request: MockRequest): Promise<Mock> {
    const { name, binary, blocks, namedSettings = [] } = provider;
    const env = provider.profile?.ownEnv;
    const known = remember(prepared, request.files, () => new Map());
    const places = blocks.map(({ start, labels }) => [start, labels]);
    const key = sha256(JSON.stringify([name, binary?.sha256, env, places, request.rules]));
    const mock = await rememberSuccess(known, key, () =>
      adapter.prepare(provider, request, binary && askerOf(binary, env)),
    );
    if (request.protocols.includes(mock.protocol)) {
      // A provider that we know nothing of may do anything at plan. The sandbox gives it no network and only its own folder.
      const triesEmptySettings = provider.triesEmptySettings === true && Boolean(host.sandbox);
      const { start, ...life } = createLifecycle({ ...provider, triesEmptySettings }, request, configured);
      return {
        ...mock,
        ...life,
        name,
        misfits: namedSettings.length > 0 ? findUnknownSettings(name, namedSettings, await mock.settingsSchema()) : [],
        createServer: (onFault, tls) => mock.createServer(start, request, onFault, tls),
      };
    }
    const { tool, version } = request.release;
    const message = `This version of the ${name} provider speaks only plugin protocol ${mock.protocol}, and ${tool} ${version} does not.`;
    throw new Trouble('protocol', message);
  }

  return {
    async open(request) {
      const mocks = await Promise.all(request.providers.map((provider) => prepare(provider, request)));
      return openSession(host, mocks, (cell) => adapter.wire(cell, request.transport));
    },
    close: pool.close,
  };
}

/** A variable can change a provider's schema, as a beta switch does, so answers are kept apart by environment. */
function prefixOf(env: Profile['env'] = {}): string {
  return Object.keys(env).length === 0 ? '' : `${sha256(JSON.stringify(env))}/`;
}

/** Remembers only a success, since a provider that failed to start may start for the next cell. */
function rememberSuccess<Value>(
  known: Map<string, Promise<Value>>,
  key: string,
  make: () => Promise<Value>,
): Promise<Value> {
  return remember(known, key, make).catch((error: unknown) => {
    known.delete(key);
    throw error;
  });
}
