import { dirname, join, relative, resolve } from 'node:path';
import { SAMPLE_VAR_FILE } from '../config/discover.js';
import { globTerraformFolders } from '../config/folders.js';
import { isConfigFile } from '../hcl/file-names.js';
import { blocksOf, stringOf } from '../hcl/query.js';
import { scanHcl } from '../hcl/scan.js';
import type { Attribute, Expression, HclFile } from '../hcl/syntax.js';
import { readText } from '../module/files/project.js';
import { testsOf } from '../module/files/test-files.js';
import type { ModuleFolder } from '../module/tree.js';
import { definitionsOf } from '../module/variables.js';
import { remember } from '../support/collections.js';
import { namesIn } from '../support/disk.js';
import { CALLER_FOLDERS } from '../support/folder-names.js';
import type { Json } from '../support/json.js';
import { isInside } from '../support/paths.js';
import { isPrivate, repositoryOf } from '../support/repository.js';
import { realPaths } from '../support/sandbox.js';

/** Values that the repository gives a module. A part that only a run would know is undefined. */
export interface Caller {
  readonly file: string;
  readonly values: Readonly<Record<string, Partly>>;
}

export type Partly = Json | undefined | readonly Partly[] | { readonly [key: string]: Partly };

const MOST_FOLDERS = 200;

const callers = new WeakMap<ModuleFolder, Promise<Caller[]>>();

export function listCallers(folder: ModuleFolder): Promise<Caller[]> {
  return remember(callers, folder, () => readCallers(folder.dir));
}

/** The first caller that sets most of these variables. With `isComputedEnough`, a value that only a run would know counts too. */
export async function findCaller(
  folder: ModuleFolder,
  names: readonly string[],
  { isComputedEnough = false } = {},
): Promise<Caller | undefined> {
  const scoreOf = ({ values }: Caller): number =>
    names
      .filter((name) => Object.hasOwn(values, name) && values[name] !== null)
      .reduce((sum, name) => sum + (values[name] !== undefined ? 1 : isComputedEnough ? 0.5 : 0), 0);
  return (await listCallers(folder)).filter(scoreOf).sort((a, b) => scoreOf(b) - scoreOf(a))[0];
}

/** A folder's sample variable files, tests and examples. Other variable files may hold what is deployed, and its secrets. */
async function readCallers(dir: string): Promise<Caller[]> {
  const top = repositoryOf(dir) ?? dir;
  // A symlink must not hand a cell the values in some other file on this machine.
  const isOwn = (path: string): boolean =>
    realPaths([path]).some((real) => isInside(top, real) && !isPrivate(top, real));
  const read = (path: string): HclFile =>
    scanHcl(path.includes('.json') ? `${path}.json` : path, isOwn(path) ? readText(path) : '');
  const toCaller = (file: string, attributes: readonly Attribute[], files: readonly HclFile[] = []): Caller => ({
    file,
    values: Object.fromEntries(attributes.map(({ name, value }) => [name, readPartly(value, files, 0)])),
  });
  const samples = namesIn(dir).flatMap((name) =>
    SAMPLE_VAR_FILE.test(name) ? toCaller(join(dir, name), read(join(dir, name)).attributes) : [],
  );
  const tests = testsOf(dir).map((path) => {
    const file = read(path);
    const run = blocksOf(file, 'run').find(
      (block) =>
        blocksOf(block, 'module').length === 0 && !block.attributes.some(({ name }) => name === 'expect_failures'),
    );
    return toCaller(
      path,
      [file, ...(run ? [run] : [])]
        .flatMap((body) => blocksOf(body, 'variables'))
        .flatMap(({ attributes }) => attributes),
    );
  });
  const examples = (await exampleFolders(dir, top)).flatMap((folder) => {
    const paths = namesIn(folder)
      .filter(isConfigFile)
      .map((name) => join(folder, name));
    const files = paths.map(read);
    return files.flatMap((file, index) =>
      blocksOf(file, 'module')
        .filter(
          (block) =>
            /^\./.test(stringOf(block, 'source') ?? '') && resolve(folder, stringOf(block, 'source') ?? '') === dir,
        )
        .map(({ attributes }) => toCaller(paths[index] ?? '', attributes, files)),
    );
  });
  return [...samples, ...tests, ...examples];
}

async function exampleFolders(dir: string, top: string): Promise<string[]> {
  const places: string[] = [];
  for (let place = dir; isInside(top, place) && !places.includes(place); place = dirname(place)) places.push(place);
  const found = await Promise.all(places.map((place) => globTerraformFolders(`{${CALLER_FOLDERS.join()}}/**`, place)));
  return found
    .flat()
    .filter((folder) => relative(dir, folder) !== '')
    .slice(0, MOST_FOLDERS);
}

function readPartly(expression: Expression, files: readonly HclFile[], depth: number): Partly {
  if (expression.kind === 'literal') return expression.value;
  if (expression.kind === 'tuple') return expression.items.map((item) => readPartly(item, files, depth));
  if (expression.kind === 'object')
    return Object.fromEntries(expression.items.map(({ name, value }) => [name, readPartly(value, files, depth)]));
  const [definition] = depth < 3 ? definitionsOf(expression.text, files) : [];
  return definition && readPartly(definition, files, depth + 1);
}
