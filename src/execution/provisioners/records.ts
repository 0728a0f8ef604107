import { blocksOf } from '../../hcl/query.js';
import type { PlanSnapshot } from '../../model/plan.js';
import { locateAddress, siteAt } from '../../module/locate.js';
import type { SecretFlow } from '../../module/secret-flow.js';
import { withOverrides } from '../../module/trace.js';
import type { BlockSite, ModuleTree } from '../../module/tree.js';
import { groupBy } from '../../support/collections.js';
import { withoutKeys } from '../../terraform/address.js';
import { createPlanMasker, fingerprint, type Masking } from '../../terraform/plan/masking.js';
import { takeSnapshot } from '../../terraform/plan/snapshot.js';
import { isVolatile } from '../volatile-values.js';
import type { ProvisionerRecord, Provisioners } from './provisioners.js';

/**
 * What provisioners would have done, as values of a plan: `provisioner["main.tf:5"].runs[0]`. An upload may be a key
 * file, so only a few digits of its hash are kept. `recorded` has the user's paths. A provisioner that a secret
 * flows into is masked whole.
 */
export function describeRecords(
  recorded: readonly ProvisionerRecord[],
  tree: ModuleTree,
  masking: Masking,
  flow: SecretFlow,
  suppressed: Provisioners['suppressed'],
): PlanSnapshot['values'] {
  const { replacePaths } = createPlanMasker(masking);
  const suppressedSites = suppressed.map(({ address, type }) => ({
    type,
    site: locateAddress(tree, withoutKeys(address))?.site,
  }));
  /**
   * Terraform names only the resource and the provisioner's type, and also suppresses for a secret that we do not
   * record, such as one in `environment`. So its word counts where the trace finds no secret that explains it.
   */
  const isSuppressed = (site: BlockSite, type: string | undefined): boolean => {
    const blocks = withOverrides(site);
    const alike = blocks.flatMap((block) => blocksOf(block, 'provisioner')).filter(({ labels }) => labels[0] === type);
    return (
      suppressedSites.some((some) => some.type === type && (!some.site || blocks.includes(some.site.block))) &&
      !alike.some((block) => flow.reachesProvisioner(site, block, 'all'))
    );
  };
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
    const isSecret =
      !site ||
      blocks.length === 0 ||
      blocks.some((block) => flow.reachesProvisioner(site, block, 'recorded') || isSuppressed(site, block.labels[0]));
    const sensitivePaths = isSecret ? lists.flatMap(([name, list]) => list.map((_, index) => [name, index])) : [];
    return { name: `provisioner[${JSON.stringify(place)}]`, action: 'create', value, sensitivePaths };
  });
  return takeSnapshot({ resources, outputs: [], legacy: false }, masking).values;
}
