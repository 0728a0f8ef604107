import type { UpgradeRecord } from '../../model/record.js';
import type { Side, Upgrade } from '../../model/upgrade.js';
import { stopsBetween } from '../../terraform/capabilities.js';
import type { Release } from '../../versions/version.js';
import { TOOLS } from '../../versions/version.js';
import type { Question } from '../question.js';
import { runJob } from '../question.js';
import { settleUpgrade } from './stored-values.js';

/** For an upgrade that fails: tries each release that rewrites the state as a stop on the way, and then all of them. */
export function* findStops({ job, sides }: UpgradeRecord): Question<Upgrade['stops']> {
  const [from, to] = sides.slice(-2).map(releaseOf);
  if (!from || !to) return undefined;
  const lines = stopsBetween(from, to);
  for (const stops of [...lines.toReversed().map((line) => [line]), ...(lines.length > 1 ? [lines] : [])]) {
    const via = [...job.via, ...stops.map((terraform) => ({ terraform }))];
    const longer = yield* runJob({ ...job, via, to: { [to.tool]: to.version, ...job.to }, hidden: true });
    const { status } = yield* settleUpgrade(longer);
    if (status === 'fail' || status === 'untested') continue;
    const added = longer.sides.slice(-1 - stops.length, -1).flatMap((side) => releaseOf(side) ?? []);
    return { via: added.map(({ tool, version }) => ({ [tool]: version })), status };
  }
  return undefined;
}

function releaseOf(side: Side): Release | undefined {
  return TOOLS.flatMap((tool) => (side[tool] === undefined ? [] : { tool, version: side[tool] }))[0];
}
