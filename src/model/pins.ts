import { checkCoreConstraint, type PinVerdict } from '../versions/core-constraint.js';
import { checkProviderConstraints, providerDialect } from '../versions/provider-constraint.js';
import { isAtLeast, isTool, lineOf, type Release, type Tool } from '../versions/version.js';
import type { FolderInfo, FolderPin } from './scenario-info.js';

export function isTofuFile(file: string): boolean {
  return /\.tofu(\.json)?$/.test(file);
}

/** Whose files a release reads. OpenTofu knows `.tofu` files from 1.8; before that it reads what Terraform does. */
export function readerOf({ tool, version }: Release): Tool {
  return tool === 'tofu' && isAtLeast(version, '1.8.0') ? 'tofu' : 'terraform';
}

/** The pins of one folder that a release enforces on a subject: its own tool, or a provider's name. */
export function ownPins<Pin extends FolderPin>(
  folder: { readonly pins: readonly Pin[] },
  subject: string,
  release: Release,
): Pin[] {
  const core = isTool(subject);
  const pins = folder.pins.filter(
    (pin) =>
      pin.readBy.includes(readerOf(release)) &&
      (core ? pin.kind === 'core' : pin.kind === 'provider' && pin.name === subject),
  );
  const line = lineOf(release.version);
  if (core && line === '0.11') {
    // 0.11 merges the terraform blocks of a folder, so the last one read wins.
    return pins.slice(-1);
  }
  const enforced =
    core && release.tool === 'tofu' && isAtLeast(release.version, '1.12.0')
      ? pins.filter((pin) => isTofuFile(pin.file))
      : pins;
  // Up to 0.12 an override file adds to a pin. Later it replaces it.
  if (!isAtLeast(release.version, '0.13.0')) return enforced;
  return enforced.filter((pin) => {
    const winner = enforced.findLast((other) => other.override && other.slot === pin.slot);
    return winner === undefined || winner.file === pin.file;
  });
}

/** A folder and every local module that it reaches. */
export function reachableFolders(folders: readonly FolderInfo[], dir: string): FolderInfo[] {
  const dirs = new Set([dir]);
  for (const reached of dirs) {
    for (const callee of folders.find((folder) => folder.dir === reached)?.calls ?? []) dirs.add(callee);
  }
  return [...dirs].flatMap((reached) => folders.find((folder) => folder.dir === reached) ?? []);
}

/** A folder's pin: its own, intersected with those of the local modules that it calls. */
export function effectivePins(
  folders: readonly FolderInfo[],
  dir: string,
  subject: string,
  release: Release,
): FolderPin[] {
  return reachableFolders(folders, dir).flatMap((folder) => ownPins(folder, subject, release));
}

/** The folders whose pins answer for an error in `dir`: itself, or its callers when it has no pin. */
export function answeringDirs(
  folders: readonly FolderInfo[],
  dir: string,
  subject: string,
  release: Release,
): string[] {
  const answering: string[] = [];
  const dirs = new Set([dir]);
  for (const current of dirs) {
    const folder = folders.find((candidate) => candidate.dir === current);
    const callers = folders.filter((candidate) => candidate.calls.includes(current));
    if (callers.length === 0 || (folder && ownPins(folder, subject, release).length > 0)) answering.push(current);
    else for (const caller of callers) dirs.add(caller.dir);
  }
  return answering;
}

/** What constraints, taken together, make of a version of their subject. None at all admit everything. */
export function checkConstraints(
  constraints: readonly string[],
  subject: string,
  version: string,
  release: Release,
): PinVerdict {
  if (constraints.length === 0) return 'allows';
  if (!isTool(subject)) return checkProviderConstraints(constraints, version, providerDialect(release));
  const verdicts = constraints.map((constraint) => checkCoreConstraint(constraint, { tool: subject, version }));
  return (
    verdicts.find((verdict) => verdict === 'malformed') ??
    verdicts.find((verdict) => verdict === 'excludes') ??
    'allows'
  );
}
