import { siteAt } from '../../module/locate.js';
import { argumentsAt, traceOrigins } from '../../module/trace.js';
import { admitsRelease } from '../../pins/admit.js';
import type { RequiredProvider } from '../../providers/required.js';
import { groupBy } from '../../support/collections.js';
import { capabilitiesOf } from '../../terraform/capabilities.js';
import { runsTests } from '../../terraform/steps/choice.js';
import { runsProviders } from '../../terraform/steps/step.js';
import { groupByLine, groupByMajor } from '../../versions/selector.js';
import { isPrerelease, isTool, type Release, type Tool } from '../../versions/version.js';
import { cures, differencesOf, isProbe, versionsOf } from '../blame.js';
import { failureKey, keyOf } from '../cells.js';
import { showsError } from '../symptoms.js';
import type { Change, Inquiry, Run } from './inquiry.js';
import { narrowProvider } from './narrow.js';
import { lowestPaired, type Offer, offersFor } from './offers.js';
import { isSteady } from './repeat.js';

/** Of the ways in which a scenario fails. The others mostly share a cause with one of these. */
const MOST_INQUIRIES = 6;
/** Of the cells that fail in one way. Where this many are steady, the failure is no matter of chance. */
const MOST_REPEATED = 4;
const MOST_MAJORS = 4;

/** Finds out whether each of these failures repeats, and which version is to blame for it. */
export function askBlame(inquiry: Inquiry, failures: readonly Run[]): void {
  const groups = groupBy(failures, ({ cell }) => failureKey(cell) + versionsOf(cell).slice(1).map(keyOf));
  const steady = inquiry.all([...groups.values()], (alike) => {
    const repeated = alike.filter(({ cell }) => cell.pin === 'allows' && !cell.expected).slice(0, MOST_REPEATED);
    const flaky = inquiry.all(repeated, (run) => (isSteady(inquiry, run) ? [] : [run])).flat();
    return alike.findLast((run) => !flaky.includes(run)) ?? [];
  });
  // One after another, since the pass that is found for one serves the next.
  for (const failure of steady.flat().slice(0, MOST_INQUIRIES))
    isolate(inquiry, failure, nearestPass(inquiry, failure) ?? seekPass(inquiry, failure));
}

function nearestPass({ runs }: Inquiry, failure: Run): Run | undefined {
  const versions = versionsOf(failure.cell);
  const distanceOf = ({ cell }: Run): number => {
    const differences = differencesOf(versions, cell);
    return differences.length + (isProbe(cell) ? (differences.some(({ subject }) => isTool(subject)) ? 0.2 : 0.1) : 0);
  };
  const passes = runs.filter(({ cell }) => cures(cell, failure.cell));
  return passes.sort((a, b) => distanceOf(a) - distanceOf(b))[0];
}

/** Puts each of a failure's versions into a run that passes, one at a time. A provider that breaks it is narrowed. */
function isolate(inquiry: Inquiry, failure: Run, pass: Run | undefined): void {
  if (!pass) return;
  const differences = differencesOf(versionsOf(failure.cell), pass.cell);
  inquiry.all(differences, ({ subject, version }) => {
    const change = isTool(subject) ? { release: { tool: subject, version } } : { providers: { [subject]: version } };
    const { cell } = differences.length === 1 ? failure : inquiry.ask('blame', pass, change);
    // A version list is the user's own choice of what to run.
    if (showsError(cell) && !cures(cell, failure.cell) && !isTool(subject) && !(subject in failure.facts.job.providers))
      narrowProvider(inquiry, 'blame', pass, subject, cell);
  });
}

/** Tries other versions, the likeliest and cheapest first, until one passes. */
function seekPass(inquiry: Inquiry, failure: Run): Run | undefined {
  const { oldest, newest, others, legacy } = releasesFor(failure, inquiry.context);
  const on = (release: Release): Change => ({
    release,
    repick: !runsProviders(failure.cell.step) || capabilitiesOf(release).legacy,
  });
  const isCured = (from: Run, rounds: readonly Change[][]): boolean =>
    rounds.some((round) =>
      inquiry.all(round, (change) => inquiry.ask('blame', from, change)).some(({ cell }) => cures(cell, failure.cell)),
    );
  const [floors = [], ...majors] = providerChanges(failure, inquiry.context);
  const rounds = [
    [...floors, ...[...oldest.slice(0, 1), ...newest].map(on)],
    ...majors,
    [...oldest.slice(1), ...others, ...legacy].map(on),
  ];
  // An old module may have been left behind by the release and by its providers too.
  if (!isCured(failure, rounds))
    [...oldest, ...legacy].some((release) => {
      const older = inquiry.ask('blame', failure, on(release));
      return showsError(older.cell) && isCured(older, providerChanges(older, inquiry.context));
    });
  return nearestPass(inquiry, failure);
}

/** Rounds of other versions for the providers that a run's errors lead to: each alone, and all of them together. */
function providerChanges(run: Run, context: Inquiry['context']): Change[][] {
  const suspects = runsProviders(run.cell.step)
    ? offersFor(run, context).filter(({ required }) => isImplicated(required, run))
    : [];
  const choices = suspects.map((offer) => ({
    name: offer.name,
    versions: [lowestPaired(offer, run.cell, context), ...otherMajors(offer)],
  }));
  return Array.from({ length: MOST_MAJORS + 1 }, (_, rank) => {
    const picks = choices.flatMap(({ name, versions }): Record<string, string>[] =>
      versions[rank] === undefined ? [] : [{ [name]: versions[rank] }],
    );
    return [...picks, ...(picks.length > 1 ? [Object.assign({}, ...picks)] : [])].map((providers) => ({ providers }));
  });
}

/** The newest admitted version of each major, newest first; then the newest of all, and the first of the last major. */
function otherMajors({ version, admitted, obtainable }: Offer): string[] {
  const majors = groupByMajor(admitted).reverse();
  const others = [...majors.map((major) => major.at(-1)), obtainable.at(-1), majors[0]?.[0]];
  return [...new Set(others)].flatMap((some) => (some === undefined || some === version ? [] : some));
}

/** The newest patch of the two oldest admitted lines that have today's providers, the newest release, and a few more. */
function releasesFor(
  { cell, facts }: Run,
  { listings, proposed }: Inquiry['context'],
): Record<'oldest' | 'newest' | 'others' | 'legacy', Release[]> {
  const of = (tool: Tool): Release[] =>
    groupByLine((listings.get(tool)?.obtainable ?? []).filter((version) => !isPrerelease(version))).flatMap((line) => {
      const admitted = line.findLast((version) => admitsRelease(facts.job.prepared.info, proposed, { tool, version }));
      const release = admitted === undefined ? undefined : { tool, version: admitted };
      return release && (capabilitiesOf(release).readsTests || !runsTests([cell.step])) ? release : [];
    });
  const admitted = of(cell.tool === 'tofu' && of('terraform').length === 0 ? 'tofu' : 'terraform');
  const [legacy, modern] = [true, false].map((wanted) =>
    admitted.filter((release) => capabilitiesOf(release).legacy === wanted),
  ) as [Release[], Release[]];
  const latest = listings.get(cell.tool)?.obtainable.findLast((version) => !isPrerelease(version));
  const between = modern.slice(2);
  return {
    oldest: modern.slice(0, 2),
    newest: latest === undefined ? [] : [{ tool: cell.tool, version: latest }],
    others: between.filter((_, index) => index % Math.ceil(between.length / 3) === 0),
    legacy,
  };
}

/** Whether an error lies in one of a provider's blocks, reads from one, or has no place at all. */
function isImplicated({ blocks, localName }: RequiredProvider, { cell, facts: { job } }: Run): boolean {
  const { tree } = job.phases[0] ? job.prepared.viewFor(job.phases[0].release) : job.prepared.whole;
  return cell.diagnostics.some(({ severity, file, line, summary }) => {
    const site = file === null ? undefined : siteAt(tree, file, line ?? 0);
    if (severity !== 'error' || !site || blocks.includes(site.block)) return severity === 'error';
    return traceOrigins(tree, site, argumentsAt(site, line ?? 0, summary), true).some((origin) =>
      origin.kind === 'attribute'
        ? blocks.includes(origin.site.block)
        : origin.kind === 'expression' && origin.text.includes(`provider::${localName}::`),
    );
  });
}
