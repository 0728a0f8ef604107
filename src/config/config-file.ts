import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { UsageError } from '../support/errors.js';
import type { Entry } from './entries.js';
import { toSettings } from './file-settings.js';
import { findFolders, hasTerraformFiles } from './folders.js';
import type { ScenarioData } from './schema.js';
import type { Settings } from './settings.js';
import { TrustCheck } from './trust.js';
import { validateConfig } from './validate.js';
import { combineVariants, globVarFiles } from './variants.js';
import { readYamlFile } from './yaml-file.js';
import type { Locate } from './yaml-place.js';

export interface ConfigFile {
  readonly file: string;
  readonly baseDir: string;
  readonly cacheDir: string | null;
  readonly settings: Settings;
  /** Empty when the file lists no scenario and its own folder is not a module. */
  readonly entries: readonly Entry[];
}

/** `label` is how messages name the file. */
export async function readConfigFile(path: string, label: string, isTrusted: boolean): Promise<ConfigFile> {
  const trust = isTrusted ? null : new TrustCheck(dirname(path));
  // An error in reading the file would quote it.
  trust?.checkPath(path, label);
  trust?.finish();
  const yaml = await readYamlFile(path, label);
  const data = validateConfig(yaml);
  const baseDir = realpathSync(dirname(path));
  const locate: Locate = (...keys) => yaml.locate(keys);
  const settings = toSettings(data, baseDir, baseDir, locate, trust);
  const entries: Entry[] = [];
  for (const [index, scenario] of (data.scenarios ?? (hasTerraformFiles(baseDir) ? [{ path: '.' }] : [])).entries()) {
    entries.push(...(await toEntries(scenario, baseDir, (...keys) => locate('scenarios', index, ...keys), trust)));
  }
  if (data.scenarios?.length === 0) throw new UsageError(`${locate('scenarios')}: the list of scenarios is empty.`);
  const cacheDir = data.cacheDir ? resolve(baseDir, data.cacheDir) : null;
  if (cacheDir) trust?.checkPath(cacheDir, locate('cacheDir'));
  trust?.finish();
  return { file: join(baseDir, basename(path)), baseDir, cacheDir, settings, entries };
}

async function toEntries(
  { path, name, ...data }: ScenarioData,
  baseDir: string,
  locate: Locate,
  trust: TrustCheck | null,
): Promise<Entry[]> {
  const folders = await findFolders(path, baseDir, locate('path'));
  if (name && folders.length > 1) {
    throw new UsageError(`${locate('name')}: one name cannot stand for the ${folders.length} folders of this glob.`);
  }
  const { workspaces, eachVarFile } = data;
  const files = await Promise.all(
    folders.map(({ dir }) => (eachVarFile ? globVarFiles(eachVarFile, [dir, baseDir]) : [])),
  );
  if (eachVarFile && files.flat().length === 0)
    throw new UsageError(`${locate('eachVarFile')}: ${JSON.stringify(eachVarFile)} matches no variable file.`);
  for (const folder of folders) trust?.checkPath(folder.path, locate('path'));
  for (const file of files.flat()) trust?.checkPath(file, locate('eachVarFile'));
  return folders.map((folder, index) => ({
    ...folder,
    variants: combineVariants([...new Set(workspaces)], files[index] ?? [], folder.dir),
    name: name ?? undefined,
    settings: Object.keys(data).length > 0 ? toSettings(data, folder.dir, baseDir, locate, trust) : undefined,
    origin: locate('name'),
  }));
}
