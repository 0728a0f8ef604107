import { allAttributes, attributeOf, blocksOf } from '../hcl/query.js';
import type { Attribute, Block } from '../hcl/syntax.js';
import { findTraversals } from '../hcl/traversals.js';
import { argumentsNamedIn, blocksAround, findDeclaration } from './locate.js';
import { type BlockSite, calleeOf, callsTo, type ModuleFolder, type ModuleTree, runCallName, sitesOf } from './tree.js';

/** Where a value comes from. */
export type Origin =
  | { readonly kind: 'variable'; readonly name: string }
  /** A provider supplies `path` of the block. Empty when the object is used whole. */
  | { readonly kind: 'attribute'; readonly site: BlockSite; readonly path: readonly string[] }
  /** An expression that the value passes through. */
  | { readonly kind: 'expression'; readonly folder: ModuleFolder; readonly text: string }
  | { readonly kind: 'workspace' };

/** The arguments that an error on a line is about. Where the line opens a block, those that the message names, or all. */
export function argumentsAt({ block }: BlockSite, line: number, message: string): Attribute[] {
  const innermost = blocksAround(block, line).at(-1) ?? block;
  const onLine = innermost.attributes.filter((attribute) => attribute.line <= line && line <= attribute.endLine);
  return [onLine, argumentsNamedIn(innermost, message), allAttributes(innermost)].find((some) => some.length > 0) ?? [];
}

/**
 * Follows arguments of a block back through locals, module calls and other blocks' arguments.
 * `withGates` also follows what decides whether the block is there at all. `derives` tells whether a resource's
 * attribute may be worked out from its arguments.
 */
export function traceOrigins(
  tree: ModuleTree,
  start: BlockSite,
  from: readonly Attribute[],
  withGates = false,
  derives: (site: BlockSite, path: readonly string[]) => boolean = () => false,
): Origin[] {
  const origins: Origin[] = [];
  const seen = new Set<Attribute>();

  function followAll(site: BlockSite, attributes: readonly Attribute[]): void {
    for (const attribute of attributes) {
      if (seen.has(attribute) || attribute.name === 'depends_on') continue;
      seen.add(attribute);
      origins.push({ kind: 'expression', folder: site.folder, text: attribute.value.text });
      for (const { root, steps } of findTraversals(attribute.value.text)) {
        const names = steps.filter(({ kind }) => kind === 'name' || kind === 'key').map(({ text }) => text);
        const found = root === 'self' ? { site, rest: names } : findDeclaration(scopeOf(site), [root, ...names]);
        if (root === 'run') followRun(site, names);
        else if (found) followDeclaration(found.site, names[0] ?? '', found.rest);
        else if (root === 'terraform' && names[0] === 'workspace') origins.push({ kind: 'workspace' });
        else followAll(site, repetitionsOf(site.block, attribute.line, root));
      }
    }
  }

  function followDeclaration(site: BlockSite, name: string, rest: readonly string[]): void {
    const { folder, block } = site;
    if (block.type === 'variable') {
      followAll(site, named(block, 'default'));
      followVariable(folder, name);
    } else if (block.type === 'locals') followAll(site, named(block, name));
    else if (block.type === 'module') {
      followAll(site, named(block, ...GATES));
      followOutputs(
        folder.calls.flatMap((call) => (call.name === name && calleeOf(call)) || []),
        rest[0],
      );
    } else if (block.type === 'output') followAll(site, named(block, 'value'));
    else {
      const configured = named(block, rest[0] ?? '');
      if (configured.length === 0) origins.push({ kind: 'attribute', site, path: rest });
      // What a data source returns depends on what it is asked.
      followAll(
        site,
        configured.length === 0 &&
          (block.type === 'data' ||
            rest.length === 0 ||
            (block.labels[0] === 'terraform_data' && rest[0] !== 'id') ||
            derives(site, rest))
          ? allAttributes(block)
          : [...configured, ...named(block, ...GATES)],
      );
    }
  }

  function followCalls(folder: ModuleFolder, ...names: string[]): ModuleFolder[] {
    return callsTo(tree, folder).map(({ caller, call }) => {
      for (const { file, block } of call.blocks) followAll({ folder: caller, file, block }, named(block, ...names));
      return caller;
    });
  }

  function followVariable(folder: ModuleFolder, name: string): void {
    if (folder === tree.root) origins.push({ kind: 'variable', name });
    followCalls(folder, name);
    for (const site of sitesOf(tree.root, 'variables', 'run'))
      followAll(
        site,
        [site.block, ...blocksOf(site.block, 'variables')].flatMap((block) =>
          block.type === 'run' ? [] : named(block, name),
        ),
      );
  }

  /** `run.NAME.OUTPUT`, in a test. */
  function followRun({ file, ...site }: BlockSite, [name, output]: readonly string[]): void {
    const runs = blocksOf(file, 'run').filter(({ labels }) => labels[0] === name);
    followOutputs(
      runs.map((block) => scopeOf({ ...site, file, block })),
      output,
    );
  }

  function followOutputs(callees: readonly ModuleFolder[], output: string | undefined): void {
    const outputs = callees.flatMap((callee) => sitesOf(callee, 'output'));
    const wanted = outputs.filter(({ block }) => block.labels[0] === output);
    for (const site of wanted.length > 0 ? wanted : outputs) followAll(site, named(site.block, 'value'));
  }

  if (start.block.type === 'variable') followVariable(start.folder, start.block.labels[0] ?? '');
  followAll(start, from);
  if (withGates) {
    followAll(
      start,
      blocksAround(start.block, from[0]?.line ?? 0).flatMap((block) => named(block, ...GATES)),
    );
    const folders = new Set([start.folder]);
    for (const folder of folders) for (const caller of followCalls(folder, ...GATES)) folders.add(caller);
  }
  return origins;
}

/** The module whose names a block uses. A test's `run` block may name another than the one that it lies in. */
function scopeOf({ folder, file, block }: BlockSite): ModuleFolder {
  const call =
    block.type === 'run' && folder.calls.find(({ name }) => name === runCallName(file, block.labels[0] ?? ''));
  return (call && calleeOf(call)) || folder;
}

const GATES = ['count', 'for_each'];

function named(block: Block, ...names: string[]): Attribute[] {
  return names.flatMap((name) => attributeOf(block, name) ?? []);
}

/** The `count` or `for_each` behind `count.index`, `each.value` or the iterator of a dynamic block. */
function repetitionsOf(top: Block, line: number, root: string): Attribute[] {
  if (root === 'count' || root === 'each') return named(top, ...GATES);
  return blocksAround(top, line)
    .filter(
      (block) => block.type === 'dynamic' && (attributeOf(block, 'iterator')?.value.text ?? block.labels[0]) === root,
    )
    .flatMap((block) => named(block, 'for_each'));
}
