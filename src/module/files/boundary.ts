import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { hasTerraformFiles } from '../../config/folders.js';
import type { Scenario } from '../../config/matrix.js';
import { isConfigFile } from '../../hcl/file-names.js';
import { namesIn } from '../../support/disk.js';
import type { Environment } from '../../support/environment.js';
import { isInside } from '../../support/paths.js';
import { isPrivate, repositoryOf } from '../../support/repository.js';
import { sharedFolders } from '../../support/sandbox.js';

/**
 * Which of the user's files a scenario may read in the sandbox: the project, the paths that the caller named, and each
 * module's own files. We read files for a cell outside the sandbox, so we keep to the same list.
 */
export class Boundary {
  /** The repository, or else the folder of matrix.yml or the working directory, or else the scenario. */
  readonly project: string;
  /** The Terraform and variable files that were not read, because they are symlinks that lead out of it. */
  readonly unread = new Set<string>();
  /** Whether anything was kept from the scenario so far. */
  hasHidden = false;
  /** False where there is no sandbox, and any file may be read. */
  readonly isEnforced: boolean;
  readonly #paths: Set<string>;
  readonly #shared: readonly string[];

  constructor({ dir, namedPaths = [] }: Scenario, baseDir: string, env: Environment, isEnforced: boolean) {
    this.#shared = sharedFolders(env);
    this.isEnforced = isEnforced;
    const candidates = [repositoryOf(dir), baseDir];
    this.project = candidates.find((top) => top && isInside(top, dir) && !this.#isShared(top)) ?? dir;
    this.#paths = new Set([this.project, ...namedPaths]);
  }

  /** Each is shown with all that lies beneath it, but for the private folders. */
  get paths(): readonly string[] {
    return [...this.#paths];
  }

  /** A remote module as we fetched it. */
  addPackage(dir: string): void {
    this.#paths.add(dir);
  }

  /**
   * A local module outside the project shows its own folder. A call can name any folder, though. One with no Terraform
   * files shows nothing. A home folder, or one that holds the repository, shows only its Terraform files.
   */
  addModule(dir: string): void {
    if (this.shows(dir) || isPrivate('/', dir) || !hasTerraformFiles(dir)) return;
    const holdsRepository = isInside(dir, this.project) && repositoryOf(this.project) === this.project;
    const own = namesIn(dir)
      .filter(isConfigFile)
      .map((name) => join(dir, name))
      .filter((path) => lstatSync(path).isFile());
    for (const path of holdsRepository || this.#isShared(dir) ? own : [dir]) this.#paths.add(path);
  }

  /** Follows symlinks. Where nothing is, nothing is hidden. */
  shows(path: string): boolean {
    if (!existsSync(path)) return true;
    const real = realpathSync.native(path);
    return this.paths.some((top) => isInside(top, real) && !isPrivate(top, real));
  }

  mayRead(path: string): boolean {
    const isAllowed = !this.isEnforced || this.shows(path);
    this.hasHidden ||= !isAllowed;
    return isAllowed;
  }

  /** The same for a file without which the scenario cannot run. It notes a refusal in `unread`. */
  mayReadCode(path: string): boolean {
    const isAllowed = this.mayRead(path);
    if (!isAllowed) this.unread.add(path);
    return isAllowed;
  }

  #isShared(dir: string): boolean {
    return this.#shared.some((shared) => isInside(dir, shared));
  }
}
