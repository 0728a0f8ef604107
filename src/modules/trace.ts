import { allAttributes, attributeOf } from '../hcl/query.js';
import type { Attribute, Block } from '../hcl/syntax.js';
import { findTraversals } from '../mock/traversals.js';
import { argumentsNamedIn, blocksAround, findDeclaration } from './locate.js';
import { type BlockSite, calleeOf, callsTo, type ModuleFolder, type ModuleTree, sitesOf } from './tree.js';

/** Where a value comes from, when not from the modules' own text. */
export type Origin =
  | { readonly kind: 'variable'; readonly name: string }
  /** A provider supplies `path` of the block. Empty when the object is used whole. */
  | { readonly kind: 'attribute'; readonly site: BlockSite; readonly path: readonly string[] };

/** Follows the expression on a line back through locals, module calls and arguments. `message` narrows a whole block. */
export function traceOrigins(tree: ModuleTree, start: BlockSite, line: number, message: string): Origin[] {
  const origins: Origin[] = [];
  const seen = new Set<Attribute>();

  function followAll(site: BlockSite, attributes: readonly Attribute[]): void {
    for (const attribute of attributes) {
      if (seen.has(attribute) || attribute.name === 'depends_on') continue;
      seen.add(attribute);
      for (const { root, steps } of findTraversals(attribute.value.text)) {
        const names = steps.filter(({ kind }) => kind === 'name' || kind === 'key').map(({ text }) => text);
        if (!followReference(site.folder, [root, ...names]))
          followAll(site, repetitionsOf(site.block, attribute.line, root));
      }
    }
  }

  function followReference(folder: ModuleFolder, steps: readonly string[]): boolean {
    const found = findDeclaration(folder, steps);
    if (!found) return false;
    const { site, rest } = found;
    const [type, name = ''] = [site.block.type, steps[1]];
    if (type === 'variable') followVariable(folder, name);
    else if (type === 'locals') followAll(site, named(site.block, name));
    else if (type === 'module') followOutputs(folder, name, rest[0]);
    else {
      const configured = rest[0] !== undefined && named(site.block, rest[0]).length > 0;
      if (!configured) origins.push({ kind: 'attribute', site, path: rest });
      // What a data source returns depends on what it is asked.
      followAll(
        site,
        type === 'data' && !configured
          ? allAttributes(site.block)
          : named(site.block, rest[0] ?? '', 'count', 'for_each'),
      );
    }
    return true;
  }

  function followVariable(folder: ModuleFolder, name: string): void {
    if (folder === tree.root) origins.push({ kind: 'variable', name });
    for (const { caller, call } of callsTo(tree, folder)) {
      for (const { file, block } of call.blocks) followAll({ folder: caller, file, block }, named(block, name));
    }
  }

  function followOutputs(folder: ModuleFolder, name: string, output: string | undefined): void {
    const outputs = folder.calls
      .flatMap((call) => (call.name === name && calleeOf(call)) || [])
      .flatMap((callee) => sitesOf(callee, 'output'));
    const wanted = outputs.filter(({ block }) => block.labels[0] === output);
    for (const site of wanted.length > 0 ? wanted : outputs) followAll(site, named(site.block, 'value'));
  }

  if (start.block.type === 'variable') followVariable(start.folder, start.block.labels[0] ?? '');
  const innermost = blocksAround(start.block, line).at(-1) ?? start.block;
  const onLine = innermost.attributes.filter((attribute) => attribute.line <= line && line <= attribute.endLine);
  const candidates = [onLine, argumentsNamedIn(innermost, message), allAttributes(innermost)];
  followAll(start, candidates.find((some) => some.length > 0) ?? []);
  return origins;
}

function named(block: Block, ...names: string[]): Attribute[] {
  return names.flatMap((name) => attributeOf(block, name) ?? []);
}

/** The `count` or `for_each` behind `count.index`, `each.value` or the iterator of a dynamic block. */
function repetitionsOf(top: Block, line: number, root: string): Attribute[] {
  if (root === 'count' || root === 'each') return named(top, 'count', 'for_each');
  return blocksAround(top, line)
    .filter(
      (block) => block.type === 'dynamic' && (attributeOf(block, 'iterator')?.value.text ?? block.labels[0]) === root,
    )
    .flatMap((block) => named(block, 'for_each'));
}
