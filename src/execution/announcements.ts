import { EventEmitter, once } from 'node:events';
import { StringDecoder } from 'node:string_decoder';
import { typeOfAddress } from '../terraform/address.js';
import type { StepDefinition } from '../terraform/steps/step.js';

/** How long to wait for a line that Terraform has already printed. */
const PATIENCE_MS = 10_000;

/**
 * Tells the mocks which object they are creating. A provider is never told, but `apply` prints each address just
 * before it asks.
 */
export class Announcements {
  readonly #events = new EventEmitter();
  /** The addresses that no mock has taken yet. Null unless the running step prints addresses. */
  #addresses: string[] | null = null;

  /** Returns the function to call with each chunk of the step's standard output. */
  follow({ announcedBy }: StepDefinition): (chunk: Uint8Array) => void {
    const decoder = new StringDecoder();
    const addresses: string[] = [];
    this.#addresses = announcedBy ? addresses : null;
    let rest = '';
    return (chunk) => {
      if (!announcedBy) return;
      const lines = (rest + decoder.write(chunk)).split('\n');
      rest = lines.pop() ?? '';
      addresses.push(...lines.flatMap((line) => announcedBy(line) ?? []));
      this.#events.emit('more');
    };
  }

  /** Waits for the next address of this resource type. */
  addressOf = async (type: string): Promise<string | undefined> => {
    for (const started = performance.now(); this.#addresses; ) {
      const index = this.#addresses.findIndex((address) => typeOfAddress(address) === type);
      // 0.11 gives the only instance of a count no index.
      if (index >= 0)
        return this.#addresses
          .splice(index, 1)[0]
          ?.replace(/\.(\d+)$/, '[$1]')
          .replace(/\[0\]$/, '');
      const signal = AbortSignal.timeout(Math.max(0, Math.ceil(started + PATIENCE_MS - performance.now())));
      await once(this.#events, 'more', { signal }).catch(() => {
        this.#addresses = null;
      });
    }
    return undefined;
  };
}
