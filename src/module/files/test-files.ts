import { lstatSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { isAutoVarFile, isConfigFile, isMockDataFile, isTestFile } from '../../hcl/file-names.js';
import { attributeOf, blocksOf, leavesOf, stringOf } from '../../hcl/query.js';
import { scanHcl } from '../../hcl/scan.js';
import type { Block, HclFile } from '../../hcl/syntax.js';
import { namesIn } from '../../support/disk.js';
import { type ModuleFile, readModuleFiles } from '../folder.js';
import { requiredProviders, sourceOf } from '../requirements.js';
import { isLocal, type ModuleTree } from '../tree.js';

/** Where `init` looks for the test files of a root module. */
export function testFoldersOf(root: string): string[] {
  return [root, join(root, 'tests')];
}

/**
 * What Terraform reads of a root module's tests: their files and values, and the folders and files of their mock
 * data.
 */
export function findTestFiles(root: string, textOf: (path: string) => string): { files: string[]; folders: string[] } {
  const tests = testsOf(root);
  const sources = tests.flatMap((path) => {
    const file = scanHcl(path, textOf(path));
    // In JSON, take every string of a mock as a possible `source`. The others lead to no mock data.
    return [
      attributeOf(file, 'mock_provider'),
      ...blocksOf(file, 'mock_provider').map((mock) => attributeOf(mock, 'source')),
    ]
      .flatMap((attribute) => (attribute ? leavesOf(attribute.value) : []))
      .flatMap((leaf) => (leaf.kind === 'literal' ? resolve(root, String(leaf.value)) : []));
  });
  const mocks = [...sources, ...sources.flatMap(pathsIn)].filter(isMockDataFile);
  const values = testFoldersOf(root)
    .flatMap(pathsIn)
    .filter((path) => tests.length > 0 && isAutoVarFile(basename(path)));
  return { files: [...tests, ...mocks, ...values], folders: sources };
}

/** The test files of all the user's own modules, as reports name them. */
export function listTestFiles({ folders }: ModuleTree): string[] {
  return folders
    .filter(isLocal)
    .flatMap(({ dir, label }) => testsOf(dir).map((path) => join(label, relative(dir, path))));
}

export function testsOf(root: string): string[] {
  return testFoldersOf(root)
    .flatMap(pathsIn)
    .filter((path) => isTestFile(basename(path)));
}

/**
 * The suites that the experimental `terraform test` of Terraform 0.15 to 1.5 would run, relative to `dir`. It takes
 * every folder directly under `tests` that holds a `.tf` or `.tf.json` file, and follows no symlink. A module that a
 * `.tftest.hcl` file calls is a helper and is left out, unless it uses the provider that only that command has.
 */
export function experimentalTestsOf(dir: string): string[] {
  const suites = pathsIn(join(dir, 'tests')).filter(
    (path) => lstatSync(path).isDirectory() && namesIn(path).some((name) => /\.tf(\.json)?$/.test(name)),
  );
  if (suites.length === 0) return [];
  const helpers = findTestHelpers(dir);
  return suites
    .filter((suite) => !helpers.has(suite) || usesTestProvider(suite))
    .map((suite) => relative(dir, suite))
    .sort();
}

/** The folders that the `run` blocks of a root's test files call, directly or through one another. */
function findTestHelpers(root: string): Set<string> {
  const testFiles = scanFolder(
    root,
    testsOf(root).map((path) => relative(root, path)),
  );
  const runs = testFiles.flatMap((file) => blocksOf(file, 'run'));
  const calledBy = (from: string, holder: Block | HclFile): string[] =>
    blocksOf(holder, 'module')
      .flatMap((call) => stringOf(call, 'source') ?? [])
      .map((source) => resolve(from, source));
  const helpers = new Set(runs.flatMap((run) => calledBy(root, run)));
  for (const helper of helpers)
    for (const file of scanFolder(helper)) for (const callee of calledBy(helper, file)) helpers.add(callee);
  return helpers;
}

function usesTestProvider(dir: string): boolean {
  const files = scanFolder(dir);
  return files.flatMap(requiredProviders).some(({ name }) => {
    const { host, namespace, type } = sourceOf({ files }, name);
    return `${host}/${namespace}/${type}` === 'terraform.io/builtin/test';
  });
}

function scanFolder(dir: string, names = namesIn(dir).filter(isConfigFile)): ModuleFile[] {
  return readModuleFiles(dir, (path) => path, names);
}

function pathsIn(dir: string): string[] {
  return namesIn(dir).map((name) => join(dir, name));
}
