import { dirname, relative, sep } from 'node:path';
import { groupBy } from '../support/collections.js';
import { UsageError } from '../support/errors.js';
import { isInside } from '../support/paths.js';
import type { Folder } from './folders.js';
import type { Settings } from './settings.js';
import type { Variant } from './variants.js';

/** A scenario before it has its final name and the settings around it. */
export interface Entry extends Folder {
  readonly name: string | undefined;
  /** Undefined for a bare path. */
  readonly settings: Settings | undefined;
  /** From `workspaces` and `eachVarFile`: one scenario for each. */
  readonly variants?: readonly Variant[];
  readonly origin: string;
}

/** A folder with an entry of its own is left out of globs, and a bare path that is repeated runs once. */
export function dropRepeats(entries: readonly Entry[]): Entry[] {
  const kept = [...groupBy(entries, ({ dir }) => dir).values()].flatMap((same) => {
    const own = same.filter(({ isGlobbed }) => !isGlobbed);
    const candidates = own.length > 0 ? own : same;
    const named = candidates.filter(({ name }) => name !== undefined);
    const unnamed = candidates.filter(({ name }) => name === undefined);
    const configured = unnamed.filter(({ settings }) => settings);
    return [...named, ...(configured.length > 0 ? configured : unnamed.slice(0, 1))];
  });
  const keep = new Set(kept);
  return entries.filter((entry) => keep.has(entry));
}

/** Names each entry after its folder, with as many parent folders as it takes to tell them apart. */
export function nameEntries(entries: readonly Entry[], baseDir: string): (Entry & { readonly name: string })[] {
  const drafts = entries.map((entry) => {
    // What lies above the project differs between machines, and shards must agree on names.
    const path = isInside(baseDir, entry.path) ? relative(dirname(baseDir), entry.path) : entry.path;
    const parents = entry.name === undefined ? path.split(sep).filter(Boolean) : [];
    return { entry, parents, name: entry.name ?? parents.pop() ?? sep };
  });
  for (;;) {
    const clashes = [...groupBy(drafts, ({ name }) => name).values()].filter((same) => same.length > 1);
    if (clashes.length === 0) return drafts.map(({ entry, name }) => ({ ...entry, name }));
    for (const same of clashes) {
      const extensible = same.filter(({ parents }) => parents.length > 0);
      const [first, second] = same.map(({ entry }) => entry);
      if (extensible.length === 0) {
        const cause =
          second?.name === undefined
            ? `this folder is already a scenario, at ${first?.origin}. Give one of the two a name.`
            : `the name ${JSON.stringify(second.name)} is already taken, at ${first?.origin}.`;
        throw new UsageError(`${second?.origin}: ${cause}`);
      }
      for (const draft of extensible) draft.name = `${draft.parents.pop()}/${draft.name}`;
    }
  }
}
