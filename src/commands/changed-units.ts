import type { Matrix, Scenario } from '../config/matrix.js';
import { isTerragruntFolder } from '../config/units.js';
import type { Changes } from '../module/checkout.js';
import { isInside } from '../support/paths.js';
import { isOutOfReach } from '../terragrunt/changes.js';
import { scanProject } from '../terragrunt/project-files.js';

/** The Terragrunt units that no change since a git ref can reach, as far as that shows without rendering them. */
export async function findUnitsOutOfReach(
  { baseDir, scenarios }: Matrix,
  { repository, changed, ignored }: Changes,
): Promise<Scenario[]> {
  const units = scenarios.filter(({ dir }) => isTerragruntFolder(dir));
  const { files } = scanProject(repository.dir);
  // Git can't say whether a file that it ignores has changed.
  const unknown = files.map(({ path }) => path).filter((path) => ignored.some((dir) => isInside(dir, path)));
  const context = { baseDir, fetcher: null, scanned: new Map() };
  const answers = await Promise.all(units.map((unit) => isOutOfReach(unit, [...changed, ...unknown], files, context)));
  return units.filter((_, index) => answers[index]);
}
