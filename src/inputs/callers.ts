import { dirname, join, relative, resolve } from 'node:path';
import { globTerraformFolders } from '../config/folders.js';
import { isConfigFile } from '../hcl/file-names.js';
import { blocksOf, stringOf } from '../hcl/query.js';
import { scanHcl } from '../hcl/scan.js';
import type { Attribute, Expression, HclFile } from '../hcl/syntax.js';
import { readText, repositoryOf } from '../module/files/project.js';
import { testsOf } from '../module/files/test-files.js';
import { definitionsOf } from '../module/variables.js';
import { namesIn } from '../support/disk.js';
import type { Json } from '../support/json.js';
import { isInside } from '../support/paths.js';

/** Values that the repository gives a module. A part that only a run would know is undefined. */
export interface Caller {
  readonly file: string;
  readonly values: Readonly<Record<string, Partly>>;
}

export type Partly = Json | undefined | readonly Partly[] | { readonly [key: string]: Partly };

/** Other variable files may hold what is really deployed, and its secrets. */
const SAMPLE =
  /(example|sample|template|fixtures?|dist).*\.tfvars(\.json)?$|\.tfvars(\.json)?[.-](example|sample|template|tmpl|dist)$/;
const MOST_FOLDERS = 200;

/** Of the sample variable files, tests and examples of a folder, the first that sets most of these variables. */
export async function findCaller(dir: string, required: readonly string[]): Promise<Caller | undefined> {
  const read = (path: string): HclFile => scanHcl(path.includes('.json') ? `${path}.json` : path, readText(path));
  const toCaller = (file: string, attributes: readonly Attribute[], files: readonly HclFile[] = []): Caller => ({
    file,
    values: Object.fromEntries(attributes.map(({ name, value }) => [name, readPartly(value, files, 0)])),
  });
  const samples = namesIn(dir).flatMap((name) =>
    SAMPLE.test(name) ? toCaller(join(dir, name), read(join(dir, name)).attributes) : [],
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
  const examples = (await exampleFolders(dir)).flatMap((folder) => {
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
  const scoreOf = ({ values }: Caller): number =>
    required.filter((name) => values[name] !== undefined && values[name] !== null).length;
  return [...samples, ...tests, ...examples].filter(scoreOf).sort((a, b) => scoreOf(b) - scoreOf(a))[0];
}

async function exampleFolders(dir: string): Promise<string[]> {
  const top = repositoryOf(dir) ?? dir;
  const places: string[] = [];
  for (let place = dir; isInside(top, place) && !places.includes(place); place = dirname(place)) places.push(place);
  const found = await Promise.all(
    places.map((place) => globTerraformFolders('{example,examples,test,tests}/**', place)),
  );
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
