import { basename, dirname, relative, resolve } from 'node:path';
import { isEnvironmentFile } from './discover.js';

/** One of the scenarios that an entry stands for. */
export interface Variant {
  /** Joins the name of its folder. */
  readonly label: string;
  readonly workspace?: string | undefined;
  readonly varFile?: string | undefined;
  readonly stackMember?: string | undefined;
}

/** The files of `eachVarFile`, from the scenario's folder or else from that of matrix.yml. */
export async function globVarFiles(pattern: string, bases: readonly string[]): Promise<string[]> {
  const { glob } = await import('tinyglobby');
  for (const cwd of bases) {
    const found = await glob(pattern, { cwd, expandDirectories: false });
    // What a pattern spells out is wanted, whatever its name.
    const files = found.filter((path) => isEnvironmentFile(path) || !/(^|[/{,])\*\.tfvars/.test(pattern));
    if (files.length > 0) return files.sort().map((path) => resolve(cwd, path));
  }
  return [];
}

/** Each workspace with each file, unless every workspace has a file of its name, and every file a workspace. */
export function combineVariants(workspaces: readonly string[], files: readonly string[], dir: string): Variant[] {
  const stemOf = (path: string): string => path.replace(/\.tfvars(\.json)?$/, '');
  const namings = [
    (path: string) => stemOf(basename(path)),
    (path: string) => basename(dirname(path)),
    (path: string) => relative(dir, path),
  ];
  const nameOf = namings.find((naming) => new Set(files.map(naming)).size === files.length) ?? String;
  const ofFiles = files.map((varFile): Variant => ({ label: nameOf(varFile), varFile }));
  if (workspaces.length === 0) return ofFiles;
  if (String(ofFiles.map(({ label }) => label).sort()) === String(workspaces.toSorted()))
    return ofFiles.map((some) => ({ ...some, workspace: some.label }));
  return workspaces.flatMap((workspace) =>
    files.length === 0
      ? { label: workspace, workspace }
      : ofFiles.map((some) => ({ ...some, workspace, label: `${workspace}:${some.label}` })),
  );
}

/** Each variant for each of these units of a Terragrunt stack. */
export function addStackMembers(variants: readonly Variant[], members: readonly string[]): readonly Variant[] {
  const some = variants.length > 0 ? variants : [{ label: '' }];
  if (members.length === 0) return some;
  return some.flatMap((variant) =>
    members.map((stackMember) => ({
      ...variant,
      stackMember,
      label: variant.label ? `${variant.label}:${stackMember}` : stackMember,
    })),
  );
}
