import type { SourceName } from '../model/names.js';
import { Trouble } from '../support/errors.js';
import { OLDEST_TERRAFORM } from '../versions/selector.js';
import { compareVersions, sortVersions } from '../versions/version.js';
import { isFallback, mayAsk, type Supply } from './obtain.js';
import { nameOf, type Offer, type Subject, type Supplier, Unreachable } from './source.js';
import { storedVersions } from './store/store.js';
import type { Listing } from './types.js';

/** Sorted, and without the releases that are too old to run. */
export function tidyVersions(subject: Subject, versions: readonly string[]): string[] {
  const sorted = sortVersions(versions);
  return subject === 'terraform' ? sorted.filter((version) => compareVersions(version, OLDEST_TERRAFORM) >= 0) : sorted;
}

/** Joins the lists of the sources. `known` is used instead when no official list answers. */
export async function buildListing(supply: Supply, known: () => string[]): Promise<Listing> {
  const { subject } = supply;
  const replies = new Map<SourceName, Offer | Unreachable>();
  const listAll = (sources: readonly Supplier[]): Promise<unknown> =>
    Promise.all(sources.map(async (source) => replies.set(source.name, await listOrOutage(supply, source))));
  const asked = supply.sources.filter((source) => mayAsk(supply, source));
  await listAll(asked.filter((source) => !isFallback(supply, source)));
  if (replies.get('official') instanceof Unreachable)
    await listAll(asked.filter((source) => isFallback(supply, source)));
  const obtainable = tidyVersions(subject, [
    ...[...replies.values()].flatMap((reply) => (reply instanceof Unreachable ? [] : reply.obtainable)),
    ...supply.sources.flatMap((source) => storedVersions(supply.options.cacheDir, source)),
  ]);
  const official = replies.get('official');
  if (official && !(official instanceof Unreachable)) {
    if (official.unknown) return { released: obtainable, obtainable, official: 'unknown', protocols: {} };
    const released = tidyVersions(subject, official.released ?? []);
    const { protocols = {}, partial } = official;
    return { released, obtainable, official: 'answered', protocols, ...(partial && { partial }) };
  }
  const conda = replies.get('conda-forge');
  // An empty list would read as "no source has this provider", which nobody knows.
  if (typeof subject !== 'string' && conda instanceof Unreachable && obtainable.length === 0) {
    const outages = [official, conda].flatMap((outage) => outage?.message ?? []);
    throw new Trouble('provider-unavailable', `Cannot list ${nameOf(subject)} (${outages.join('; ')})`);
  }
  const recalled = supply.sources
    .filter((source) => !mayAsk(supply, source) || replies.get(source.name) instanceof Unreachable)
    .flatMap((source) => source.recall() ?? []);
  const released = [...known(), ...recalled.flatMap((offer) => offer.released ?? offer.obtainable)];
  const protocols = recalled.find((offer) => offer.protocols)?.protocols ?? {};
  return {
    released: tidyVersions(subject, [...released, ...obtainable]),
    obtainable,
    official: official ? 'unreachable' : 'left-out',
    protocols,
  };
}

async function listOrOutage(supply: Supply, source: Supplier): Promise<Offer | Unreachable> {
  try {
    return await source.list();
  } catch (error) {
    if (!(error instanceof Unreachable)) throw error;
    supply.notify(error.message);
    return error;
  }
}
