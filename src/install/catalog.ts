import { setMaxListeners } from 'node:events';
import { resolve } from 'node:path';
import { remember } from '../support/collections.js';
import { Trouble } from '../support/errors.js';
import type { Tool } from '../versions/version.js';
import { bundledReleases } from './bundled-releases.js';
import { createCondaSource } from './conda/source.js';
import { createDownloadSlots } from './download-slots.js';
import { toTrouble } from './faults.js';
import { createInstalledSource } from './installed/source.js';
import { buildListing, tidyVersions } from './listing.js';
import { measure, obtain, type Supply } from './obtain.js';
import { createOfficialSource } from './official/source.js';
import { nameOf, type Subject, type Supplier } from './source.js';
import { storedHash } from './store/store.js';
import { clearLeftovers } from './store/work-area.js';
import type { Binary, Catalog, CatalogOptions, Listing } from './types.js';

export function createCatalog(given: CatalogOptions): Catalog {
  const options = { ...given, cacheDir: resolve(given.cacheDir), signal: AbortSignal.any([given.signal]) };
  // Every download and child process listens to it.
  setMaxListeners(0, options.signal);
  const said = new Set<string>();
  const notify = (message: string): void => {
    if (!said.has(message)) options.emit({ type: 'notice', message });
    said.add(message);
  };
  const inTurn = createDownloadSlots();
  const official = createOfficialSource(options, notify);
  const sources = {
    installed: createInstalledSource(options),
    official,
    'conda-forge': createCondaSource(options, inTurn),
  };
  const listings = new Map<string, Promise<Listing>>();
  const binaries = new Map<string, Promise<Binary>>();
  const sizes = new Map<string, Promise<number | null>>();
  const seen = new Map<Subject, readonly string[]>();
  clearLeftovers(options.cacheDir);

  function suppliersOf(subject: Subject): Supplier[] {
    checkAddress(subject);
    return [...new Set(options.sources)].map((name) => ({ name, subject, ...sources[name](subject) }));
  }

  function once<Answer>(
    answers: Map<string, Promise<Answer>>,
    subject: Subject,
    version: string,
    ask: (supply: Supply, version: string) => Promise<Answer>,
  ): Promise<Answer> {
    return remember(answers, `${nameOf(subject)} ${version}`, async () => {
      const answer = ask({ options, subject, sources: suppliersOf(subject), inTurn, notify }, version);
      return answer.catch((error: unknown) => Promise.reject(toTrouble(error, options)));
    });
  }

  function knownReleases(tool: Tool): string[] {
    return tidyVersions(tool, [
      ...bundledReleases(tool),
      ...(official(tool).recall()?.released ?? []),
      ...(seen.get(tool) ?? []),
    ]);
  }

  async function listTool(supply: Supply, tool: Tool): Promise<Listing> {
    const listing = await buildListing(supply, () => knownReleases(tool));
    seen.set(tool, [...listing.released, ...listing.obtainable]);
    return listing;
  }

  return {
    knownReleases,
    listReleases: (tool) => once(listings, tool, '', (supply) => listTool(supply, tool)),
    listProvider: (address) => once(listings, address, '', (supply) => buildListing(supply, () => [])),
    getBinary: ({ tool, version }) => once(binaries, tool, version, obtain),
    hashOfProvider: (address, version) =>
      suppliersOf(address).flatMap((source) => storedHash(options.cacheDir, source, version) ?? [])[0],
    getProvider: (address, version) => once(binaries, address, version, obtain),
    downloadSize: ({ tool, version }) => once(sizes, tool, version, measure),
  };
}

/** The parts of an address become folder names, URLs and arguments. */
function checkAddress(subject: Subject): void {
  if (typeof subject === 'string') return;
  const isName = (part: string): boolean => /^[\p{L}\p{N}_-]+$/u.test(part);
  if (/^[\p{L}\p{N}][\p{L}\p{N}._-]*(:\d+)?$/u.test(subject.host) && isName(subject.namespace) && isName(subject.type))
    return;
  throw new Trouble('provider-unavailable', `${JSON.stringify(nameOf(subject))} is not a provider address`);
}
