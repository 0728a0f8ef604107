import { setMaxListeners } from 'node:events';
import { remember } from '../../support/collections.js';
import { messageOf, systemCodeOf, Trouble, UsageError } from '../../support/errors.js';
import { createDriver, type Driver } from './driver.js';
import { createAnswerCache } from './real/answer-cache.js';
import { launchProvider } from './real/launch.js';
import { createMemoryBudget } from './real/memory-budget.js';
import type { MockHost, MockHostOptions } from './types.js';

export function createMockHost(options: MockHostOptions): MockHost {
  const answers = createAnswerCache(options.cacheDir, options.isPrivate);
  const closing = new AbortController();
  // Every open session listens to it.
  setMaxListeners(0, closing.signal);
  const host = { ...options, closed: closing.signal, memory: createMemoryBudget() };
  /** Loaded on first use: a run with no mocked provider pays for neither. */
  const loaders = {
    grpc: async () => createDriver((await import('./grpc/adapter.js')).createGrpcAdapter(host), host, answers),
    netrpc: async () => createDriver((await import('./netrpc/adapter.js')).createNetRpcAdapter(host), host, answers),
  };
  const drivers = new Map<keyof typeof loaders, Promise<Driver>>();

  function rethrow(error: unknown): never {
    if (error instanceof Trouble || error instanceof UsageError) throw error;
    host.closed.throwIfAborted();
    if (options.signal.aborted) throw new Trouble('interrupted', 'The run was interrupted.', { cause: error });
    throw new Trouble(systemCodeOf(error) ? 'system' : 'mock-fault', `The mock failed: ${messageOf(error)}`, {
      cause: error,
    });
  }

  return {
    async open(request) {
      host.closed.throwIfAborted();
      const wire = request.transport === 'netrpc' ? 'netrpc' : 'grpc';
      const driver = remember(drivers, wire, loaders[wire]);
      return driver.then((loaded) => loaded.open(request)).catch(rethrow);
    },
    async speaks(binary, protocols) {
      const readProtocol = async (): Promise<Buffer> => {
        const providerProcess = { idleSince: () => undefined, stop: async () => {} };
        const lease = await options.hold(binary);
        try {
          await host.memory.reserve(providerProcess, binary);
          const { protocol, kill, ended } = await launchProvider({ binary }, protocols, options);
          kill();
          await ended;
          return Buffer.from(String(protocol));
        } finally {
          host.memory.release(providerProcess);
          await lease.release();
        }
      };
      const chosen = await answers.plain(binary, 'protocol', protocols.join(','), readProtocol).catch(rethrow);
      return protocols.some((protocol) => String(protocol) === chosen.toString());
    },
    async close() {
      closing.abort(new Trouble('interrupted', 'The mock server has been closed.'));
      await Promise.all([...drivers.values()].map(async (driver) => (await driver.catch(() => undefined))?.close()));
    },
  };
}
