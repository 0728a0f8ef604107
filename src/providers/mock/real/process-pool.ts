import { basename } from 'node:path';
import { remember } from '../../../support/collections.js';
import { messageOf, Trouble } from '../../../support/errors.js';
import type { MockHostOptions, Protocol } from '../types.js';
import { type Launch, type LaunchedProvider, launchProvider } from './launch.js';
import type { MemoryBudget, ProviderProcess } from './memory-budget.js';

/** What all the mocks of a run share. */
export interface HostContext extends MockHostOptions {
  /** Aborts, with the `Trouble` to throw, when the host is closed. */
  readonly closed: AbortSignal;
  readonly memory: MemoryBudget;
}

/** How real providers are reached over one wire format. */
export interface Connector<Client> {
  readonly protocols: readonly Protocol[];
  /** The client needs no closing: its socket ends with the process. */
  connect(provider: LaunchedProvider): Client | Promise<Client>;
}

export type Ask<Client, Answer> = (client: Client, provider: LaunchedProvider) => Promise<Answer>;

/** Keeps one provider process for each key, and ends it once it has been idle for a while. */
export interface ProcessPool<Client> {
  /**
   * Starts the provider if it is not running. When `ask` rejects, the process is ended, so it must return a provider's
   * refusal as a value. Unless it rejects with `Trouble`, it is then asked once more on a new process.
   * Rejects with `Trouble`.
   */
  call<Answer>(key: string, launch: Launch, ask: Ask<Client, Answer>): Promise<Answer>;
  stop(key: string): Promise<void>;
  close(): Promise<void>;
}

interface PooledProcess<Client> extends ProviderProcess {
  readonly provider: Promise<LaunchedProvider>;
  readonly client: Promise<Client>;
  calls: number;
  lastCall: number;
  idle?: NodeJS.Timeout;
}

const IDLE_MS = 20_000;

export function createProcessPool<Client>(
  host: HostContext,
  { protocols, connect }: Connector<Client>,
): ProcessPool<Client> {
  const running = new Map<string, PooledProcess<Client>>();

  function start(key: string, launch: Launch): PooledProcess<Client> {
    const lease = host.hold(launch.binary);
    const provider = lease.then(async () => {
      await host.memory.reserve(pooled, launch.binary);
      host.closed.throwIfAborted();
      return launchProvider(launch, protocols, host);
    });
    const pooled: PooledProcess<Client> = {
      provider,
      client: provider.then(connect),
      calls: 0,
      lastCall: 0,
      idleSince: () => (pooled.calls === 0 ? pooled.lastCall : undefined),
      async stop() {
        if (running.get(key) === pooled) running.delete(key);
        clearTimeout(pooled.idle);
        const launched = await provider.catch(() => undefined);
        launched?.kill();
        await launched?.ended;
        host.memory.release(pooled);
        await (await lease.catch(() => undefined))?.release();
      },
    };
    provider.then(({ ended }) => ended).then(pooled.stop, pooled.stop);
    return pooled;
  }

  async function attempt<Answer>(
    key: string,
    launch: Launch,
    ask: Ask<Client, Answer>,
    last: boolean,
  ): Promise<Answer> {
    host.closed.throwIfAborted();
    const pooled = remember(running, key, () => start(key, launch));
    const name = basename(launch.binary.path);
    clearTimeout(pooled.idle);
    pooled.calls++;
    pooled.client.catch(() => {});
    let timer: NodeJS.Timeout | undefined;
    try {
      const provider = await pooled.provider;
      return await new Promise<Answer>((resolve, reject) => {
        pooled.client.then((client) => ask(client, provider)).then(resolve, reject);
        // Let `ask` reject first, since it may have a better explanation.
        provider.ended.then((why) => setImmediate(() => reject(new Error(why))));
        const late = `The provider ${name} gave no answer within ${host.timeoutMs / 1000} s.`;
        timer = setTimeout(() => reject(new Trouble('timeout', late)), host.timeoutMs);
      });
    } catch (error) {
      await pooled.stop();
      host.signal.throwIfAborted();
      const provider = await pooled.provider.catch(() => undefined);
      const isFinal = error instanceof Trouble && (provider !== undefined || error.code !== 'mock-fault');
      if (!isFinal && !last) return await attempt(key, launch, ask, true);
      if (error instanceof Trouble) throw error;
      const reasons = new Set([messageOf(error), (await provider?.ended) ?? []].flat());
      throw new Trouble('mock-fault', `The provider ${name} failed: ${[...reasons].join('; ')}`);
    } finally {
      clearTimeout(timer);
      pooled.lastCall = performance.now();
      if (--pooled.calls === 0) pooled.idle = setTimeout(pooled.stop, IDLE_MS).unref();
    }
  }

  return {
    call: (key, launch, ask) => attempt(key, launch, ask, false),
    stop: async (key) => void (await running.get(key)?.stop()),
    close: async () => void (await Promise.all([...running.values()].map(({ stop }) => stop()))),
  };
}
