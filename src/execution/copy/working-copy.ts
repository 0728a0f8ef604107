import { basename, dirname, join, resolve } from 'node:path';
import { isTestFile } from '../../hcl/file-names.js';
import { bytesOf, type Entry, type Snapshot } from '../../module/files/snapshot.js';
import { testFoldersOf } from '../../module/files/test-files.js';
import { GENERATED, generatedPrefix } from '../../module/generated.js';
import { writeValues } from '../../module/inputs.js';
import { LOCK_FILE, writeUnusedEntries } from '../../module/lock-file.js';
import { placeOf } from '../../module/mounts.js';
import { writeAliases } from '../../module/requirements.js';
import { isLocal, type ModuleFolder } from '../../module/tree.js';
import type { Lifting } from '../../pins/lift.js';
import { UsageError } from '../../support/errors.js';
import { isInside } from '../../support/paths.js';
import { capabilitiesOf } from '../../terraform/capabilities.js';
import type { Phase } from '../job.js';
import { fillFolder } from './folder.js';
import { redirectState } from './redirects.js';
import { rewriteFiles } from './rewrite.js';
import { findSeparatePackages } from './separate-packages.js';

export interface WorkingCopy {
  /** Mirrors absolute paths, so that every `../` leads where it does in the user's tree. */
  readonly mirror: string;
  /** The scenario's folder within the mirror. */
  readonly cwd: string;
  /** A path to `cwd` that is the same on both sides of an upgrade. Terraform reads `path.cwd` from PWD. */
  readonly sharedPlace: string | undefined;
  readonly home: string;
  readonly pluginDir: string;
  readonly planFile: string;
  readonly stateFile: string;
  /** Starts the name of our override file in `cwd`, which sorts after all of the user's. */
  readonly overridePrefix: string;
  /**
   * The test files that were left out, by path. With them `init` would install what the tests need, which the module's
   * users never do.
   */
  readonly testFiles: ReadonlyMap<string, Uint8Array>;
}

export interface CopyRequest {
  readonly snapshot: Snapshot;
  readonly lifting: Lifting;
  /** Every provider that the phase needs, as `host/namespace/type`. */
  readonly providerAddresses: readonly string[];
  /** From the phase before. */
  readonly state: Uint8Array | null;
}

/** Writes a phase's copy of its scenario. */
export function writeWorkingCopy(
  dir: string,
  phase: Phase,
  { snapshot, lifting, providerAddresses, state }: CopyRequest,
): WorkingCopy {
  const { prepared, release } = phase;
  const { scenario, lockFile, rules } = prepared;
  const { tree, inputs } = prepared.viewFor(release);
  const capabilities = capabilitiesOf(release);
  const { legacy } = capabilities;
  const mirror = join(dir, 'w');
  const home = join(dir, 'home');
  const rootDir = tree.root.dir;
  const cwd = join(mirror, rootDir);
  const entries = new Map<string, Entry>([[home, { kind: 'folder' }]]);
  for (const [place, entry] of snapshot)
    entries.set(
      join(mirror, place === '/' ? '.' : place),
      entry.kind === 'link' ? { ...entry, to: join(mirror, entry.to) } : entry,
    );
  const put = (path: string, content: Uint8Array | string): void =>
    void entries.set(path, { kind: 'bytes', bytes: Buffer.from(content), mode: 0o644 });

  const packages = findSeparatePackages(tree, capabilities, dir);
  for (const { link, place } of packages.values()) entries.set(link, { kind: 'link', to: join(mirror, place) });
  for (const [place, bytes] of rewriteFiles(phase, lifting, mirror, packages)) put(join(mirror, place), bytes);
  for (const { name, bytes } of inputs.files) put(join(cwd, name), bytes);
  const values = writeValues(inputs, legacy);
  if (values !== '') put(join(cwd, inputs.valuesFile), values);
  const lock =
    lockFile.unusual ?? (capabilities.keepsUnusedLockEntries && writeUnusedEntries(lockFile, providerAddresses));
  if (lock) put(join(cwd, LOCK_FILE), lock);
  const givenNames = Object.keys(scenario.files).map((name) => basename(name));
  const prefixOf = ({ files }: ModuleFolder): string =>
    generatedPrefix([...files.filter(({ override }) => override).map(({ name }) => name), ...givenNames]);
  const aliases = legacy ? '' : writeAliases(tree.root);
  if (aliases !== '') put(join(cwd, `${GENERATED}_providers.tf`), aliases);
  for (const module of tree.folders)
    for (const [name, text] of Object.entries(
      redirectState(tree, module, rules, legacy, prefixOf(module), prepared.seed),
    ))
      put(join(mirror, placeOf(module.mount, module.dir), name), text);
  for (const [name, text] of Object.entries(scenario.files)) {
    const path = name.startsWith('~/')
      ? join(home, name.slice(2))
      : join(mirror, throughLinks(resolve(rootDir, name), snapshot));
    if (!isInside(dir, path)) throw new UsageError(`files: ${name} lies outside the working copy`);
    put(path, text);
  }

  const testFiles = new Map<string, Uint8Array>();
  const runsTests = tree.root.files.some(({ name }) => isTestFile(name));
  const testFolders = (runsTests ? [] : testFoldersOf(rootDir)).map((dir) => join(mirror, realFolder(dir, snapshot)));
  for (const [path, entry] of entries) {
    if (!isTestFile(path) || entry.kind === 'folder' || !testFolders.includes(dirname(path))) continue;
    if (entry.kind === 'bytes' || entry.kind === 'copy') testFiles.set(path, bytesOf(entry));
    entries.set(dirname(path), { kind: 'folder' }).delete(path);
  }

  // A local backend knows a workspace by its folder.
  const { TF_WORKSPACE = '' } = inputs.passed;
  const stateDir = /^(?!default$)\w[\w.-]*$/.test(TF_WORKSPACE) ? join(cwd, 'terraform.tfstate.d', TF_WORKSPACE) : cwd;
  const stateFile = join(stateDir, 'terraform.tfstate');
  entries.set(stateDir, { kind: 'folder' });
  if (state) put(stateFile, state);

  const link = join(dir, 'at');
  const { prefix = '' } = prepared;
  // A remote module that a unit deploys lies in another folder for each of its versions.
  const top = isLocal(tree.root) ? prefix : tree.root.mount.dir;
  if (phase.upgrade?.sharesPlace) entries.set(link, { kind: 'link', to: join(mirror, top) });

  fillFolder(dir, entries);
  // 0.11's console forgets `-plugin-dir`, and looks only in the usual places.
  return {
    mirror,
    cwd,
    sharedPlace: phase.upgrade?.sharesPlace ? join(link, rootDir.slice(top.length)) : undefined,
    home,
    pluginDir: join(home, '.terraform.d/plugins'),
    planFile: join(dir, 'plan'),
    stateFile,
    overridePrefix: prefixOf(tree.root),
    testFiles,
  };
}

/** Where a file lands once the links on the way to it are followed. */
function throughLinks(place: string, snapshot: Snapshot): string {
  return dirname(place) === place ? place : join(realFolder(dirname(place), snapshot), basename(place));
}

function realFolder(place: string, snapshot: Snapshot): string {
  const dir = throughLinks(place, snapshot);
  const entry = snapshot.get(dir);
  return entry?.kind === 'link' ? entry.to : dir;
}
