import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { SAMPLE_VAR_FILE } from '../../config/discover.js';
import type { Scenario } from '../../config/matrix.js';
import { isAutoVarFile, isConfigFile, isMockDataFile, isTestFile } from '../../hcl/file-names.js';
import { isInside } from '../../support/paths.js';
import type { Inputs } from '../inputs.js';
import { LOCK_FILE } from '../lock-file.js';
import type { ModuleTree } from '../tree.js';
import type { ProjectFiles } from './project.js';

/** The files that a scenario is known to read, whether or not they are there, and where their links lead. */
export function pathsOf(scenario: Scenario, project: ProjectFiles): string[] {
  const files = [...project.named].flatMap(([place, { kind }]) => (kind === 'folder' ? [] : place));
  const paths = [...files, ...project.written, ...scenario.varFiles, join(scenario.dir, LOCK_FILE)];
  return [...new Set(paths.flatMap((path) => (existsSync(path) ? [path, realpathSync(path)] : path)))];
}

/** Tells whether a file that was added, edited or removed can change what a scenario gives. In doubt, it can. */
export function createReach(
  scenario: Scenario,
  tree: ModuleTree,
  inputs: Inputs,
  project: ProjectFiles,
): (changed: string) => boolean {
  const targets = tree.folders.flatMap(({ calls }) => calls.map(({ target }) => target));
  // Where a link or a call leads nowhere, it cannot be told what it led to.
  const dangles = [...project.named.values()].some((entry) => entry.kind === 'link' && entry.to.endsWith('.missing'));
  if (project.extent === 'anywhere' || dangles || targets.some(({ kind }) => kind === 'missing')) return () => true;
  const dirs = [
    ...tree.folders.map(({ dir }) => dir),
    ...targets.flatMap((target) => (target.kind === 'local' ? target.path : [])),
  ];
  const whole = [
    ...pathsOf(scenario, project),
    ...tree.folders.flatMap(({ mount }) => (mount.source === null ? [] : mount.dir)),
  ];
  const takesValues = Object.keys(inputs.madeUp).length + inputs.leftEmpty.length > 0;
  return (changed) => {
    const [name, dir] = [basename(changed), dirname(changed)];
    const isBeneath = isInside(scenario.dir, changed);
    // Values are taken from the examples and tests of the scenario's folder, and of each above it.
    const callers = /^(.*?)\/(examples?|tests?)\//.exec(changed.slice(commonOf(scenario.dir, changed).length))?.[1];
    return (
      project.extent === 'project' ||
      whole.some((path) => isInside(path, changed) || isInside(changed, path)) ||
      dirs.some(
        (some) =>
          isInside(changed, some) ||
          (some === dir && isConfigFile(name)) ||
          (isMockDataFile(name) && isInside(some, changed)),
      ) ||
      (isBeneath &&
        /^(tests)?$/.test(relative(scenario.dir, dir)) &&
        (isTestFile(name) || isAutoVarFile(name) || SAMPLE_VAR_FILE.test(name))) ||
      // It may have been one of `eachVarFile`.
      (/\.tfvars(\.json)?$/.test(name) && isBeneath && !existsSync(changed)) ||
      (takesValues && callers === '' && isConfigFile(name))
    );
  };
}

function commonOf(dir: string, path: string): string {
  return isInside(dir, path) ? dir : commonOf(dirname(dir), path);
}
