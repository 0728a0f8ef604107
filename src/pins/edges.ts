import { newestOf, type VersionPool } from '../versions/selector.js';
import { isPrerelease, lineOf, sortVersions } from '../versions/version.js';

/** The releases that test a pin: the lowest and highest that it allows, and the nearest outside each. */
export function pinEdges(allows: (version: string) => boolean, pool: VersionPool): string[] {
  const stable = pool.released.filter((version) => !isPrerelease(version));
  const allowed = stable.filter(allows);
  const lowest = allowed[0];
  const highest = allowed.at(-1);
  if (lowest === undefined || highest === undefined) return [];
  const below = stable.slice(0, stable.indexOf(lowest));
  const above = stable[stable.indexOf(highest) + 1];
  // The top of a range represents its line, and takes that line's newest obtainable release.
  const top = (versions: readonly string[]): string[] =>
    newestOf(
      versions.filter((version) => lineOf(version) === lineOf(versions.at(-1) ?? version)),
      pool,
    );
  // Where the lowest is unavailable, it is still reported, and the lowest available one gives some evidence.
  const lowestAvailable = allowed.filter((version) => pool.obtainable.includes(version)).slice(0, 1);
  return sortVersions([
    ...top(below),
    lowest,
    ...lowestAvailable,
    ...(above === undefined ? newestOf(allowed, pool) : [...top(allowed), above]),
  ]);
}
