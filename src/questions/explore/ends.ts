import type { CellRecord } from '../../model/record.js';
import { groupBy } from '../../support/collections.js';
import { versionsOf } from '../../verdict/blame.js';
import { keyOf } from '../../verdict/cells.js';
import { compareVersions } from '../../versions/version.js';
import type { ScenarioRuns } from '../scenario-runs.js';

/**
 * A few of these runs that between them have the oldest and the newest version of each tool and provider. The first
 * has the newest Terraform, or else OpenTofu, with the newest providers.
 */
export function findEnds(runs: ScenarioRuns, records: readonly CellRecord[]): CellRecord[] {
  const placed = records.map((record) => ({ record, at: versionsOf(runs.judge(record)) }));
  const bySubject = groupBy(
    placed.flatMap(({ at }) => at).sort((a, b) => compareVersions(a.version, b.version)),
    ({ subject }) => subject,
  );
  const newest = new Set([...bySubject.values()].flatMap((all) => all.slice(-1).map(keyOf)));
  const wanted = new Set([...newest, ...[...bySubject.values()].flatMap((all) => all.slice(0, 1).map(keyOf))]);
  const countIn = (keys: ReadonlySet<string>, { at }: (typeof placed)[number]): number =>
    at.filter((some) => keys.has(keyOf(some))).length;
  const rankOf = (item: (typeof placed)[number]): number =>
    Number(item.record.job.tool === 'terraform') * 1000 +
    countIn(newest, { ...item, at: item.at.slice(0, 1) }) * 100 +
    countIn(newest, item);

  const ends: CellRecord[] = [];
  // The order of the ids does not depend on which shard ran what.
  placed.sort(
    (a, b) => rankOf(b) - rankOf(a) || a.record.job.id.localeCompare(b.record.job.id, 'en', { numeric: true }),
  );
  for (let [next] = placed; next && countIn(wanted, next) > 0; ) {
    ends.push(next.record);
    for (const at of next.at) wanted.delete(keyOf(at));
    [next] = placed.toSorted((a, b) => countIn(wanted, b) - countIn(wanted, a));
  }
  return ends;
}
