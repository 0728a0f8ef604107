import type { Listing } from '../../install/types.js';
import type { CellRecord, ProviderRecord } from '../../model/record.js';
import type { ProposedPins } from '../../model/scenario.js';
import { proposedConstraints } from '../../pins/allows.js';
import { boundsOf, createAllowsTest, termsOf } from '../../pins/bounds.js';
import { listedAsSpeaking } from '../../providers/protocols.js';
import { capabilitiesOf } from '../../terraform/capabilities.js';
import type { Release } from '../../versions/version.js';
import { isPrerelease, sortVersions } from '../../versions/version.js';
import { searchBoundaries, type VersionOutcome } from '../boundary.js';
import type { Question } from '../question.js';
import { askAll, listVersions, runJob } from '../question.js';
import { changeJob } from './change.js';

/** The versions that a probe can give one provider. */
export interface ProviderChoices {
  readonly name: string;
  /** In the run that the question is about. */
  readonly version: string;
  /** The stable versions that a source has and that the release may be able to speak to, oldest first. */
  readonly available: readonly string[];
  /** Those of them that the pins allow. */
  readonly allowed: readonly string[];
  /** Whether a pin has a lower bound. Without one, the module claims nothing about old versions. */
  readonly hasMinimum: boolean;
  /** The oldest version that the pins allow, where no source has it. */
  readonly unavailableMinimum: string | undefined;
}

/** For each provider of a run that has a binary and a list of versions. */
export function* findProviderChoices(record: CellRecord, proposed: ProposedPins): Question<ProviderChoices[]> {
  const [phase] = record.phases;
  if (!phase) return [];
  const providers = phase.providers.filter(({ version, sha256 }) => version !== null && sha256 !== null);
  const listings = yield* askAll(providers.map(({ address }) => listVersions(address)));
  return providers.flatMap((provider, index) => {
    const listing = listings[index];
    return listing ? describeChoices(provider, listing, phase.release, proposed) : [];
  });
}

function describeChoices(
  { name, version, pins }: ProviderRecord,
  listing: Listing,
  release: Release,
  proposed: ProposedPins,
): ProviderChoices {
  const { protocols, pins: rules } = capabilitiesOf(release);
  // A proposal replaces the user's own pins, and not those of a remote module.
  const proposal = proposedConstraints(proposed, name, release);
  const constraints = [
    ...(proposal ?? []),
    ...pins.flatMap(({ constraint, isLocal }) => (proposal && isLocal ? [] : constraint)),
  ];
  const isAllowed = createAllowsTest(constraints, name, rules.providerDialect);
  const isUsable = (some: string): boolean =>
    !isPrerelease(some) && listedAsSpeaking(listing, some, protocols) !== false;
  const available = listing.obtainable.filter(isUsable);
  const bound = boundsOf(termsOf(constraints), rules.providerDialect).minimum?.version;
  // Without the registry's list, the bound itself may be a release that no source here knows.
  const released = sortVersions([...listing.released, ...(bound && listing.official !== 'answered' ? [bound] : [])]);
  const minimum = bound && released.find((some) => isUsable(some) && isAllowed(some));
  return {
    name,
    version: version ?? '',
    available,
    allowed: available.filter(isAllowed),
    hasMinimum: bound !== undefined,
    unavailableMinimum: minimum && !available.includes(minimum) ? minimum : undefined,
  };
}

/**
 * Downloads the oldest allowed version of a provider that the run's release can speak to, and gives its record. A list
 * may not say which protocols a version speaks, so where the oldest is too old, the first that is not is searched for.
 */
export function* downloadMinimum(
  from: CellRecord,
  { name, version: own, allowed, hasMinimum }: ProviderChoices,
): Question<ProviderRecord | undefined> {
  const [oldest] = allowed;
  if (!hasMinimum || oldest === undefined) return undefined;
  const records = new Map<string, ProviderRecord | undefined>();
  function* download(version: string): Question<VersionOutcome> {
    const job = changeJob('floor', from, { providers: { [name]: version }, steps: [] });
    const { phases } = yield* runJob({ ...job, hidden: true });
    const provider = phases[0]?.providers.find((some) => some.name === name);
    records.set(version, provider);
    // One that cannot be downloaded stays in the running, so that the report says why it was not tested.
    return provider?.unavailable?.code === 'protocol' ? 'too old' : 'usable';
  }

  if ((yield* download(oldest)) === 'usable') return records.get(oldest);
  const outcomes = yield* searchBoundaries({
    versions: sortVersions([...allowed, own]),
    known: new Map([
      [oldest, 'too old'],
      [own, 'usable'],
    ]),
    outcomesOf: (versions) => askAll(versions.map(download)),
  });
  const minimum = allowed.find((version) => outcomes.get(version) === 'usable');
  if (minimum === undefined) return undefined;
  return records.get(minimum) ?? from.phases[0]?.providers.find((some) => some.name === name);
}

/** Each provider's minimum version, by name, where it has one that is not the run's own. */
export function* findMinimums(from: CellRecord, choices: readonly ProviderChoices[]): Question<Record<string, string>> {
  const found = yield* askAll(choices.map((some) => downloadMinimum(from, some)));
  return Object.fromEntries(
    choices.flatMap(({ name, version }, index) => {
      const minimum = found[index]?.version;
      return minimum && minimum !== version ? [[name, minimum]] : [];
    }),
  );
}
