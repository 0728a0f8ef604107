import { dirname, join, resolve } from 'node:path';
import { isConfigFile } from '../hcl/file-names.js';
import { attributeOf, blocksOf } from '../hcl/query.js';
import { readHclFile } from '../hcl/read.js';
import type { HclFile } from '../hcl/syntax.js';
import { namesIn } from '../support/disk.js';
import { statOf } from '../support/files.js';
import { isInside } from '../support/paths.js';

export const UNIT_FILE = 'terragrunt.hcl';
export const STACK_FILE = 'terragrunt.stack.hcl';
export const VALUES_FILE = 'terragrunt.values.hcl';

export function isTerragruntFile(name: string): boolean {
  return /\.hcl$/.test(name) && !/\.(lock|pkr|tftest|tofutest|tfmock)\.hcl$/.test(name);
}

/** Whether Terragrunt deploys a folder, as a unit or a stack. A terragrunt.hcl that others only include is neither. */
export function isTerragruntFolder(dir: string): boolean {
  if (listStackMembers(dir).length > 0) return true;
  const file = readIfPresent(join(dir, UNIT_FILE));
  if (!file || (file.blocks.length + file.attributes.length === 0 && !file.error)) return false;
  return (
    file.error !== null ||
    blocksOf(file, 'include').length > 0 ||
    sourcesOf(file).length > 0 ||
    namesIn(dir).some(isConfigFile)
  );
}

/** The names of a stack's `unit` and `stack` blocks. Empty for any other folder. */
export function listStackMembers(dir: string): string[] {
  const file = readIfPresent(join(dir, STACK_FILE));
  return file ? membersOf(file) : [];
}

export function membersOf({ blocks }: HclFile): string[] {
  return [...new Set(blocks.flatMap(({ type, labels }) => (/^(unit|stack)$/.test(type) && labels[0]) || []))];
}

/** Whether it only serves others: units below it include its file, or it needs the `values` of a stack. */
export function isTemplate(dir: string, all: readonly string[]): boolean {
  const file = readIfPresent(join(dir, UNIT_FILE));
  const mayBeIncluded =
    file !== undefined && blocksOf(file, 'include').length === 0 && !namesIn(dir).some(isConfigFile);
  return (mayBeIncluded && all.some((other) => other !== dir && isInside(dir, other))) || needsStackValues(dir);
}

function needsStackValues(dir: string): boolean {
  const file = readIfPresent(join(dir, STACK_FILE)) ?? readIfPresent(join(dir, UNIT_FILE));
  return (
    /(?<![\w.])values\.\w/.test(file?.text.replace(/^\s*(#|\/\/).*/gm, '') ?? '') && !statOf(join(dir, VALUES_FILE))
  );
}

/** Tells whether one of these Terragrunt files names a folder as a source, as far as that shows without rendering. */
export function createSourceTest(paths: readonly string[]): (dir: string) => boolean {
  const written = paths.flatMap((path) => {
    const file = readIfPresent(path);
    return (file ? sourcesOf(file) : []).map((text) => ({ path, source: text.replace(/^"(git::)?|\?.*|"$/gs, '') }));
  });
  const folders = written.flatMap(({ path, source }) =>
    /^\.[^$]*$/.test(source) ? resolve(dirname(path), source) : [],
  );
  // "${get_repo_root()}/modules//site" names a folder that ends in /modules/site.
  const endings = written.flatMap(
    ({ source }) => /\}(?:\/+\.\.)*(\/[^}]*[^}/.])\/*$/.exec(source)?.[1]?.replace(/\/+/g, '/') ?? [],
  );
  return (dir) => folders.includes(dir) || endings.some((ending) => dir.endsWith(ending));
}

function sourcesOf({ blocks }: HclFile): string[] {
  return blocks
    .filter(({ type }) => /^(terraform|unit|stack)$/.test(type))
    .flatMap((block) => attributeOf(block, 'source')?.value.text ?? []);
}

function readIfPresent(path: string): HclFile | undefined {
  return statOf(path)?.isFile() ? readHclFile(path) : undefined;
}
