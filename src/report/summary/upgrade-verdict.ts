import type { Report } from '../../model/report.js';
import type { Upgrade } from '../../model/upgrade.js';
import { groupBy } from '../../support/collections.js';
import { isDestructive } from '../../verdict/upgrades/upgrade.js';
import { errorsOf } from '../failures.js';
import { countFailingLines } from '../migration/blockers.js';
import {
  countRoots,
  isMigration,
  labelOf,
  nameTarget,
  scenariosOf,
  targetsOf,
  versionKeys,
} from '../migration/targets.js';
import { count } from '../text.js';
import { code, type Phrase, phrase } from './item.js';
import { shownStatusOf } from './upgrade-sides.js';
import { redUpgrades, verbOf } from './upgrades.js';

/** Of more targets than this, the verdict counts those that are blocked. */
const MOST_NAMED = 2;

/** What the upgrades add to exit code 1. With a baseline, only those that are new. */
export function whyUpgradesFail(report: Report): Phrase[] {
  const { upgrades = [], changes } = report;
  const red = redUpgrades(report).filter(({ id }) => !changes || changes.newlyFailingUpgrades?.includes(id));
  const groups = [...groupBy(red, ({ status }) => (status === 'clean' ? 'changes' : status))];
  return groups
    .sort(([a], [b]) => Number(b === 'fail') - Number(a === 'fail'))
    .flatMap(([status, alike]): Phrase[] => {
      if (status === 'fail') return describeBlocked(alike, report);
      const subject = upgrades.length === 1 ? 'the upgrade' : `${alike.length} of ${upgrades.length} upgrades`;
      if (status !== 'destroys') return [[`${subject} would change something`]];
      const lost = alike.flatMap((upgrade) => upgrade.changes).filter((some) => isDestructive(some) && !some.doubt);
      const verbs = [...new Set(lost.map(verbOf))].sort().join(' or ');
      return [[`${subject} would ${verbs || 'destroy or replace'} ${count(lost.length, 'resource')}`]];
    });
}

/** `aws 5.100.0 → 6.46.0 is blocked by 3 lines in 3 of 10 roots`. */
function describeBlocked(failing: readonly Upgrade[], report: Report): Phrase[] {
  const targets = targetsOf(report);
  const blocked = targets.filter(({ upgrades }) => upgrades.some((upgrade) => failing.includes(upgrade)));
  const describe = (own: readonly Upgrade[], all: readonly Upgrade[]): string => {
    const where = scenariosOf(all).length > 1 ? ` in ${scenariosOf(own).length} of ${countRoots(all)}` : '';
    return `blocked by ${countCauses(own)}${where}`;
  };
  if (blocked.length > MOST_NAMED)
    return [[`${blocked.length} of ${targets.length} upgrades are ${describe(failing, report.upgrades ?? [])}`]];
  return blocked.map((target) => {
    const name = nameTarget(target, report);
    const own = target.upgrades.filter((upgrade) => failing.includes(upgrade));
    // A provider's name keeps its small letter at the start of a sentence.
    return phrase`${name.startsWith('the ') ? name : code(name)} is ${describe(own, target.upgrades)}`;
  });
}

/** `3 lines`, and the errors that are at none. */
function countCauses(failing: readonly Upgrade[]): string {
  const lines = countFailingLines(failing);
  const unplaced = failing.flatMap((upgrade) => {
    const errors = errorsOf(upgrade);
    return errors.length === 0 ? [''] : errors.filter(({ line }) => line === null).map(({ summary }) => summary);
  });
  const others = new Set(unplaced).size;
  if (lines === 0) return count(others, 'error');
  return `${count(lines, 'line')}${others > 0 ? ` and ${count(others, 'other error')}` : ''}`;
}

/** The verdict for exit code 0, where only upgrades ran. */
export function describePassedUpgrades(report: Report): string {
  const { upgrades = [] } = report;
  const compared = upgrades.filter((upgrade) => shownStatusOf(upgrade) !== 'identical');
  if (compared.length === 0) return `Nothing was compared: ${whyIdentical(report)}.`;
  if (upgrades.some(({ status }) => status === 'untested'))
    return 'Passed, but a release was unavailable, so not every upgrade was tested.';
  const [target, other] = targetsOf(report);
  if (!isMigration(report) || !target || other) return 'Passed: nothing is destroyed or replaced.';
  return `Passed: ${nameTarget(target, report)} destroys and replaces nothing in ${countRoots(compared)}.`;
}

function whyIdentical(report: Report): string {
  const [target, other] = targetsOf(report);
  const namesVersions = target && !other && versionKeys(target.upgrades[0]?.target ?? {}).length > 0;
  return namesVersions ? `nothing is left to move to ${labelOf(target)}` : 'the old and the new version are identical';
}

/** For exit code 3, where upgrades are the only cause. */
export function whyUpgradesAreIncomplete(report: Report): string {
  const { upgrades = [] } = report;
  const untested = upgrades.filter(({ status }) => status === 'untested');
  const planned = untested.filter(({ planOnly }) => planOnly?.newSide === 'plans').length;
  if (upgrades.length === 1 && planned === 1)
    return 'the new version plans, but was not checked against existing state';
  const [target, other] = targetsOf(report);
  if (!isMigration(report) || !target || other) return `${count(untested.length, 'upgrade')} could not be tested`;
  const gaps = [
    planned > 0 && `only planned in ${planned}`,
    untested.length > planned && `untested in ${untested.length - planned}`,
  ].filter(Boolean);
  return `${nameTarget(target, report)} is ${gaps.join(' and ')} of ${countRoots(upgrades)}`;
}
