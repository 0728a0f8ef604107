import { basename, join, relative, resolve } from 'node:path';
import { isAutoVarFile, isMockDataFile, isTestFile } from '../../hcl/file-names.js';
import { attributeOf, blocksOf, leavesOf } from '../../hcl/query.js';
import { scanHcl } from '../../hcl/scan.js';
import { namesIn } from '../../support/disk.js';
import { isLocal, type ModuleTree } from '../tree.js';

/** Where `init` looks for the test files of a root module. */
export function testFoldersOf(root: string): string[] {
  return [root, join(root, 'tests')];
}

/** What Terraform reads of a root module's tests: their files and values, and the folders and files of their mock data. */
export function findTestFiles(root: string, textOf: (path: string) => string): { files: string[]; folders: string[] } {
  const tests = testsOf(root);
  const sources = tests.flatMap((path) => {
    const file = scanHcl(path, textOf(path));
    // In JSON any string of a mock may be its `source`. One that is not names no mock data.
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

function pathsIn(dir: string): string[] {
  return namesIn(dir).map((name) => join(dir, name));
}
