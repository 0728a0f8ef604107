import { calleeOf, isLocal, type ModuleFolder, type ModuleTree } from '../../module/tree.js';
import { groupBy } from '../../support/collections.js';
import { withoutKeys } from '../../terraform/address.js';
import type { ResourceChange } from '../../terraform/plan/plan-snapshot.js';

/** An object that is destroyed, and its like that is created. */
export interface Move {
  /** The innermost of the user's modules that holds both. */
  readonly folder: ModuleFolder;
  readonly from: string;
  readonly to: string;
  readonly text: string;
}

const CALL = /^module\.[\w-]+(?:\[(?:"(?:[^"\\]|\\.)*"|\d+)\])?\./;

export function findMoves(changes: readonly ResourceChange[], { root }: ModuleTree): Move[] {
  return changes.flatMap(({ address, like }) => {
    if (like === undefined) return [];
    let [folder, from, to] = [root, address, like];
    for (let call = CALL.exec(from)?.[0]; call && to.startsWith(call); call = CALL.exec(from)?.[0]) {
      const callee = folder.calls.flatMap(
        (some) => (`module.${some.name}.` === withoutKeys(call) && calleeOf(some)) || [],
      )[0];
      if (!callee || !isLocal(callee)) break;
      [folder, from, to] = [callee, from.slice(call.length), to.slice(call.length)];
    }
    // Where an instance keeps its key, the block is for the whole resource, whatever keys its callers have.
    const key = /\[(?:"(?:[^"\\]|\\.)*"|\d+)\]$/.exec(from)?.[0];
    if (key && to.endsWith(key)) [from, to] = [from.slice(0, -key.length), to.slice(0, -key.length)];
    return { folder, from: address, to: like, text: `moved {\n  from = ${from}\n  to   = ${to}\n}\n` };
  });
}

export function writeMoves(moves: readonly Move[]): { folder: ModuleFolder; text: string }[] {
  return [...groupBy(moves, ({ folder }) => folder)].map(([folder, own]) => ({
    folder,
    text: [...new Set(own.map(({ text }) => text))].join('\n'),
  }));
}
