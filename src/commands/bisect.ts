import { isPublicRegistry } from '../install/registry/public.js';
import { listerFor, releasesForProviderSearch, resolveOne, splitSubject } from '../matrix/releases.js';
import type { Bisection } from '../model/bisection.js';
import { providerSourcesOf } from '../module/requirements.js';
import { bisectVersions } from '../questions/bisect.js';
import type { ScenarioRuns } from '../questions/scenario-runs.js';
import { UsageError } from '../support/errors.js';
import { isTool } from '../versions/version.js';
import { buildReport } from './build-report.js';
import { planSearch } from './plan-search.js';
import { openRuns } from './scenario-runs.js';
import { type Session, withSession } from './session.js';
import { findTarget, type TargetOptions } from './target.js';

export interface BisectOptions extends TargetOptions {
  /** `1.3.9`, `tofu@1.9.1` or `aws@5.0.0`. Either may be the newer. */
  readonly good: string;
  readonly bad: string;
  /** The provider whose versions `good` and `bad` are. */
  readonly searchProvider?: string | undefined;
  /** Follow this text instead of the bad release's own error. */
  readonly error?: string | undefined;
  /** Follow the value of this output instead of an error. */
  readonly output?: string | undefined;
}

/** Finds the first release whose result changes. Rejects with `Trouble` when an end cannot be run. */
export async function bisect(options: BisectOptions): Promise<Bisection> {
  if (options.error !== undefined && options.output !== undefined)
    throw new UsageError('--error and --output cannot be used together');
  const ends = [splitSubject(options.good), splitSubject(options.bad)];
  const subjects = new Set(
    [options.searchProvider, ...ends.map(({ subject }) => subject)].filter((subject) => subject !== undefined),
  );
  if (subjects.size > 1)
    throw new UsageError(
      `--good and --bad must be releases of one tool or provider, not of ${[...subjects].join(' and ')}`,
    );
  const [subject = 'terraform'] = subjects;
  const { matrix, options: resolved } = await findTarget(options, 'one');

  const search = async (session: Session): Promise<Bisection> => {
    const [good = '', bad = ''] = await Promise.all(ends.map(({ selector }) => resolveOne(session, subject, selector)));
    if (good === bad) throw new UsageError(`--good and --bad are both ${good}`);
    const { released } = await listerFor(session, subject)();
    const plan = await planSearch(session, subject, () => releasesForProviderSearch(session, options));
    const [runs] = openRuns(session, 'bisect') as [ScenarioRuns];
    const { error, output } = options;
    const found = await session.engine
      .answer(bisectVersions(runs, { ...plan, good, bad, released, error, output }))
      .finally(() => session.signal.throwIfAborted());
    return {
      schemaVersion: 1,
      subject,
      ...found,
      releaseNotes: linkReleaseNotes(session, subject, [found.from, ...found.skipped, found.to]),
      cells: (await buildReport(session, [runs])).cells,
    };
  };
  return withSession(resolved, search, { loaded: matrix, keepsExcluded: true });
}

function linkReleaseNotes(
  { scenarios }: Session,
  subject: string,
  versions: readonly string[],
): Record<string, string> {
  const source = scenarios.flatMap(({ whole }) => providerSourcesOf(whole.tree)).find(({ type }) => type === subject);
  // The public registries publish a provider from the GitHub repository of this name.
  const isPublic = source && (source.host === null || isPublicRegistry(source.host));
  const repository = isTool(subject)
    ? { terraform: 'hashicorp/terraform', tofu: 'opentofu/opentofu' }[subject]
    : isPublic && `${source.namespace}/terraform-provider-${subject}`;
  return repository
    ? Object.fromEntries(
        versions.map((version) => [version, `https://github.com/${repository}/releases/tag/v${version}`]),
      )
    : {};
}
