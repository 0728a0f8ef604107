import { isDeepStrictEqual } from 'node:util';
import type { PreparedScenario } from '../../execution/job.js';
import { stringOf } from '../../hcl/query.js';
import type { UpgradeJob } from '../../model/job.js';
import { hashSnapshot } from '../../module/files/fingerprint.js';
import type { Entry } from '../../module/files/snapshot.js';
import { calleeOf, findMissingModule, type ModuleFolder } from '../../module/tree.js';
import { Trouble } from '../../support/errors.js';
import { isInside } from '../../support/paths.js';
import { providerVersions, type Stage } from './prepared-job.js';
import type { Sources } from './sources.js';

/** Whether every side runs the same code and values, on the same versions. When unsure, it says no. */
export async function areIdentical(stages: readonly Stage[], sources: Sources): Promise<boolean> {
  const [first, ...others] = stages as [Stage, ...Stage[]];
  for (const other of others) {
    if (!isDeepStrictEqual(versionsOf(first), versionsOf(other))) return false;
    if (other.prepared === first.prepared) continue;
    if (!isDeepStrictEqual(await contentOf(first.prepared), await contentOf(other.prepared))) return false;
    // A path that the module computes may lead to any file.
    if (first.prepared.project.extent !== 'named' && !(await sources.haveSameFiles(first, other))) return false;
  }
  return true;
}

function versionsOf(stage: Stage): unknown {
  const { release, supplied, prepared } = stage;
  // Without its binary or one of its modules, a side has not chosen its providers. Its lock file would.
  const hasChosen = !('code' in supplied) && !findMissingModule(prepared.whole.tree);
  const locked = hasChosen ? [] : [...prepared.lockFile.versions].map(([address, { version }]) => [address, version]);
  return [release, providerVersions(stage), locked];
}

/** The user wrote the same side as both the old and the new one, and so asks for it to be run. */
export function isNamedTwice({ from, to }: UpgradeJob): boolean {
  const written = Object.entries(to);
  return written.length > 0 && written.every(([key, value]) => from[key] === value);
}

/** The files that a side reads by name, wherever its ref was written to, and its values. */
async function contentOf({ project, prefix = '', whole: { inputs }, lockFile }: PreparedScenario): Promise<unknown> {
  const inCheckout = (path: string): string => (path.startsWith(prefix) ? path.slice(prefix.length) : path);
  const files = [...project.named]
    .filter(([, { kind }]) => kind !== 'folder')
    .map(([place, entry]): [string, Entry] => [
      inCheckout(place),
      entry.kind === 'link' ? { ...entry, to: inCheckout(entry.to) } : entry,
    ]);
  const varFiles = inputs.files.map(({ bytes }) => bytes);
  return [await hashSnapshot(new Map(files), '/'), varFiles, inputs.given, inputs.generated, lockFile.unusual];
}

/**
 * Throws `Trouble` where a call moves to another version of a remote module, and `modules` in matrix.yml gives both
 * versions the same code. That step would look clean whatever the real versions do.
 */
export function refuseHiddenModuleChange(old: PreparedScenario, now: PreparedScenario): void {
  const [from, to] = [old, now].map(({ whole }) => whole.tree.root);
  const moduleOf = (root: ModuleFolder | undefined): string[] =>
    (root?.files ?? []).flatMap(({ name, text }) => (root?.unit?.files.has(name) ? [] : text));
  const sources = [from, to].map((root) => root?.unit?.mappedSources.join() ?? '');
  if (sources.every(Boolean) && sources[0] !== sources[1] && isDeepStrictEqual(moduleOf(from), moduleOf(to)))
    throw new Trouble(
      'module-unavailable',
      'nothing was compared: its source moves to another version, but "modules" in matrix.yml gives the old and the new version the same code. Remove that entry, so that each version is fetched',
    );
  const before = findMappedCalls(old);
  for (const [key, { name, asked, folder }] of findMappedCalls(now)) {
    const was = before.get(key);
    if (!was || was.asked === asked || codeOf(was.folder, old) !== codeOf(folder, now)) continue;
    throw new Trouble(
      'module-unavailable',
      `nothing was compared: module "${name}" moves to another version, but "modules" in matrix.yml gives the old and the new version the same code, from ${folder.mount.mappedTo}. Remove that entry, so that each version is fetched`,
    );
  }
}

function findMappedCalls({
  whole: { tree },
}: PreparedScenario): Map<string, { name: string; asked: string; folder: ModuleFolder }> {
  const calls = tree.folders.flatMap(({ label, calls: own }) =>
    own.flatMap((call) => {
      const folder = calleeOf(call);
      if (call.target.kind !== 'remote' || folder?.mount.mappedTo === undefined) return [];
      const asked = call.blocks.map(({ block }) => `${stringOf(block, 'source')} ${stringOf(block, 'version')}`).join();
      return [[`${label} ${call.name}`, { name: call.name, asked, folder }] as const];
    }),
  );
  return new Map(calls);
}

/** The text of a mapped module, with the other folders of its package that the side calls. */
function codeOf({ mount }: ModuleFolder, { whole }: PreparedScenario): string {
  const folders = whole.tree.folders.filter(({ dir }) => isInside(mount.dir, dir));
  return JSON.stringify([...new Set(folders.flatMap(({ files }) => files.map(({ text }) => text)))].sort());
}
