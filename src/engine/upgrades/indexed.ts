import { allAttributes } from '../../hcl/query.js';
import type { HclFile } from '../../hcl/syntax.js';
import { declarationsOf, gateOf } from '../../inputs/explore/declarations.js';
import { hasOwnPins, type ModuleFolder, type ModuleTree } from '../../module/tree.js';

const INDEXED = /(?<![\w.-]|\b(?:try|can)\(\s*)((?:data\.)?[\w-]+\.[\w-]+)(?=\[(?!\*)|\.\d)/g;

/**
 * The addresses of the blocks whose instances the new code picks, as in `aws_eip.nat[0]`, where that line or the block's
 * `count` has changed. Such a line fails for a caller who switches the block off.
 */
export function findNewlyIndexed(old: ModuleTree, now: ModuleTree): string[] {
  const found = now.folders.filter(hasOwnPins).flatMap((after) => {
    const before = old.folders.find(({ label }) => label === after.label);
    const oldTexts = new Set(before?.files.flatMap(textsOf));
    const gateIn = (folder: ModuleFolder | undefined, address: string): string | undefined => {
      const declared = folder && declarationsOf(folder).get(address);
      return declared?.kind === 'block' ? gateOf(declared.block)?.node.text : undefined;
    };
    return after.files.flatMap(textsOf).flatMap((text) =>
      [...text.matchAll(INDEXED)].flatMap(([, address = '']) => {
        const gate = gateIn(after, address);
        return gate !== undefined && (!oldTexts.has(text) || gate !== gateIn(before, address)) ? address : [];
      }),
    );
  });
  return [...new Set(found)];
}

/** Each argument, with its block and that block's own `count`, which may be what guards it. */
function textsOf({ blocks }: HclFile): string[] {
  return blocks.flatMap((block) =>
    allAttributes(block).map(({ name, value }) =>
      [...block.labels, gateOf(block)?.node.text, name, value.text].join('\n'),
    ),
  );
}
