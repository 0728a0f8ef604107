import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { hasTerraformFiles } from '../config/folders.js';
import { isConfigFile } from '../hcl/file-names.js';
import { LOCK_FILE } from '../module/lock-file.js';
import { labelOf } from '../module/mounts.js';
import type { MockedValue, Unit, UnitFile } from '../module/tree.js';
import { mapValues } from '../support/collections.js';
import { Trouble } from '../support/errors.js';
import { type JsonObject, mapText } from '../support/json.js';
import { isInside } from '../support/paths.js';
import { readPlanArguments } from './arguments.js';
import { listHooks } from './hooks.js';
import type { Mirror } from './mirror.js';
import type { Rendered } from './rendered.js';
import type { FoundSource } from './source.js';
import { addGenerated, createCopyTest, readFolder } from './unit-files.js';

/** Where a unit lies. */
export interface UnitPlace {
  readonly baseDir: string;
  readonly mirror: Mirror;
  /** As Terragrunt sees it. */
  readonly dir: string;
  /** The folder that has its files, which is another for a stack's unit. */
  readonly origin: FoundSource;
}

/** Turns a render into what Terraform gets. Throws `Trouble`. */
export function describeUnit(
  rendered: Rendered,
  place: UnitPlace,
  module: FoundSource,
  findMocked: (block: string, contents: string) => MockedValue[],
): Omit<Unit, 'mocked' | 'ownInputs' | 'secretInputs'> {
  const { baseDir, mirror, dir, origin } = place;
  const label = relative(baseDir, dir) || '.';
  const ofOrigin = (name: string): string => labelOf(origin.mount, join(origin.dir, name), baseDir);
  const top = isInside(mirror.project, origin.dir) ? mirror.project : origin.top;
  const own = module.dir === origin.dir ? [] : readFolder(origin.dir, top, createCopyTest(origin.dir, rendered));
  const copied = new Map<string, UnitFile>([...own].map(([name, file]) => [name, { ...file, label: ofOrigin(name) }]));
  const relocate = (text: string): string => relocatePaths(text, place, module.dir);
  const generate = mapValues(rendered.generate ?? {}, (block) => ({
    ...block,
    contents: relocate(block.contents ?? ''),
  }));
  const files = addGenerated(copied, { ...rendered, generate }, { label, moduleDir: module.dir }, findMocked);
  if (!hasTerraformFiles(module.dir) && ![...files.keys()].some(isConfigFile))
    throw new Trouble('module-unavailable', `${labelOf(module.mount, module.dir, baseDir)} has no Terraform files`);

  const { varFiles, flagVars, envVars } = readPlanArguments(rendered);
  const findVarFile = ({ path, isOptional }: (typeof varFiles)[number]): string[] => {
    const named = resolve(dir, mirror.restore(path));
    const candidates = [
      isInside(dir, named) ? join(origin.dir, relative(dir, named)) : named,
      resolve(module.dir, path),
    ];
    const found = candidates.find(existsSync);
    if (found === undefined && !isOptional)
      throw new Trouble(
        'needs-input',
        `extra_arguments needs the variable file ${relative(baseDir, named)}, which is missing`,
      );
    return found === undefined ? [] : [found];
  };
  const hooks = listHooks(rendered);
  return {
    label,
    module,
    hooks,
    hookDir: hooks.some(({ name, precedesPlan }) => precedesPlan || name.startsWith('before_hook')) ? dir : undefined,
    files,
    mappedSources: [module, origin].flatMap(({ mappedFrom }) => mappedFrom ?? []),
    packages: [module, origin].flatMap(({ mount }) => (mount.source === null ? [] : mount.dir)),
    lockFolder: existsSync(join(origin.dir, LOCK_FILE)) ? { dir: origin.dir, label: ofOrigin('.') } : undefined,
    inputs: mapText({ ...rendered.inputs, ...envVars }, relocate) as JsonObject,
    varFiles: varFiles.flatMap(findVarFile),
    flagVars: mapValues(flagVars, relocate),
  };
}

/**
 * Makes the project's absolute paths relative to the module, where Terraform runs. They then lead into the working copy,
 * and are the same in every checkout and at every ref.
 */
function relocatePaths(text: string, { mirror, dir }: UnitPlace, moduleDir: string): string {
  const pattern = new RegExp(`${mirror.prefix.replace(/[^\w/]/g, '\\$&')}/[^\\s"']*`, 'g');
  return text.replace(pattern, (written) => {
    const path = resolve(mirror.restore(written));
    const way = relative(isInside(dir, path) ? dir : moduleDir, path);
    return (way.startsWith('..') ? way : way ? `./${way}` : '.') + (written.endsWith('/') ? '/' : '');
  });
}
