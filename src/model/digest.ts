import type { ScenarioInfo } from './scenario.js';

/** Starts each digest, and names the way in which it was made. */
export const DIGEST_METHOD = '2-';

/** False where nothing can be told, as the two were not made in the same way. */
export function differInSource({ digest: a }: ScenarioInfo, { digest: b }: ScenarioInfo): boolean {
  return a !== b && a.startsWith(DIGEST_METHOD) === b.startsWith(DIGEST_METHOD);
}
