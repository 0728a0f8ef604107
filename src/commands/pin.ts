import { globTerraformFolders } from '../config/folders.js';
import type { Matrix } from '../config/matrix.js';
import { buildScenario } from '../config/settings.js';
import type { PreparedScenario } from '../execution/job.js';
import { createCellJob } from '../matrix/cell-job.js';
import { providerLister, resolveFor } from '../matrix/expand.js';
import { listerFor, releasesForProviderSearch } from '../matrix/releases.js';
import type { Report } from '../model/report.js';
import type { FolderInfo } from '../model/scenario.js';
import { loadTree } from '../module/load-tree.js';
import { LOCAL_MOUNT, labelOf } from '../module/mounts.js';
import { allowsRelease } from '../pins/allows.js';
import { describeFolders } from '../pins/read.js';
import { findRequiredProviders, requestedMode } from '../providers/required.js';
import { findPassingRun, type PinSearchPlan, searchPins } from '../questions/pin-search.js';
import { type Reach, releasesDue } from '../questions/release-search.js';
import type { SearchPlan } from '../questions/search-plan.js';
import { describeDownloads, describeEarlyStop } from '../report/commands/pin.js';
import { uniqueBy } from '../support/collections.js';
import { UsageError } from '../support/errors.js';
import { MODERN } from '../terraform/capabilities.js';
import { coordinatesOf } from '../verdict/cells.js';
import { isProbe } from '../verdict/status.js';
import { isMoving, matchSelector, type Selector } from '../versions/selector.js';
import type { Release } from '../versions/version.js';
import { isPrerelease, isTool, sortVersions, TOOLS } from '../versions/version.js';
import { buildReport } from './build-report.js';
import { mergeReports } from './merge.js';
import { planSearch } from './plan-search.js';
import { openRuns, storeValues } from './scenario-runs.js';
import { type Session, withSession } from './session.js';
import { findTarget, type TargetOptions } from './target.js';

export interface PinOptions extends TargetOptions {
  /** Search this provider's releases, within its list in `providers` if it has one, instead of the tools'. */
  readonly searchProvider?: string | undefined;
  /** Search the tools and every provider. A list in `providers` bounds that provider's search. */
  readonly all?: boolean | undefined;
}

export interface PinSearch {
  /** Its `pins` are those of the folder that was asked about. */
  readonly report: Report;
  /** That folder, named as in the report. */
  readonly dir: string;
  readonly baseDir: string;
  /** The tools and providers whose releases were searched. */
  readonly subjects: readonly string[];
  /** The folder's examples that have pins, and that no scenario ran. */
  readonly unlisted?: readonly FolderInfo[];
}

/** Finds the constraint that the evidence supports for one folder. */
export async function findPin(options: PinOptions = {}): Promise<PinSearch> {
  if (options.keepPins)
    throw new UsageError('a pin cannot be searched for with --keep-pins, as the old pin would decide every result');
  const { matrix, dir, options: resolved } = await findTarget(options, 'users');
  const label = labelOf(LOCAL_MOUNT, dir, matrix.baseDir);
  const search = async (opened: Session): Promise<PinSearch> => {
    const session: Session = { ...opened, settings: { ...opened.settings, searched: true } };
    const bounds = boundsOf(session, options);
    const candidates = await Promise.all(
      [...bounds].map(async ([subject, selectors]) => ({
        subject,
        versions: await findCandidates(session, subject, selectors),
        reach: reachOf(selectors, options),
      })),
    );
    await announceDownloads(session, candidates);
    const passing = options.all ? await findStart(session, options) : undefined;
    const plans = await Promise.all(
      candidates.map(async (candidate) => ({
        ...candidate,
        ...(await planSearch(
          session,
          candidate.subject,
          async () => passing?.releases ?? releasesForProviderSearch(session, options),
        )),
        held: passing?.held,
      })),
    );
    const scenarios = openRuns(session, 'pin', { explores: true });
    for (const stop of await session.engine.answer(searchPins(scenarios, plans, session)))
      session.emit({ type: 'notice', message: describeEarlyStop(stop) });
    storeValues(session, scenarios, 'pin');
    const report = await buildReport(session, scenarios);
    const own = report.pins.filter((pin) => pin.dir === label);
    return {
      report: own.length > 0 ? { ...report, pins: own } : report,
      dir: label,
      baseDir: matrix.baseDir,
      subjects: [...bounds.keys()],
      unlisted: await findUnlisted(matrix, dir),
    };
  };
  return withSession(resolved, search, { loaded: matrix, keepsExcluded: true });
}

/** One report, with the pins of the folders that were asked about. */
export function joinSearches(searches: readonly PinSearch[]): Report {
  const reports = searches.map(({ report }) => report);
  const [only] = reports;
  return only && reports.length === 1
    ? only
    : {
        ...mergeReports(reports),
        pins: uniqueBy(
          reports.flatMap(({ pins }) => pins),
          ({ dir, subject }) => `${subject} ${dir}`,
        ),
      };
}

async function findUnlisted({ scenarios, baseDir }: Matrix, dir: string): Promise<FolderInfo[]> {
  const others = (await globTerraformFolders('{example,examples}/**', dir)).filter((some) =>
    scenarios.every((scenario) => scenario.dir !== some),
  );
  const trees = await Promise.all(
    others.map((some) =>
      loadTree(buildScenario('', some, []), { baseDir, fetcher: null, scanned: new Map() }).catch(() => undefined),
    ),
  );
  return trees.flatMap((tree) =>
    tree?.folders.some((folder) => folder.dir === dir) ? describeFolders(tree).slice(0, 1) : [],
  );
}

/** What to search, each with the selectors that bound it. Only flags bound a search: matrix.yml's lists are samples. */
function boundsOf(
  { matrix, scenarios }: Session,
  { searchProvider, all, providers, terraform, tofu }: PinOptions,
): Map<string, readonly Selector[]> {
  const [scenario] = matrix.scenarios;
  const bounded = Boolean(terraform?.length || tofu?.length);
  const tools = searchProvider === undefined || all ? TOOLS.filter((tool) => !bounded || scenario?.[tool].length) : [];
  const used = scenarios.flatMap((prepared) =>
    findRequiredProviders(prepared.whole.tree, MODERN).filter(
      (required) => requestedMode(prepared.scenario, required) !== 'inferred',
    ),
  );
  const names = [searchProvider ?? [], all ? used.map(({ name }) => name) : []].flat();
  return new Map([
    ...tools.map((tool) => [tool, bounded ? (scenario?.[tool] ?? []) : []] as const),
    ...names.map((name) => [name, (providers?.[name] && scenario?.providers[name]?.versions) || []] as const),
  ]);
}

/** Whoever names a range wants to know about all of it. */
function reachOf(selectors: readonly Selector[], { allPatches }: PinOptions): Reach {
  return allPatches ? 'every-patch' : selectors.length > 0 ? 'every-minor' : 'from-newest';
}

/** For `--all`: the release and the provider versions of a run that passes, which each search then varies one of. */
async function findStart(
  session: Session,
  options: PinOptions,
): Promise<Pick<SearchPlan, 'releases' | 'held'> | undefined> {
  const { scenarios, proposed, catalog } = session;
  const releases = await releasesForProviderSearch(session, options);
  const isAllowed = (some: Release): boolean => scenarios.every(({ info }) => allowsRelease(info, proposed, some));
  const release = releases.findLast(isAllowed) ?? releases.at(-1);
  if (!release) return undefined;
  const versions = { ...release, providers: {}, selectors: { [release.tool]: [release.version] } };
  const jobs = scenarios.map(({ scenario }) => createCellJob(scenario.name, versions));
  const pass = await session.engine.answer(findPassingRun(openRuns(session, 'pin'), jobs, session.probes));
  if (!pass?.version) return undefined;

  // Only a probe's providers are held. A cell's are those that each release picks for itself.
  const chosen = isProbe(pass) ? coordinatesOf(pass).slice(1) : [];
  const held = scenarios.map((prepared) => {
    const used = chosen.filter(({ subject }) => providerLister(prepared, subject, catalog));
    return [prepared.scenario.name, Object.fromEntries(used.map(({ subject, version }) => [subject, version]))];
  });
  return { releases: [{ tool: pass.tool, version: pass.version }], held: Object.fromEntries(held) };
}

async function findCandidates(
  session: Session,
  subject: string,
  selectors: readonly Selector[],
): Promise<readonly string[]> {
  const list = listerFor(session, subject);
  const moving = await Promise.all(
    selectors
      .filter(isMoving)
      .map((selector) => resolveFor(session.scenarios[0] as PreparedScenario, subject, selector, list, session)),
  );
  const name = selectors.map(({ text }) => text).join(', ') || 'every release';
  return session.selection.pick(subject, `search of ${name}`, list, ({ obtainable }) => {
    if (selectors.length === 0) return obtainable.filter((version) => !isPrerelease(version));
    const matches = selectors.flatMap((selector) =>
      selector.kind === 'exact' ? selector.text : isMoving(selector) ? [] : matchSelector(selector, obtainable),
    );
    return sortVersions([...matches, ...moving.flat()]);
  });
}

async function announceDownloads(
  { catalog, signal, emit }: Session,
  searches: readonly Pick<PinSearchPlan, 'subject' | 'versions' | 'reach'>[],
): Promise<void> {
  if (signal.aborted) return;
  for (const { subject, versions, reach } of searches) {
    const mayStop = reach === 'from-newest';
    const first = releasesDue(versions, mayStop ? 'every-minor' : reach);
    // A size that cannot be found out is no reason to stop.
    const sizes = isTool(subject)
      ? await Promise.all(first.map((version) => catalog.downloadSize({ tool: subject, version }).catch(() => null)))
      : null;
    emit({
      type: 'notice',
      message: describeDownloads({ subject, all: versions.length, first: first.length, mayStop, sizes }),
    });
  }
}
