import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { SAMPLE_VAR_FILE } from '../../config/discover.js';
import type { Scenario } from '../../config/matrix.js';
import { isAutoVarFile, isConfigFile, isMockDataFile, isTestFile } from '../../hcl/file-names.js';
import { CALLER_FOLDERS } from '../../support/folder-names.js';
import { isInside } from '../../support/paths.js';
import { type Inputs, varFilesOf } from '../inputs.js';
import { LOCK_FILE } from '../lock-file.js';
import { mountAt } from '../mounts.js';
import { isLocal, type ModuleTree } from '../tree.js';
import type { ProjectFiles } from './project.js';

/** What a scenario reads in one way of running it: as a cell, in its tests, or in an upgrade. */
export interface ScenarioFiles {
  readonly scenario: Scenario;
  readonly whole: { readonly tree: ModuleTree; readonly inputs: Inputs };
  readonly project: ProjectFiles;
}

/**
 * The user's files that a scenario is known to read, whether or not they exist, and the targets of those that are
 * symlinks. The files of a fetched module are left out.
 */
export function pathsOf({ scenario, whole: { tree }, project }: ScenarioFiles): string[] {
  const remotes = tree.folders.filter((folder) => !isLocal(folder)).map(({ mount }) => mount);
  const fetched = remotes.filter(({ dir }) => !Object.values(scenario.modules).includes(dir));
  const files = [...project.named].flatMap(([place, { kind }]) => {
    if (kind === 'folder') return [];
    const mount = mountAt(tree, place);
    return join(mount.dir, relative(mount.place, place));
  });
  const paths = [
    ...files,
    ...project.written,
    ...varFilesOf(scenario, tree),
    ...[scenario.dir, tree.root.unit?.lockFolder?.dir ?? tree.root.dir].map((dir) => join(dir, LOCK_FILE)),
  ].filter((path) => !fetched.some(({ dir }) => isInside(dir, path)));
  return [...new Set(paths.flatMap((path) => (existsSync(path) ? [path, realpathSync(path)] : path)))];
}

/** Tells whether a file that was added, edited or removed can change a scenario's result. When unsure, it says yes. */
export function createChangeTest(files: ScenarioFiles): (changed: string) => boolean {
  const { scenario, whole, project } = files;
  const { tree, inputs } = whole;
  const targets = tree.folders.flatMap(({ calls }) => calls.map(({ target }) => target));
  // We can't tell what a broken symlink or a call of a missing folder led to before the change.
  const hasBrokenLink = [...project.named.values()].some(
    (entry) => entry.kind === 'link' && entry.to.endsWith('.missing'),
  );
  if (project.extent !== 'named' || hasBrokenLink || targets.some(({ kind }) => kind === 'missing')) return () => true;

  const moduleDirs = [
    ...tree.folders.map(({ dir }) => dir),
    ...targets.flatMap((target) => (target.kind === 'local' ? target.path : [])),
  ];
  const readPaths = pathsOf(files);
  const missingPaths = project.written.filter((path) => !existsSync(path));
  const takesValues = Object.keys(inputs.generated).length + inputs.leftEmpty.length > 0;

  const isRead = (changed: string): boolean =>
    readPaths.some((path) => isInside(path, changed) || isInside(changed, path));
  const isModuleFile = (changed: string): boolean =>
    moduleDirs.some(
      (dir) =>
        isInside(changed, dir) ||
        (dir === dirname(changed) && isConfigFile(basename(changed))) ||
        (isMockDataFile(changed) && isInside(dir, changed)),
    );
  const isTestOrVarFile = (changed: string): boolean => {
    const name = basename(changed);
    return (
      [tree.root.dir, join(scenario.dir, 'tests')].includes(dirname(changed)) &&
      (isTestFile(name) || isAutoVarFile(name) || SAMPLE_VAR_FILE.test(name))
    );
  };
  // `eachVarFile` may have matched it.
  const isRemovedVarFile = (changed: string): boolean =>
    /\.tfvars(\.json)?$/.test(changed) && isInside(scenario.dir, changed) && !existsSync(changed);
  // Values are taken from the examples and tests of the scenario's folder, and of each folder above it.
  const givesValues = (changed: string): boolean =>
    takesValues &&
    isConfigFile(basename(changed)) &&
    CALLER_FOLDERS.some((name) => isInside(join(commonAncestorOf(scenario.dir, changed), name), changed));
  // Whether we may supply a missing file depends on whether git ignores it.
  const mayIgnoreMissingFile = (changed: string): boolean =>
    basename(changed) === '.gitignore' && missingPaths.some((path) => isInside(dirname(changed), path));

  const tests = [isRead, isModuleFile, isTestOrVarFile, isRemovedVarFile, givesValues, mayIgnoreMissingFile];
  return (changed) => tests.some((test) => test(changed));
}

function commonAncestorOf(dir: string, path: string): string {
  return isInside(dir, path) ? dir : commonAncestorOf(dirname(dir), path);
}
