import { posix } from 'node:path';
import type { Cell } from '../../model/cell.js';
import type { Observations } from '../../model/report.js';
import type { FolderInfo, Hazard, ScenarioInfo } from '../../model/scenario.js';
import { checkConstraints, effectivePins, proposedConstraints, reachableFolders } from '../../pins/allows.js';
import { groupBy } from '../../support/collections.js';
import { isTool, type Release, sortVersions, type Tool } from '../../versions/version.js';
import { hazardsOf, isAffected, UNKNOWN_FUNCTION } from '../hazards.js';
import type { JudgedPin } from './judge.js';

type Place = Pick<ScenarioInfo, 'dir' | 'folders'>;

/** What the hazards in a folder and its callees take from the evidence on one subject. */
export interface Caps {
  readonly hazards: readonly Hazard[];
  /** Releases that passed though they lack a function. */
  readonly lacking: readonly string[];
  /** Releases that a documented hazard affects, whether or not they were run. */
  readonly capped: readonly string[];
}

export interface Reach extends Hazard {
  readonly reachedOn: Tool;
}

export function hazardsWithin<One extends Hazard>(
  hazards: readonly One[],
  folders: readonly FolderInfo[],
  dir: string,
): One[] {
  const reached = hazards.length > 0 ? reachableFolders(folders, dir).map((folder) => folder.dir) : [];
  return hazards.filter(({ file }) => reached.includes(posix.dirname(file)));
}

export function findCaps(judged: JudgedPin, all: readonly Hazard[], known: readonly string[]): Caps {
  const { subject: tool, folders, dir } = judged;
  const within = hazardsWithin(all, folders, dir);
  if (!isTool(tool) || within.length === 0) return { hazards: [], lacking: [], capped: [] };
  const passes = judged.passes.map((version) => ({ tool, version }));
  const releases = sortVersions([...known, ...judged.passes]).map((version) => ({ tool, version }));
  const hazards = within.filter((hazard) => !isAccepted(hazard, judged, passes, releases));
  const under = (some: readonly Release[], lacks: boolean): string[] => {
    const own = hazards.filter(({ id }) => (id === UNKNOWN_FUNCTION) === lacks);
    return some.filter((release) => own.some((hazard) => isAffected(hazard, release))).map(({ version }) => version);
  };
  return { hazards, lacking: under(passes, true), capped: under(releases, false) };
}

/** The hazards that affect a release which the proposed `required_version` allows, and no declared one did. */
export function findReaches(scenario: ScenarioInfo, cells: readonly Cell[], observations: Observations): Reach[] {
  const { proposed } = observations.settings;
  const hazards = proposed.core === null ? [] : hazardsOf(scenario, cells);
  if (hazards.length === 0) return [];
  const resolved = cells.filter((cell): cell is Cell & Release => cell.version !== null);
  return [...groupBy(resolved, ({ tool }) => tool)].flatMap(([tool, ran]) => {
    const releases = [...(observations.releases[tool] ?? []).map((version) => ({ tool, version })), ...ran];
    const passes = ran.filter(({ status }) => status === 'pass');
    const isPinned = (release: Release): boolean => declaredOn(scenario, release).length > 0;
    const gained = releases.filter((release) => {
      const proposal = proposedConstraints(proposed, tool, release) ?? [];
      const wasAllowed = isPinned(release) && allows(declaredOn(scenario, release), release);
      return proposal.length > 0 && allows(proposal, release) && !wasAllowed;
    });
    return hazards
      .filter(
        (hazard) =>
          gained.some((release) => isAffected(hazard, release)) &&
          !isAccepted(hazard, scenario, passes, releases.filter(isPinned)),
      )
      .map((hazard) => ({ ...hazard, reachedOn: tool }));
  });
}

/** No pin that allows a pass could avoid it, and today's does not. Only a change of the code can. */
function isAccepted(hazard: Hazard, place: Place, passes: readonly Release[], releases: readonly Release[]): boolean {
  return (
    hazard.id !== UNKNOWN_FUNCTION &&
    passes.every((release) => isAffected(hazard, release)) &&
    releases.some((release) => isAffected(hazard, release) && allows(declaredOn(place, release), release))
  );
}

function declaredOn({ folders, dir }: Place, release: Release): string[] {
  return effectivePins(folders, dir, release.tool, release).map((pin) => pin.constraint);
}

function allows(constraints: readonly string[], release: Release): boolean {
  return checkConstraints(constraints, release.tool, release.version, release) === 'allows';
}
