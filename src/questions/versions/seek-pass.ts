import type { Step } from '../../model/names.js';
import type { CellRecord } from '../../model/record.js';
import type { ProposedPins } from '../../model/scenario.js';
import { allowsRelease } from '../../pins/allows.js';
import { capabilitiesOf } from '../../terraform/capabilities.js';
import { runsTests } from '../../terraform/steps/choice.js';
import { FIRST_STEP, runsProviders } from '../../terraform/steps/step.js';
import { failedCommandOf, providersOfErrors } from '../../verdict/commands.js';
import { groupByLine, groupByMajor } from '../../versions/selector.js';
import type { Release, Tool } from '../../versions/version.js';
import { isPrerelease } from '../../versions/version.js';
import type { Question } from '../question.js';
import { listVersions } from '../question.js';
import type { VersionChange } from './change.js';
import type { ProviderChoices } from './provider-choices.js';
import { findMinimums, findProviderChoices } from './provider-choices.js';

const MOST_MAJORS = 4;

/** Runs some changes to a run side by side, and gives their records. */
export type TryChanges = (from: CellRecord, changes: readonly VersionChange[]) => Question<CellRecord[]>;

export interface PassSearch {
  readonly failure: CellRecord;
  readonly proposed: ProposedPins;
  /** What may be changed. */
  readonly varies: 'releases' | 'providers' | 'both';
  readonly tryChanges: TryChanges;
  isCure(record: CellRecord): boolean;
}

/** Tries other versions, the likeliest and cheapest first, until one is free of a failure. Says whether one was. */
export function* seekPass(search: PassSearch): Question<boolean> {
  const { failure, proposed, varies } = search;
  const step = failedStepOf(failure);
  const releases = varies === 'providers' ? NO_RELEASES : yield* findOtherReleases(failure, proposed);
  const { oldest, newest, between, legacy } = releases;
  const on = (release: Release): VersionChange => ({
    release,
    picksProviders: !runsProviders(step) || capabilitiesOf(release).legacy,
  });
  const [minimums = [], ...majors] = varies === 'releases' ? [] : yield* findProviderRounds(failure, proposed);
  const rounds = [
    [...minimums, ...[...oldest.slice(0, 1), ...newest].map(on)],
    ...majors,
    [...oldest.slice(1), ...between, ...legacy].map(on),
  ];
  if (yield* tryRounds(search, failure, rounds)) return true;
  if (varies !== 'both') return false;

  // An old module may have been left behind by the release and by its providers too.
  for (const release of [...oldest, ...legacy]) {
    const [older] = yield* search.tryChanges(failure, [on(release)]);
    if (!older || failedStepOf(older) === null) continue;
    if (yield* tryRounds(search, older, yield* findProviderRounds(older, proposed))) return true;
  }
  return false;
}

function* tryRounds(search: PassSearch, from: CellRecord, rounds: readonly VersionChange[][]): Question<boolean> {
  for (const round of rounds) if ((yield* search.tryChanges(from, round)).some(search.isCure)) return true;
  return false;
}

/** Rounds of other versions for the providers that a run's errors lead to: each alone, and all of them together. */
function* findProviderRounds(record: CellRecord, proposed: ProposedPins): Question<VersionChange[][]> {
  if (!runsProviders(failedStepOf(record))) return [];
  const named = providersOfErrors(record);
  const involved = (yield* findProviderChoices(record, proposed)).filter(({ name }) => named.has(name));
  const minimums = yield* findMinimums(record, involved);
  const orders = involved.map((choices) => ({
    name: choices.name,
    versions: [minimums[choices.name], ...otherMajors(choices)],
  }));
  return Array.from({ length: MOST_MAJORS + 1 }, (_, rank) => {
    const picks = orders.flatMap(({ name, versions }): Record<string, string>[] => {
      const version = versions[rank];
      return version === undefined ? [] : [{ [name]: version }];
    });
    return [...picks, ...(picks.length > 1 ? [Object.assign({}, ...picks)] : [])].map((providers) => ({ providers }));
  });
}

/** The newest allowed version of each major, newest first. Then the newest of all, and the first of the last major. */
function otherMajors({ version, allowed, available }: ProviderChoices): string[] {
  const majors = groupByMajor(allowed).reverse();
  const others = [...majors.map((major) => major.at(-1)), available.at(-1), majors[0]?.[0]];
  return [...new Set(others)].flatMap((some) => (some === undefined || some === version ? [] : some));
}

type OtherReleases = Readonly<Record<'oldest' | 'newest' | 'between' | 'legacy', readonly Release[]>>;

const NO_RELEASES: OtherReleases = { oldest: [], newest: [], between: [], legacy: [] };

/** The newest patch of the two oldest allowed minors from 0.12, the newest release, a few between, and 0.11. */
function* findOtherReleases(failure: CellRecord, proposed: ProposedPins): Question<OtherReleases> {
  const { job, scenario } = failure;
  const needsTests = runsTests([failedStepOf(failure)]);
  const stableOf = function* (tool: Tool): Question<string[]> {
    return ((yield* listVersions(tool))?.obtainable ?? []).filter((version) => !isPrerelease(version));
  };
  const allowedOf = (tool: Tool, versions: readonly string[]): Release[] =>
    groupByLine(versions)
      .flatMap((line) => line.findLast((version) => allowsRelease(scenario, proposed, { tool, version })) ?? [])
      .map((version) => ({ tool, version }))
      .filter((release) => capabilitiesOf(release).readsTests || !needsTests);

  const own = yield* stableOf(job.tool);
  const ofTerraform = allowedOf('terraform', job.tool === 'terraform' ? own : yield* stableOf('terraform'));
  const allowed = ofTerraform.length > 0 ? ofTerraform : allowedOf(job.tool, own);
  const modern = allowed.filter((release) => !capabilitiesOf(release).legacy);
  const between = modern.slice(2);
  return {
    oldest: modern.slice(0, 2),
    newest: own.slice(-1).map((version) => ({ tool: job.tool, version })),
    between: between.filter((_, index) => index % Math.ceil(between.length / 3) === 0),
    legacy: allowed.filter((release) => capabilitiesOf(release).legacy),
  };
}

/** The first step that failed. A refused pin or a module that cannot be installed counts as the first of all. */
function failedStepOf({ phases }: CellRecord): Step | null {
  const isRefused = phases.some(
    ({ providers, missingModule }) =>
      providers.some(({ refusal }) => refusal) || (missingModule && 'error' in missingModule),
  );
  return isRefused ? FIRST_STEP : (phases.flatMap((phase) => failedCommandOf(phase)?.step ?? [])[0] ?? null);
}
