import type { Cell, Probe } from '../model/cell.js';
import type { Changes, Difference, Finding, Report } from '../model/report.js';
import type { Hazard } from '../model/scenario.js';
import { groupBy, uniqueBy } from '../support/collections.js';
import { isLaterStep, isSameStep } from '../terraform/steps/step.js';
import { compareVersions, isTool } from '../versions/version.js';
import { blamedVersionsOf, inputsOf } from './blame.js';
import { coordinatesOf, keyOf, sortCells } from './cells.js';
import type { IdentifiedFinding } from './findings/find-all.js';
import { FINDINGS } from './findings/kinds.js';
import { UNKNOWN_FUNCTION } from './hazards.js';
import { findNewErrors } from './same-error.js';
import { errorsIn, failsInsidePins, isFailure } from './status.js';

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
    failsInsidePins(cell) ? !isKnownFrom(old, cell) : isFailure(cell) && old?.id === cell.id && old.status === 'pass',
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
  return old !== undefined && failsInsidePins(old) && !failsInNewWay(cell, old, hasSameVersions(cell, old));
}

function hasSameVersions(cell: Cell, other: Cell): boolean {
  const versionsIn = ({ tool, version, providers }: Cell): string =>
    [tool, version, ...Object.values(providers).map((provider) => provider.version)].join();
  return versionsIn(cell) === versionsIn(other);
}

type Failed = Pick<Cell, 'step' | 'diagnostics'> & { readonly status: string };

/** Whether a failure comes at another step than an earlier one, or has an error that the earlier one lacked. */
export function failsInNewWay(now: Failed, old: Failed, onSameVersions: boolean): boolean {
  if (now.status !== old.status || !isSameStep(now.step, old.step)) return true;
  // Another version may word an explanation in another way, but it quotes the same names.
  return findNewErrors(errorsIn(now), errorsIn(old), onSameVersions ? 'text' : 'names').length > 0;
}

/** Orders two failures with the same inputs by the one provider that both are blamed on. Undefined for any others. */
function compareBlamed(a: Cell, b: Cell): number | undefined {
  const [first, second] = [a, b].map((run) => (run.blame?.length === 1 ? blamedVersionsOf(run)[0] : undefined));
  if (!first || isTool(first.subject) || first.subject !== second?.subject || inputsOf(a) !== inputsOf(b))
    return undefined;
  return Math.sign(compareVersions(first.version, second.version));
}

/**
 * A probe runs on whichever release serves, so it is compared by its providers and its errors, not by its id. A search
 * may take another path each night, so a version between two that failed before is no news either.
 */
function findNewlyFailingProbes(
  probes: readonly Probe[],
  cells: readonly Cell[],
  newlyFailing: readonly string[],
  baseline: Report,
): string[] {
  const earlier = groupBy([...baseline.cells, ...baseline.probes], ({ scenario }) => scenario);
  const failed = new Set([...probes, ...cells].filter(isFailure).map(({ id }) => id));
  const providersOf = (run: Cell): string => coordinatesOf(run).slice(1).map(keyOf).join();
  const news = new Set(newlyFailing);
  // In a baseline that ran no probes, a failing cell shows that the provider's pin was too loose then as well.
  const isBlamedAlready = ({ scenario, blame = [] }: Probe): boolean =>
    cells.some(
      (cell) =>
        cell.scenario === scenario &&
        failsInsidePins(cell) &&
        !newlyFailing.includes(cell.id) &&
        blame.length > 0 &&
        blame.every((subject) => cell.blame?.includes(subject)),
    );
  // A probe comes after the one that raised its question.
  return probes.filter(failsInsidePins).flatMap((probe) => {
    const own = earlier.get(probe.scenario) ?? [];
    const alike = own.filter((old) => isKnownFrom(old, probe));
    // One that looks into a failure is as new as that failure, unless it finds another minimum version at fault.
    const isNew =
      baseline.probes.length === 0 && isBlamedAlready(probe)
        ? false
        : failed.has(probe.of)
          ? news.has(probe.of) || (probe.asks === 'floor' && alike.length === 0)
          : !alike.some((old) => providersOf(old) === providersOf(probe) || compareBlamed(old, probe) === 0) &&
            ![-1, 1].every((side) => own.some((old) => failsInsidePins(old) && compareBlamed(old, probe) === side));
    if (isNew) news.add(probe.id);
    return isNew ? [probe.id] : [];
  });
}

/**
 * Turns the errors that the baseline already had into warnings. `known` are the findings that its runs lead to. They are
 * compared by what they are about, and never by our wording, so that rewording a report makes nothing new.
 */
export function excuseKnownFindings(
  found: readonly IdentifiedFinding[],
  changes: Changes,
  known: readonly IdentifiedFinding[],
): Finding[] {
  const newlyFailing = new Set([...changes.newlyFailing, ...(changes.newlyFailingProbes ?? [])]);
  const knownIdentities = new Set(known.flatMap(({ identities }) => identities));
  const isNew = ({ finding, identities }: IdentifiedFinding): boolean => {
    const { isOnFailure, find } = FINDINGS[finding.kind];
    if (isOnFailure) return finding.cells.some((id) => newlyFailing.has(id));
    return !find || identities.some((identity) => !knownIdentities.has(identity));
  };
  return found.map((some) => (isNew(some) ? some.finding : { ...some.finding, severity: 'warning' }));
}

export function newDifferences(differences: readonly Difference[], baseline: Report): Difference[] {
  const markOf = ({ scenario, address, values }: Difference): string =>
    JSON.stringify([scenario, address, values.map(({ value }) => JSON.stringify(value)).sort()]);
  const known = new Set(baseline.differences.map(markOf));
  return differences.filter((difference) => !known.has(markOf(difference)));
}

/** A hazard is new where a file has more of its kind than before, or calls another function that a release lacks. */
export function newHazards(
  now: Pick<Report, 'hazards' | 'cells'>,
  baseline: Pick<Report, 'hazards' | 'cells'>,
): Hazard[] {
  const groupsOf = ({ hazards, cells }: typeof now): Map<string, Hazard[]> => {
    const calls = cells.flatMap(({ unknownFunctions }) => unknownFunctions ?? []);
    // One call has a hazard for each range of releases that lack its function.
    const distinct = uniqueBy(hazards, (hazard) =>
      hazard.id === UNKNOWN_FUNCTION ? `${hazard.scenario} ${hazard.file}:${hazard.line}` : hazard,
    );
    return groupBy(distinct, ({ scenario, id, file, line }) => {
      const here = id === UNKNOWN_FUNCTION ? calls.filter((call) => call.file === file && call.line === line) : [];
      return JSON.stringify([scenario, id, file, [...new Set(here.map(({ name }) => name))].sort()]);
    });
  };
  const known = groupsOf(baseline);
  return [...groupsOf(now)].flatMap(([key, alike]) => alike.slice(known.get(key)?.length ?? 0));
}
