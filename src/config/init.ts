import { lstatSync, realpathSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import picomatch from 'picomatch';
import { stringify } from 'yaml';
import { messageOf, UsageError } from '../support/errors.js';
import { statIfPresent } from '../support/files.js';
import type { JsonObject } from '../support/json.js';
import { eachVarFileOf, type Layout, ownModulesOf } from './discover.js';
import { CONFIG_NAMES } from './find-config.js';

/** Gives the inputs to write for some of these folders, which lie in `top`. */
export type FindInputs = (
  top: string,
  folders: readonly string[],
  modules: Readonly<Record<string, string>>,
) => Promise<ReadonlyMap<string, JsonObject>>;

const MOST_LISTED = 12;

/** Writes a first matrix.yml. `scenarios` are the folders that it lists, relative to `dir`. */
export async function writeFirstMatrix(
  dir: string,
  discover: (top: string) => Promise<Layout>,
  findInputs?: FindInputs,
): Promise<{ file: string; scenarios: string[] }> {
  const root = resolve(dir);
  if (!statIfPresent(root, dir)?.isDirectory()) throw new UsageError(`${dir} is not a folder.`);
  const existing = CONFIG_NAMES.map((name) => join(root, name)).find((path) =>
    lstatSync(path, { throwIfNoEntry: false }),
  );
  if (existing) throw new UsageError(`${existing} already exists. Edit it, or delete it and run init again.`);
  const layout = await discover(realpathSync(root));
  if (layout.wanted.length === 0) throw new UsageError(`There are no Terraform files in ${root} or its folders.`);
  const bare = layout.wanted.filter((path) => !layout.varFiles.get(path)?.length);
  const inputs =
    (layout.wanted.length <= MOST_LISTED && (await findInputs?.(root, bare, ownModulesOf(layout)))) ||
    new Map<string, JsonObject>();
  const groups = coverWithGlobs(layout);
  const entries = groups.map(({ path, folders }) => {
    const more = eachVarFileOf(layout, folders) ?? inputs.get(path);
    const text = stringify([more ? { path, ...more } : path], { lineWidth: 0 });
    return inputs.has(path)
      ? `# These inputs were generated, and the plan passes with them. Review them: a failure with them now counts.\n${text}`
      : text;
  });
  const file = join(root, CONFIG_NAMES[0]);
  try {
    writeFileSync(file, render(entries.join('').replace(/^(?=.)/gm, '  '), ownModulesOf(layout)), { flag: 'wx' });
  } catch (error) {
    throw new UsageError(`Cannot write ${file}: ${messageOf(error)}`);
  }
  return { file, scenarios: groups.flatMap(({ folders }) => folders) };
}

/** Globs that share no folder, and that match only those which are wanted. */
function coverWithGlobs({ all, wanted }: Layout): { path: string; folders: readonly string[] }[] {
  const singles = (paths: readonly string[]) => paths.map((path) => ({ path, folders: [path] }));
  if (wanted.length <= MOST_LISTED) return singles(wanted);
  const patterns = wanted.flatMap((path) =>
    path.split('/').flatMap((_, depth, parts) => {
      const head = parts.slice(0, depth);
      const rest = parts.slice(depth);
      return head.every((part) => /^[\w.-]+$/.test(part))
        ? [
            [...head, ...rest.map(() => '*')],
            [...head, '*', ...rest.slice(1)],
            [...head, '*', '**'],
          ].map((some) => some.join('/'))
        : [];
    }),
  );
  const candidates = [...new Set(patterns)]
    .map((path) => ({
      path,
      folders: all.filter((folder) => folder !== '.' && picomatch.isMatch(`${folder}/a.tf`, `${path}/*.tf`)),
    }))
    .filter(({ folders }) => folders.length > 1 && folders.every((folder) => wanted.includes(folder)))
    .sort(
      (a, b) =>
        b.folders.length - a.folders.length ||
        Number(a.path.endsWith('**')) - Number(b.path.endsWith('**')) ||
        b.path.replaceAll('*', '').length - a.path.replaceAll('*', '').length,
    );
  const taken = new Set<string>();
  const chosen = candidates.filter(({ folders }) => {
    if (folders.some((folder) => taken.has(folder))) return false;
    for (const folder of folders) taken.add(folder);
    return true;
  });
  return [...chosen, ...singles(wanted.filter((path) => !taken.has(path)))].sort((a, b) => (a.path < b.path ? -1 : 1));
}

function render(entries: string, modules: Readonly<Record<string, string>>): string {
  const comment = '# The examples call this repository by its registry address. They are run against these files.';
  const mapping = Object.keys(modules).length > 0 ? `${comment}\n${stringify({ modules })}\n` : '';
  return `# What \`tfmatrix run\` runs. Every key is described in tfmatrix's docs/matrix-yml.md.
version: 1

# Also apply, plan again and destroy. No cloud is reached, and no provisioner runs.
apply: true

# With no list, the releases on both sides of required_version's limits are run, and the latest.
# terraform: [0.13, 1.5.7, ">= 1.9", latest]
# tofu: [latest]

${mapping}# An entry may be a map with a path, and vars, mocks or workspaces.
scenarios:
${entries}`;
}
