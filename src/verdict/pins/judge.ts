import type { Observations, PinReport } from '../../model/report.js';
import type { FolderPin } from '../../model/scenario.js';
import { checkConstraints, effectivePins, proposedConstraints, reachableFolders } from '../../pins/allows.js';
import { allowsNothing, isMalformed } from '../../pins/validity.js';
import { remember, uniqueBy } from '../../support/collections.js';
import { compareVersions, isTool, type Release, sortVersions } from '../../versions/version.js';
import { pinReaders, pinRulesKey } from '../cells.js';
import type { FolderEvidence } from './gather.js';

/** A folder's pin, proposed or declared, held against the evidence. */
export interface JudgedPin extends Pick<FolderEvidence, 'dir' | 'subject' | 'folders' | 'combinations'> {
  /** The releases that ran, one for each way of reading pins, oldest first. */
  readonly readers: readonly Release[];
  /** The declared pins that any of them enforces. */
  readonly pins: readonly FolderPin[];
  readonly proposal: string | undefined;
  readonly passes: readonly string[];
  readonly failures: readonly string[];
  /** Versions with no result here, because the scenario failed outside this folder. */
  readonly masked: readonly string[];
  /** Versions with a failure in this folder that no pin is blamed for: a broken module, a flaky or unsettled failure. */
  readonly unexplained: readonly string[];
  /** By the pin in force: the proposed one, or else those declared. */
  readonly allows: (version: string) => boolean;
  /** Passing versions that the pin excludes. */
  readonly excludedPasses: readonly string[];
  readonly standing: PinReport['standing'];
}

export function judgePin(evidence: FolderEvidence, { settings, releases }: Observations): JudgedPin {
  const { dir, subject, folders, combinations } = evidence;
  const readers = pinReaders(evidence.cells).sort((a, b) => compareVersions(a.version, b.version));
  const pinsByRules = new Map<string, FolderPin[]>();
  const pinsOf = (reader: Release): FolderPin[] =>
    remember(pinsByRules, pinRulesKey(reader), () => effectivePins(folders, dir, subject, reader));
  const constraintsOf = (reader: Release): string[] =>
    proposedConstraints(settings.proposed, subject, reader) ?? pinsOf(reader).map((pin) => pin.constraint);
  const allows = (version: string): boolean =>
    (isTool(subject) ? [{ tool: subject, version }] : readers).some(
      (reader) => checkConstraints(constraintsOf(reader), subject, version, reader) === 'allows',
    );
  const isInvalid = (reader: Release): boolean => {
    const constraints = constraintsOf(reader);
    return (
      constraints.some((constraint) => isMalformed(constraint, subject, reader)) ||
      allowsNothing(constraints, subject, reader, releases)
    );
  };

  const failures = sortVersions(evidence.failures);
  const passes = sortVersions(evidence.passes).filter(
    (version) => !evidence.failures.has(version) && !evidence.unexplained.has(version),
  );
  const excludedPasses = passes.filter((version) => !allows(version));
  const standing = (): PinReport['standing'] => {
    if (readers.every((reader) => constraintsOf(reader).length === 0)) return 'no-pin';
    if (readers.some(isInvalid)) return 'invalid';
    if (failures.some(allows) || combinations.some(({ pin }) => pin === 'allows')) return 'too-loose';
    if ([...evidence.unexplained].some(allows)) return 'no-evidence';
    if (excludedPasses.length > 0) return 'could-loosen';
    // Failures that it rightly excludes do not show that anything inside it works.
    return passes.length > 0 ? 'backed' : 'no-evidence';
  };
  const enforced = new Set(readers.flatMap(pinsOf));
  const pins = reachableFolders(folders, dir).flatMap((folder) => folder.pins.filter((pin) => enforced.has(pin)));
  return {
    ...{ dir, subject, folders, combinations, readers, passes, failures, excludedPasses },
    pins: uniqueBy(pins, ({ file, line, constraint }) => `${file}:${line}:${constraint}`),
    proposal: readers.flatMap((reader) => proposedConstraints(settings.proposed, subject, reader) ?? [])[0],
    masked: sortVersions(evidence.failsElsewhere).filter(
      (version) => !evidence.passes.has(version) && !evidence.failures.has(version),
    ),
    unexplained: sortVersions(evidence.unexplained),
    allows: allows,
    standing: standing(),
  };
}
