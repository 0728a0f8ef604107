import { blocksOf } from '../../hcl/query.js';
import type { PlanSnapshot } from '../../model/plan.js';
import { siteAt } from '../../module/locate.js';
import type { ModuleTree } from '../../module/tree.js';
import { groupBy } from '../../support/collections.js';
import { createPlanMasker, fingerprint, type Masking } from '../../terraform/plan/masking.js';
import { takeSnapshot } from '../../terraform/plan/snapshot.js';
import { isVolatile } from '../volatile-values.js';
import type { ProvisionerRecord } from './provisioners.js';

/**
 * What provisioners would have done, as values of a plan: `provisioner["main.tf:5"].runs[0]`. An upload may be a key
 * file, so only a few digits of its hash are kept. `recorded` has the user's paths.
 */
export function describeRecords(
  recorded: readonly ProvisionerRecord[],
  tree: ModuleTree,
  masking: Masking,
): PlanSnapshot['values'] {
  const { replacePaths } = createPlanMasker(masking);
  // A JSON file may hold everything on one line.
  const resources = [...groupBy(recorded, ({ file, line }) => `${file}:${line}`)].flatMap(([place, alike]) => {
    const [{ file, line }] = alike as [ProvisionerRecord];
    const site = siteAt(tree, file, line);
    const blocks = site ? blocksOf(site.block, 'provisioner').filter((some) => some.line === line) : [];
    if (
      site &&
      isVolatile(
        tree,
        site,
        blocks.flatMap(({ attributes }) => attributes),
        true,
      )
    )
      return [];
    const runs = alike.flatMap(({ commands, actions }) => [
      ...commands,
      ...actions.flatMap(({ user, action }) =>
        action.kind === 'script'
          ? `${user}: ${Buffer.from(action.content)
              .toString()
              .replace(/^#!\/bin\/sh\n|\n+$/g, '')}`
          : [],
      ),
    ]);
    // A script's own upload has a random name.
    const uploads = alike
      .flatMap(({ type, actions }) => (type === 'file' ? actions : []))
      .map(
        ({ user, action }) =>
          `${user}: ${action.path} (${fingerprint(replacePaths(Buffer.from(action.content).toString('latin1')))})`,
      );
    const lists = Object.entries({ runs, uploads }).filter(([, list]) => list.length > 0);
    // Instances come in any order.
    const value = new Map(lists.map(([name, list]) => [name, list.map(replacePaths).sort()]));
    return { name: `provisioner[${JSON.stringify(place)}]`, action: 'create', value, sensitivePaths: [] };
  });
  return takeSnapshot({ resources, outputs: [], legacy: false }, masking).values;
}
