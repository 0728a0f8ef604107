import { applyEdits } from '../../hcl/edit.js';
import { isTofuFile } from '../../hcl/file-names.js';
import { attributeOf, blocksOf } from '../../hcl/query.js';
import type { ModuleFile } from '../../module/folder.js';
import { requiredProviders, sourceOf } from '../../module/requirements.js';
import { UsageError } from '../../support/errors.js';
import type { Tool } from '../../versions/version.js';
import { insertArgument, lineEndOf, terraformBlock } from './insert.js';

/** The new text of a file in a folder. `original` is undefined for a file that does not exist yet. */
export interface Rewrite {
  readonly name: string;
  readonly original: ModuleFile | undefined;
  readonly text: string;
}

/** Gives a folder its first `required_version`: in a `.tf` file for Terraform, in a `.tofu` file for OpenTofu. */
export function addCorePin(files: readonly ModuleFile[], tool: Tool, constraint: string): Rewrite {
  const own = files.filter((file) => isTofuFile(file.name) === (tool === 'tofu') && !file.override);
  const blocks = own.flatMap((file) => blocksOf(file, 'terraform').map((block) => ({ file, block })));
  for (const { file, block } of blocks) refuseComputed(file, attributeOf(block, 'required_version'));
  // 0.11 allows one terraform block a file, so one that exists is used.
  const target = blocks.find(({ file }) => file.name.startsWith('versions.')) ?? blocks[0];
  if (target) {
    const edits = insertArgument(target.file, { ...target.block, kind: 'block' }, 'required_version', constraint);
    return { name: target.file.name, original: target.file, text: applyEdits(target.file.text, edits) };
  }
  const name = tool === 'terraform' ? 'versions.tf' : unshadowingName(files);
  const original = own.find((file) => file.name === name);
  const text = original?.text ?? '';
  return { name, original, text: text + terraformBlock(text, constraint, lineEndOf(text || (files[0]?.text ?? ''))) };
}

/** OpenTofu skips `x.tf` where there is an `x.tofu`. */
function unshadowingName(files: readonly ModuleFile[]): string {
  let stem = 'versions';
  while (files.some(({ name }) => name === `${stem}.tf`)) stem += '-tofu';
  return `${stem}.tofu`;
}

/** Adds a version to a provider's entry in `required_providers`. Empty when the folder has no such entry. */
export function addProviderPin(files: readonly ModuleFile[], provider: string, constraint: string): Rewrite[] {
  return files.flatMap((file) => {
    const edits = requiredProviders(file).flatMap(({ name, value }) => {
      if (value.kind !== 'object' || sourceOf({ files }, name).type !== provider) return [];
      refuseComputed(file, attributeOf({ attributes: value.items }, 'version'));
      return insertArgument(
        file,
        { kind: 'object', bodyStart: value.start + 1, end: value.end },
        'version',
        constraint,
      );
    });
    return edits.length > 0 ? [{ name: file.name, original: file, text: applyEdits(file.text, edits) }] : [];
  });
}

function refuseComputed(file: ModuleFile, pin: { readonly name: string; readonly line: number } | undefined): void {
  if (pin)
    throw new UsageError(`${file.path}:${pin.line}: ${pin.name} is not a plain string, so it was not rewritten.`);
}
