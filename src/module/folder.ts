import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isConfigFile, isOverrideFile, isTofuFile } from '../hcl/file-names.js';
import { readHclFile, type SourceFile } from '../hcl/read.js';
import { statIfPresent } from '../support/files.js';
import type { Tool } from '../versions/version.js';

export interface ModuleFile extends SourceFile {
  readonly name: string;
  readonly readBy: readonly Tool[];
  readonly override: boolean;
}

/** Scans a folder's configuration files, in the order that Terraform reads them: by name, overrides last. */
export function readModuleFiles(
  dir: string,
  labelOf: (path: string) => string,
  names = readdirSync(dir).filter(isConfigFile).sort(),
): ModuleFile[] {
  const files = names.flatMap((name): ModuleFile[] => {
    const path = join(dir, name);
    const stats = statIfPresent(path, labelOf(path));
    return stats?.isFile() ? [toModuleFile(name, readHclFile(path, labelOf(path)), names)] : [];
  });
  return withOverridesLast(files);
}

/** `names` are those of all the configuration files in its folder. */
export function toModuleFile(name: string, file: SourceFile, names: readonly string[]): ModuleFile {
  const shadowed = names.includes(name.replace(/\.tf((test\.hcl|(test)?\.json)?)$/, '.tofu$1'));
  const readBy: Tool[] = isTofuFile(name) ? ['tofu'] : shadowed ? ['terraform'] : ['terraform', 'tofu'];
  return { ...file, name, readBy, override: isOverrideFile(name) };
}

export function withOverridesLast(files: readonly ModuleFile[]): ModuleFile[] {
  return [...files.filter((file) => !file.override), ...files.filter((file) => file.override)];
}
