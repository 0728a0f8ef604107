import { posix } from 'node:path';
import type { Move, UpgradeRecord } from '../../model/record.js';
import type { Upgrade } from '../../model/upgrade.js';
import { GENERATED } from '../../module/generated.js';
import { groupBy } from '../../support/collections.js';
import { capabilitiesOf } from '../../terraform/capabilities.js';
import type { Question } from '../question.js';
import { runJob } from '../question.js';
import { settleUpgrade } from './stored-values.js';

/** Runs an upgrade again with a `moved` block for each object that seems renamed, and keeps those that spare theirs. */
export function* tryMovedBlocks({ job, moves: candidates, phases }: UpgradeRecord): Question<Upgrade['moved']> {
  const release = phases.at(-1)?.release;
  if (!release) return [];
  const { hasMovedBlocks, refusesCrossPackageMoves } = capabilitiesOf(release);
  const moves = candidates.filter(({ crossesPackages }) => !(crossesPackages && refusesCrossPackageMoves));
  if (moves.length === 0 || !hasMovedBlocks) return [];
  const files = joinByFolder(moves).map(({ path, text }) => [posix.join(path, `${GENERATED}_moved.tf`), text]);
  const withBlocks = yield* runJob({ ...job, addedFiles: Object.fromEntries(files), hidden: true });
  const { changes } = yield* settleUpgrade(withBlocks);
  const working = moves.filter(({ from, to }) =>
    changes.some((change) => change.address === to && change.from === from && change.action !== 'replace'),
  );
  return joinByFolder(working).map(({ dir, text }) => ({ dir, text }));
}

function joinByFolder(moves: readonly Move[]): Pick<Move, 'dir' | 'path' | 'text'>[] {
  return [...groupBy(moves, ({ dir }) => dir).values()].map((own) => ({
    ...(own[0] as Move),
    text: [...new Set(own.map(({ text }) => text))].join('\n'),
  }));
}
