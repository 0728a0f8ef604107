import { relative } from 'node:path';
import { readSelector } from '../../config/selectors.js';
import type { PreparedScenario } from '../../execution/job.js';
import { PUBLIC_REGISTRIES } from '../../install/registry/public.js';
import { resolveFor } from '../../matrix/expand.js';
import { resolveOne } from '../../matrix/releases.js';
import type { Side } from '../../model/upgrade.js';
import type { VersionRequest } from '../../module/version-files.js';
import { allowsRelease, constraintsInForce } from '../../pins/allows.js';
import { Trouble } from '../../support/errors.js';
import { newestOf } from '../../versions/selector.js';
import { isTool, type Release, TOOLS, type Tool } from '../../versions/version.js';
import type { EngineContext } from '../context.js';
import { type Source, type Stage, whereIs } from './prepared-job.js';

export interface SideRelease extends Pick<Stage, 'release' | 'isReleaseNamed'> {
  /** The version file that chose it. */
  readonly file?: string;
  readonly note?: string;
}

/**
 * The release of a side: the one that it names, or else that of the side before, unless its own files ask for another.
 * With `readsAfresh`, those files count even though the side before had the same.
 */
export async function chooseRelease(
  context: EngineContext,
  source: Source,
  written: Side,
  old: Stage | undefined,
  readsAfresh: boolean,
): Promise<SideRelease> {
  const [named] = Object.keys(written).filter(isTool);
  if (named) {
    const version = await resolveOne({ ...context, scenarios: [source.prepared] }, named, written[named] ?? '');
    return { release: { tool: named, version }, isReleaseNamed: true };
  }
  if (old && !asksForAnother(context, source, old, readsAfresh))
    return { release: old.release, isReleaseNamed: old.isReleaseNamed };
  return { ...(await chooseOwnRelease(context, source)), isReleaseNamed: false };
}

function asksForAnother({ proposed }: EngineContext, source: Source, old: Stage, readsAfresh: boolean): boolean {
  const { release } = old;
  const now = findRequest(source);
  const before = findRequest(old);
  const isSameRequest = now.tool === before.tool && String(now.request?.wanted) === String(before.request?.wanted);
  const pinsOf = ({ prepared }: Source): string =>
    JSON.stringify(constraintsInForce(prepared.info, proposed, release.tool, release).toSorted());
  if (!old.isReleaseNamed) return !isSameRequest || pinsOf(source) !== pinsOf(old);

  // A release that the user named gives way only to a file that names another, or to a pin that now excludes it.
  if (now.request && (readsAfresh || !isSameRequest)) return true;
  const allows = ({ prepared }: Source): boolean => allowsRelease(prepared.info, proposed, release);
  return now.tool !== before.tool || (!allows(source) && (readsAfresh || allows(old)));
}

/** The tool that a side is run with, and the version file for it. */
function findRequest({ prepared, versionRequests }: Source): { tool: Tool; request: VersionRequest | undefined } {
  const locking = lockingTool(prepared);
  // A file above the repository is for all of the user's projects, so it does not say which tool this one uses.
  const tools = versionRequests.flatMap(({ tool, isInProject }) => (isInProject ? tool : []));
  const tool = tools.find((some) => some === locking) ?? tools[0] ?? locking ?? 'terraform';
  return { tool, request: versionRequests.find((request) => request.tool === tool) };
}

/** Each tool writes its own registry into the lock file. */
function lockingTool({ lockFile }: PreparedScenario): Tool | undefined {
  const addresses = [...lockFile.versions.keys()];
  return TOOLS.findLast((tool) => addresses.some((address) => address.startsWith(`${PUBLIC_REGISTRIES[tool]}/`)));
}

/** What the version file asks for, or else the newest release that `required_version` allows. */
async function chooseOwnRelease(context: EngineContext, source: Source): Promise<Omit<SideRelease, 'isReleaseNamed'>> {
  const { prepared, ref } = source;
  const { tool, request } = findRequest(source);
  const newestAllowed = async (): Promise<Release> => {
    const version = await resolveWanted(context, prepared, tool, 'max');
    if (version === undefined)
      throw new Trouble('unavailable', `required_version allows no ${tool} release ${whereIs(ref)}`);
    return { tool, version };
  };
  if (!request) return { release: await newestAllowed() };

  const file = `${relative(context.matrix.baseDir, request.path)} ${whereIs(ref)}`;
  const version = await resolveWanted(context, prepared, tool, request.wanted);
  // The file's text is not quoted, since it may be a symlink to anything.
  if (version === undefined)
    throw new Trouble(
      'unavailable',
      `${file} names no ${tool} release that tfmatrix can run. Name one with ${tool}=VERSION`,
    );
  if (allowsRelease(prepared.info, context.proposed, { tool, version })) return { release: { tool, version }, file };
  const release = await newestAllowed();
  return {
    release,
    note: `${file} asks for ${version}, which required_version excludes, so ${release.version} was run`,
  };
}

async function resolveWanted(
  context: EngineContext,
  prepared: PreparedScenario,
  tool: Tool,
  wanted: VersionRequest['wanted'],
): Promise<string | undefined> {
  if (wanted === null) return undefined;
  const list = () => context.catalog.listReleases(tool);
  const selector = typeof wanted === 'string' ? readSelector(wanted, tool === 'terraform') : wanted;
  if (typeof selector === 'string') return undefined;
  const versions =
    selector instanceof RegExp
      ? await context.selection.pick(tool, `latest:${selector.source}`, list, (listing) =>
          newestOf(
            listing.released.filter((version) => selector.test(version)),
            listing,
          ),
        )
      : await resolveFor(prepared, tool, selector, list, context);
  context.signal.throwIfAborted();
  return versions.at(-1);
}
