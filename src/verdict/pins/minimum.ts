import type { Cell } from '../../model/cell.js';
import type { Observations, PinReport, RunSettings } from '../../model/report.js';
import type { Suggestion } from '../../pins/suggest.js';
import { compareVersions, isTool, lineOf, sortVersions } from '../../versions/version.js';
import { hasVerdict, isProbe, passesWhole } from '../status.js';
import type { FolderEvidence } from './gather.js';
import type { JudgedPin } from './judge.js';

/** Whether every available version in a gap was tried, so that its upper end is a minimum that a search found. */
export function isSearched(
  { above, upTo }: NonNullable<PinReport['gap']>,
  evidence: FolderEvidence,
  { settings }: Observations,
): boolean {
  if (settings.searched) return true;
  if (!isChosenByProbes(evidence, settings)) return false;
  const isInGap = (version: string): boolean =>
    compareVersions(above, version) < 0 && compareVersions(version, upTo) < 0;
  const leftOpen = (run: Cell): boolean =>
    !hasVerdict(run) && isInGap(run.providers[evidence.subject]?.version ?? above);
  return !evidence.cells.some(leftOpen);
}

/**
 * A provider with no lower bound is not tried on its old versions. Unless an older one was seen to fail, the oldest
 * pass is only where the probes happened to stop, and the suggestion says nothing of a minimum.
 */
export function withoutGuessedMinimum(
  suggestion: Suggestion,
  { passes, failures, unexplained, allows }: JudgedPin,
  evidence: FolderEvidence,
  { settings, releases }: Observations,
): Suggestion {
  const [oldestPass] = passes;
  if (suggestion.constraint === null || oldestPass === undefined || settings.searched) return suggestion;
  const failsBelow = [...failures, ...unexplained].some((version) => compareVersions(version, oldestPass) < 0);
  if (!isChosenByProbes(evidence, settings) || !allows('0.0.0') || failsBelow) return suggestion;
  const terms = suggestion.constraint
    .split(', ')
    .filter((term) => !term.startsWith('>'))
    .map((term) => term.replace(/^= (?=[\d.]+$)/, '<= '));
  const older = (releases[evidence.subject] ?? []).filter((version) => compareVersions(version, oldestPass) < 0);
  return terms.length === 0
    ? { ...suggestion, constraint: null, notRun: [] }
    : { ...suggestion, constraint: terms.join(', '), notRun: sortVersions([...older, ...suggestion.notRun]) };
}

/** Whether a pass lies in the minor of the oldest version that the pin allows, or was run in place of that version. */
export function passesNearMinimum(
  passes: readonly string[],
  { subject, allows }: JudgedPin,
  { cells }: FolderEvidence,
  releases: readonly string[],
): boolean {
  const minimum = sortVersions([...releases, ...passes]).find(allows);
  const wasTriedAsMinimum = (run: Cell): boolean =>
    isProbe(run) && run.asks === 'floor' && passesWhole(run) && Boolean(run.providers[subject]?.listed);
  return (
    passes.some((version) => minimum !== undefined && lineOf(version) === lineOf(minimum)) ||
    cells.some(wasTriedAsMinimum)
  );
}

/** Whether a provider's other versions were chosen by probes, which narrow every change, and not by a list of the user's. */
function isChosenByProbes({ subject, cells }: FolderEvidence, { proposed }: RunSettings): boolean {
  const isListed = (run: Cell): boolean => !isProbe(run) && Boolean(run.providers[subject]?.listed);
  return !isTool(subject) && cells.some(isProbe) && (subject in proposed.providers || !cells.some(isListed));
}
