import type { Report } from '../../model/report.js';
import type { Side, Upgrade } from '../../model/upgrade.js';
import { groupBy } from '../../support/collections.js';
import { subjectName } from '../grid.js';
import { count } from '../text.js';

/** One upgrade as it was asked for, with its result in each scenario. */
export interface Target {
  /** Its sides, as they were written. */
  readonly path: string;
  readonly upgrades: readonly Upgrade[];
}

export function targetsOf({ upgrades = [] }: Report): Target[] {
  return [...groupBy(upgrades, ({ id, scenario }) => id.slice(scenario.length + 1))].map(([path, own]) => ({
    path,
    upgrades: own,
  }));
}

/** Whether a report has only upgrades, of several scenarios. Then a table has their results, and its items only the causes. */
export function isMigration({ cells, upgrades = [] }: Report): boolean {
  return cells.length === 0 && new Set(upgrades.map(({ scenario }) => scenario)).size > 1;
}

/** `3 roots`. Where only the code moves, the scenarios may as well be modules or examples. */
export function countRoots(upgrades: readonly Upgrade[], number = scenariosOf(upgrades).length): string {
  return count(number, upgrades.every(({ target = {} }) => versionKeys(target).length > 0) ? 'root' : 'folder');
}

export function scenariosOf(upgrades: readonly Upgrade[]): string[] {
  return [...new Set(upgrades.map(({ scenario }) => scenario))];
}

/** `aws 6.46.0`, or `from v1.2.0`. A selector stays as written where it gave several versions. */
export function labelOf({ upgrades }: Target): string {
  const [{ target = {}, from }] = upgrades as [Upgrade];
  const names = Object.entries(target).map(([key, written]) => {
    const [only, ...others] = new Set(upgrades.flatMap(({ to }) => to[key] ?? []));
    const version = only === undefined || others.length > 0 ? written : only;
    return key === 'ref' ? version : `${subjectName(key)} ${version}`;
  });
  return names.join(', ') || (from.ref === undefined ? 'the working tree' : `from ${from.ref}`);
}

/** The subject of a sentence: `aws 5.100.0 → 6.46.0`, `the upgrade to aws 6.46.0` or `the upgrade from v1.2.0`. */
export function nameTarget(target: Target, { base }: Report): string {
  const moving = target.upgrades.filter(({ identical }) => !identical);
  const [first] = moving;
  const ref = first?.from.ref;
  if (ref !== undefined) return `the upgrade from ${ref === base?.commit ? base.ref : ref}`;
  const [move, other] = new Set(moving.map(describeMove));
  if (move && other === undefined) return move;
  return Object.keys(target.upgrades[0]?.target ?? {}).length > 0 ? `the upgrade to ${labelOf(target)}` : 'the upgrade';
}

/** Empty unless one version moves, and both its ends are known. */
function describeMove({ from, to }: Upgrade): string {
  const movedIn = (side: Side, other: Side): string[] => versionKeys(side).filter((key) => side[key] !== other[key]);
  const [old, ...moreOld] = movedIn(from, to);
  const [now, ...moreNew] = movedIn(to, from);
  if (old === undefined || now === undefined || moreOld.length + moreNew.length > 0) return '';
  return `${subjectName(old)} ${from[old]} → ${old === now ? '' : `${subjectName(now)} `}${to[now]}`;
}

export function versionKeys(side: Side): string[] {
  return Object.keys(side).filter((key) => key !== 'ref');
}
