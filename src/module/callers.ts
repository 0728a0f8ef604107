import { basename, dirname, join, relative, sep } from 'node:path';
import { isTestFile } from '../hcl/file-names.js';
import { namesIn } from '../support/disk.js';
import { EXAMPLE_FOLDERS, FIXTURE_FOLDERS, TEST_FOLDERS } from '../support/folder-names.js';
import { isInside } from '../support/paths.js';
import { backendsOf } from './backends.js';
import type { ModuleTree } from './tree.js';

/** No team names an environment so. */
const SAMPLES = [...EXAMPLE_FOLDERS, ...FIXTURE_FOLDERS];
/** Many teams do. */
const TESTS = [...TEST_FOLDERS, 'testing'];
/** Terratest, kitchen-terraform, pytest and bats. */
const TEST_CODE = /_test\.(go|py|rb)$|^test_.*\.py$|_spec\.rb$|\.bats$/;

/** The folders around a scenario whose names suggest examples or tests, the outermost first. */
export function foldersNamedAsCallers(repositoryDir: string, dir: string): string[] {
  const parts = relative(repositoryDir, dir).split(sep);
  return parts.flatMap((part, index) =>
    SAMPLES.includes(part) || TESTS.includes(part) ? join(repositoryDir, ...parts.slice(0, index + 1)) : [],
  );
}

/**
 * The folder of examples or tests that a scenario is shown to lie in. A name such as `test` is not enough, since it may
 * be an environment that is really deployed, and so is anything with a backend.
 */
export function findCallersFolder(repositoryDir: string, tree: ModuleTree): string | undefined {
  if (backendsOf(tree.root.files).length > 0) return undefined;
  return foldersNamedAsCallers(repositoryDir, tree.root.dir).find(
    (folder) =>
      SAMPLES.includes(basename(folder)) || callsItsParent(folder, tree) || holdsTestCode(folder, tree.root.dir),
  );
}

/** A module's tests lie in its folder, and call it. */
function callsItsParent(folder: string, { folders }: ModuleTree): boolean {
  return folders.some(({ dir }) => dir === dirname(folder));
}

/** Looks in each folder from the scenario's up to `folder`. */
function holdsTestCode(folder: string, scenarioDir: string): boolean {
  for (let dir = scenarioDir; isInside(folder, dir); dir = dirname(dir)) {
    // A root may have Terraform tests of its own, and still be deployed.
    if (namesIn(dir).some((name) => TEST_CODE.test(name) || (dir !== scenarioDir && isTestFile(name)))) return true;
  }
  return false;
}
