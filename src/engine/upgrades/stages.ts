import type { PreparedScenario } from '../../execution/job.js';
import { providerLister } from '../../matrix/expand.js';
import { resolveOne } from '../../matrix/releases.js';
import type { UpgradeJob } from '../../model/job.js';
import type { Side } from '../../model/upgrade.js';
import type { LockedVersion } from '../../module/lock-file.js';
import { Trouble } from '../../support/errors.js';
import { isTool } from '../../versions/version.js';
import type { EngineContext } from '../context.js';
import { refuseHiddenModuleChange } from './identical.js';
import type { Stage } from './prepared-job.js';
import { carryProviders, withoutRefusedLocks } from './side-providers.js';
import { chooseRelease } from './side-release.js';
import type { Sources } from './sources.js';

/** The old side, and each side on the way. */
export async function resolveApplied(
  context: EngineContext,
  sources: Sources,
  prepared: PreparedScenario,
  job: UpgradeJob,
): Promise<Stage[]> {
  const stages: Stage[] = [];
  for (const side of [job.from, ...job.via]) {
    const place = { first: stages[0], old: stages.at(-1), given: givenProviders(job, stages.length) };
    stages.push(await resolveStage(context, sources, prepared, side, place));
  }
  return stages;
}

/** The new side. */
export async function resolveTarget(
  context: EngineContext,
  sources: Sources,
  prepared: PreparedScenario,
  applied: readonly Stage[],
  job: UpgradeJob,
): Promise<Stage> {
  const { to, addedFiles, otherStored } = job;
  const stage = await resolveStage(context, sources, prepared, to, {
    first: applied[0],
    old: applied.at(-1),
    isLast: true,
    given: givenProviders(job, applied.length),
  });
  if (!addedFiles) return { ...stage, otherStored };
  const { scenario } = stage.prepared;
  const withFiles = { ...scenario, files: { ...scenario.files, ...addedFiles } };
  return { ...stage, otherStored, prepared: await sources.prepare(withFiles, stage.prepared) };
}

/** The new side where no earlier one could be resolved. It keeps the versions that those name. */
export function resolveAlone(
  context: EngineContext,
  sources: Sources,
  prepared: PreparedScenario,
  { from, via, to, providers = {} }: UpgradeJob,
): Promise<Stage> {
  const pairs = [from, ...via].flatMap(Object.entries<string>).filter(([key]) => key !== 'ref');
  const all = [...pairs, ...Object.entries(to)];
  const tool = all.findLast(([key]) => isTool(key))?.[0];
  const named = Object.fromEntries(all.filter(([key]) => !isTool(key) || key === tool));
  return resolveStage(context, sources, prepared, named, { isLast: true, given: providers, followsRef: 'ref' in from });
}

/** The versions of `--provider` that still hold on the side at an index, as no side before it has named another. */
function givenProviders({ from, via, providers = {} }: UpgradeJob, index: number): Side {
  const earlier = [from, ...via].slice(0, index);
  return Object.fromEntries(Object.entries(providers).filter(([name]) => !earlier.some((side) => name in side)));
}

/** Where a side stands among the others. */
interface Place {
  readonly first?: Stage | undefined;
  readonly old?: Stage | undefined;
  readonly isLast?: boolean;
  readonly given: Side;
  /** For a side that has no `old`: whether an earlier one names a ref. */
  readonly followsRef?: boolean;
}

/**
 * Chooses the source and every version of a side. A version that it does not name stays as in `old`, unless its own
 * files ask for another. Rejects with `Trouble`.
 */
async function resolveStage(
  context: EngineContext,
  sources: Sources,
  own: PreparedScenario,
  written: Side,
  { first, old, isLast = false, given, followsRef }: Place,
): Promise<Stage> {
  const { ref: named = isLast ? null : (old?.ref ?? null), ...selectors } = written;
  const source = old && named === old.ref ? old : await sources.read(own, named, first, followsRef);
  if (old) refuseHiddenModuleChange(old.prepared, source.prepared);
  // With no `--to` and no other ref, the new side can only mean the working tree on the versions that it asks for.
  const readsAfresh = isLast && source === old && Object.keys(written).length === 0;

  const { release, isReleaseNamed, file, note } = await chooseRelease(context, source, selectors, old, readsAfresh);
  const prepared = source.hasBorrowedLock ? withoutRefusedLocks(source.prepared, release) : source.prepared;
  const { listed, repeated } = old
    ? carryProviders({ ...source, prepared }, release, old, readsAfresh)
    : { listed: {} as Record<string, string>, repeated: new Map() };
  for (const [name, selector] of Object.entries({ ...given, ...selectors })) {
    if (isTool(name) || !providerLister(prepared, name, context.catalog)) continue;
    listed[name] = await resolveOne({ ...context, scenarios: [prepared] }, name, selector);
    repeated.delete(name);
  }

  const supplied = await supplySide(context, { prepared, release, listed, repeated }, file);
  const { ref, versionRequests, hasBorrowedLock } = source;
  const notes = note === undefined ? source.notes : [...source.notes, note];
  return {
    ref,
    prepared,
    versionRequests,
    hasBorrowedLock,
    notes,
    release,
    isReleaseNamed,
    listed,
    repeated,
    supplied,
  };
}

/** Gets a side's binary and providers. `file` is the version file that chose its release. */
async function supplySide(
  { supplies }: EngineContext,
  side: Pick<Stage, 'prepared' | 'release' | 'listed'> & { readonly repeated: Map<string, LockedVersion> },
  file: string | undefined,
): Promise<Stage['supplied']> {
  const supply = () => supplies.supply({ ...side, steps: [] });
  try {
    const tried = await supply();
    // The release may be unable to run a provider's old version, as after 0.11. Then it chooses its own.
    const refused = tried.providers.filter(({ required, obstacle }) => obstacle && side.repeated.delete(required.name));
    return refused.length > 0 ? await supply() : tried;
  } catch (error) {
    if (!(error instanceof Trouble) || error.code !== 'unavailable') throw error;
    const advice = file === undefined ? '' : `. ${file} asks for it. Name another with ${side.release.tool}=VERSION`;
    return { code: error.code, message: error.message + advice };
  }
}
