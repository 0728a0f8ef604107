import type { CellJob } from '../model/job.js';
import { groupBy } from '../support/collections.js';

/**
 * Deals cells out to shards. The cells of one binary stay together, so that each is downloaded on one machine only,
 * and the largest groups go first, each to the shard with the fewest cells.
 */
export function dealShards(jobs: readonly CellJob[], total: number): CellJob[][] {
  const shards = Array.from({ length: total }, (): CellJob[] => []);
  const groups = [...groupBy(jobs, ({ tool, version }) => `${tool} ${version}`).values()].sort(
    (a, b) => b.length - a.length,
  );
  for (const group of groups)
    shards.reduce((lightest, shard) => (shard.length < lightest.length ? shard : lightest)).push(...group);
  return shards;
}
