import type { InputPlace } from '../../model/exploration.js';
import type { Values } from '../../model/job.js';
import type { PhaseRecord } from '../../model/record.js';
import { restorePlaces, varsOf, withVars } from '../../model/values.js';
import { groupBy } from '../../support/collections.js';
import { askForRemovable, type Question } from '../question.js';

const MOST_TRIES = 24;

/**
 * Leaves out of a set all that it can, while `stillShows` holds. The variables that are not `suspected` go first, all
 * at once. Then each depth is tried whole, and halved where that fails.
 */
export function* shrinkSet(
  phase: PhaseRecord,
  values: Values,
  suspected: readonly string[],
  stillShows: (values: Values) => Question<boolean>,
): Question<Values> {
  const places = yield* askForRemovable(phase, varsOf(values));
  const rankOf = ([name, ...rest]: InputPlace): number =>
    rest.length === 0 && !suspected.includes(String(name)) ? -1 : rest.length;
  const groups = [...groupBy(places, rankOf)].sort(([a], [b]) => a - b).map(([, group]) => group);
  const without = (some: readonly InputPlace[]): Values => withVars(values, restorePlaces(varsOf(values), some));
  const removed: InputPlace[] = [];
  const isGone = (place: InputPlace): boolean =>
    removed.some((some) => some.every((segment, index) => segment === place[index]));
  for (let tries = 0; tries < MOST_TRIES && groups.length > 0; ) {
    const group = (groups.shift() ?? []).filter((place) => !isGone(place));
    if (group.length === 0) continue;
    tries++;
    if (yield* stillShows(without([...removed, ...group]))) removed.push(...group);
    else if (group.length > 1) groups.unshift(group.slice(0, group.length >> 1), group.slice(group.length >> 1));
  }
  return without(removed);
}
