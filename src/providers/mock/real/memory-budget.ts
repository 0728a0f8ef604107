import { statSync } from 'node:fs';
import { totalmem } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Binary } from '../../../install/types.js';

/** What the memory budget needs to know of a running provider. */
export interface ProviderProcess {
  /** Undefined while it has a call to answer. */
  readonly idleSince: () => number | undefined;
  /** Ends the process, and resolves once its memory has been released. */
  readonly stop: () => Promise<unknown>;
}

export interface MemoryBudget {
  /** Resolves once the process fits, after stopping idle ones if it has to. One process always fits. */
  reserve(provider: ProviderProcess, binary: Binary): Promise<void>;
  release(provider: ProviderProcess): void;
}

/** Terraform makes its calls in bursts, and a provider that is stopped within one has to be started again. */
const BURST_MS = 500;
const POLL_MS = 50;
const LEAST_BYTES = 30e6;

/** Limits the memory of all running providers. A provider uses about half the size of its file. */
export function createMemoryBudget(
  limit = Math.min(1.4e9, (process.constrainedMemory() || totalmem()) / 4, totalmem() / 4),
): MemoryBudget {
  const reserved = new Map<ProviderProcess, number>();
  const inTurn = pLimit(1);
  const idleSince = (provider: ProviderProcess): number => provider.idleSince() ?? Number.POSITIVE_INFINITY;
  return {
    reserve: (provider, binary) =>
      inTurn(async () => {
        const bytes = Math.max(LEAST_BYTES, statSync(binary.path).size / 2);
        while (reserved.size > 0 && [...reserved.values()].reduce((sum, some) => sum + some, bytes) > limit) {
          const idlest = [...reserved.keys()].reduce((a, b) => (idleSince(b) < idleSince(a) ? b : a));
          await (idleSince(idlest) <= performance.now() - BURST_MS ? idlest.stop() : sleep(POLL_MS));
        }
        reserved.set(provider, bytes);
      }),
    release: (provider) => void reserved.delete(provider),
  };
}
