import { hasNewError } from '../new-errors.js';
import type { Changes, Observations } from '../report.js';
import { isDestructive, turnsRed, type Upgrade } from './upgrade.js';

/** The upgrades that are worse or better than in a baseline, by id. */
export function findUpgradeNews(
  { upgrades = [], settings }: Observations,
  baseline: Observations,
): Pick<Changes, 'newlyFailingUpgrades' | 'fixedUpgrades' | 'newlyUntestedUpgrades'> {
  if (upgrades.length === 0) return {};
  const onChanges = settings.failOn.includes('changes');
  const marksOf = ({ changes, breaks }: Upgrade): string[] => [
    ...changes
      .filter((change) => onChanges || isDestructive(change))
      .map(({ address, action }) => `${action} ${address}`),
    ...(onChanges ? breaks.map(({ dir, message }) => `${dir} ${message}`) : []),
  ];
  const idsWhere = (test: (now: Upgrade, old: Upgrade | undefined) => boolean): string[] =>
    upgrades
      .filter((now) =>
        test(
          now,
          baseline.upgrades?.find(({ id }) => id === now.id),
        ),
      )
      .map(({ id }) => id);
  return {
    newlyFailingUpgrades: idsWhere(
      (now, old) =>
        turnsRed(now, onChanges) &&
        (!old ||
          old.status !== now.status ||
          hasNewError(now, old, false) ||
          marksOf(now).some((mark) => !marksOf(old).includes(mark))),
    ),
    fixedUpgrades: idsWhere(
      (now, old) =>
        old !== undefined && turnsRed(old, onChanges) && !turnsRed(now, onChanges) && now.status !== 'untested',
    ),
    newlyUntestedUpgrades: idsWhere((now, old) => now.status === 'untested' && now.reason?.code !== old?.reason?.code),
  };
}
