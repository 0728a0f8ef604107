import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { unescape as decodePercent } from 'node:querystring';
import { hasTerraformFiles } from '../../config/folders.js';
import { isConfigFile } from '../../hcl/file-names.js';
import { Trouble } from '../../support/errors.js';
import { isInside } from '../../support/paths.js';
import { sharedFolders } from '../../support/sandbox.js';
import type { Location } from './location.js';
import type { Download } from './store.js';
import { listTree } from './tree.js';

/**
 * A module source can name any folder, archive or repository on this machine. We copy it outside the sandbox, and a
 * cell can then read all of it. So this refuses one that is not a module, before it reaches the cache.
 */
export function onlyIfModule(location: Location, download: Download): Download {
  const path = localPathOf(location);
  if (path === undefined) return download;
  const refuse = (cause: string): Trouble =>
    new Trouble('sandbox', `the module source ${path} ${cause}, so it is not copied. Name the module's own folder`);
  return async (work) => {
    const real = existsSync(path) ? realpathSync(path) : undefined;
    if (real && sharedFolders(work.env).some((shared) => isInside(real, shared)))
      throw refuse('holds a home folder or a temporary folder');
    const isFolder = real && location.kind === 'path' && statSync(real).isDirectory();
    if (isFolder && work.trustsConfig === false && !hasTerraformFiles(real))
      throw refuse('has no Terraform files of its own');
    const result = await download(work);
    // A package that was already stored has passed this check.
    if ('hash' in result) return result;
    if (listTree(work.dir).some((entry) => isConfigFile(basename(entry.path)))) return result;
    throw refuse('has no Terraform files');
  };
}

function localPathOf(location: Location): string | undefined {
  const address = location.kind === 'git' ? location.url : location.kind === 'other' ? location.base : location.address;
  const [, url, plain] = /^(?:\w+::)?(?:file:\/\/[^/]*(\/.*)|(\/.*))$/is.exec(address) ?? [];
  return url === undefined ? plain : decodePercent(url);
}
