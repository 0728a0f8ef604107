import type { MockRule } from '../../config/matrix.js';
import type { Edit } from '../../hcl/edit.js';
import { attributeOf, blocksOf } from '../../hcl/query.js';
import type { Block } from '../../hcl/syntax.js';
import { backendsOf, headOf } from '../../module/backends.js';
import type { ModuleFile } from '../../module/folder.js';
import { GENERATED } from '../../module/generated.js';
import type { BlockSite, ModuleFolder, ModuleTree } from '../../module/tree.js';
import { REMOTE_STATE, writeState } from '../../providers/mock/remote-state.js';
import { groupBy } from '../../support/collections.js';

/**
 * The files, by name, that keep a folder away from real state: its backend and every `terraform_remote_state` are
 * pointed at local files. An override, unlike removing the block, still lets an old release refuse a `cloud` block.
 */
export function redirectState(
  tree: ModuleTree,
  folder: ModuleFolder,
  rules: readonly MockRule[],
  legacy: boolean,
  prefix: string,
  seed: number,
): Record<string, string> {
  const files: Record<string, string> = {};
  const overrides: string[] = [];
  if (folder === tree.root && backendsOf(folder.files).length > 0)
    overrides.push('terraform {\n  backend "local" {}\n}\n');
  for (const [name, sites] of groupBy(remoteStatesOf(folder), ({ block }) => block.labels[1])) {
    const { block } = sites[0] as BlockSite;
    files[stateFileOf(block)] = writeState(tree, block, rules, legacy, seed);
    // From 0.12 a `config` block is an error before anything is read, and any override would hide it.
    if (!legacy && blocksOf(block, 'config').length > 0) continue;
    const keepsConfig = !legacy && sites.every(({ file }) => !file.json) && attributeOf(block, 'config');
    const lines = [
      'backend = "local"',
      ...(keepsConfig ? [] : [`config = ${localConfig(block)}`]),
      ...['workspace', 'environment']
        .filter((argument) => attributeOf(block, argument))
        .map((argument) => `${argument} = "default"`),
    ];
    overrides.push(`data "${REMOTE_STATE}" "${name}" {\n${lines.map((line) => `  ${line}\n`).join('')}}\n`);
  }
  return overrides.length === 0 ? {} : { ...files, [`${prefix}_override.tf`]: overrides.join('\n') };
}

/** From 0.12: puts our `config` in the place of each remote state's own, which is still evaluated where it stands. */
export function wrapStateConfigs(folder: ModuleFolder): { file: ModuleFile; edit: Edit }[] {
  return remoteStatesOf(folder).flatMap(({ file, block }) => {
    const { start, end } = attributeOf(block, 'config')?.value ?? {};
    if (file.json || start === undefined || end === undefined) return [];
    return { file, edit: { start, end, text: `[${localConfig(block)}, ${file.text.slice(start, end)}][0]` } };
  });
}

export function describeRedirects({ root, folders }: ModuleTree): string[] {
  const backends = backendsOf(root.files).map(({ block }) => headOf(block));
  return [...backends, ...(folders.some((folder) => remoteStatesOf(folder).length > 0) ? [REMOTE_STATE] : [])];
}

export function remoteStatesOf(folder: ModuleFolder): BlockSite[] {
  return folder.files.flatMap((file) =>
    blocksOf(file, 'data')
      .filter(({ labels }) => labels[0] === REMOTE_STATE && /^[\w-]+$/.test(labels[1] ?? ''))
      .map((block) => ({ folder, file, block })),
  );
}

function stateFileOf({ labels }: Block): string {
  return `${GENERATED}_${labels[1]}.state`;
}

function localConfig(block: Block): string {
  return `{ path = "\${path.module}/${stateFileOf(block)}" }`;
}
