import { attributeOf, blocksOf } from '../hcl/query.js';
import type { Block, HclFile } from '../hcl/syntax.js';
import type { Unit } from '../module/tree.js';
import { listsPlan } from '../terraform/subcommands.js';
import type { Rendered } from './rendered.js';

const EVERY_ACTION = ['all', 'all_except_output'];

/** Only releases of Terragrunt before 0.93 know `skip`. */
export function findExclusion({ skip, exclude }: Pick<Rendered, 'skip' | 'exclude'>): Unit['exclusion'] {
  if (skip) return 'always';
  const coversPlan = listsPlan(exclude?.actions) || exclude?.actions?.some((action) => EVERY_ACTION.includes(action));
  if (!exclude?.if || !coversPlan) return undefined;
  return exclude.no_run ? 'always' : 'unless-named';
}

/** The same for a unit that cannot be rendered, as far as its own file spells it out. */
export function findWrittenExclusion(file: HclFile): Unit['exclusion'] {
  const textOf = (body: HclFile | Block, name: string): string => {
    const value = attributeOf(body, name)?.value;
    return value ? file.text.slice(value.start, value.end) : '';
  };
  const [exclude] = blocksOf(file, 'exclude').map((block) => ({
    if: textOf(block, 'if') === 'true',
    no_run: textOf(block, 'no_run') === 'true',
    actions: /^\[[\w\s",]*\]$/.exec(textOf(block, 'actions'))?.[0].match(/\w+/g),
  }));
  return findExclusion({ skip: textOf(file, 'skip') === 'true', exclude });
}
