import { lstatSync, realpathSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import picomatch from 'picomatch';
import { stringify } from 'yaml';
import { messageOf, UsageError } from '../support/errors.js';
import { statIfPresent } from '../support/files.js';
import type { JsonObject } from '../support/json.js';
import { discover, type Layout, TESTS } from './discover.js';
import { CONFIG_NAMES } from './find-config.js';
import { explainTerragrunt } from './folders.js';

/** Gives the inputs to write for some of these folders, which lie in `top`. */
export type FindInputs = (top: string, folders: readonly string[]) => Promise<ReadonlyMap<string, JsonObject>>;

const MOST_LISTED = 12;

/** Writes a first matrix.yml. `scenarios` are the folders that it lists, relative to `dir`. */
export async function writeFirstMatrix(
  dir: string,
  findInputs?: FindInputs,
): Promise<{ file: string; scenarios: string[] }> {
  const root = resolve(dir);
  if (!statIfPresent(root, dir)?.isDirectory()) throw new UsageError(`${dir} is not a folder.`);
  const existing = CONFIG_NAMES.map((name) => join(root, name)).find((path) =>
    lstatSync(path, { throwIfNoEntry: false }),
  );
  if (existing) throw new UsageError(`${existing} already exists. Edit it, or delete it and run init again.`);
  const layout = await discover(realpathSync(root));
  if (layout.wanted.length === 0)
    throw new UsageError(`There are no Terraform files in ${root} or its folders.${explainTerragrunt(root)}`);
  const bare = layout.wanted.filter((path) => !layout.varFiles.get(path)?.length);
  const inputs =
    (layout.wanted.length <= MOST_LISTED && (await findInputs?.(root, bare))) || new Map<string, JsonObject>();
  const groups = coverWithGlobs(layout);
  const entries = groups.map(({ path, folders }) => {
    const globs = [...new Set(folders.flatMap((folder) => layout.varFiles.get(folder) ?? []))];
    const more =
      globs.length > 0 ? { eachVarFile: globs.length > 1 ? `{${globs.join()}}` : globs[0] } : inputs.get(path);
    const text = stringify([more ? { path, ...more } : path], { lineWidth: 0 });
    return inputs.has(path)
      ? `# These inputs were generated, and the plan passes with them. Review them: a failure with them now counts.\n${text}`
      : text;
  });
  const file = join(root, CONFIG_NAMES[0]);
  try {
    writeFileSync(file, render(entries.join('').replace(/^(?=.)/gm, '  ')), { flag: 'wx' });
  } catch (error) {
    throw new UsageError(`Cannot write ${file}: ${messageOf(error)}`);
  }
  return { file, scenarios: groups.flatMap(({ folders }) => folders) };
}

/** Globs that share no folder. Where exact ones are too many, they may take in modules that need no scenario, but never a test. */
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
    .map((glob) => ({ ...glob, hits: glob.folders.filter((folder) => wanted.includes(folder)).length }))
    .filter(
      ({ hits, folders }) => hits > 1 && !folders.some((folder) => TESTS.test(folder) && !wanted.includes(folder)),
    )
    .sort(
      (a, b) =>
        b.hits - a.hits ||
        a.folders.length - b.folders.length ||
        Number(a.path.endsWith('**')) - Number(b.path.endsWith('**')) ||
        b.path.replaceAll('*', '').length - a.path.replaceAll('*', '').length,
    );
  const covers = [1, Number.POSITIVE_INFINITY].map((slack) => {
    const taken = new Set<string>();
    const chosen = [] as typeof candidates;
    for (const glob of candidates) {
      if (glob.folders.length > glob.hits * slack || glob.folders.some((folder) => taken.has(folder))) continue;
      chosen.push(glob);
      for (const folder of glob.folders) taken.add(folder);
    }
    return [...chosen, ...singles(wanted.filter((path) => !taken.has(path)))].sort((a, b) =>
      a.path < b.path ? -1 : 1,
    );
  });
  return covers.find(({ length }) => length <= MOST_LISTED) ?? (covers[1] as ReturnType<typeof singles>);
}

function render(entries: string): string {
  return `# What \`tfmatrix run\` runs. Every key is described in tfmatrix's docs/matrix-yml.md.
version: 1

# Also apply, plan again and destroy. No cloud is reached, and no provisioner runs.
apply: true

# With no list, the releases on both sides of required_version's limits are run, and the latest.
# terraform: [0.13, 1.5.7, ">= 1.9", latest]
# tofu: [latest]

# An entry may be a map with a path, and vars, mocks or workspaces.
scenarios:
${entries}`;
}
