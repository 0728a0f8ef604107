import { resolve } from 'node:path';
import { type Call, findCalls, findTemplateCalls } from '../hcl/calls.js';
import { allAttributes, leavesOf } from '../hcl/query.js';
import type { HclFile } from '../hcl/syntax.js';
import type { FunctionCall } from '../model/diagnostic.js';
import { remember, uniqueBy } from '../support/collections.js';
import type { Boundary } from './files/boundary.js';
import { readText } from './files/project.js';
import { WRITTEN_OUT } from './files/reads.js';
import { isLocal, type ModuleTree } from './tree.js';

/** Examples of one module share its files. */
const callsByFile = new WeakMap<HclFile, Call[]>();

/** Each file's first call of each function, in the local modules and the templates whose path they write out. */
export function findFunctionCalls(
  { root, folders }: ModuleTree,
  given: Readonly<Record<string, string>>,
  boundary: Boundary,
): FunctionCall[] {
  const texts = new Map(Object.entries(given).map(([name, text]) => [resolve(root.dir, name), text]));
  const inTemplate = ({ name, rest }: Call, dir: string): Call[] => {
    const [, base, way] = (name === 'templatefile' && WRITTEN_OUT.exec(rest)) || [];
    if (way === undefined) return [];
    const path = resolve(base === 'module' ? dir : root.dir, way);
    return findTemplateCalls(texts.get(path) ?? (boundary.mayRead(path) ? readText(path) : ''), 1);
  };
  return folders.filter(isLocal).flatMap(({ dir, files }) =>
    files.flatMap((file) => {
      const calls = remember(callsByFile, file, () => callsIn(file)).flatMap((call) =>
        [call, ...inTemplate(call, dir)].map(({ name }) => ({ name, file: file.path, line: call.line })),
      );
      return uniqueBy(calls, ({ name }) => name);
    }),
  );
}

function callsIn({ blocks, json }: HclFile): Call[] {
  // A variable's own arguments are never evaluated with functions: in 0.11 and JSON, what looks like a call is text.
  return blocks
    .flatMap((block) => (block.type === 'variable' ? block.blocks : block))
    .flatMap(allAttributes)
    .flatMap(({ value }) =>
      json
        ? leavesOf(value).flatMap((leaf) => (leaf.kind === 'template' ? findTemplateCalls(leaf.value, leaf.line) : []))
        : findCalls(value.text, value.line),
    );
}
