import { realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseHclBytes, readHclBytes, type SourceFile } from '../../hcl/read.js';
import { namesIn } from '../../support/disk.js';
import { readJsonIfValid, statOf } from '../../support/files.js';
import { mayHoldProvisioner } from './disarm.js';

interface Manifest {
  readonly Modules?: readonly { readonly Dir: string; readonly Root?: string }[] | null;
}

/**
 * The files of the root module and of each one that `init` installed, by folder, as they now are on disk. A folder
 * that cannot hold a provisioner is left out. Null where Terraform's list of them cannot be read.
 */
export function readInstalledModules(cwd: string): SourceFile[][] | null {
  const installed = join(cwd, '.terraform/modules');
  const manifest = readJsonIfValid(join(installed, 'modules.json')) as Manifest | undefined;
  if (!manifest && namesIn(installed).length > 0) return null;
  // 0.11 keeps the folder within a package apart.
  const dirs = [cwd, ...(manifest?.Modules ?? []).map(({ Dir, Root = '' }) => resolve(cwd, Dir, Root))];
  return [...new Set(dirs.map((dir) => realpathSync(dir)))].flatMap((dir) => {
    const files = namesIn(dir)
      .map((name) => join(dir, name))
      .filter((path) => /\.(tf|tofu)(\.json)?$/.test(path) && statOf(path)?.isFile())
      .map((path) => ({ path, bytes: readHclBytes(path) }));
    if (!files.some(({ bytes }) => mayHoldProvisioner(new TextDecoder().decode(bytes)))) return [];
    return [files.map(({ path, bytes }) => parseHclBytes(path, bytes))];
  });
}
