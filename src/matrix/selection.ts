import type { CatalogOptions, Listing } from '../install/types.js';
import type { Outage } from '../model/parts.js';
import { remember } from '../support/collections.js';
import { UsageError } from '../support/errors.js';
import { matchSelector, resolveSelector, type Selector } from '../versions/selector.js';

/** What selectors resolved to, so that shards on other machines run the same matrix. */
export interface Resolution {
  readonly versions: Readonly<Record<string, readonly string[]>>;
  readonly outages: readonly Outage[];
}

export function encodeResolution(resolution: Resolution): string {
  return Buffer.from(JSON.stringify(resolution)).toString('base64url');
}

export function decodeResolution(text: string): Resolution {
  try {
    const { versions, outages } = JSON.parse(Buffer.from(text, 'base64url').toString()) as Resolution;
    if (
      Array.isArray(outages) &&
      Object.values(versions).every((list) => list.every((version) => /^[\w.+-]+$/.test(version)))
    )
      return { versions, outages };
  } catch {
    // Reported below, with every other kind of damage.
  }
  throw new UsageError('--resolved takes the text that "tfmatrix list --github-matrix" printed');
}

/** Turns selectors into versions, once each for a run. */
export class Selection {
  readonly #versions: Map<string, Promise<readonly string[]>>;
  readonly #outages: Outage[];
  readonly #run: Pick<CatalogOptions, 'emit' | 'signal'>;
  readonly #allPatches: boolean;

  constructor(run: Pick<CatalogOptions, 'emit' | 'signal'>, allPatches: boolean, given?: Resolution) {
    this.#versions = new Map(
      Object.entries(given?.versions ?? {}).map(([key, versions]) => [key, Promise.resolve(versions)]),
    );
    this.#outages = [...(given?.outages ?? [])];
    this.#run = run;
    this.#allPatches = allPatches;
  }

  get outages(): Outage[] {
    return this.#outages.toSorted((a, b) => `${a.subject} ${a.selector}`.localeCompare(`${b.subject} ${b.selector}`));
  }

  /** An exact version asks no source. */
  async resolve(subject: string, selector: Selector, list: () => Promise<Listing>): Promise<readonly string[]> {
    if (selector.kind === 'exact') return [selector.text];
    return this.pick(subject, selector.text, list, (listing) => {
      const versions = resolveSelector(selector, listing, this.#allPatches);
      const taken = versions.at(-1);
      const newest = matchSelector(selector, listing.released).at(-1);
      if (
        listing.official !== 'answered' &&
        taken !== undefined &&
        selector.kind !== 'constraint' &&
        listing.obtainable.includes(taken) &&
        (taken !== newest || selector.kind !== 'line')
      ) {
        this.#run.emit({
          type: 'notice',
          minor: true,
          message: `${subject} ${selector.text} is ${taken}, the newest available${taken === newest ? '' : ` (${newest} is released, but unavailable)`}.`,
        });
      }
      return versions;
    });
  }

  /** Any other choice from a list, remembered under a name. */
  pick(
    subject: string,
    name: string,
    list: () => Promise<Listing>,
    choose: (listing: Listing) => readonly string[],
  ): Promise<readonly string[]> {
    return remember(this.#versions, `${subject} ${name}`, async () => {
      // An interrupted run still reports each selector, as a cell that did not run.
      const listing = await list().catch((error: unknown) => (this.#run.signal.aborted ? null : Promise.reject(error)));
      if (!listing) return [];
      if (listing.official === 'unreachable') {
        this.#outages.push({
          subject,
          selector: name,
          message: `the official list of ${subject} releases cannot be reached, so a newer one may be missing`,
        });
      }
      return choose(listing);
    });
  }

  async export(): Promise<Resolution> {
    const entries = await Promise.all(
      [...this.#versions].map(async ([key, versions]) => [key, await versions.catch(() => [])] as const),
    );
    return { versions: Object.fromEntries(entries), outages: this.outages };
  }
}
