import { existsSync } from 'node:fs';
import { basename, delimiter, resolve } from 'node:path';
import { isAutoVarFile, isConfigFile } from '../../hcl/file-names.js';
import type { Entry, Snapshot } from '../../module/files/snapshot.js';
import { leavesOf } from '../../module/inputs.js';
import { remember } from '../../support/collections.js';
import { isInside } from '../../support/paths.js';
import { type Confinement, hiderOf, realPaths, type Sandbox } from '../../support/sandbox.js';
import type { PreparedScenario, Supplied } from '../job.js';

/** Which of the machine's files a scenario can read inside the sandbox. */
export interface SandboxMounts {
  /**
   * The files to copy. A hidden file becomes a link to itself, so that even `fileexists` gives an error and not
   * `false`.
   */
  readonly snapshot: Snapshot;
  /** The paths to mount read-only. */
  readonly readable: readonly string[];
  /** The real path of each hidden file, by its path in the copy. */
  readonly hiddenFiles: ReadonlyMap<string, string>;
  /**
   * A hidden path that the module names, if the module could miss a file without an error, as with `fileexists` or
   * `try`.
   */
  readonly silentlyHidden: string | undefined;
}

const TOLERATES_MISSING_FILE =
  /\b(?:fileexists|fileset|direxists)\s*\(|\b(?:try|can)\s*\(.{0,200}?\b(?:template)?file\w*\s*\(/s;
const mountsBySnapshot = new WeakMap<Snapshot, SandboxMounts>();

/**
 * In the user's home, a cell can read only the project and the paths that the user gave. Elsewhere it can read all
 * that the module may need.
 */
export function findSandboxMounts(
  sandbox: Sandbox,
  { project, scenario, whole }: PreparedScenario,
  snapshot: Snapshot,
): SandboxMounts {
  return remember(mountsBySnapshot, snapshot, () => {
    const { given, flagVars, passed } = whole.inputs;
    const values = leavesOf([given, flagVars, passed])
      .map((text) => resolve(scenario.dir, text))
      .filter(existsSync);
    const shown = [...project.folders, ...values];
    const isPrivate = hiderOf({ ...sandbox, readable: shown, writable: [], network: false }, sandbox.homes);
    const files = [...snapshot].flatMap(([place, entry]) => {
      const isCode = isConfigFile(basename(place)) || isAutoVarFile(basename(place));
      if (entry.kind === 'folder' || entry.kind === 'link' || (isCode && entry.kind === 'bytes')) return [];
      return realPaths(['from' in entry ? entry.from : place]).map((real) => ({
        place,
        real,
        isLinked: entry.kind === 'original',
      }));
    });
    const hiddenFiles = new Map(files.filter(({ real }) => isPrivate(real)).map(({ place, real }) => [place, real]));
    const named = [...hiddenFiles].flatMap(([place, real]) =>
      project.text.includes(basename(place)) && project.folders.some((folder) => isInside(folder, place)) ? real : [],
    );
    const beyond = [...project.beyond, ...files.flatMap(({ real, isLinked }) => (isLinked ? real : []))];
    const isOpen = (path: string): boolean => !realPaths([path]).some(isPrivate) && !isPrivate(path);
    return {
      snapshot: new Map([
        ...snapshot,
        ...[...hiddenFiles.keys()].map((to): [string, Entry] => [to, { kind: 'link', to }]),
      ]),
      readable: [...shown, ...beyond.filter(isOpen)],
      hiddenFiles,
      silentlyHidden: TOLERATES_MISSING_FILE.test(project.text)
        ? [...realPaths(project.beyond).filter(isPrivate), ...named][0]
        : undefined,
    };
  });
}

/**
 * The sandbox settings for Terraform. Providers set to `real` run as its children, and need the network and the
 * programs on PATH.
 */
export function confineCell(
  sandbox: Sandbox,
  mounts: SandboxMounts,
  { binary, providers }: Supplied,
  dir: string,
  path = '',
): Confinement {
  const real = providers.filter(({ report }) => report.mode === 'real');
  return {
    ...sandbox,
    readable: [
      ...mounts.readable,
      binary.path,
      ...real.flatMap((provider) => provider.binary?.path ?? []),
      ...(real.length > 0 ? path.split(delimiter).filter((some) => some.startsWith('/')) : []),
    ],
    writable: [dir],
    network: real.length > 0,
  };
}
