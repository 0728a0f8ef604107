import type { FolderInfo, FolderPin, ProposedPins } from '../model/scenario.js';
import { pinRulesOf } from '../terraform/capabilities.js';
import type { PinVerdict } from '../versions/constraint.js';
import { checkProviderConstraints } from '../versions/provider-constraint.js';
import { isTool, type Release } from '../versions/version.js';
import { checkCoreConstraint } from './core-constraint.js';
import { isTofuPin, type PinnedTree } from './pin.js';

/** The pins of one folder that a release enforces on a subject: its own tool, or a provider's name. */
export function ownPins<Pin extends FolderPin>(
  folder: { readonly pins: readonly Pin[] },
  subject: string,
  release: Release,
): Pin[] {
  const core = isTool(subject);
  const rules = pinRulesOf(release);
  // An OpenTofu release from before the `language` block rejects the whole block, so that pin excludes it too.
  const pins = folder.pins.filter(
    (pin) =>
      pin.readBy.includes(rules.reader) &&
      (core
        ? pin.kind === 'core' && (!pin.block || subject === 'tofu')
        : pin.kind === 'provider' && pin.name === subject),
  );
  if (core && rules.lastPinWins) return pins.slice(-1);
  if (core && rules.ignoresTfPins) return pins.filter(isTofuPin);
  if (!rules.overrideReplaces) return pins;
  return pins.filter((pin) => {
    const winner = pins.findLast((other) => other.override && other.slot === pin.slot);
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

/** The folders whose pins are responsible for an error in `dir`: itself, or its callers when it has no pin. */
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

/** Whether a set of constraints allows a version. An empty set allows every version. */
export function checkConstraints(
  constraints: readonly string[],
  subject: string,
  version: string,
  release: Release,
): PinVerdict {
  if (constraints.length === 0) return 'allows';
  if (!isTool(subject)) return checkProviderConstraints(constraints, version, pinRulesOf(release).providerDialect);
  const verdicts = constraints.map((constraint) => checkCoreConstraint(constraint, { tool: subject, version }));
  return (
    verdicts.find((verdict) => verdict === 'malformed') ??
    verdicts.find((verdict) => verdict === 'excludes') ??
    'allows'
  );
}

/** The proposed pin that replaces the declared ones on a subject, or undefined when there is none. */
export function proposedConstraints(proposed: ProposedPins, subject: string, release: Release): string[] | undefined {
  if (!isTool(subject)) {
    const constraint = Object.hasOwn(proposed.providers, subject) ? proposed.providers[subject] : undefined;
    return constraint === undefined ? undefined : [constraint];
  }
  if (proposed.core === null) return undefined;
  // A proposed pin is treated like one in a .tf file.
  return pinRulesOf(release).ignoresTfPins ? [] : [proposed.core];
}

/** The constraints on a subject that a release enforces for a scenario: the proposed one, or else those declared. */
export function constraintsInForce(
  { dir, folders }: PinnedTree,
  proposed: ProposedPins,
  subject: string,
  release: Release,
): string[] {
  return (
    proposedConstraints(proposed, subject, release) ??
    effectivePins(folders, dir, subject, release).map((pin) => pin.constraint)
  );
}

export function allowsRelease(tree: PinnedTree, proposed: ProposedPins, release: Release): boolean {
  return (
    checkConstraints(
      constraintsInForce(tree, proposed, release.tool, release),
      release.tool,
      release.version,
      release,
    ) === 'allows'
  );
}
