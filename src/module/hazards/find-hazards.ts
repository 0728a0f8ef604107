import { posix } from 'node:path';
import type { HclFile } from '../../hcl/syntax.js';
import type { Hazard } from '../../model/scenario.js';
import { groupBy } from '../../support/collections.js';
import type { Root } from './rule.js';
import { provisionerDefaultConnection } from './rules/provisioner-default-connection.js';
import { provisionerRemotePath } from './rules/provisioner-remote-path.js';
import { removedProvisionerSkipped } from './rules/removed-provisioner-skipped.js';
import { tofuCloudHostname } from './rules/tofu-cloud-hostname.js';

const RULES = [provisionerRemotePath, provisionerDefaultConnection, removedProvisionerSkipped, tofuCloudHostname];

/** Every place in a scenario's files that a documented change affects, on any release. */
export async function findHazards(
  scenario: string,
  files: readonly HclFile[],
  root: Root = { tofuFiles: [], env: [] },
): Promise<Hazard[]> {
  const folders = [...groupBy(files, ({ path }) => posix.dirname(path)).values()];
  const hazards: Hazard[] = [];
  for (const { find, ...rule } of RULES)
    for (const folder of folders)
      for (const file of folder)
        for (const place of await find(file, folder, root))
          hazards.push({ scenario, ...rule, file: file.path, ...place });
  return hazards;
}
