import type { Cell } from '../../model/cell.js';
import type { FolderPin, ProposedPins, ScenarioInfo } from '../../model/scenario.js';
import { answeringDirs, checkConstraints, effectivePins, proposedConstraints } from '../../pins/allows.js';
import { groupBy } from '../../support/collections.js';
import type { PinVerdict } from '../../versions/constraint.js';
import type { Release } from '../../versions/version.js';
import { type Coordinate, coordinatesOf } from '../cells.js';

type Judged = Pick<Cell, 'tool' | 'version' | 'providers' | 'errorDirs'>;
type Judgement = Pick<Cell, 'pin' | 'excludedBy'>;
type Folders = Pick<ScenarioInfo, 'dir' | 'folders'>;

/** One folder's pin on one of a cell's versions. */
export interface AnsweringPin extends Coordinate {
  readonly dir: string;
  readonly declared: readonly FolderPin[];
  /** Used instead of the declared ones. */
  readonly proposal: readonly string[] | undefined;
  readonly constraints: readonly string[];
  readonly verdict: PinVerdict;
}

/** The pins that answer for the folders that hold a cell's errors, or else for its scenario. */
export function answeringPins(
  cell: Judged,
  { dir: top, folders }: Folders,
  proposed: ProposedPins,
  versions: readonly Coordinate[] = coordinatesOf(cell),
): AnsweringPin[] {
  if (cell.version === null) return [];
  const release: Release = { tool: cell.tool, version: cell.version };
  return versions.flatMap(({ subject, version }) =>
    (cell.errorDirs.length > 0 ? cell.errorDirs : [top])
      .flatMap((errorDir) => answeringDirs(folders, errorDir, subject, release))
      .map((dir) => {
        const declared = effectivePins(folders, dir, subject, release);
        const proposal = proposedConstraints(proposed, subject, release);
        const constraints = proposal ?? declared.map((pin) => pin.constraint);
        return {
          subject,
          version,
          dir,
          declared,
          proposal,
          constraints,
          verdict: checkConstraints(constraints, subject, version, release),
        };
      }),
  );
}

/**
 * Whether the pins allow a cell. A failure is judged by the pin of each folder that holds an error, and counts as
 * allowed if any of them allows it, so that an example's tight pin cannot hide a module's loose one.
 */
export function judgePins(cell: Judged, scenario: Folders, proposed: ProposedPins): Judgement {
  const judgements = (cell.errorDirs.length > 0 ? cell.errorDirs : [scenario.dir]).map((dir): Judgement => {
    const bySubject = groupBy(
      answeringPins({ ...cell, errorDirs: [dir] }, scenario, proposed),
      ({ subject }) => subject,
    );
    const against = [...bySubject.values()].flatMap((pins) =>
      pins.some(({ verdict }) => verdict === 'allows') ? [] : pins.slice(0, 1),
    );
    const excludedBy = against.filter(({ verdict }) => verdict === 'excludes').map(({ subject }) => subject);
    return {
      pin: against.length > excludedBy.length ? 'malformed' : excludedBy.length > 0 ? 'excludes' : 'allows',
      excludedBy,
    };
  });
  return judgements.reduce((best, next) => (best.pin !== 'allows' && next.pin !== 'excludes' ? next : best));
}
