import { lstatSync, realpathSync, writeFileSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { messageOf, UsageError } from '../support/errors.js';
import { statIfPresent } from '../support/files.js';
import { isInside } from '../support/paths.js';
import { CONFIG_NAMES } from './find-config.js';
import { globTerraformFolders, hasTerraformFiles } from './folders.js';

/** Writes a first matrix.yml. `scenarios` are the folders that it lists, relative to `dir`. */
export async function initMatrix(dir: string): Promise<{ file: string; scenarios: string[] }> {
  const root = resolve(dir);
  if (!statIfPresent(root, dir)?.isDirectory()) throw new UsageError(`${dir} is not a folder.`);
  const existing = CONFIG_NAMES.map((name) => join(root, name)).find((path) =>
    lstatSync(path, { throwIfNoEntry: false }),
  );
  if (existing) throw new UsageError(`${existing} already exists, and is left as it is.`);
  const scenarios = await findScenarios(root);
  if (scenarios.length === 0) throw new UsageError(`There are no Terraform files in ${root} or its folders.`);
  const file = join(root, CONFIG_NAMES[0]);
  try {
    writeFileSync(file, render(scenarios), { flag: 'wx' });
  } catch (error) {
    throw new UsageError(`Cannot write ${file}: ${messageOf(error)}`);
  }
  return { file, scenarios };
}

async function findScenarios(root: string): Promise<string[]> {
  const real = realpathSync(root);
  // A link to another part of the project would list that part twice.
  const isAlias = (path: string): boolean => realpathSync(path) !== path && isInside(real, realpathSync(path));
  const folders = (await globTerraformFolders('**', real)).filter((path) => path !== real && !isAlias(path));
  const all = folders.map((path) => relative(real, path));
  const examples = outermost(all.filter((path) => path.split(sep).some((part) => /^examples?$/.test(part))));
  const modules = outermost(all.filter((path) => isInside('modules', path)));
  const found = [...(hasTerraformFiles(root) ? ['.'] : []), ...(examples.length > 0 ? examples : modules)];
  return found.length > 0 ? found : outermost(all);
}

/** A folder inside an example is one of its parts. An `examples` folder with files of its own hides nothing. */
function outermost(paths: readonly string[]): string[] {
  const parents = paths.filter((path) => !/(?:^|\/)(?:examples|modules)$/.test(path));
  return paths.filter((path) => !parents.some((parent) => parent !== path && isInside(parent, path)));
}

function render(scenarios: readonly string[]): string {
  // Quotes keep YAML from reading a name such as `true` or `a #1` as something else.
  const isPlain = (path: string): boolean => path === '.' || /^\w[\w.-]*\/[\w./-]+$/.test(path);
  return `# What \`tfmatrix run\` runs. Every key is described in tfmatrix's docs/matrix-yml.md.
version: 1

# Also apply, plan again and destroy. No cloud is reached, and no provisioner runs.
apply: true

# With no list, the releases at the edges of required_version are run, and the latest.
# terraform: [0.13, 1.5.7, ">= 1.9", latest]
# tofu: [latest]

scenarios:
${scenarios.map((path) => `  - ${isPlain(path) ? path : JSON.stringify(path)}`).join('\n')}
  # A scenario can carry inputs, and values for mocked data sources:
  # - path: examples/complete
  #   vars: { name: demo }
  #   mocks:
  #     data.aws_ami: { id: ami-0abc }
`;
}
