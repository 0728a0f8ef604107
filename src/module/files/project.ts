import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { MockRule, Scenario } from '../../config/matrix.js';
import { isAutoVarFile, isConfigFile } from '../../hcl/file-names.js';
import { remember, uniqueBy } from '../../support/collections.js';
import { namesIn } from '../../support/disk.js';
import { statOf } from '../../support/files.js';
import { isInside } from '../../support/paths.js';
import type { Inputs } from '../inputs.js';
import { LOCAL_MOUNT } from '../mounts.js';
import { hasComputedSource, type ModuleTree } from '../tree.js';
import { callsClockOrRandom, hasClockResource } from './clock.js';
import { type Fingerprint, fingerprintTree } from './fingerprint.js';
import { findReach } from './reach.js';
import { findReads, type MountedPath } from './reads.js';
import { listFiles, SMALL_BYTES, type Snapshot } from './snapshot.js';
import { findTestFiles } from './test-files.js';

/** The files of one scenario: what its cells see, and a hash that changes whenever that does. */
export interface ProjectFiles {
  /** The Terraform files, the tests, and the files that are read by name. */
  readonly named: Snapshot;
  /** The project, and the modules that lie outside it. */
  readonly folders: readonly string[];
  /** The paths outside those that the module spells out. */
  readonly beyond: readonly string[];
  /** The paths that it spells out, whether or not they are there. */
  readonly written: readonly string[];
  /** How far its cells may read. */
  readonly extent: 'named' | 'project' | 'anywhere';
  /** Every expression, input and template that Terraform may evaluate. */
  readonly text: string;
  /** For a cell. `handedOver` is for a copy in which a person may run anything. */
  forCell(handedOver: boolean): Snapshot;
  /** For a bug report: the modules' own files, and the folders that computed paths point to. */
  forBundle(): Snapshot;
  /** Of what a cell sees beyond `named`. Null when a result may rest on something that no hash covers. */
  hashRest(legacy: boolean): string | null;
}

export interface ProjectContext {
  readonly baseDir: string;
  /** By folder. The scenarios of a run mostly share one project. */
  readonly fingerprints: Map<string, Fingerprint | null>;
}

/**
 * A cell sees the whole project, unless every path that the module uses is written out. `actsFreely` says that a
 * real provider may read, write or ask anything, and `applies` that resources and provisioners use their files too.
 */
export function findProjectFiles(
  scenario: Scenario,
  tree: ModuleTree,
  inputs: Inputs,
  {
    rules,
    actsFreely,
    applies = false,
  }: { readonly rules: readonly MockRule[]; readonly actsFreely: boolean; readonly applies?: boolean },
  { baseDir, fingerprints }: ProjectContext,
): ProjectFiles {
  const given = new Map(Object.entries(scenario.files).map(([name, text]) => [resolve(scenario.dir, name), text]));
  const textOf = (path: string): string => given.get(path) ?? readText(path);
  const values = [
    inputs.text,
    JSON.stringify(rules),
    ...[...given].flatMap(([path, text]) => (isAutoVarFile(basename(path)) ? text : [])),
  ].join('\n');
  const reads = findReads(tree, values, textOf, applies);
  // `-var-file` in TF_CLI_ARGS and the like. So is a Terraform file from `files:`, which is not scanned.
  const isSteered =
    Object.entries(inputs.passed).some(
      ([name, value]) => /^TF_(?!VAR_|WORKSPACE)/.test(name) && /[./]|file/.test(value),
    ) || [...given.keys()].some((path) => isConfigFile(basename(path)));
  const unbounded = actsFreely || isSteered || hasComputedSource(tree);
  const isOpen = unbounded || reads.untraced || reads.unconfined || reads.computed.length > 0;
  const reach = findReach(tree, { ...reads, untraced: reads.untraced || unbounded }, values, textOf);

  const project = findProject(scenario.dir, baseDir);
  const local = (path: string): MountedPath => ({ mount: LOCAL_MOUNT, path });
  const modules = tree.folders.map(({ mount, dir }) => ({ mount, path: mount.source === null ? dir : mount.dir }));
  const folders = [project, ...modules.map(({ path }) => path)];
  const isOutside = (path: string): boolean => !folders.some((top) => isInside(top, path));
  const outside = reach.climbed.filter(isOutside);
  const tops = uniqueBy(
    [
      local(project),
      ...modules.filter(({ mount, path }) => mount.source !== null || !isInside(project, path)),
      ...outside.map(local),
    ],
    ({ path }) => path,
  );
  const tests = findTestFiles(tree.root.dir, textOf);
  const list = (copied: readonly MountedPath[], linked: readonly MountedPath[] = []): Snapshot =>
    listFiles(tree, {
      copied: [...reads.named, ...tests.files.map(local), ...copied],
      linked,
      entered: [...[...given.keys()].map(dirname), ...tests.folders],
      withGit: reach.namesGit,
    });
  const besideModules = (): MountedPath[] =>
    tree.folders
      .flatMap(({ mount, dir }) => namesIn(dir).map((name) => ({ mount, path: join(dir, name) })))
      .filter(({ path }) => statOf(path)?.isFile() && statSync(path).size <= SMALL_BYTES);

  const isBoundless = unbounded || reads.absolute.length > 0 || reach.anywhere || outside.length > 0;
  const named = list([]);
  let whole: Snapshot | undefined;
  return {
    named,
    folders,
    beyond: [...reads.named.map(({ path }) => path), ...reads.absolute, ...reach.spelt].filter(isOutside),
    written: [...reads.named.map(({ path }) => path), ...tests.folders],
    extent: isBoundless ? 'anywhere' : isOpen ? 'project' : 'named',
    text: reads.text,
    forCell(handedOver) {
      if (handedOver) return list(isOpen ? tops : besideModules());
      // Copying a large project takes seconds, and reading it through links shows the same.
      whole ??= !isOpen ? named : unbounded || reads.unconfined ? list(tops) : list([], tops);
      return whole;
    },
    forBundle: () =>
      list([
        ...besideModules(),
        ...(isOpen
          ? [...modules, ...reach.climbed.filter((path) => path === project || !isInside(path, project)).map(local)]
          : []),
      ]),
    hashRest(legacy) {
      if (isBoundless || callsClockOrRandom(reads.text) || (applies && hasClockResource(tree))) return null;
      const prints = (isOpen ? tops : []).map(({ path }) => remember(fingerprints, path, () => fingerprintTree(path)));
      const rendersAny =
        (reads.computed.length > 0 && /\btemplate(file|string)\b/.test(reads.text)) ||
        tree.folders.some(({ files }) => files.some(({ text }) => text.includes('template_file')));
      if (prints.some((print) => !print || (rendersAny && print.templates.length > 0))) return null;
      const seesPlace = legacy || isOpen || /\bpath\.cwd\b|\babspath\b/.test(reads.text);
      return JSON.stringify([
        seesPlace ? scenario.dir : relative(project, scenario.dir),
        prints.map((print) => print?.hash),
      ]);
    },
  };
}

/** The repository, else the folder of matrix.yml or the working directory, else the scenario itself. */
function findProject(dir: string, baseDir: string): string {
  const isProject = (top: string | undefined): top is string =>
    top !== undefined && isInside(top, dir) && ![homedir(), tmpdir()].some((shared) => isInside(top, shared));
  return [repositoryOf(dir), baseDir].find(isProject) ?? dir;
}

export function repositoryOf(dir: string): string | undefined {
  if (existsSync(join(dir, '.git'))) return dir;
  return dirname(dir) === dir ? undefined : repositoryOf(dirname(dir));
}

/** Nothing for what is no text file. */
export function readText(path: string): string {
  const stats = statOf(path);
  const bytes = stats?.isFile() && stats.size <= 32 * SMALL_BYTES ? readFileSync(path) : undefined;
  return bytes && !bytes.includes(0) ? bytes.toString() : '';
}
