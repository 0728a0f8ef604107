import { realpathSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import type { Environment } from '../support/environment.js';
import { UsageError } from '../support/errors.js';
import { statIfPresent } from '../support/files.js';
import { didYouMean } from '../support/nearest.js';
import { refuseWindows } from '../support/system.js';
import type { ConfigFile } from './config-file.js';
import type { Layout } from './discover.js';
import { dropRepeats, type Entry, nameEntries } from './entries.js';
import { findConfig } from './find-config.js';
import { type Flags, flagSettings } from './flags.js';
import { canBeRun, findFolders } from './folders.js';
import type { Matrix, Scenario } from './matrix.js';
import { findNamedPaths } from './named-paths.js';
import { buildScenario } from './settings.js';
import { TrustCheck } from './trust.js';
import { listStackMembers } from './units.js';
import { addStackMembers } from './variants.js';

export interface MatrixRequest extends Flags {
  readonly cwd: string;
  readonly config?: string | undefined;
  /** Folders to run in place of the file's scenarios. No file is looked for, but `config` still applies. */
  readonly dirs?: readonly string[] | undefined;
  /** Globs on scenario names. */
  readonly scenarios?: readonly string[] | undefined;
  /** Finds the folders to run where there is no file. */
  readonly discover?: ((top: string) => Promise<Layout>) | undefined;
}

/** What the caller brings besides the flags. */
interface Caller {
  readonly env: Environment;
  /** Whether matrix.yml may reach outside a cell. */
  readonly trustsConfig: boolean;
}

/** Rejects with a `UsageError` that names the cause, and the file and line where there is one. */
export async function loadMatrix(
  request: MatrixRequest,
  { env, trustsConfig }: Caller = { env: process.env, trustsConfig: true },
): Promise<Matrix> {
  refuseWindows();
  if (!statIfPresent(request.cwd, 'cwd')?.isDirectory()) throw new UsageError(`${request.cwd} is not a folder.`);
  const cwd = realpathSync(request.cwd);
  const flags = flagSettings(request, cwd);
  const dirs = request.dirs ?? [];
  const file = request.config ?? (dirs.length === 0 ? findConfig(cwd) : undefined);
  const config = (await readConfig(file, cwd, trustsConfig)) ?? (await discoverConfig(request, cwd, trustsConfig));
  const baseDir = config?.baseDir ?? cwd;

  const listed = nameEntries(dropRepeats(config?.entries ?? []), baseDir);
  const entries = dirs.length > 0 || !config ? nameEntries(await findEntries(dirs, cwd, listed), baseDir) : listed;
  if (config?.file && entries.length === 0) {
    throw new UsageError(
      `${relative(cwd, config.file)}:1: the file lists no scenarios, and its own folder has no Terraform files.`,
    );
  }
  if (!trustsConfig) {
    const trust = new TrustCheck(cwd);
    for (const { path, origin } of entries) trust.checkCallersPath(path, origin);
    for (const path of Object.values(flags.modules ?? {})) trust.checkCallersPath(path, '--module');
    for (const path of flags.varFiles ?? []) trust.checkCallersPath(path, '--var-file');
    trust.finish();
  }
  const scenarios = entries.flatMap(({ name, dir, settings = {}, variants = [], stackMember: only }) =>
    addStackMembers(variants, only === undefined ? listStackMembers(dir) : [only]).map(
      ({ label, workspace, varFile, stackMember }) =>
        buildScenario(label ? `${name}:${label}` : name, dir, [
          config?.settings ?? {},
          settings,
          { workspace, stackMember, varFiles: varFile ? [varFile] : [] },
          flags,
        ]),
    ),
  );
  const twice = scenarios.find(({ name }, index) => scenarios.findIndex((other) => other.name === name) < index);
  if (twice)
    throw new UsageError(`Two scenarios are named ${JSON.stringify(twice.name)}. Give one of them another name.`);
  return {
    file: config?.file ?? null,
    baseDir,
    cacheDir: config?.cacheDir ?? null,
    scenarios: (await pickScenarios(scenarios, request.scenarios ?? [])).map((scenario) => ({
      ...scenario,
      namedPaths: findNamedPaths(scenario, env, trustsConfig),
    })),
  };
}

async function readConfig(file: string | undefined, cwd: string, isTrusted: boolean): Promise<ConfigFile | undefined> {
  if (file === undefined) return undefined;
  const { readConfigFile } = await import('./config-file.js');
  const path = resolve(cwd, file);
  return readConfigFile(path, relative(cwd, path) || '.', isTrusted);
}

async function discoverConfig(
  { discover }: MatrixRequest,
  cwd: string,
  isTrusted: boolean,
): Promise<ConfigFile | undefined> {
  const layout = await discover?.(cwd);
  if (!layout) return undefined;
  if (layout.wanted.length === 0) throw new UsageError(`There are no Terraform files in ${cwd} or its folders.`);
  return (await import('./config-file.js')).toDiscoveredConfig(layout, cwd, isTrusted);
}

/** The scenarios for folders named on the command line. One that the file lists keeps its entries. */
async function findEntries(dirs: readonly string[], cwd: string, listed: readonly Entry[]): Promise<Entry[]> {
  if (dirs.length === 0 && !canBeRun(cwd)) {
    throw new UsageError(
      `There is no matrix.yml, and ${cwd} has no Terraform files. Name a module's folder, or run "tfmatrix init" in the repository's root.`,
    );
  }
  const entries = new Map<string, Entry[]>();
  for (const written of dirs.length > 0 ? dirs : ['.']) {
    for (const folder of await findFolders(written, cwd, 'Cannot run')) {
      const { stackMember } = folder;
      const own = listed
        .filter(({ dir }) => dir === folder.dir)
        .map((entry) => ({ ...entry, ...(stackMember && { stackMember }) }));
      entries.set(
        [folder.dir, stackMember].join(),
        own.length > 0 ? own : [{ ...folder, name: undefined, settings: undefined, origin: written }],
      );
    }
  }
  return [...entries.values()].flat();
}

async function pickScenarios(scenarios: Scenario[], globs: readonly string[]): Promise<Scenario[]> {
  if (globs.length === 0) return scenarios;
  const { default: picomatch } = await import('picomatch');
  const names = scenarios.map(({ name }) => name);
  const picked = new Set<string>();
  for (const glob of globs) {
    // A name is not a path, so `*` crosses the slash in examples/basic.
    const matches = names.filter(
      (name) => glob !== '' && picomatch.isMatch(name, [glob, `${glob}:*`], { bash: true, dot: true }),
    );
    if (matches.length === 0) {
      throw new UsageError(`--scenario: ${JSON.stringify(glob)} matches no scenario.${didYouMean(glob, names)}`);
    }
    for (const name of matches) picked.add(name);
  }
  return scenarios.filter(({ name }) => picked.has(name));
}
