import type { Diagnostic } from '../../model/diagnostic.js';
import type { Report } from '../../model/report.js';
import type { Upgrade } from '../../model/upgrade.js';
import { errorKey } from '../../verdict/same-error.js';
import { type Explanation, explainUpgradeError } from '../../verdict/why/explain.js';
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

/** What an upgrade with the same error knows of it, such as the old provider's advice. */
export function explainByUpgrade(error: Diagnostic, { upgrades = [] }: Report): Explanation | null {
  const alike = upgrades.filter((upgrade) => errorsOf(upgrade).some((own) => errorKey(own) === errorKey(error)));
  return alike.flatMap((upgrade) => explainUpgradeError(error, upgrade, upgrade.deprecations) ?? [])[0] ?? null;
}
