import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { UsageError } from '../support/errors.js';
import { eachVarFileOf, type Layout, ownModulesOf } from './discover.js';
import type { Entry } from './entries.js';
import { toSettings } from './file-settings.js';
import { canBeRun, findFolders } from './folders.js';
import type { ConfigData, ScenarioData } from './schema.js';
import type { Settings } from './settings.js';
import { TrustCheck } from './trust.js';
import { validateConfig } from './validate.js';
import { combineVariants, globVarFiles } from './variants.js';
import { readYamlFile } from './yaml-file.js';
import type { Locate } from './yaml-place.js';

export interface ConfigFile {
  /** Null where the folders were found, and no file lists them. */
  readonly file: string | null;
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
  const baseDir = realpathSync(dirname(path));
  const config = await toConfig(validateConfig(yaml), baseDir, (...keys) => yaml.locate(keys), trust);
  return { ...config, file: join(baseDir, basename(path)) };
}

/** What a matrix.yml that lists these folders would give. */
export function toDiscoveredConfig(layout: Layout, top: string, isTrusted: boolean): Promise<ConfigFile> {
  const scenarios = layout.wanted.map((path) => ({ path, ...eachVarFileOf(layout, [path]) }));
  const locate: Locate = (_key, index) => scenarios[Number(index)]?.path ?? '.';
  return toConfig({ modules: ownModulesOf(layout), scenarios }, top, locate, isTrusted ? null : new TrustCheck(top));
}

async function toConfig(
  data: ConfigData,
  baseDir: string,
  locate: Locate,
  trust: TrustCheck | null,
): Promise<ConfigFile> {
  const settings = toSettings(data, baseDir, baseDir, locate, trust);
  const entries: Entry[] = [];
  for (const [index, scenario] of (data.scenarios ?? (canBeRun(baseDir) ? [{ path: '.' }] : [])).entries()) {
    entries.push(...(await toEntries(scenario, baseDir, (...keys) => locate('scenarios', index, ...keys), trust)));
  }
  if (data.scenarios?.length === 0) throw new UsageError(`${locate('scenarios')}: the list of scenarios is empty.`);
  const cacheDir = data.cacheDir ? resolve(baseDir, data.cacheDir) : null;
  if (cacheDir) trust?.checkPath(cacheDir, locate('cacheDir'));
  trust?.finish();
  return { file: null, baseDir, cacheDir, settings, entries };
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
