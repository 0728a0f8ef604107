import type { LimitFunction } from 'p-limit';
import { Trouble } from '../support/errors.js';
import { isFailedDownload } from './faults.js';
import {
  type Absent,
  absent,
  isReleaseNumber,
  type Lookup,
  labelOf,
  type Subject,
  type Supplier,
  Unreachable,
} from './source.js';
import type { Limiter } from './store/limiter.js';
import { install, readDropped, readStored } from './store/store.js';
import type { Binary, CatalogOptions } from './types.js';

/** Where one subject can come from. */
export interface Supply {
  readonly options: CatalogOptions;
  readonly subject: Subject;
  /** The enabled sources, in order. */
  readonly sources: readonly Supplier[];
  /** Runs a download once one of the few slots for downloads is free. */
  readonly inTurn: LimitFunction;
  readonly limiter: Limiter;
  /** Says each message once. */
  notify(message: string): void;
}

export function mayAsk({ options }: Supply, source: Supplier): boolean {
  return !options.offline || source.name === 'installed';
}

/**
 * Whether a source is asked only when the official one fails. That is conda-forge, unless the user put it first: a
 * search takes seconds, and its builds carry no publisher's signature.
 */
export function isFallback({ sources }: Supply, source: Supplier): boolean {
  const earlier = sources.slice(0, sources.indexOf(source));
  return source.name === 'conda-forge' && earlier.some(({ name }) => name === 'official');
}

/** Like `obtain`, but it downloads nothing for an executable that was dropped, whose hash is all that is needed yet. */
export async function recallOrObtain(supply: Supply, version: string): Promise<Binary> {
  if (!isReleaseNumber(version)) return obtain(supply, version);
  const [dropped] = supply.sources.flatMap((source) => readDropped(supply.options.cacheDir, source, version) ?? []);
  return dropped ? ((await findStored(supply, version)) ?? dropped) : obtain(supply, version);
}

/** From the store, or else from the first source that has it. */
export async function obtain(supply: Supply, version: string): Promise<Binary> {
  const label = labelOf(supply.subject, version);
  const unavailable = typeof supply.subject === 'string' ? 'unavailable' : 'provider-unavailable';
  if (!isReleaseNumber(version)) throw new Trouble(unavailable, `${label} is not a release number`);
  const stored = await findStored(supply, version);
  if (stored) return stored;
  const answers: string[] = [];
  let failed = false;
  let isOfficiallyAbsent = false;
  for (const source of supply.sources) {
    if (isOfficiallyAbsent && isFallback(supply, source) && (await hasOfficialList(supply))) continue;
    try {
      const found = await ask(supply, source, version);
      if (found.kind === 'ready') return found.binary;
      const result =
        found.kind === 'absent' ? found : await supply.inTurn(() => download(supply, source, version, found));
      if (!('kind' in result)) return result;
      answers.push(`${source.name}: ${result.answer}`);
      isOfficiallyAbsent ||= source.name === 'official';
    } catch (error) {
      // Don't try the next source after any other error, since that would hide a bad signature.
      if (error instanceof Unreachable) supply.notify(error.message);
      else if (isFailedDownload(error)) failed = true;
      else throw error;
      answers.push(error.message.startsWith(source.name) ? error.message : `${source.name}: ${error.message}`);
    }
  }
  if (failed)
    throw new Trouble(
      'download',
      `${label} could not be downloaded (${answers.join('; ')}). Check the network, and run again`,
    );
  throw new Trouble(
    unavailable,
    `No source has ${label} (${answers.join('; ')}). Name another version, or another --source`,
  );
}

async function download(
  { options, subject, limiter }: Supply,
  source: Supplier,
  version: string,
  { fetch }: Extract<Lookup, { kind: 'fetchable' }>,
): Promise<Binary | Absent> {
  const lease = limiter.lease(subject, version);
  try {
    const result = await install(options, source, version, fetch);
    await limiter.afterDownload();
    return result;
  } finally {
    await lease.release();
  }
}

/** What `obtain` would download. */
export async function measure(supply: Supply, version: string): Promise<number | null> {
  if (!isReleaseNumber(version)) return null;
  if (await findStored(supply, version)) return 0;
  for (const source of supply.sources) {
    try {
      const found = await ask(supply, source, version);
      if (found.kind !== 'absent') return found.kind === 'ready' ? 0 : await found.size();
      if (
        source.name === 'official' &&
        supply.sources.some((some) => isFallback(supply, some)) &&
        (await hasOfficialList(supply))
      )
        return null;
    } catch (error) {
      if (error instanceof Unreachable) supply.notify(error.message);
      else if (error instanceof Trouble || isFailedDownload(error)) return null;
      else throw error;
    }
  }
  return null;
}

/** A mirror that is down may answer 404 to everything, so its "no such version" counts only if it has a list. */
async function hasOfficialList(supply: Supply): Promise<boolean> {
  const official = supply.sources.find(({ name }) => name === 'official');
  if (!official || !mayAsk(supply, official)) return false;
  return official.list().then(
    () => true,
    (error: unknown) => (error instanceof Unreachable ? false : Promise.reject(error)),
  );
}

async function ask(supply: Supply, source: Supplier, version: string): Promise<Lookup> {
  supply.options.signal.throwIfAborted();
  return mayAsk(supply, source) ? source.find(version) : absent('not cached, and --offline is given');
}

async function findStored({ options, subject, sources, notify }: Supply, version: string): Promise<Binary | undefined> {
  for (const source of sources) {
    const stored = await readStored(options.cacheDir, source, version);
    if (typeof stored !== 'string') return stored;
    if (stored === 'damaged') notify(`The cached ${labelOf(subject, version)} is damaged and will not be used`);
  }
  return undefined;
}
