import type { Coverage } from '../model/plan.js';
import type { CommandRecord } from '../model/record.js';
import { locateAddress } from './locate.js';
import { type BlockSite, calleeOf, type ModuleTree, runCallName, sitesOf } from './tree.js';

const INSTANCE_KEY = /\[(?:"(?:[^"\\]|\\.)*"|\d+)\]/g;

/** Names a resource block in every run of a scenario, however often its module is called: `modules/a:aws_vpc.this`. */
export function idOfBlock({ folder, block }: Pick<BlockSite, 'folder' | 'block'>): string {
  return `${folder.label}:${block.labels.join('.')}`;
}

/** `tree` is the module tree as the release read it, and `instances` are the addresses in its plan. */
export function findPlannedBlocks(tree: ModuleTree, instances: readonly string[]): string[] {
  const addresses = new Set(instances.map((address) => address.replace(INSTANCE_KEY, '')));
  return [...new Set([...addresses].flatMap((address) => locateAddress(tree, address)?.site ?? []).map(idOfBlock))];
}

/** `tree` holds the modules that the tests call. A `run` block with a `module` block runs that module as its root. */
export function findTestedBlocks(tree: ModuleTree, runs: NonNullable<CommandRecord['testedResources']>): BlockSite[] {
  return runs.flatMap(({ file, run, addresses }) => {
    const call = tree.root.calls.find(({ name }) => name === runCallName({ name: file }, run));
    const root = call ? calleeOf(call) : tree.root;
    return root ? addresses.flatMap((address) => locateAddress({ ...tree, root }, address)?.site ?? []) : [];
  });
}

export function measureCoverage(tree: ModuleTree, plannedBlocks: readonly string[]): Coverage {
  const declared = new Set(tree.folders.flatMap((folder) => sitesOf(folder, 'resource')).map(idOfBlock));
  return { planned: plannedBlocks.length, declared: declared.size };
}
