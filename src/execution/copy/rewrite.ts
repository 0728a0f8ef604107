import { join, relative } from 'node:path';
import { applyEdits, type Edit, removeAttribute, replaceWithString } from '../../hcl/edit.js';
import { attributeOf, blocksOf } from '../../hcl/query.js';
import { encodeHcl } from '../../hcl/read.js';
import type { Expression } from '../../hcl/syntax.js';
import type { ModuleFile } from '../../module/folder.js';
import { placeOf } from '../../module/mounts.js';
import { hasOwnPins, type ModuleCall, type ModuleFolder, sitesOf } from '../../module/tree.js';
import { type Lifting, liftedConstraint } from '../../pins/lift.js';
import { pinsOf } from '../../pins/read.js';
import { remember } from '../../support/collections.js';
import { parseRegistryAddress, splitSource } from '../../support/module-address.js';
import { capabilitiesOf } from '../../terraform/capabilities.js';
import type { Phase } from '../job.js';
import { wrapStateConfigs } from './redirects.js';
import type { SeparatePackage } from './separate-packages.js';

/**
 * The files that are edited in the copy, by the user's path: pins are lifted, and remote modules, remote states and
 * archives point to local paths.
 */
export function rewriteFiles(
  { prepared, release, steps }: Phase,
  lifting: Lifting,
  mirror: string,
  packages: ReadonlyMap<ModuleCall, SeparatePackage>,
): Map<string, Uint8Array> {
  const { tree } = prepared.viewFor(release);
  const rewritten = new Map<string, Uint8Array>();
  for (const folder of tree.folders) {
    const edits = new Map<ModuleFile, Edit[]>();
    const add = (file: ModuleFile, edit: Edit): void => void remember(edits, file, () => []).push(edit);
    for (const pin of hasOwnPins(folder) ? pinsOf(folder) : []) {
      const lifted = liftedConstraint(pin, release, lifting);
      if (lifted !== undefined) add(pin.source, replaceWithString(pin.source, pin.site.value, lifted));
    }
    const { legacy, evaluatesPreventDestroy } = capabilitiesOf(release);
    for (const { file, edit } of [
      ...(legacy ? [] : wrapStateConfigs(folder)),
      ...confineArchives(folder, mirror, legacy),
      ...(steps.some(({ destroys }) => destroys) ? allowDestroy(folder, evaluatesPreventDestroy) : []),
    ])
      add(file, edit);
    const place = placeOf(folder.mount, folder.dir);
    for (const call of folder.calls) {
      const { target, blocks } = call;
      // Leave an OCI source as it is for a release that does not support it, so that the release refuses it.
      if (target.kind !== 'remote' || (target.source.startsWith('oci://') && !capabilitiesOf(release).readsOciSources))
        continue;
      const targetPlace = placeOf(target.folder.mount, target.folder.dir);
      const separate = packages.get(call);
      const newSource = separate
        ? `${separate.link}//${relative(separate.place, targetPlace)}`
        : localSource(relative(place, targetPlace));
      for (const { file, block } of blocks) {
        const source = attributeOf(block, 'source');
        const version = attributeOf(block, 'version');
        if (source) add(file, replaceWithString(file, source.value, newSource));
        // Only a registry source may have a version. On any other it stays, so that Terraform can refuse it.
        if (version && parseRegistryAddress(splitSource(target.source))) add(file, removeAttribute(file, version));
      }
    }
    for (const [file, changes] of edits)
      rewritten.set(join(place, file.name), encodeHcl(file, applyEdits(file.text, changes)));
  }
  return rewritten;
}

function localSource(path: string): string {
  return path.startsWith('../') ? path : `./${path}`;
}

function allowDestroy(folder: ModuleFolder, evaluatesExpressions: boolean): { file: ModuleFile; edit: Edit }[] {
  return sitesOf(folder, 'resource').flatMap(({ file, block }) =>
    blocksOf(block, 'lifecycle')
      .flatMap((lifecycle) => attributeOf(lifecycle, 'prevent_destroy')?.value ?? [])
      .flatMap((value) => {
        if (value.kind === 'literal') return { file, edit: { start: value.start, end: value.end, text: 'false' } };
        // Other releases get the expression as it is, so that they can refuse it.
        if (!evaluatesExpressions) return [];
        // It is still evaluated, so that an error in it is still found.
        return { file, edit: wrapExpression(file, value, (written) => `(${written}) ? false : false`) };
      }),
  );
}

/** An edit that makes an expression part of a larger one. */
function wrapExpression(file: ModuleFile, value: Expression, wrap: (written: string) => string, legacy = false): Edit {
  const written = file.json ? value.text : file.text.slice(value.start, value.end);
  const wrapped = wrap(written.startsWith('<<') ? `${written}\n` : written);
  const text = file.json ? JSON.stringify(`\${${wrapped}}`) : legacy ? `"\${${wrapped}}"` : wrapped;
  return { start: value.start, end: value.end, text };
}

/** The archive provider writes at plan. An absolute `output_path` is moved into the mirror, unless it lies there. */
function confineArchives(folder: ModuleFolder, mirror: string, legacy: boolean): { file: ModuleFile; edit: Edit }[] {
  const pattern = JSON.stringify(`/^(?:\\Q${mirror}\\E)?//`);
  const within = JSON.stringify(`${mirror.replaceAll('$', '$$$$')}/`);
  return sitesOf(folder, 'data', 'ephemeral').flatMap(({ file, block }) => {
    const value = block.labels[0] === 'archive_file' ? attributeOf(block, 'output_path')?.value : undefined;
    if (!value || /^"(?:[\w.]|\$\{path\.)/.test(value.text)) return [];
    return {
      file,
      edit: wrapExpression(file, value, (written) => `replace(${written}, ${pattern}, ${within})`, legacy),
    };
  });
}
