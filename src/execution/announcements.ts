import { EventEmitter, once } from 'node:events';
import { StringDecoder } from 'node:string_decoder';
import { typeOfAddress } from '../terraform/address.js';
import type { StepDefinition } from '../terraform/steps/step.js';

/** A line that Terraform has printed is never this long on its way. */
const PATIENCE_MS = 10_000;

/** Hands the addresses that a step prints to the mocks that are then asked to create those objects. */
export class Announcements {
  readonly #events = new EventEmitter();
  /** Null while no step that announces is running. */
  #addresses: string[] | null = null;

  /** Gives the reader of a step's standard output. */
  follow({ announcedBy }: StepDefinition): (chunk: Uint8Array) => void {
    const [decoder, addresses]: [StringDecoder, string[]] = [new StringDecoder(), []];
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
