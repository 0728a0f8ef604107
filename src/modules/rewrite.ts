import { join, relative } from 'node:path';
import { applyEdits, type Edit, removeAttribute, replaceWithString } from '../hcl/edit.js';
import { attributeOf } from '../hcl/query.js';
import { encodeHcl } from '../hcl/read.js';
import { remember } from '../model/collections.js';
import { capabilitiesOf } from '../terraform/capabilities.js';
import { checkCoreConstraint } from '../versions/core-constraint.js';
import { isProviderConstraintMalformed, providerDialect } from '../versions/provider-constraint.js';
import { isPrerelease, type Release } from '../versions/version.js';
import type { ModuleFile } from './folder.js';
import { placeOf } from './mounts.js';
import { wrapStateConfigs } from './redirects.js';
import { parseRegistryAddress, splitSource } from './remote/address.js';
import { type PlacedPin, pinsOf } from './requirements.js';
import { isLocal, type ModuleTree } from './tree.js';

/** Which of the user's own pins a cell runs without. */
export interface Lifting {
  /** `all` takes malformed pins too, as when a proposed pin stands in for them. */
  readonly core: 'none' | 'valid' | 'all';
  /** The version on offer, by the name of each provider whose pins are lifted. */
  readonly providers: Readonly<Record<string, string>>;
}

// Deleting the line would change results: an empty provider block means something else than one with a version.
const ANY_VERSION = '>= 0.0.0';

/** The files that differ in the workspace, by place: pins are lifted, and remote sources and states lead to local ones. */
export function rewriteFiles(tree: ModuleTree, release: Release, lifting: Lifting): Map<string, Uint8Array> {
  const rewritten = new Map<string, Uint8Array>();
  for (const folder of tree.folders) {
    const edits = new Map<ModuleFile, Edit[]>();
    const add = (file: ModuleFile, edit: Edit): void => void remember(edits, file, () => []).push(edit);
    for (const pin of isLocal(folder) ? pinsOf(folder) : []) {
      const lifted = liftedConstraint(pin, release, lifting);
      if (lifted !== undefined) add(pin.source, replaceWithString(pin.source, pin.site.value, lifted));
    }
    if (!capabilitiesOf(release).legacy) for (const { file, edit } of wrapStateConfigs(folder)) add(file, edit);
    const place = placeOf(folder.mount, folder.dir);
    for (const { target, blocks } of folder.calls) {
      if (target.kind !== 'remote') continue;
      const way = relative(place, placeOf(target.folder.mount, target.folder.dir));
      for (const { file, block } of blocks) {
        const [source, version] = [attributeOf(block, 'source'), attributeOf(block, 'version')];
        if (source) add(file, replaceWithString(file, source.value, way.startsWith('../') ? way : `./${way}`));
        // A version on any other kind of source stays, for the releases that refuse it to do so.
        if (version && parseRegistryAddress(splitSource(target.source))) add(file, removeAttribute(file, version));
      }
    }
    for (const [file, changes] of edits)
      rewritten.set(join(place, file.name), encodeHcl(file, applyEdits(file.text, changes)));
  }
  return rewritten;
}

/** What a local pin is replaced with, or undefined when it stays. A malformed one stays for Terraform to refuse. */
export function liftedConstraint(pin: PlacedPin, release: Release, { core, providers }: Lifting): string | undefined {
  if (pin.kind === 'core') {
    return core === 'all' || (core === 'valid' && checkCoreConstraint(pin.constraint, release) !== 'malformed')
      ? ANY_VERSION
      : undefined;
  }
  const version = Object.hasOwn(providers, pin.name) ? providers[pin.name] : undefined;
  if (version === undefined || isProviderConstraintMalformed(pin.constraint, providerDialect(release)))
    return undefined;
  return isPrerelease(version) ? version : ANY_VERSION;
}
