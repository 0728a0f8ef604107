import { join } from 'node:path';
import type { FolderInfo, FolderPin } from '../model/scenario.js';
import type { ModuleFile } from '../module/folder.js';
import { sourceOf } from '../module/requirements.js';
import { calleeOf, isLocal, type ModuleFolder, type ModuleTree, pinDirOf } from '../module/tree.js';
import { remember, uniqueBy } from '../support/collections.js';
import { findPins, type PinSite } from './sites.js';

export interface PlacedPin extends FolderPin {
  readonly site: PinSite;
  readonly source: ModuleFile;
}

const pins = new WeakMap<ModuleFolder, PlacedPin[]>();

/** A folder's pins. Those on a provider carry its type as their name. */
export function pinsOf(folder: ModuleFolder): PlacedPin[] {
  const mappedDir = folder.mount.mappedTo === undefined ? undefined : pinDirOf(folder);
  return remember(pins, folder, () =>
    folder.files.flatMap((source) =>
      findPins(source).map((site) => ({
        kind: site.kind,
        name: site.kind === 'core' ? site.name : sourceOf(folder, site.name).type,
        slot: site.slot,
        constraint: site.constraint,
        file: mappedDir === undefined ? source.path : join(mappedDir, source.name),
        line: site.value.line,
        readBy: source.readBy,
        override: source.override,
        ...(site.block && { block: site.block }),
        site,
        source,
      })),
    ),
  );
}

/** The folders whose pins are the user's own, as a report keeps them. */
export function describeFolders(tree: ModuleTree): FolderInfo[] {
  // A folder that is called both by its path and through `modules:` is described once, as a local one.
  const localFirst = [...tree.folders.filter(isLocal), ...tree.folders.filter((folder) => !isLocal(folder))];
  const described = localFirst.flatMap((folder) => {
    const dir = pinDirOf(folder);
    if (dir === undefined) return [];
    return {
      dir,
      calls: pinDirsCalledBy(folder),
      pins: pinsOf(folder).map(({ site: _site, source: _source, ...pin }) => pin),
      ...(folder.mount.source !== null && { mappedFrom: folder.mount.source }),
    };
  });
  return uniqueBy([...describeUnit(tree, described), ...described], ({ dir }) => dir);
}

/**
 * A Terragrunt unit counts as a folder that calls its module, and that has the pins of the files which it adds. If one
 * of those overrides another pin, it has the module's too.
 */
function describeUnit({ root }: ModuleTree, described: readonly FolderInfo[]): FolderInfo[] {
  const { unit } = root;
  const whole = described.find(({ dir }) => dir === pinDirOf(root));
  if (!unit || !whole) return [];
  if (whole.dir === unit.label) return [whole];
  const labels = [...unit.files.values()].map(({ label }) => label);
  const isOverridden = whole.pins.some(({ file, override }) => override && labels.includes(file));
  const isUnits = ({ file }: FolderPin): boolean => isOverridden || labels.includes(file);
  return [
    { dir: unit.label, calls: [whole.dir], pins: whole.pins.filter(isUnits) },
    { ...whole, pins: whole.pins.filter((pin) => !isUnits(pin)) },
  ];
}

/** It looks through fetched modules, since one of those may call a mapped one. */
function pinDirsCalledBy(folder: ModuleFolder): string[] {
  const calleesOf = ({ calls }: ModuleFolder): ModuleFolder[] => calls.flatMap((call) => calleeOf(call) ?? []);
  const callees = new Set(calleesOf(folder));
  for (const callee of callees)
    if (pinDirOf(callee) === undefined) for (const next of calleesOf(callee)) callees.add(next);
  return [...new Set([...callees].flatMap((callee) => pinDirOf(callee) ?? []))];
}
