import { relative } from 'node:path';
import type { ResourceChange } from '../../model/plan.js';
import type { Move } from '../../model/record.js';
import type { ModuleFolder } from '../../module/tree.js';
import { calleeOf, isLocal, type ModuleTree } from '../../module/tree.js';
import { withoutKeys } from '../../terraform/address.js';

const CALL = /^module\.[\w-]+(?:\[(?:"(?:[^"\\]|\\.)*"|\d+)\])?\./;

/** A `moved` block for each object that is destroyed while one just like it is created. */
export function findMoves(changes: readonly ResourceChange[], { root }: ModuleTree): Move[] {
  return changes.flatMap(({ address, like }) => {
    if (like === undefined) return [];
    let folder = root;
    let from = address;
    let to = like;
    for (let call = CALL.exec(from)?.[0]; call && to.startsWith(call); call = CALL.exec(from)?.[0]) {
      const callee = calleeAt(folder, call);
      if (!callee || !isLocal(callee)) break;
      folder = callee;
      from = from.slice(call.length);
      to = to.slice(call.length);
    }
    // Where an instance keeps its key, the block is for the whole resource, whatever keys its callers have.
    const key = /\[(?:"(?:[^"\\]|\\.)*"|\d+)\]$/.exec(from)?.[0];
    if (key && to.endsWith(key)) {
      from = from.slice(0, -key.length);
      to = to.slice(0, -key.length);
    }
    const crossesPackages = [from, to].some((some) => leadsIntoRemoteModule(folder, some));
    return {
      crossesPackages,
      dir: folder.label,
      path: relative(root.dir, folder.dir),
      from: address,
      to: like,
      text: `moved {\n  from = ${from}\n  to   = ${to}\n}\n`,
    };
  });
}

function calleeAt({ calls }: ModuleFolder, call: string): ModuleFolder | undefined {
  return calls.flatMap((some) => (`module.${some.name}.` === withoutKeys(call) && calleeOf(some)) || [])[0];
}

function leadsIntoRemoteModule(folder: ModuleFolder, address: string): boolean {
  const call = CALL.exec(address)?.[0];
  const callee = call === undefined ? undefined : calleeAt(folder, call);
  return callee !== undefined && (!isLocal(callee) || leadsIntoRemoteModule(callee, address.slice(call?.length)));
}
