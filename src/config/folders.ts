import { readdirSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isConfigFile } from '../hcl/file-names.js';
import { attributeOf, blocksOf } from '../hcl/query.js';
import { readHclFile } from '../hcl/read.js';
import { cacheRoot } from '../support/cache-layout.js';
import { messageOf, systemCodeOf, UsageError } from '../support/errors.js';
import { statIfPresent, statOf } from '../support/files.js';

export interface Folder {
  /** Absolute, with symlinks as written: a scenario is named after this. */
  readonly path: string;
  readonly dir: string;
  readonly isGlobbed: boolean;
}

export function hasTerraformFiles(dir: string): boolean {
  try {
    return readdirSync(dir, { withFileTypes: true }).some((file) => !file.isDirectory() && isConfigFile(file.name));
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(systemCodeOf(error) ?? '')) return false;
    throw new UsageError(`cannot read a folder: ${messageOf(error)}`);
  }
}

/** For a folder with no Terraform files: what to run in its place, if it is Terragrunt's. */
export function explainTerragrunt(dir: string): string {
  const name = ['terragrunt.hcl', 'terragrunt.stack.hcl', 'root.hcl'].find((some) => statOf(join(dir, some))?.isFile());
  if (name === undefined) return '';
  const [source] = blocksOf(readHclFile(join(dir, name)), 'terraform').flatMap(
    (block) => attributeOf(block, 'source')?.value.text ?? [],
  );
  const shown = source?.replace(/(?<=:\/\/)[^/@]*@|\?[^"]*/g, '');
  return ` It is a Terragrunt folder. Run tfmatrix on the module that ${shown ? `its source names (${shown})` : "a unit's source names"}, with the unit's inputs as "vars" in matrix.yml.`;
}

/** The Terraform folders that a glob matches, as sorted absolute paths. */
export async function globTerraformFolders(pattern: string, cwd: string): Promise<string[]> {
  const { glob } = await import('tinyglobby');
  // Looking for the files finds a folder that is a symlink too.
  const files = await glob(`${pattern.replace(/\/+$/, '')}/*.{tf,tofu,tf.json,tofu.json}`, {
    cwd,
    expandDirectories: false,
    // A cache inside the project holds other people's modules.
    ignore: ['**/node_modules/**', `${cacheRoot('**')}/**`],
  });
  return [...new Set(files.map((file) => resolve(cwd, file, '..')))].sort();
}

/** A folder that exists is taken as written, even when its name has brackets or stars. */
export async function findFolders(written: string, cwd: string, where: string): Promise<Folder[]> {
  const path = resolve(cwd, written);
  const refuse = (cause: string): UsageError => new UsageError(`${where}: ${JSON.stringify(written)} ${cause}`);
  const stats = statIfPresent(path, where);
  if (stats) {
    if (!stats.isDirectory()) throw refuse('is a file, not a folder.');
    if (!hasTerraformFiles(path))
      throw refuse(`has no Terraform files (.tf, .tf.json, .tofu or .tofu.json).${explainTerragrunt(path)}`);
    return [{ path, dir: realpathSync(path), isGlobbed: false }];
  }
  if (!/[*?[{(]/.test(written)) throw refuse(`does not exist (looked for ${path}).`);
  const matches = await globTerraformFolders(written, cwd);
  if (matches.length === 0) throw refuse('matches no folder with Terraform files.');
  return matches.map((match) => ({ path: match, dir: realpathSync(match), isGlobbed: true }));
}

/** The file at the first of `bases` that has it. */
export function findVarFile(written: string, bases: readonly string[], where: string): string {
  const paths = [...new Set(bases.map((base) => resolve(base, written)))];
  const found = paths.find((path) => statIfPresent(path, where)?.isDirectory() === false);
  if (found) return found;
  throw new UsageError(`${where}: no variable file ${JSON.stringify(written)} (looked for ${paths.join(' and ')}).`);
}
