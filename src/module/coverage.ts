import type { Coverage } from '../model/plan.js';
import { locateAddress } from './locate.js';
import { type BlockSite, type ModuleTree, sitesOf } from './tree.js';

const INSTANCE_KEY = /\[(?:"(?:[^"\\]|\\.)*"|\d+)\]/g;

/** `tree` is the module tree as the release read it, and `instances` are the addresses in its plan. */
export function measureCoverage(tree: ModuleTree, instances: readonly string[]): Coverage {
  const countBlocks = (sites: readonly BlockSite[]): number =>
    new Set(sites.map(({ folder, block }) => [folder.dir, ...block.labels].join('\0'))).size;
  const addresses = new Set(instances.map((address) => address.replace(INSTANCE_KEY, '')));
  return {
    planned: countBlocks([...addresses].flatMap((address) => locateAddress(tree, address)?.site ?? [])),
    declared: countBlocks(tree.folders.flatMap((folder) => sitesOf(folder, 'resource'))),
  };
}
