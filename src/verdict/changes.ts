import type { Hazard } from '../module/hazards/hazard.js';
import { groupBy } from '../support/collections.js';
import { isLaterStep } from '../terraform/steps/step.js';
import { compareVersions } from '../versions/version.js';
import { type Cell, isFailure, type Probe } from './cell/cell.js';
import { coordinatesOf, isBreach, keyOf, sortCells } from './cells.js';
import { hasNewError, hasSameVersions } from './new-errors.js';
import { BREACHES, type Changes, type Difference, type Finding, type Report } from './report.js';

export function findChanges(cells: readonly Cell[], baseline: Report, probes: readonly Probe[] = []): Changes {
  const earlier = sortCells(baseline.cells, baseline.scenarios);
  const byId = new Map(earlier.map((cell) => [cell.id, cell]));
  const trackOf = ({ scenario, tool, selector }: Cell): string => JSON.stringify([scenario, tool, selector]);
  const byTrack = groupBy(earlier, trackOf);
  const seen = new Set(earlier.flatMap((cell) => coordinatesOf(cell).map(keyOf)));

  /** The cell that the same selectors gave before they moved on. */
  const predecessorOf = (cell: Cell): Cell | undefined => {
    const now = coordinatesOf(cell);
    const track = byTrack.get(trackOf(cell)) ?? [];
    const onTrack = new Set(track.flatMap((old) => coordinatesOf(old).map(keyOf)));
    return track.findLast((old) => {
      const then = coordinatesOf(old);
      return (
        then.length === now.length &&
        now.every((at, index) => {
          const was = then[index];
          if (was?.subject !== at.subject) return false;
          return onTrack.has(keyOf(at)) ? was.version === at.version : compareVersions(was.version, at.version) < 0;
        })
      );
    });
  };

  const pairs = cells.map((cell) => ({ cell, old: byId.get(cell.id) ?? predecessorOf(cell) }));
  const idsWhere = (test: (cell: Cell, old: Cell | undefined) => boolean): string[] =>
    pairs.filter(({ cell, old }) => test(cell, old)).map(({ cell }) => cell.id);
  const newlyFailing = idsWhere((cell, old) =>
    isBreach(cell) ? !isKnownFrom(old, cell) : isFailure(cell) && old?.id === cell.id && old.status === 'pass',
  );
  const newlyFailingProbes = findNewlyFailingProbes(probes, cells, newlyFailing, baseline);
  return {
    newlyFailing,
    ...(newlyFailingProbes.length > 0 && { newlyFailingProbes }),
    fixed: idsWhere(
      (cell, old) => cell.status === 'pass' && old !== undefined && isFailure(old) && !isLaterStep(old.step, cell.step),
    ),
    newlyReleased: idsWhere((cell) => coordinatesOf(cell).some((at) => !seen.has(keyOf(at)))),
    newlyUntested: idsWhere(
      (cell, old) =>
        cell.status === 'untested' && !(old?.status === 'untested' && old.reason?.code === cell.reason?.code),
    ),
  };
}

function isKnownFrom(old: Cell | undefined, cell: Cell): boolean {
  return old !== undefined && isBreach(old) && !hasNewError(cell, old, hasSameVersions(cell, old));
}

/** A probe runs on whichever release serves, so it is compared by its providers and its errors, not by its id. */
function findNewlyFailingProbes(
  probes: readonly Probe[],
  cells: readonly Cell[],
  newlyFailing: readonly string[],
  baseline: Report,
): string[] {
  const earlier = groupBy([...baseline.cells, ...(baseline.probes ?? [])], ({ scenario }) => scenario);
  const failed = new Set([...probes, ...cells].filter(isFailure).map(({ id }) => id));
  const providersOf = (run: Cell): string => coordinatesOf(run).slice(1).map(keyOf).join();
  const news = new Set(newlyFailing);
  // A baseline of 0.1.0 has no probes, but its failing cell shows that the provider's pin was too loose then as well.
  const isBlamedAlready = ({ scenario, blame = [] }: Probe): boolean =>
    cells.some(
      (cell) =>
        cell.scenario === scenario &&
        isBreach(cell) &&
        !newlyFailing.includes(cell.id) &&
        blame.length > 0 &&
        blame.every((subject) => cell.blame?.includes(subject)),
    );
  // A probe comes after the one that raised its question.
  return probes.filter(isBreach).flatMap((probe) => {
    const alike = (earlier.get(probe.scenario) ?? []).filter((old) => isKnownFrom(old, probe));
    // One that looks into a failure is as new as that failure, unless it finds another floor at fault.
    const isNew =
      !baseline.probes && isBlamedAlready(probe)
        ? false
        : failed.has(probe.of)
          ? news.has(probe.of) || (probe.asks === 'floor' && alike.length === 0)
          : !alike.some((old) => providersOf(old) === providersOf(probe));
    if (isNew) news.add(probe.id);
    return isNew ? [probe.id] : [];
  });
}

/** Turns the errors that the baseline already had into warnings. */
export function excuseKnownFindings(findings: readonly Finding[], changes: Changes, baseline: Report): Finding[] {
  const newlyFailing = new Set([...changes.newlyFailing, ...(changes.newlyFailingProbes ?? [])]);
  // Neither a line number nor a moving release makes a finding new.
  const marksOf = ({ kind, scenario, file, message, cells }: Finding): readonly string[] => {
    if (kind === 'unmet-expect') return cells;
    return [JSON.stringify(kind === 'proposal-excludes-passes' ? [kind, scenario] : [kind, file, message])];
  };
  const known = new Set(baseline.findings.flatMap(marksOf));
  const isNew = (finding: Finding): boolean => {
    if (BREACHES.includes(finding.kind) && finding.cells.length > 0)
      return finding.cells.some((id) => newlyFailing.has(id));
    return finding.kind === 'missing-shard' || marksOf(finding).some((mark) => !known.has(mark));
  };
  return findings.map((finding) => (isNew(finding) ? finding : { ...finding, severity: 'warning' }));
}

export function newDifferences(differences: readonly Difference[], baseline: Report): Difference[] {
  const markOf = ({ scenario, address, values }: Difference): string =>
    JSON.stringify([scenario, address, values.map(({ value }) => JSON.stringify(value)).sort()]);
  const known = new Set(baseline.differences.map(markOf));
  return differences.filter((difference) => !known.has(markOf(difference)));
}

export function newHazards(hazards: readonly Hazard[], baseline: Report): Hazard[] {
  const markOf = ({ scenario, id, file, message }: Hazard): string => JSON.stringify([scenario, id, file, message]);
  const known = new Set(baseline.hazards.map(markOf));
  return hazards.filter((hazard) => !known.has(markOf(hazard)));
}
