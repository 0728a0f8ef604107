import { realpathSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { isAutoVarFile, isConfigFile } from '../hcl/file-names.js';
import { blocksOf, stringOf } from '../hcl/query.js';
import { readHclFile } from '../hcl/read.js';
import { namesIn } from '../support/disk.js';
import { statOf } from '../support/files.js';
import { EXAMPLE_FOLDERS, FIXTURE_FOLDERS, liesIn, TEST_FOLDERS } from '../support/folder-names.js';
import { isInside } from '../support/paths.js';
import { findDeployed, globFolders, hasTerraformFiles } from './folders.js';
import { findOwnAddresses } from './own-module.js';
import { isTerragruntFolder } from './units.js';

/** The folders of a repository, each by its path from the top. */
export interface Layout {
  readonly all: readonly string[];
  /** Those that are worth a scenario. */
  readonly wanted: readonly string[];
  /** By folder: the globs that find a root's variable files, one for each environment. */
  readonly varFiles: ReadonlyMap<string, readonly string[]>;
  /** The registry addresses by which its examples call its own module. */
  readonly ownAddresses: readonly string[];
}

/** A test's fixtures may be broken on purpose. */
const TESTS = [...TEST_FOLDERS, ...FIXTURE_FOLDERS, 'testdata'];
/** Such a file shows what to write, and often holds placeholders. */
export const SAMPLE_VAR_FILE =
  /(example|sample|template|fixtures?|dist).*\.tfvars(\.json)?$|\.tfvars(\.json)?[.-](example|sample|template|tmpl|dist)$/;
/** Such a file is for `init -backend-config`, and sets no variable. */
const BACKEND_CONFIG = /(^|\/)backend(s|[-_]configs?)?\/|(^|[/.])backend[^/]*$/;

/**
 * Finds the roots, the published modules and the examples. A root has a backend or configures a provider, or is Terragrunt's.
 * A module needs no scenario where a root or another module calls it. `repository` is the name that its own module is published under.
 */
export async function discover(top: string, repository: string): Promise<Layout> {
  // A link to another part of the project would list that part twice.
  const isAlias = (path: string): boolean => realpathSync(path) !== path && isInside(top, realpathSync(path));
  const found = await globFolders('**', top);
  const units = found.filter(isTerragruntFolder);
  const isDeployed = await findDeployed(top, units);
  const all = found.filter((path) => !isAlias(path)).map((path) => relative(top, path) || '.');
  const blocksIn = new Map(
    all.map((path) => [
      path,
      namesIn(join(top, path)).flatMap((name) =>
        isConfigFile(name) && statOf(join(top, path, name))?.isFile() ? readHclFile(join(top, path, name)).blocks : [],
      ),
    ]),
  );
  const isRoot = (path: string): boolean =>
    units.includes(join(top, path)) ||
    (blocksIn.get(path) ?? []).some(
      (block) =>
        block.type === 'provider' ||
        (block.type === 'terraform' && ['backend', 'cloud'].some((type) => blocksOf(block, type).length > 0)),
    );
  const own = all.filter((path) => !liesIn(TESTS, path));
  const callers = own.map((path) => ({
    path,
    isExample: liesIn(EXAMPLE_FOLDERS, path),
    sources: (blocksIn.get(path) ?? []).flatMap(
      (block) => (block.type === 'module' && stringOf(block, 'source')) || [],
    ),
  }));
  const called = new Set(
    callers.flatMap(({ path, isExample, sources }) =>
      sources
        .filter((source) => source.startsWith('.'))
        .map((source) => relative(top, resolve(top, path, source)))
        // A module that only examples call is published for others to call.
        .filter((callee) => !isExample || liesIn(EXAMPLE_FOLDERS, callee)),
    ),
  );
  // A folder inside another is one of its parts. The top, or an `examples` folder with files of its own, hides nothing.
  const isPart = (path: string): boolean =>
    own.some(
      (parent) =>
        parent !== path &&
        !/(^|\/)(examples|modules|\.)$/.test(parent) &&
        isInside(parent, path) &&
        liesIn(EXAMPLE_FOLDERS, parent) === liesIn(EXAMPLE_FOLDERS, path),
    );
  const chosen = own
    .filter((path) => path === '.' || (!called.has(path) && (isRoot(path) || !isPart(path))))
    .filter((path) => !isDeployed(join(top, path)));
  const wanted = chosen.length > 0 ? chosen : all;
  return {
    all,
    wanted,
    varFiles: new Map(
      wanted.map((path) => [path, units.includes(join(top, path)) ? [] : findVarFiles(join(top, path))]),
    ),
    ownAddresses: findOwnAddresses(repository, callers),
  };
}

/** The `eachVarFile` of an entry for these folders, if they have variable files. */
export function eachVarFileOf({ varFiles }: Layout, folders: readonly string[]): { eachVarFile: string } | undefined {
  const [first, ...others] = new Set(folders.flatMap((folder) => varFiles.get(folder) ?? []));
  return first === undefined
    ? undefined
    : { eachVarFile: others.length > 0 ? `{${[first, ...others].join()}}` : first };
}

/** The `modules` key that runs examples against the working tree. */
export function ownModulesOf({ ownAddresses }: Layout): Record<string, string> {
  return Object.fromEntries(ownAddresses.map((address) => [address, '.']));
}

function findVarFiles(dir: string): string[] {
  const places = [
    '.',
    ...namesIn(dir).filter(
      (name) =>
        /^\w[\w-]*$/.test(name) &&
        !liesIn(TESTS, name) &&
        !liesIn(EXAMPLE_FOLDERS, name) &&
        statOf(join(dir, name))?.isDirectory() &&
        !hasTerraformFiles(join(dir, name)),
    ),
  ];
  return places.flatMap((place) => {
    const names = namesIn(join(dir, place)).filter(
      (name) => name.endsWith('.tfvars') && isEnvironmentFile(join(place, name)),
    );
    return names.length > 0 ? join(place, '*.tfvars') : [];
  });
}

/** Whether a variable file, by its path from its root, may stand for an environment. */
export function isEnvironmentFile(path: string): boolean {
  return !isAutoVarFile(path) && !SAMPLE_VAR_FILE.test(path) && !BACKEND_CONFIG.test(path);
}
