import type { Upgrade } from '../../model/upgrade.js';
import { findMistakes, type Sighting } from '../causes.js';
import { errorsOf } from '../failures.js';

/** One reason why new versions fail: each error of that kind, with the upgrade that gave it. */
export type Blocker = readonly Sighting<Upgrade>[];

/** The one that stops most upgrades comes first. */
export function findBlockers(upgrades: readonly Upgrade[]): Blocker[] {
  const failing = upgrades.filter(({ status }) => status === 'fail');
  return findMistakes<Upgrade>(failing, { errorsOf, needsHeading: () => true })
    .toSorted((a, b) => b.runs.length - a.runs.length)
    .map(({ places }) => places.flat());
}

/** A line of a shared module counts once, however many roots call it. */
export function countFailingLines(upgrades: readonly Upgrade[]): number {
  const placed = upgrades.flatMap(errorsOf).filter(({ file, line }) => file !== null && line !== null);
  return new Set(placed.map(({ file, line }) => `${file}:${line}`)).size;
}
