import { readdirSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import type { Snapshot } from '../../module/files/snapshot.js';
import { remember } from '../../support/collections.js';
import { isInside } from '../../support/paths.js';
import { PRIVATE_FOLDER } from '../../support/repository.js';
import { type Confinement, realPaths, type Sandbox } from '../../support/sandbox.js';
import type { PreparedScenario, Supplied } from '../job.js';

/** Which of the user's files a scenario can read inside the sandbox. */
export interface SandboxMounts {
  /** The paths to mount read-only. */
  readonly readable: readonly string[];
  /** The private folders beneath those. */
  readonly hidden: readonly string[];
  /** The real path of each hidden file that the working copy has a broken link for, by its path in the copy. */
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
/** Each run has a sandbox of its own, and its scenarios mostly share one project. */
const privateFolders = new WeakMap<Sandbox, Map<string, string[]>>();

export function findSandboxMounts(sandbox: Sandbox, { project }: PreparedScenario, snapshot: Snapshot): SandboxMounts {
  return remember(mountsBySnapshot, snapshot, () => {
    const { boundary, text, beyond } = project;
    const hiddenFiles = new Map(
      [...snapshot].flatMap(([place, entry]) => (entry.kind === 'link' && entry.hides ? [[place, entry.hides]] : [])),
    );
    const namedLinks = [...hiddenFiles].flatMap(([place, real]) =>
      text.includes(basename(place)) && project.folders.some((folder) => isInside(folder, place)) ? real : [],
    );
    const isHidden = (path: string): boolean =>
      !boundary.shows(path) && !sandbox.system.some((dir) => isInside(dir, path));
    const searched = remember(privateFolders, sandbox, () => new Map<string, string[]>());
    return {
      readable: boundary.paths,
      hidden: realPaths(boundary.paths).flatMap((top) => remember(searched, top, () => findPrivateFolders(top))),
      hiddenFiles,
      silentlyHidden: TOLERATES_MISSING_FILE.test(text)
        ? [...realPaths(beyond).filter(isHidden), ...namedLinks][0]
        : undefined,
    };
  });
}

/** A second checkout inside the first has a `.git` too. npm packs none, and its folders take long to search. */
function findPrivateFolders(dir: string): string[] {
  try {
    return readdirSync(dir, { withFileTypes: true })
      .filter((item) => item.isDirectory() && item.name !== 'node_modules')
      .flatMap(({ name }) => (PRIVATE_FOLDER.test(name) ? join(dir, name) : findPrivateFolders(join(dir, name))));
  } catch {
    // It is a file, or a folder that the cell cannot list either.
    return [];
  }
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
    hidden: mounts.hidden,
    network: real.length > 0,
  };
}
