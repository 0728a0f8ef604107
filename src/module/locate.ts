import { basename } from 'node:path';
import { attributeOf, blocksOf } from '../hcl/query.js';
import type { Attribute, Block } from '../hcl/syntax.js';
import { groupBy, remember } from '../support/collections.js';
import { type BlockSite, calleeOf, type ModuleFolder, type ModuleTree, sitesOf } from './tree.js';

/** The top-level block that holds a line of a file, given by its label. */
export function siteAt(tree: ModuleTree, file: string, line: number): BlockSite | undefined {
  for (const folder of tree.folders) {
    const source = folder.files.find(({ path }) => path === file);
    const block = source?.blocks.find((candidate) => candidate.line <= line && line <= candidate.endLine);
    if (source && block) return { folder, file: source, block };
  }
  return undefined;
}

const BLOCK_TYPES: Readonly<Record<string, string>> = {
  var: 'variable',
  output: 'output',
  module: 'module',
  provider: 'provider',
};

const BY_LABELS = new WeakMap<readonly BlockSite[], ReadonlyMap<string, readonly BlockSite[]>>();

function byLabels(sites: readonly BlockSite[]): ReadonlyMap<string, readonly BlockSite[]> {
  return remember(BY_LABELS, sites, () => groupBy(sites, ({ block }) => block.labels.join('.')));
}

/** The block for an address within one folder, such as `data.aws_ami.a` or `var.x`, and the steps after it. */
export function findDeclaration(
  folder: ModuleFolder,
  steps: readonly string[],
): { site: BlockSite; rest: readonly string[] } | undefined {
  const [root = '', name = ''] = steps;
  const [type, labels] = Object.hasOwn(BLOCK_TYPES, root)
    ? [BLOCK_TYPES[root] ?? '', [name]]
    : root === 'data' || root === 'ephemeral'
      ? [root, steps.slice(1, 3)]
      : ['resource', [root, name]];
  const site =
    root === 'local'
      ? sitesOf(folder, 'locals').findLast(({ block }) => attributeOf(block, name))
      : byLabels(sitesOf(folder, type))
          .get(labels.join('.'))
          ?.find(({ block }) => block.labels[0] === labels[0]);
  return site && { site, rest: steps.slice(root === 'data' || root === 'ephemeral' ? 3 : 2) };
}

/** The block and line for an address from the root, such as `module.vm.aws_instance.a[0]`. */
export function locateAddress(tree: ModuleTree, address: string): { site: BlockSite; line: number } | undefined {
  let folder: ModuleFolder | undefined = tree.root;
  let steps = address.replace(/\[[^\]]*\]/g, '').split('.');
  while (folder && steps[0] === 'module' && steps.length > 3) {
    const call: ModuleFolder['calls'][number] | undefined = folder.calls.find(({ name }) => name === steps[1]);
    folder = call && calleeOf(call);
    steps = steps.slice(2);
  }
  const site = folder && findDeclaration(folder, steps)?.site;
  return (
    site && {
      site,
      line: (steps[0] === 'local' ? attributeOf(site.block, steps[1] ?? '') : undefined)?.line ?? site.block.line,
    }
  );
}

/** The blocks from the top level down to the innermost one that holds a line. */
export function blocksAround(block: Block, line: number): Block[] {
  const inner = block.blocks.find((nested) => nested.line <= line && line <= nested.endLine);
  return [block, ...(inner ? blocksAround(inner, line) : [])];
}

/** The arguments of a block that a message names, in nested blocks too. */
export function argumentsNamedIn(block: Block, message: string): Attribute[] {
  const words = new Set(message.match(/(?<=["'.\s]|^)[\w-]+(?=["':.]| to |$)/g));
  const search = (body: Block): Attribute[] => [
    ...body.attributes.filter(({ name }) => words.has(name)),
    ...body.blocks.flatMap(search),
  ];
  return search(block);
}

/**
 * The arguments that a message names, in the nested blocks of the same type as one around a line. Terraform can place
 * a provider's error about any of those in the last of them.
 */
export function argumentsInRepeatedBlocks(block: Block, line: number, message: string): Attribute[] {
  const typeOf = ({ type, labels }: Block): string | undefined => (type === 'dynamic' ? labels[0] : type);
  const around = blocksAround(block, line);
  return around
    .slice(1)
    .flatMap((inner, depth) =>
      (around[depth]?.blocks ?? [])
        .filter((other) => other !== inner && typeOf(other) === typeOf(inner))
        .flatMap((other) => argumentsNamedIn(other, message)),
    );
}

/** The validation rule that an error names by its position. The error itself lies where the value is given. */
export function findRule(
  { folders }: ModuleTree,
  message: string,
): { site: BlockSite; condition: Attribute } | undefined {
  const [, file, line] = /validation rule at (?:\S*\/)?([^/\s]+):(\d+),/.exec(message) ?? [];
  const rules = (file === undefined ? [] : folders)
    .flatMap((folder) => sitesOf(folder, 'variable'))
    .flatMap((site) => blocksOf(site.block, 'validation').map((rule) => ({ site, rule })))
    .filter(({ site, rule }) => site.file.name === file && rule.line === Number(line));
  const found = rules.find(({ site }) => message.includes(`${basename(site.folder.dir)}/${file}`)) ?? rules[0];
  const condition = found && attributeOf(found.rule, 'condition');
  return condition && { site: found.site, condition };
}
