import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { JsonObject } from '../../support/json.js';
import { isInside } from '../../support/paths.js';
import type { CellPlace } from './types.js';

/** Files that Terraform would load: code with live provisioners, variable files, state, plugins and its own settings. */
const LOADED_BY_TERRAFORM =
  /\.(tf|tofu)(test|vars|state)?(\.json|\.hcl)?$|\/terraform-provi[^/]*$|\/\.(terraform|tofu)(rc|\.d\/|\.lock|\/environment|\/modules\/modules\.json)/;

/**
 * Redirects the output paths of a block that lead out of the cell into its mirror, and gives the new paths by argument.
 * Gives null if a path still leads out, or names a file that Terraform would load.
 */
export function keepInside(cell: CellPlace, names: readonly string[], config: JsonObject): JsonObject | null {
  const moved: Record<string, string> = {};
  for (const name of names) {
    const written = config[name];
    if (typeof written !== 'string') continue;
    const real = resolveWritePath(written.startsWith('/') ? written : `${cell.cwd}/${written}`);
    if (LOADED_BY_TERRAFORM.test(real)) return null;
    if (isInside(cell.mirror, real) || isInside(cell.home, real)) continue;
    moved[name] = join(cell.mirror, real);
    if (!isInside(cell.mirror, resolveWritePath(moved[name]))) return null;
  }
  return moved;
}

/** Where a write would land, past every link and `..` on the way. */
function resolveWritePath(path: string): string {
  const way = existsSync(path) ? path : resolve(resolveWritePath(dirname(path)), basename(path));
  return existsSync(way) ? realpathSync.native(way) : way;
}
