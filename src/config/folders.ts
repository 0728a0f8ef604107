import { readdirSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { isConfigFile } from '../hcl/file-names.js';
import { cacheRoot } from '../support/cache-layout.js';
import { namesIn } from '../support/disk.js';
import { messageOf, systemCodeOf, UsageError } from '../support/errors.js';
import { statIfPresent } from '../support/files.js';
import {
  createSourceTest,
  isTemplate,
  isTerragruntFile,
  isTerragruntFolder,
  listStackMembers,
  STACK_FILE,
  UNIT_FILE,
} from './units.js';

export interface Folder {
  /** Absolute, with symlinks as written: a scenario is named after this. */
  readonly path: string;
  readonly dir: string;
  readonly isGlobbed: boolean;
  /** For `FOLDER:NAME`, which names one unit of a Terragrunt stack. */
  readonly stackMember?: string;
}

export function hasTerraformFiles(dir: string): boolean {
  try {
    return readdirSync(dir, { withFileTypes: true }).some((file) => !file.isDirectory() && isConfigFile(file.name));
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(systemCodeOf(error) ?? '')) return false;
    throw new UsageError(`cannot read a folder: ${messageOf(error)}`);
  }
}

/** Whether it has Terraform files, or is a Terragrunt unit or stack. */
export function canBeRun(dir: string): boolean {
  return hasTerraformFiles(dir) || isTerragruntFolder(dir);
}

/** The Terraform folders that a glob matches, as sorted absolute paths. */
export function globTerraformFolders(pattern: string, cwd: string): Promise<string[]> {
  return globFoldersWith('*.{tf,tofu,tf.json,tofu.json}', pattern, cwd);
}

/** The same for Terragrunt's units and stacks. */
export async function globTerragruntFolders(pattern: string, cwd: string): Promise<string[]> {
  return (await globFoldersWith(`{${UNIT_FILE},${STACK_FILE}}`, pattern, cwd)).filter(isTerragruntFolder);
}

/** Both kinds. */
export async function globFolders(pattern: string, cwd: string): Promise<string[]> {
  const found = await Promise.all([globTerraformFolders(pattern, cwd), globTerragruntFolders(pattern, cwd)]);
  return [...new Set(found.flat())].sort();
}

/** Tells which folders no scenario is needed for, because these units and stacks, or files that they share, deploy them. */
export async function findDeployed(top: string, units: readonly string[]): Promise<(dir: string) => boolean> {
  const dirs = units.length > 0 ? await globFoldersWith('*.hcl', '**', top) : [];
  const names = (dir: string): string[] => namesIn(dir).filter(isTerragruntFile);
  const isSource = createSourceTest(dirs.flatMap((dir) => names(dir).map((name) => resolve(dir, name))));
  return (dir) => isSource(dir) || (units.includes(dir) && isTemplate(dir, units));
}

async function globFoldersWith(names: string, pattern: string, cwd: string): Promise<string[]> {
  const { glob } = await import('tinyglobby');
  // Looking for the files finds a folder that is a symlink too.
  const files = await glob(`${pattern.replace(/\/+$/, '')}/${names}`, {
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
    if (!canBeRun(path)) throw refuse(`has no Terraform files (.tf, .tf.json, .tofu or .tofu.json).`);
    return [{ path, dir: realpathSync(path), isGlobbed: false }];
  }
  const { folder, stackMember } = splitStackMember(written, cwd);
  if (stackMember !== undefined)
    return (await findFolders(folder, cwd, where)).map((some) => ({ ...some, stackMember }));
  if (!/[*?[{(]/.test(written)) throw refuse(`does not exist (looked for ${path}).`);
  const matches = await globFolders(written, cwd);
  if (matches.length === 0) throw refuse('matches no folder with Terraform files.');
  return matches.map((match) => ({ path: match, dir: realpathSync(match), isGlobbed: true }));
}

/** Takes `FOLDER:NAME` apart, if that folder is a Terragrunt stack with such a unit or nested stack. */
export function splitStackMember(written: string, cwd: string): { folder: string; stackMember?: string } {
  const [, folder = '', stackMember = '', outer = ''] = /^(.+):(([\w-]+)[\w.-]*)$/.exec(written) ?? [];
  return outer && listStackMembers(resolve(cwd, folder)).includes(outer)
    ? { folder, stackMember }
    : { folder: written };
}

/** The file at the first of `bases` that has it. */
export function findVarFile(written: string, bases: readonly string[], where: string): string {
  const paths = [...new Set(bases.map((base) => resolve(base, written)))];
  const found = paths.find((path) => statIfPresent(path, where)?.isDirectory() === false);
  if (found) return found;
  throw new UsageError(`${where}: no variable file ${JSON.stringify(written)} (looked for ${paths.join(' and ')}).`);
}
