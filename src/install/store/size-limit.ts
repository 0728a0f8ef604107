import type { Environment } from '../../support/environment.js';
import { UsageError } from '../../support/errors.js';

const DEFAULT_LIMIT = 10e9;
/** What has been unused for this long is worth less than any executable. */
const STALE_MS = 30 * 24 * 60 * 60 * 1000;

/** Reads `500MB`, `1.5 GB`, `2g` or `8GiB` as bytes. A bare number is refused, since `10` would empty the cache. */
export function parseSize(text: string, where: string): number {
  const [, number, prefix, binary] = /^(\d+(?:\.\d+)?|\.\d+)\s*(?:([kmgt])(i)?b?|b)$/i.exec(text.trim()) ?? [];
  if (text.trim() === '0') return 0;
  if (number === undefined)
    throw new UsageError(`${where} takes a size with its unit, such as 10GB or 500MB, not ${JSON.stringify(text)}`);
  const power = prefix === undefined ? 0 : 'kmgt'.indexOf(prefix.toLowerCase()) + 1;
  return Math.round(Number(number) * (binary ? 1024 : 1000) ** power);
}

export function sizeLimitOf({ TFMATRIX_CACHE_MAX: given }: Environment): number {
  return given?.trim() ? parseSize(given, 'TFMATRIX_CACHE_MAX') : DEFAULT_LIMIT;
}

export interface Sized {
  readonly bytes: number;
  readonly lastUsed: Date;
  /** Whether it is an executable. */
  readonly isEntry: boolean;
}

export interface SizeLimit {
  readonly maxBytes: number;
  /** Whether what is in use may come on top of the limit, without any other executable making room for it. */
  readonly isUseExtra?: boolean;
}

/**
 * What has to go for the rest to fit, the least recently used first: stale files, then executables, and only then the
 * schemas, answers and results that spare a download.
 */
export function chooseExcess<Item extends Sized>(
  idle: readonly Item[],
  bytesInUse: number,
  { maxBytes, isUseExtra = false }: SizeLimit,
  now = Date.now(),
): Item[] {
  const isStale = ({ lastUsed }: Item): boolean => now - lastUsed.getTime() > STALE_MS;
  const room = isUseExtra ? maxBytes : maxBytes - bytesInUse;
  const oldestFirst = idle.toSorted((a, b) => a.lastUsed.getTime() - b.lastUsed.getTime());
  let bytes = sumBytes(idle);
  const excess: Item[] = [];
  const shrinkTo = (target: number, mayGo: (item: Item) => boolean): void => {
    for (const item of oldestFirst.filter(mayGo)) {
      if (bytes <= target) return;
      excess.push(item);
      bytes -= item.bytes;
    }
  };
  shrinkTo(room, (item) => !item.isEntry && isStale(item));
  shrinkTo(room, (item) => item.isEntry);
  shrinkTo(maxBytes, (item) => !item.isEntry && !isStale(item));
  return excess;
}

export function sumBytes(items: readonly Pick<Sized, 'bytes'>[]): number {
  return items.reduce((sum, { bytes }) => sum + bytes, 0);
}
