import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { JsonObject } from '../../support/json.js';
import { isInside } from '../../support/paths.js';
import type { CellPlace } from './types.js';

/** Code, which would not be disarmed; values and state; plugins, which it would run; and its settings. */
const TERRAFORMS_OWN =
  /\.(tf|tofu)(test|vars|state)?(\.json|\.hcl)?$|\/terraform-provi[^/]*$|\/\.(terraform|tofu)(rc|\.d\/|\.lock|\/environment|\/modules\/modules\.json)/;

/** For each of the named arguments whose path leads out of the cell, its counterpart in the mirror. Null where that leads out too, or where Terraform would take the file for its own. */
export function keepInside(cell: CellPlace, names: readonly string[], config: JsonObject): JsonObject | null {
  const moved: Record<string, string> = {};
  for (const name of names) {
    const written = config[name];
    if (typeof written !== 'string') continue;
    const real = landingOf(written.startsWith('/') ? written : `${cell.cwd}/${written}`);
    if (TERRAFORMS_OWN.test(real)) return null;
    if (isInside(cell.mirror, real) || isInside(cell.home, real)) continue;
    moved[name] = join(cell.mirror, real);
    if (!isInside(cell.mirror, landingOf(moved[name]))) return null;
  }
  return moved;
}

/** Where a write would land, past every link and `..` on the way. */
function landingOf(path: string): string {
  const way = existsSync(path) ? path : resolve(landingOf(dirname(path)), basename(path));
  return existsSync(way) ? realpathSync.native(way) : way;
}
