import { isPublicRegistry } from '../install/registry/public.js';
import { providerSourcesOf } from '../module/requirements.js';
import { bisectReleases } from '../pins/bisect.js';
import { Trouble, UsageError } from '../support/errors.js';
import type { PlanSnapshot } from '../terraform/plan/plan-snapshot.js';
import type { Bisection } from '../verdict/bisection.js';
import { cures } from '../verdict/blame.js';
import type { Cell } from '../verdict/cell/cell.js';
import { mentionsError } from '../verdict/cell/expectations.js';
import { judgeCell } from '../verdict/cell/judge-cell.js';
import { firstError } from '../verdict/cells.js';
import { hasSameError, outputOf, showsError } from '../verdict/symptoms.js';
import { compareVersions, isPrerelease, isTool } from '../versions/version.js';
import { listerFor, resolveOne, splitSubject } from './releases.js';
import { reachVerdict } from './run-cells.js';
import { createSearch } from './search.js';
import { type Session, withSession } from './session.js';
import { withSolvedInputs } from './solve.js';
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

interface Tried {
  readonly cell: Cell;
  readonly plan: PlanSnapshot | null;
}

type Side = 'good' | 'bad' | 'skip';

/** Finds the first release whose result changes. Rejects with `Trouble` when an end cannot be run. */
export async function bisect(options: BisectOptions): Promise<Bisection> {
  if (options.error !== undefined && options.output !== undefined)
    throw new UsageError('--error and --output cannot be used together');
  const ends = [splitSubject(options.good), splitSubject(options.bad)];
  const subjects = new Set(
    [options.searchProvider, ...ends.map(({ subject }) => subject)].filter((subject) => subject !== undefined),
  );
  if (subjects.size > 1)
    throw new UsageError(`--good and --bad must be releases of one thing, not of ${[...subjects].join(' and ')}`);
  const [subject = 'terraform'] = subjects;
  const { matrix, options: resolved } = await findTarget(options, 'one');

  const search = async (opened: Session): Promise<Bisection> => {
    const [good = '', bad = ''] = await Promise.all(ends.map(({ selector }) => resolveOne(opened, subject, selector)));
    if (good === bad) throw new UsageError(`--good and --bad are both ${good}`);
    let runs = createSearch(opened, options);
    const { session } = await withSolvedInputs(opened, {}, async (now) => {
      runs = createSearch(now, options);
      return (await Promise.all([good, bad].map((version) => runs.run(subject, version)))).flat();
    });
    const runOne = async (version: string): Promise<Tried> => {
      const [facts, ...others] = await runs.run(subject, version);
      session.signal.throwIfAborted();
      if (!facts || others.length > 0)
        throw new UsageError(
          'bisect changes one thing at a time: name one release, and one version of each other listed provider',
        );
      return { cell: judgeCell(facts, session), plan: facts.phases[0]?.plan ?? null };
    };
    const [atGood, atBad] = await Promise.all([runOne(good), runOne(bad)]);
    const sideOf =
      options.output === undefined
        ? followError(atGood, atBad, options.error)
        : followOutput(atGood, atBad, options.output);

    const broke = compareVersions(good, bad) < 0;
    const [oldest, newest] = broke ? [good, bad] : [bad, good];
    const { released } = await listerFor(session, subject)();
    const between = released.filter(
      (version) =>
        !isPrerelease(version) && compareVersions(oldest, version) < 0 && compareVersions(version, newest) < 0,
    );
    const { from, to, skipped } = await bisectReleases({
      releases: [oldest, ...between, newest],
      probe: async (version) => {
        const side = sideOf(await runOne(version));
        return side === 'skip' ? side : (side === 'good') === broke ? 'old' : 'new';
      },
    });
    const name = options.output;
    const valueAt = ({ plan }: Tried) => (plan && name !== undefined ? (outputOf(plan, name)?.shown ?? null) : null);
    const [older, newer] = broke ? [atGood, atBad] : [atBad, atGood];
    return {
      schemaVersion: 1,
      subject,
      change: name !== undefined ? 'changed' : broke ? 'broke' : 'fixed',
      from,
      to,
      skipped,
      error: name === undefined ? (options.error ?? firstError(atBad.cell)?.summary ?? null) : null,
      output: name === undefined ? null : { name, from: valueAt(older), to: valueAt(newer) },
      releaseNotes: linkReleaseNotes(session, subject, [from, ...skipped, to]),
      cells: (await reachVerdict({ ...session, probes: false }, await runs.facts())).cells,
    };
  };
  return withSession(resolved, search, matrix);
}

function requirePass({ cell }: Tried, flag: string): void {
  if (cell.reason) throw new Trouble(cell.reason.code, `${cell.id} cannot be tested: ${cell.reason.message}`);
  if (cell.status !== 'pass')
    throw new UsageError(`${flag} must pass, but ${cell.id} fails at ${cell.step}: ${firstError(cell)?.summary}`);
}

function followError(good: Tried, bad: Tried, text: string | undefined): (result: Tried) => Side {
  requirePass(good, '--good');
  const wanted = showsError(bad.cell) ? firstError(bad.cell) : undefined;
  if (!wanted) {
    requirePass(bad, '--bad');
    throw new UsageError(`--bad must fail, but ${bad.cell.id} passes. To follow a changed value, use --output NAME.`);
  }
  if (!cures(good.cell, bad.cell))
    throw new UsageError(`--good must pass its tests, but ${good.cell.id} ${good.cell.testsSkipped}`);
  if (text !== undefined && !mentionsError(bad.cell, text))
    throw new UsageError(`${bad.cell.id} fails, but not with "${text}". Its error is: ${wanted.summary}`);
  return ({ cell }) => {
    if (cell.status === 'pass') return cures(cell, bad.cell) ? 'good' : 'skip';
    return showsError(cell) && (text === undefined ? hasSameError(cell, wanted) : mentionsError(cell, text))
      ? 'bad'
      : 'skip';
  };
}

function followOutput(good: Tried, bad: Tried, name: string): (result: Tried) => Side {
  const [goodKey, badKey] = [good, bad].map((result) => {
    requirePass(result, 'with --output, each end');
    const value = result.plan ? outputOf(result.plan, name) : undefined;
    if (!value?.known) throw new UsageError(`the plan of ${result.cell.id} has no known output "${name}"`);
    return value.key;
  });
  if (goodKey === badKey) throw new UsageError(`output "${name}" is the same on ${good.cell.id} and ${bad.cell.id}`);
  return ({ plan }) => {
    const key = plan && outputOf(plan, name)?.key;
    return key === goodKey ? 'good' : key === badKey ? 'bad' : 'skip';
  };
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
