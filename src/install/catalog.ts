import { setMaxListeners } from 'node:events';
import { resolve } from 'node:path';
import { cacheRoot } from '../support/cache-layout.js';
import { remember } from '../support/collections.js';
import { Trouble } from '../support/errors.js';
import { isInside } from '../support/paths.js';
import type { Tool } from '../versions/version.js';
import { bundledReleases } from './bundled-releases.js';
import { createCondaSource } from './conda/source.js';
import { createDownloadSlots } from './download-slots.js';
import { Replaced, toTrouble } from './faults.js';
import { createInstalledSource } from './installed/source.js';
import { buildListing, tidyVersions } from './listing.js';
import { measure, obtain, recallOrObtain, type Supply } from './obtain.js';
import { createOfficialSource } from './official/source.js';
import { isReleaseNumber, labelOf, nameOf, type Subject } from './source.js';
import { waitForRemovals } from './store/leases.js';
import { createLimiter } from './store/limiter.js';
import { forgetDropped, storedHash } from './store/store.js';
import { clearLeftovers } from './store/work-area.js';
import type { Binary, Catalog, CatalogOptions, Lease, Listing } from './types.js';

const NO_LEASE: Lease = { release: async () => {} };

/** Throws `UsageError` for a bad size limit. */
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
  const limiter = createLimiter(options, notify);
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
  const supplies = new Map<string, Supply>();
  /** What each stored binary that was handed out had been asked for as. */
  const origins = new WeakMap<Binary, { subject: Subject; version: string }>();
  /** The checks of `hold` that are under way, or that failed. */
  const checks = new Map<string, Promise<Binary>>();
  const keptUntilClose: Lease[] = [];
  clearLeftovers(options.cacheDir);

  function supplyOf(subject: Subject): Supply {
    return remember(supplies, nameOf(subject), () => {
      checkAddress(subject);
      const enabled = [...new Set(options.sources)].map((name) => ({ name, subject, ...sources[name](subject) }));
      return { options, subject, sources: enabled, inTurn, limiter, notify };
    });
  }

  function once<Answer>(
    answers: Map<string, Promise<Answer>>,
    subject: Subject,
    version: string,
    ask: (supply: Supply, version: string) => Promise<Answer>,
  ): Promise<Answer> {
    return remember(answers, keyOf(subject, version), async () =>
      ask(supplyOf(subject), version).catch((error: unknown) => Promise.reject(toTrouble(error, options))),
    );
  }

  async function get(subject: Subject, version: string): Promise<Binary> {
    const binary = await once(binaries, subject, version, options.keepsAll ? obtainAndKeep : recallOrObtain);
    if (isInside(cacheRoot(options.cacheDir), binary.path)) origins.set(binary, { subject, version });
    return binary;
  }

  function obtainAndKeep(supply: Supply, version: string): Promise<Binary> {
    keptUntilClose.push(limiter.lease(supply.subject, version));
    return obtainLeased(supply, version);
  }

  /** The caller has a lease, so what this returns stays. */
  async function obtainLeased(supply: Supply, version: string): Promise<Binary> {
    await waitForRemovals(options.cacheDir);
    return obtain(supply, version);
  }

  async function hold(binary: Binary): Promise<Lease> {
    const origin = origins.get(binary);
    if (!origin) return NO_LEASE;
    const { subject, version } = origin;
    const lease = limiter.lease(subject, version);
    try {
      const current = await once(checks, subject, version, obtainLeased);
      checks.delete(keyOf(subject, version));
      if (current.sha256 === binary.sha256 && current.path === binary.path) return lease;
      for (const source of supplyOf(subject).sources) forgetDropped(options.cacheDir, source, version);
      binaries.set(keyOf(subject, version), Promise.resolve(current));
      throw new Replaced(labelOf(subject, version));
    } catch (error) {
      await lease.release();
      throw error;
    }
  }

  function hashOf(subject: Subject, version: string): string | undefined {
    return supplyOf(subject).sources.flatMap((source) => storedHash(options.cacheDir, source, version) ?? [])[0];
  }

  function isKnown(subject: Subject, version: string): boolean {
    return binaries.has(keyOf(subject, version)) || !isReleaseNumber(version) || hashOf(subject, version) !== undefined;
  }

  async function close(): Promise<{ fits: boolean }> {
    const fits = binaries.size === 0 || (await limiter.afterRun());
    for (const lease of keptUntilClose.splice(0)) await lease.release();
    return { fits };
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
    getBinary: ({ tool, version }) => get(tool, version),
    getProvider: get,
    hashOfProvider: hashOf,
    downloadSize: ({ tool, version }) => once(sizes, tool, version, measure),
    isKnown,
    lease: limiter.lease,
    hold,
    close,
  };
}

function keyOf(subject: Subject, version: string): string {
  return `${nameOf(subject)} ${version}`;
}

/** The parts of an address become folder names, URLs and arguments. */
function checkAddress(subject: Subject): void {
  if (typeof subject === 'string') return;
  const isName = (part: string): boolean => /^[\p{L}\p{N}_-]+$/u.test(part);
  if (/^[\p{L}\p{N}][\p{L}\p{N}._-]*(:\d+)?$/u.test(subject.host) && isName(subject.namespace) && isName(subject.type))
    return;
  throw new Trouble('provider-unavailable', `${JSON.stringify(nameOf(subject))} is not a provider address`);
}
