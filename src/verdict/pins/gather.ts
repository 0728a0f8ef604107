import type { Cell } from '../../model/cell.js';
import type { RunSettings } from '../../model/report.js';
import type { FolderInfo, ScenarioInfo } from '../../model/scenario.js';
import { reachableFolders } from '../../pins/allows.js';
import { remember } from '../../support/collections.js';
import { isInside } from '../../support/paths.js';
import { isTool } from '../../versions/version.js';
import { blamedVersionsOf, isEvidence, versionsOf } from '../blame.js';
import { type Coordinate, coordinatesOf, keyOf } from '../cells.js';
import { isFailure, isProbe, passesWhole } from '../status.js';
import { judgePins } from './allowed.js';

/** What every scenario that uses a folder shows of one subject. */
export interface FolderEvidence {
  readonly dir: string;
  readonly subject: string;
  /** The module tree of a scenario that uses it. */
  readonly folders: readonly FolderInfo[];
  readonly cells: Cell[];
  readonly passes: Set<string>;
  readonly failures: Set<string>;
  /** Versions whose failure lies in a caller's own code, or in another module. */
  readonly failsElsewhere: Set<string>;
  /** Versions with a failure that no pin is blamed for. */
  readonly unexplained: Set<string>;
  /** Failures that no one version accounts for. */
  readonly combinations: Cell[];
  /** Whether the folder is one that a person would pin. */
  reported: boolean;
}

export function gatherEvidence(
  scenarios: readonly ScenarioInfo[],
  cellsByScenario: ReadonlyMap<string, readonly Cell[]>,
  settings: RunSettings,
): FolderEvidence[] {
  const byDir = new Map<string, Map<string, FolderEvidence>>();
  for (const scenario of scenarios) {
    const { folders } = scenario;
    const runs = (cellsByScenario.get(scenario.name) ?? []).filter(isEvidence);
    // A provider is a subject once a run has chosen its version.
    const subjects = new Set(runs.flatMap(coordinatesOf).map(({ subject }) => subject));
    const placesOf = (cell: Cell): Coordinate[] => versionsOf(cell).filter(({ subject }) => subjects.has(subject));
    const placed = runs.flatMap((cell) => placesOf(cell).map((at) => ({ cell, ...at })));
    const cleared = new Set(placed.flatMap((at) => (passesWhole(at.cell) ? keyOf(at) : [])));
    // A probe that fails for no known reason was only a try.
    const failures = runs.filter(
      (run) =>
        isFailure(run) &&
        !isStoppedByPin(run, scenario, settings) &&
        (!isProbe(run) || run.asks === 'floor' || run.blame?.length),
    );
    for (const { dir, pins } of folders) {
      const bySubject = remember(byDir, dir, () => new Map());
      const underTest = dir === scenario.dir || isCalledFromOutside(dir, folders);
      const evidenceOn = (subject: string): FolderEvidence =>
        remember(bySubject, subject, () => ({
          ...{ dir, subject, folders, cells: [], combinations: [] },
          ...{ passes: new Set(), failures: new Set(), failsElsewhere: new Set(), unexplained: new Set() },
          reported: pins.some((pin) => (isTool(subject) ? pin.kind === 'core' : pin.name === subject)),
        }));
      for (const { cell, subject, version } of placed) {
        const evidence = evidenceOn(subject);
        evidence.cells.push(cell);
        evidence.reported ||= underTest;
        if (passesWhole(cell)) evidence.passes.add(version);
      }
      const reach = new Set(failures.length > 0 ? reachableFolders(folders, dir).map((folder) => folder.dir) : []);
      for (const cell of failures) {
        const dirs = cell.errorDirs.length > 0 ? cell.errorDirs : [scenario.dir];
        const within = dir === scenario.dir || dirs.some((errorDir) => reach.has(errorDir));
        const blamed = blamedVersionsOf(cell);
        const isCombination = blamed.length > 1 && blamed.every((at) => cleared.has(keyOf(at)));
        // A probe's other versions are those of a run that passed.
        const unblamed = placesOf(cell).filter((at) => !isProbe(cell) || !cleared.has(keyOf(at)));
        for (const { subject, version } of blamed.length > 0 ? blamed : unblamed) {
          const evidence = evidenceOn(subject);
          if (!isCombination)
            evidence[!within ? 'failsElsewhere' : blamed.length > 0 ? 'failures' : 'unexplained'].add(version);
          else if (within) evidence.combinations.push(cell);
          evidence.reported ||= !isCombination && dirs.includes(dir);
        }
      }
    }
  }
  const rank = ({ subject }: FolderEvidence): number => (subject === 'terraform' ? 0 : subject === 'tofu' ? 1 : 2);
  return [...byDir.values()].flatMap((bySubject) =>
    [...bySubject.values()].filter(({ reported }) => reported).sort((a, b) => rank(a) - rank(b)),
  );
}

/** Called through `../`, as an example calls the module that it shows. */
function isCalledFromOutside(dir: string, folders: readonly FolderInfo[]): boolean {
  return folders.some((caller) => caller.calls.includes(dir) && !isInside(caller.dir, dir));
}

/** A pin that was left in place refuses the release before it reads the code. */
function isStoppedByPin(cell: Cell, scenario: ScenarioInfo, { keepPins }: RunSettings): boolean {
  if (!keepPins && cell.pin !== 'malformed') return false;
  const { pin } = judgePins({ ...cell, errorDirs: [] }, scenario, { core: null, providers: {} });
  return keepPins ? pin !== 'allows' : pin === 'malformed';
}
