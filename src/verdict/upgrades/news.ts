import type { Changes, Observations } from '../../model/report.js';
import type { Upgrade } from '../../model/upgrade.js';
import { failsInNewWay } from '../baseline.js';
import { isDestructive, turnsRed } from './upgrade.js';

/** The upgrades that are worse or better than in a baseline, by id. */
export function findUpgradeNews(
  { upgrades = [], settings }: Observations,
  baseline: Observations,
): Pick<Changes, 'newlyFailingUpgrades' | 'fixedUpgrades' | 'newlyUntestedUpgrades'> {
  if (upgrades.length === 0) return {};
  const onChanges = settings.failOn.includes('changes');
  const effectsOf = ({ changes, breaks }: Upgrade): string[] => [
    ...changes
      .filter((change) => onChanges || isDestructive(change))
      .map(({ address, action }) => `${action} ${address}`),
    ...(onChanges ? breaks.map(({ dir, kind, name }) => `${dir} ${kind} ${name}`) : []),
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
          failsInNewWay(now, old, false) ||
          effectsOf(now).some((effect) => !effectsOf(old).includes(effect))),
    ),
    fixedUpgrades: idsWhere(
      (now, old) =>
        old !== undefined &&
        turnsRed(old, onChanges) &&
        !turnsRed(now, onChanges) &&
        !['untested', 'identical'].includes(now.status),
    ),
    newlyUntestedUpgrades: idsWhere((now, old) => now.status === 'untested' && now.reason?.code !== old?.reason?.code),
  };
}
