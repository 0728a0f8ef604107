import type { LimitFunction } from 'p-limit';
import type { Subject } from '../install/source.js';
import type { Binary, Catalog, Lease } from '../install/types.js';
import type { Supplied } from './job.js';

/** The executables that one job has in use, which the cache's size limit leaves alone until the job ends. */
export class JobLeases {
  /** Downloads only once the job has one of the few turns, so that downloads stay only a little ahead of the runs. */
  readonly catalog: Catalog;
  readonly #turns: LimitFunction;
  readonly #leases: Lease[] = [];
  #turn: Promise<void> | undefined;
  #endTurn: (() => void) | undefined;
  #isReleased = false;

  constructor(catalog: Catalog, turns: LimitFunction) {
    this.#turns = turns;
    this.catalog = {
      ...catalog,
      getBinary: (release) => this.#get(release.tool, release.version, () => catalog.getBinary(release)),
      getProvider: (address, version) => this.#get(address, version, () => catalog.getProvider(address, version)),
    };
  }

  /** Downloads again any that were dropped. Rejects as `Catalog.hold` does. */
  async hold(binaries: readonly Binary[]): Promise<void> {
    for (const binary of new Set(binaries)) this.#leases.push(await this.catalog.hold(binary));
  }

  /** Keeps the providers that are stored, and downloads none. */
  keepProviders(supplied: readonly Supplied[]): void {
    for (const { required, binary, offered } of supplied.flatMap(({ providers }) => providers))
      if (binary) this.#leases.push(this.catalog.lease(required.address, offered));
  }

  async release(): Promise<void> {
    this.#isReleased = true;
    for (const lease of this.#leases.splice(0)) await lease.release();
    // Last, so that the next download starts once there is room for it.
    this.#endTurn?.();
  }

  async #get(subject: Subject, version: string, get: () => Promise<Binary>): Promise<Binary> {
    if (!this.catalog.isKnown(subject, version)) {
      this.#turn ??= this.#takeTurn();
      await this.#turn;
      this.#leases.push(this.catalog.lease(subject, version));
      // The job may have ended over another provider meanwhile.
      if (this.#isReleased) await this.release();
    }
    return get();
  }

  #takeTurn(): Promise<void> {
    return new Promise((start) =>
      this.#turns(() => {
        start();
        return new Promise<void>((end) => {
          this.#endTurn = end;
        });
      }),
    );
  }
}
