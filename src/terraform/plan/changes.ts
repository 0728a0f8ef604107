import { isDeepStrictEqual } from 'node:util';
import type { ResourceChange } from '../../model/plan.js';
import { compareText, groupBy } from '../../support/collections.js';
import { typeOfAddress } from '../address.js';
import { canonicalText, holdsUnknown, type Plan, type Planned } from './planned.js';
import { openPlan } from './read-plan.js';

type Resource = Plan['resources'][number];

export async function readChanges(file: string): Promise<ResourceChange[]> {
  const resources = (await openPlan(file)).resources
    .flatMap(splitForgetAndCreate)
    .filter(({ action, from }) => action !== 'no-op' || from !== undefined)
    .sort((a, b) => compareText(a.name, b.name));
  const likes = pairLikes(resources);
  return resources.map((resource) => {
    const { name: address, action, from, forcing = [], value } = resource;
    const forcedBy = [...new Set(forcing)].sort();
    const outermost = [...new Set(forcedBy.flatMap((names) => names.split('.', 1)))];
    // Old releases do not store what forces a replacement.
    const attributes = forcing.length > 0 ? outermost : /^(update|replace)$/.test(action) ? differing(resource) : [];
    return {
      address,
      type: typeOfAddress(address),
      action: action === 'no-op' ? 'move' : action,
      attributes,
      ...(forcedBy.length > 0 && { forcedBy }),
      isKnown: attributes.some((name) => !holdsUnknown(fieldsOf(value).get(name) ?? null)),
      from,
      like: likes.get(resource)?.name,
    };
  });
}

/** A replacement under `destroy = false` leaves the old object in the cloud, and creates another at its address. */
function splitForgetAndCreate(resource: Resource): Resource[] {
  if (resource.action !== 'forget-and-create') return [resource];
  return [
    { ...resource, action: 'forget', value: null },
    { ...resource, action: 'create', forcing: [], from: undefined },
  ];
}

function fieldsOf(value: Planned | undefined): Map<string, Planned> {
  return value instanceof Map ? value : new Map();
}

function differing({ before, value }: Pick<Resource, 'before' | 'value'>): string[] {
  // An unset argument may be stored as null or as empty.
  const textOf = (some: Planned): string => canonicalText(some).replace(/^(\[\]|\{\}|"")$/, 'null');
  const differingBy = (isSame: (a: Planned, b: Planned) => boolean): string[] =>
    [...fieldsOf(value)]
      .flatMap(([name, after]) => (isSame(after, fieldsOf(before).get(name) ?? null) ? [] : name))
      .sort();
  const telling = differingBy((a, b) => textOf(a) === textOf(b));
  return telling.length > 0 ? telling : differingBy(isDeepStrictEqual);
}

/** Comparing every destroyed object with every created one would take minutes for a large state. */
const MOST_PAIRS = 10_000;

function lastKeyOf(address: string): string {
  return /\[(?:"(?:[^"\\]|\\.)*"|\d+)\]$/.exec(address)?.[0] ?? '';
}

/** The pairs that agree in the first of `traits`. Where those are too many, they must agree in the next too. */
function findCandidates(
  deleted: readonly Resource[],
  created: readonly Resource[],
  [traitOf, ...finer]: readonly ((address: string) => string)[],
): [old: Resource, now: Resource][] {
  if (!traitOf) return [];
  const createdByTrait = groupBy(created, ({ name }) => traitOf(name));
  return [...groupBy(deleted, ({ name }) => traitOf(name))].flatMap(([trait, olds]) => {
    const news = createdByTrait.get(trait) ?? [];
    return olds.length * news.length > MOST_PAIRS
      ? findCandidates(olds, news, finer)
      : olds.flatMap((old) => news.map((now): [Resource, Resource] => [old, now]));
  });
}

/** For each object that is destroyed, the most alike of its type that is created. */
function pairLikes(resources: readonly Resource[]): Map<Resource, Resource> {
  const [deleted = [], created = []] = ['delete', 'create'].map((action) =>
    resources.filter((some) => some.action === action),
  );
  const pairs = findCandidates(deleted, created, [typeOfAddress, lastKeyOf]).map(([old, now]) => ({
    old,
    now,
    distance: differing({ before: old.before, value: now.value }).length,
  }));
  const likes = new Map<Resource, Resource>();
  const taken = new Set<Resource>();
  for (const { old, now } of pairs.sort((a, b) => a.distance - b.distance))
    if (!likes.has(old) && taken.size < taken.add(now).size) likes.set(old, now);
  return likes;
}
