import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { basename, relative } from 'node:path';
import type { HclFile } from '../hcl/syntax.js';
import { remember } from '../model/collections.js';
import type { MockRule, Scenario } from '../model/matrix.js';
import { isTofuFile } from '../model/pins.js';
import type { ScenarioInfo } from '../model/scenario-info.js';
import { createMasker } from '../model/secrets.js';
import { gatherFiles } from '../modules/gather-files.js';
import { gatherInputs, type Inputs } from '../modules/inputs.js';
import { loadTree, type TreeContext } from '../modules/load-tree.js';
import { type LockedVersion, readLockFile } from '../modules/lock-file.js';
import type { Manifest } from '../modules/manifest.js';
import { readMockFiles } from '../modules/mock-files.js';
import { describeRedirects } from '../modules/redirects.js';
import { checkRemoteStateRules } from '../modules/remote-state.js';
import { describeFolders } from '../modules/requirements.js';
import { type ModuleTree, sitesOf, viewTree } from '../modules/tree.js';
import { namesIn } from '../releases/disk.js';
import type { Environment } from '../releases/types.js';
import { sha256, sha256OfFile } from '../system/files.js';
import type { Tool } from '../versions/version.js';

/** A scenario as one tool reads it. */
export interface ScenarioView {
  readonly tree: ModuleTree;
  readonly files: readonly HclFile[];
  readonly inputs: Inputs;
}

/** All the work on a scenario that its cells share. */
export interface PreparedScenario {
  readonly scenario: Scenario;
  readonly baseDir: string;
  /** Without hazards, which are found a layer above. */
  readonly info: ScenarioInfo;
  readonly whole: ScenarioView;
  readonly manifest: Manifest;
  readonly rules: readonly MockRule[];
  readonly locked: ReadonlyMap<string, LockedVersion>;
  /** Covers what `info.digest` does and what belongs in no report: secrets, and this machine's own files. */
  readonly cacheDigest: string;
  /** False when it may read what no digest covers: a module that Terraform fetches, or any file of a folder outside. */
  readonly cacheable: boolean;
  readonly mask: (text: string) => string;
  viewFor(reader: Tool): ScenarioView;
}

export async function prepareScenario(
  scenario: Scenario,
  context: TreeContext,
  env: Environment,
): Promise<PreparedScenario> {
  const { baseDir } = context;
  checkRemoteStateRules(scenario.mocks);
  const toView = (tree: ModuleTree): ScenarioView => ({
    tree,
    files: tree.folders.flatMap((folder) => folder.files),
    inputs: gatherInputs(scenario, tree, baseDir, env),
  });
  const whole = toView(await loadTree(scenario, context));
  const { tree, inputs } = whole;
  const { manifest, needs } = gatherFiles(tree, inputs.text, baseDir);
  const rules = [...scenario.mocks, ...readMockFiles(tree)];
  const locked = readLockFile(tree.root);
  const mask = createMasker(inputs.secrets);

  const digest = sha256(
    JSON.stringify([
      await hashManifest(manifest, scenario.dir),
      rules.map(({ origin: _origin, ...rule }) => rule),
      [...locked],
      scenario.files,
      Object.entries(inputs.given).filter(([name]) => !inputs.sensitiveVariables.includes(name)),
      inputs.files.map(({ bytes }) => mask(Buffer.from(bytes).toString())),
    ]),
  );
  const unshared = [
    inputs.files.map(({ bytes }) => sha256(bytes)),
    inputs.given,
    inputs.passed,
    await Promise.all(needs.absolute.map(hashIfSmall)),
  ];
  const views = new Map<Tool, ScenarioView>();
  const sameForBoth = !whole.files.some(({ path }) => isTofuFile(path));
  return {
    scenario,
    baseDir,
    info: {
      name: scenario.name,
      dir: tree.root.label,
      folders: describeFolders(tree),
      digest,
      madeUp: Object.keys(inputs.madeUp),
      declaresResources: tree.folders.some((folder) => sitesOf(folder, 'resource').length > 0),
      redirected: describeRedirects(tree),
      hazards: [],
    },
    whole,
    manifest,
    rules,
    locked,
    // Modules name things after their folder, and diagnostics name files from the folder of matrix.yml.
    cacheDigest: sha256(
      JSON.stringify([
        digest,
        unshared,
        basename(scenario.dir),
        tree.folders.map(({ label }) => label),
        inputs.files.map(({ label }) => label),
      ]),
    ),
    cacheable:
      !tree.folders.some(({ calls }) => calls.some(({ target }) => target.kind === 'unresolved')) &&
      !(needs.readsAnywhere && needs.absolute.some((path) => namesIn(path).length > 0)),
    mask,
    viewFor: (reader) => (sameForBoth ? whole : remember(views, reader, () => toView(viewTree(tree, reader)))),
  };
}

/** Paths count from the scenario, so that a checkout in another place has the same hash. */
async function hashManifest(manifest: Manifest, from: string): Promise<string> {
  const hash = createHash('sha256');
  for (const [place, entry] of [...manifest].sort(([a], [b]) => (a < b ? -1 : 1))) {
    hash.update(`\0${relative(from, place)}\0${entry.kind}\0`);
    if (entry.kind === 'link') hash.update(relative(from, entry.to));
    if (entry.kind === 'bytes') hash.update(`${entry.mode & 0o100} ${sha256(entry.bytes)}`);
    if (entry.kind === 'copy') hash.update(await sha256OfFile(entry.from));
  }
  return hash.digest('hex');
}

async function hashIfSmall(path: string): Promise<string | null> {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return null;
    return stats.size > 0 && stats.size < 1024 * 1024 ? await sha256OfFile(path) : `${stats.size} ${stats.mtimeMs}`;
  } catch {
    // Most such strings are not paths of this machine at all.
    return null;
  }
}
