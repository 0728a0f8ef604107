import type { PreparedScenario } from '../../execution/job.js';
import { providerLister } from '../../matrix/expand.js';
import { resolveOne } from '../../matrix/releases.js';
import type { UpgradeJob } from '../../model/job.js';
import type { Side } from '../../model/upgrade.js';
import { mapValues } from '../../support/collections.js';
import { Trouble } from '../../support/errors.js';
import { isTool, type Release } from '../../versions/version.js';
import type { EngineContext } from '../context.js';
import { providerVersions, type Stage } from './prepared-job.js';
import type { Source, Sources } from './sources.js';

/** The old side, and each side on the way. */
export async function resolveApplied(
  context: EngineContext,
  sources: Sources,
  prepared: PreparedScenario,
  { from, via }: UpgradeJob,
): Promise<Stage[]> {
  const stages: Stage[] = [];
  for (const side of [from, ...via])
    stages.push(await resolveStage(context, sources, prepared, side, { first: stages[0], old: stages.at(-1) }));
  return stages;
}

/** The new side. */
export async function resolveTarget(
  context: EngineContext,
  sources: Sources,
  prepared: PreparedScenario,
  applied: readonly Stage[],
  { to, addedFiles, otherStored }: UpgradeJob,
): Promise<Stage> {
  const stage = await resolveStage(context, sources, prepared, to, {
    first: applied[0],
    old: applied.at(-1),
    isLast: true,
  });
  if (!addedFiles) return { ...stage, otherStored };
  const { scenario } = stage.prepared;
  const withFiles = { ...scenario, files: { ...scenario.files, ...addedFiles } };
  return { ...stage, otherStored, prepared: await sources.prepare(withFiles, stage.prepared) };
}

/**
 * Chooses the source and every version of a side. What it leaves out stays as in `old`, but for the source of a last
 * side, and for a provider that nobody named and that the new pins or release cannot have. Rejects with `Trouble`.
 */
async function resolveStage(
  context: EngineContext,
  sources: Sources,
  own: PreparedScenario,
  written: Side,
  {
    first,
    old,
    isLast = false,
  }: { readonly first?: Stage | undefined; readonly old?: Stage | undefined; readonly isLast?: boolean },
): Promise<Stage> {
  const { ref: named = isLast ? null : (old?.ref ?? null), ...selectors } = written;
  const source: Source | null = old && named === old.ref ? old : await sources.read(own, named, first);
  if (!source) throw new Trouble('module-unavailable', `${own.info.dir} has no Terraform files at ${named}`);
  const { prepared, ref } = source;
  const resolve = (subject: string, selector: string): Promise<string> =>
    resolveOne({ ...context, scenarios: [prepared] }, subject, selector);

  const [tool = 'terraform'] = Object.keys(selectors).filter(isTool);
  const release: Release =
    old && !(tool in selectors) ? old.release : { tool, version: await resolve(tool, selectors[tool] ?? 'max') };
  const listed = { ...old?.listed };
  for (const [name, selector] of Object.entries(selectors))
    if (!isTool(name) && providerLister(prepared, name, context.catalog)) listed[name] = await resolve(name, selector);

  const kept = old
    ? mapValues(providerVersions(old.supplied), (version) => ({ version, file: 'the old side', line: 1 }))
    : {};
  const repeated = new Map(Object.entries(kept).filter(([name]) => !(name in listed)));
  const supply = () => context.supplies.supply({ prepared, release, listed, repeated, steps: [] });
  const tried = await supply();
  const refused = tried.providers.filter(({ required, obstacle }) => obstacle && repeated.delete(required.name));
  return { prepared, ref, written, release, listed, repeated, supplied: refused.length > 0 ? await supply() : tried };
}
