import { posix } from 'node:path';
import type { Cell } from '../model/cell.js';
import type { PinReport } from '../model/report.js';
import type { Hazard, ProposedPins, ScenarioInfo } from '../model/scenario.js';
import { answeringDirs, effectivePins, proposedConstraints } from '../pins/allows.js';
import { numbersOf } from '../pins/bounds.js';
import { checkCoreConstraint } from '../pins/core-constraint.js';
import { groupBy, uniqueBy } from '../support/collections.js';
import { FORK_POINT } from '../terraform/capabilities.js';
import { applies } from '../terraform/steps/choice.js';
import { satisfies } from '../versions/constraint.js';
import { findAllowedVersion } from '../versions/provider-constraint.js';
import { type Release, sortVersions, TOOLS, type Tool } from '../versions/version.js';

export const UNKNOWN_FUNCTION = 'unknown-function';

export function isAffected(hazard: Hazard, { tool, version }: Release): boolean {
  if (hazard.tool !== undefined && hazard.tool !== tool) return false;
  return satisfies(hazard.affects, tool === 'tofu' && !hazard.tool ? FORK_POINT.version : numbersOf(version));
}

/** The hazards in a scenario's files, and those that its cells showed. */
export function hazardsOf(scenario: ScenarioInfo, cells: readonly Cell[]): Hazard[] {
  return [...scenario.hazards, ...TOOLS.flatMap((tool) => findUnknownFunctions(scenario.name, tool, cells))];
}

/** A constraint has no OR, so a call gets one hazard for each unbroken run of passing releases that lack its function. */
function findUnknownFunctions(scenario: string, tool: Tool, cells: readonly Cell[]): Hazard[] {
  const passed = cells.filter((cell) => cell.scenario === scenario && cell.tool === tool && cell.status === 'pass');
  if (!passed.some((cell) => cell.unknownFunctions)) return [];
  const byVersion = groupBy(passed, ({ version }) => version ?? '');
  // A prerelease answers to pins as its stable release does, so the newest with each number speaks for it.
  const versions = uniqueBy(sortVersions(byVersion.keys()).reverse(), numbersOf).reverse();
  const lacks = versions.map((version) => byVersion.get(version)?.flatMap((cell) => cell.unknownFunctions ?? []) ?? []);
  return uniqueBy(lacks.flat(), (call) => `${call.name} ${call.file}`).flatMap(({ name, file, line }) => {
    const lacking = [...lacks.map((calls) => calls.some((call) => call.name === name && call.file === file)), false];
    const message = `A release that passed has no function ${name}(), so its pass says nothing of this call.`;
    return versions.flatMap((first, index) => {
      if (!lacking[index] || lacking[index - 1]) return [];
      const [from, to] = [first, versions[lacking.indexOf(false, index) - 1] ?? first].map(numbersOf);
      const affects = from === to ? `= ${from}` : `>= ${from}, <= ${to}`;
      return { scenario, id: UNKNOWN_FUNCTION, affects, tool, file, line, message, source: '' };
    });
  });
}

/** The hazards that hit one of the releases that a `required_version` allows. */
export function hazardsInRange(
  hazards: readonly Hazard[],
  constraint: string,
  releases: readonly string[],
  tool: Tool = 'terraform',
): Hazard[] {
  return hazards.filter((hazard) =>
    releases.some(
      (version) =>
        isAffected(hazard, { tool, version }) && checkCoreConstraint(constraint, { tool, version }) === 'allows',
    ),
  );
}

/** A scenario's hazards that hit a release of the matrix, or one that its pins or the suggested ones allow. */
export function crossedHazards(
  scenario: ScenarioInfo,
  cells: readonly Cell[],
  pinsByDir: ReadonlyMap<string, readonly PinReport[]>,
  proposed: ProposedPins,
): Hazard[] {
  const { dir, folders } = scenario;
  const tofu = cells.findLast((cell): cell is Cell & Release => cell.tool === 'tofu' && cell.version !== null);
  return hazardsOf(scenario, cells).filter((hazard) => {
    // An apply that fails there has shown it.
    if (cells.some((cell) => isShownBy(cell, hazard))) return false;
    if (cells.some(({ tool, version }) => version !== null && isAffected(hazard, { tool, version }))) return true;
    // Nearly every pin allows some OpenTofu release, which matters only to those who run it.
    const reader = hazard.tool === 'tofu' ? tofu : FORK_POINT;
    if (!reader) return false;
    const home = posix.dirname(hazard.file);
    const local = folders.some((folder) => folder.dir === home);
    const dirs = [dir, ...(local ? answeringDirs(folders, home, reader.tool, reader) : [])];
    const pins = dirs.flatMap((pinned) => {
      const declared = effectivePins(folders, pinned, reader.tool, reader).map((pin) => pin.constraint);
      const suggested = pinsByDir.get(pinned)?.find(({ subject }) => subject === reader.tool)?.suggested;
      return [proposedConstraints(proposed, reader.tool, reader) ?? declared, ...(suggested ? [[suggested]] : [])];
    });
    return pins.some((pin) => findAllowedVersion([...pin, hazard.affects], 'classic') !== undefined);
  });
}

function isShownBy({ status, step, tool, version, diagnostics }: Cell, hazard: Hazard): boolean {
  return (
    status === 'fail' &&
    applies([step]) &&
    version !== null &&
    isAffected(hazard, { tool, version }) &&
    hazard.id.startsWith('provisioner-') &&
    diagnostics.some(({ file, argument }) => file === hazard.file && argument?.startsWith('provisioner'))
  );
}
