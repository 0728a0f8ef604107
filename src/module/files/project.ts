import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { MockRule, Scenario } from '../../config/matrix.js';
import { isAutoVarFile, isConfigFile } from '../../hcl/file-names.js';
import { remember, uniqueBy } from '../../support/collections.js';
import { namesIn } from '../../support/disk.js';
import { statOf } from '../../support/files.js';
import { isInside } from '../../support/paths.js';
import type { Inputs } from '../inputs.js';
import { LOCAL_MOUNT } from '../mounts.js';
import { hasComputedSource, type ModuleTree, textOfUnitFile } from '../tree.js';
import type { Boundary } from './boundary.js';
import { callsClockOrRandom, hasClockResource } from './clock.js';
import { type Fingerprint, fingerprintTree } from './fingerprint.js';
import { findReach } from './reach.js';
import { findReads, type MountedPath } from './reads.js';
import { listFiles, SMALL_BYTES, type Snapshot } from './snapshot.js';
import { findTestFiles } from './test-files.js';

/** The files of one scenario: what its cells see, and a hash that changes whenever that does. */
export interface ProjectFiles {
  readonly boundary: Boundary;
  /** The Terraform files, the tests, and the files that are read by name. */
  readonly named: Snapshot;
  /** The project, and the modules that lie outside it. */
  readonly folders: readonly string[];
  /** The literal paths in the module that lie outside the boundary. */
  readonly beyond: readonly string[];
  /** The literal paths that it reads, whether or not they exist. */
  readonly written: readonly string[];
  /** What its cells may read: only the named files, the whole project, or paths outside it too. */
  readonly extent: 'named' | 'project' | 'anywhere';
  /** Every expression, input and template that Terraform may evaluate. */
  readonly text: string;
  /** The files of a working copy. `handedOver` is for a copy in which the user may run any command. */
  forCell(handedOver: boolean, isSandboxed: boolean): Snapshot;
  /** For a bug report: the modules' own files, and the folders that computed paths point to. */
  forBundle(isSandboxed: boolean): Snapshot;
  /**
   * A hash of what a cell sees besides `named`. Null when a result may depend on the clock or on files that are not
   * hashed.
   */
  hashRest(legacy: boolean): string | null;
}

export interface ProjectContext {
  /** By folder. The scenarios of a run mostly share one project. */
  readonly fingerprints: Map<string, Fingerprint | null>;
}

interface ProjectRequest {
  readonly rules: readonly MockRule[];
  /** A real provider may read, write or ask anything. */
  readonly actsFreely: boolean;
  /** Resources and provisioners use their files too. */
  readonly applies: boolean;
  readonly boundary: Boundary;
}

/** A cell sees the whole project, unless every path that the module uses is a literal. */
export function findProjectFiles(
  scenario: Scenario,
  tree: ModuleTree,
  inputs: Inputs,
  { rules, actsFreely, applies, boundary }: ProjectRequest,
  { fingerprints }: ProjectContext,
): ProjectFiles {
  const { dir: rootDir, unit } = tree.root;
  const given = new Map(Object.entries(scenario.files).map(([name, text]) => [resolve(rootDir, name), text]));
  const textOf = (path: string): string =>
    given.get(path) ??
    textOfUnitFile(unit?.files.get(relative(rootDir, path))) ??
    (boundary.mayRead(path) ? readText(path) : '');
  const values = [
    inputs.text,
    JSON.stringify(rules),
    ...[...given].flatMap(([path, text]) => (isAutoVarFile(basename(path)) ? text : [])),
  ].join('\n');
  const reads = findReads(tree, values, textOf, applies);
  // We don't scan what a `-var-file` in TF_CLI_ARGS points to, nor a Terraform file that comes from `files:`.
  const hasUnscannedInput =
    Object.entries(inputs.passed).some(
      ([name, value]) => /^TF_(?!VAR_|WORKSPACE)/.test(name) && /[./]|file/.test(value),
    ) || [...given.keys()].some((path) => isConfigFile(basename(path)));
  const cannotBeScanned = actsFreely || hasUnscannedInput || hasComputedSource(tree);
  const mayReadUnnamed = cannotBeScanned || reads.untraced || reads.unconfined || reads.computed.length > 0;
  const reach = findReach(tree, { ...reads, untraced: reads.untraced || cannotBeScanned }, values, textOf);

  const { project } = boundary;
  const local = (path: string): MountedPath => ({ mount: LOCAL_MOUNT, path });
  const modules = tree.folders.map(({ mount, dir }) => ({ mount, path: mount.source === null ? dir : mount.dir }));
  const folders = [project, ...modules.map(({ path }) => path)];
  const isOutside = (path: string): boolean => !folders.some((top) => isInside(top, path));
  const outside = reach.parents.filter(isOutside);
  const tops = uniqueBy(
    [
      local(project),
      ...modules.filter(({ mount, path }) => mount.source !== null || !isInside(project, path)),
      ...outside.map(local),
    ],
    ({ path }) => path,
  );
  const tests = findTestFiles(tree.root.dir, textOf);
  const list = (isSandboxed: boolean, copied: readonly MountedPath[], linked: readonly MountedPath[] = []): Snapshot =>
    listFiles(tree, {
      hiding: isSandboxed ? { boundary, text: reads.text.toLowerCase() } : null,
      copied: [...reads.named, ...tests.files.map(local), ...copied],
      linked,
      entered: [...[...given.keys()].map(dirname), ...tests.folders],
      withGit: reach.namesGit,
    });
  const besideModules = (): MountedPath[] =>
    tree.folders
      .flatMap(({ mount, dir }) => namesIn(dir).map((name) => ({ mount, path: join(dir, name) })))
      .filter(({ path }) => statOf(path)?.isFile() && statSync(path).size <= SMALL_BYTES);

  const leavesBoundary = (path: string): boolean => !boundary.shows(path);
  const mayReadOutside =
    cannotBeScanned ||
    reads.absolute.length > 0 ||
    reach.anywhere ||
    outside.length > 0 ||
    (mayReadUnnamed && folders.some(leavesBoundary));
  const named = list(boundary.isEnforced, []);
  const wholes = new Map<boolean, Snapshot>();
  return {
    boundary,
    named,
    folders,
    beyond: [...reads.named.map(({ path }) => path), ...reads.absolute, ...reach.literals].filter(leavesBoundary),
    written: [...reads.named.map(({ path }) => path), ...tests.folders],
    extent: mayReadOutside ? 'anywhere' : mayReadUnnamed ? 'project' : 'named',
    text: reads.text,
    forCell(handedOver, isSandboxed) {
      if (handedOver) return list(isSandboxed, mayReadUnnamed ? tops : besideModules());
      if (!mayReadUnnamed) return named;
      // Copying a large project takes seconds, and every release follows links in `file` and `fileset`. The archive
      // provider does not, and a write would go through them, so it gets a copy.
      return remember(wholes, isSandboxed, () =>
        cannotBeScanned || reads.unconfined ? list(isSandboxed, tops) : list(isSandboxed, [], tops),
      );
    },
    forBundle: (isSandboxed) =>
      list(isSandboxed, [
        ...besideModules(),
        ...(mayReadUnnamed
          ? [...modules, ...reach.parents.filter((path) => path === project || !isInside(path, project)).map(local)]
          : []),
      ]),
    hashRest(legacy) {
      if (mayReadOutside || callsClockOrRandom(reads.text) || (applies && hasClockResource(tree))) return null;
      const trees = (mayReadUnnamed ? tops : []).map(({ path }) =>
        remember(fingerprints, path, () => fingerprintTree(path)),
      );
      const mayRenderAnyFile =
        (reads.computed.length > 0 && /\btemplate(file|string)\b/.test(reads.text)) ||
        tree.folders.some(({ files }) => files.some(({ text }) => text.includes('template_file')));
      if (trees.some((hashed) => !hashed || (mayRenderAnyFile && hashed.templates.length > 0))) return null;
      const seesOwnPath = legacy || mayReadUnnamed || /\bpath\.cwd\b|\babspath\b/.test(reads.text);
      return JSON.stringify([seesOwnPath ? rootDir : relative(project, rootDir), trees.map((hashed) => hashed?.hash)]);
    },
  };
}

/** A file's text, or an empty string for anything that is not a text file. */
export function readText(path: string): string {
  const stats = statOf(path);
  const bytes = stats?.isFile() && stats.size <= 32 * SMALL_BYTES ? readFileSync(path) : undefined;
  return bytes && !bytes.includes(0) ? bytes.toString() : '';
}
