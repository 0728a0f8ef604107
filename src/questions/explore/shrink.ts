import type { InputPlace } from '../../model/exploration.js';
import type { Values } from '../../model/job.js';
import type { PhaseRecord } from '../../model/record.js';
import { varsOf } from '../../model/values.js';
import { groupBy } from '../../support/collections.js';
import type { Json, JsonObject } from '../../support/json.js';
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
  const removed: InputPlace[] = [];
  const isGone = (place: InputPlace): boolean =>
    removed.some((some) => some.every((step, index) => step === place[index]));
  for (let tries = 0; tries < MOST_TRIES && groups.length > 0; ) {
    const group = (groups.shift() ?? []).filter((place) => !isGone(place));
    if (group.length === 0) continue;
    tries++;
    if (yield* stillShows(without(values, [...removed, ...group]))) removed.push(...group);
    else if (group.length > 1) groups.unshift(group.slice(0, group.length >> 1), group.slice(group.length >> 1));
  }
  return without(values, removed);
}

function without(values: Values, places: readonly InputPlace[]): Values {
  const left = Object.entries(remove(varsOf(values), places) as JsonObject);
  const solved = left.filter(([name]) => Object.hasOwn(values.vars, name));
  return { ...values, explored: Object.fromEntries(left), vars: Object.fromEntries(solved) };
}

function remove(value: Json, places: readonly InputPlace[]): Json {
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).flatMap(([key, item]) => {
    const inner = places.flatMap(([step, ...rest]) => (String(step) === key ? [rest] : []));
    return inner.some(({ length }) => length === 0) ? [] : [[key, remove(item, inner)] as const];
  });
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}
