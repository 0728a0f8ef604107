import pLimit, { type LimitFunction } from 'p-limit';

/** A provider's archive can be hundreds of megabytes. More at once only share the same line, and stall. */
export const DOWNLOADS_AT_ONCE = 4;

export function createDownloadSlots(): LimitFunction {
  return pLimit(DOWNLOADS_AT_ONCE);
}
