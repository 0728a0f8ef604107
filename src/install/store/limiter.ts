import pLimit from 'p-limit';
import { messageOf } from '../../support/errors.js';
import { toCacheTrouble } from '../faults.js';
import { nameOf, type Subject } from '../source.js';
import type { CatalogOptions, Lease } from '../types.js';
import { takeLease } from './leases.js';
import { openNote } from './notes.js';
import { trimCache } from './removal.js';
import { sizeLimitOf } from './size-limit.js';

/** Measuring reads every file's size, so a run that downloads nothing goes by a figure up to this old. */
const MEASURE_EVERY_MS = 60 * 60 * 1000;

/** Keeps the cache within its size limit during one run. It never rejects. */
export interface Limiter {
  lease(subject: Subject, version: string): Lease;
  /** Makes room for what has just been stored. */
  afterDownload(): Promise<void>;
  /** Counts what the run has written besides, and removes nothing from then on. False if the cache stays too large. */
  afterRun(): Promise<boolean>;
}

/** Throws `UsageError` for a bad limit. */
export function createLimiter(options: CatalogOptions, notify: (message: string) => void): Limiter {
  const { cacheDir } = options;
  const maxBytes = sizeLimitOf(options.env);
  const measured = openNote<{ time: number; bytes: number }>(cacheDir, 'size', cacheDir);
  const inTurn = pLimit(1);
  // What an offline run dropped, it could not download again.
  let mayRemove = !options.offline;
  let hasDownloaded = false;

  const isOver = (): boolean => (measured.read()?.bytes ?? 0) > maxBytes;
  const isUnmeasured = (): boolean => Math.abs(Date.now() - (measured.read()?.time ?? 0)) > MEASURE_EVERY_MS;

  function trimIf(isNeeded: () => boolean, isUseExtra: boolean): Promise<void> {
    return inTurn(async () => {
      if (!mayRemove || !isNeeded()) return;
      try {
        const { bytes } = await trimCache(cacheDir, { maxBytes, isUseExtra });
        measured.write({ time: Date.now(), bytes });
      } catch (error) {
        mayRemove = false;
        notify(`The cache stays above its size limit. ${messageOf(toCacheTrouble(error, cacheDir))}`);
      }
    });
  }

  return {
    lease(subject, version) {
      const end = takeLease(cacheDir, { name: nameOf(subject), version });
      return {
        release() {
          end();
          // Otherwise one large provider in use would push Terraform out after every job.
          return trimIf(isOver, true);
        },
      };
    },
    afterDownload() {
      hasDownloaded = true;
      return trimIf(() => true, false);
    },
    async afterRun() {
      await trimIf(() => hasDownloaded || isUnmeasured() || isOver(), false);
      const fits = !mayRemove || !isOver();
      mayRemove = false;
      return fits;
    },
  };
}
