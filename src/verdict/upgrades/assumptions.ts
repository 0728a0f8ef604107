import type { ResourceChange } from '../../model/plan.js';
import type { ChangeTrace, PhaseRecord } from '../../model/record.js';
import type { Side } from '../../model/upgrade.js';
import { listOf } from '../../support/words.js';
import { capabilitiesOf } from '../../terraform/capabilities.js';
import type { ChangeAssumption } from './uncertain-changes.js';

/** The step from one side of an upgrade to the next. */
export interface Transition {
  readonly phase: PhaseRecord;
  readonly side: Side;
  /** Undefined where a state of the user's stands for its apply. */
  readonly oldPhase: PhaseRecord | undefined;
  readonly oldSide: Side;
  readonly traces: readonly ChangeTrace[];
}

/** The resource types of which nothing was shown: their provider moved or the state is the user's, and we planned them. */
export function findUnplannedTypes({ phase, side, oldPhase, oldSide }: Transition, hasState: boolean): string[] {
  const hasMoved = (provider: string): boolean => (oldSide[provider] ?? side[provider]) !== side[provider];
  return [phase, ...(oldPhase && !hasState ? [oldPhase] : [])]
    .flatMap(mockedPlans)
    .filter(({ provider }) => hasState || hasMoved(provider))
    .map(({ type, why }) => `${type} (${why})`);
}

/** Why an update or a replacement may not be what a cloud would lead to. Undefined where no assumption reaches it. */
export function findChangeAssumption(
  change: ResourceChange,
  { phase, oldPhase, traces }: Transition,
): ChangeAssumption | undefined {
  const { address, type, action, attributes, isKnown } = change;
  if (action !== 'update' && action !== 'replace') return undefined;
  const names = listOf(attributes) || 'arguments';
  const isListed = phase.providers.some(({ mock }) => mock?.listsReplacements?.includes(type));
  const isMocked = (some: PhaseRecord): boolean => !isListed && mockedPlans(some).some((plan) => plan.type === type);
  if (isMocked(phase))
    return { kind: 'mocked-plan', condition: `if a change of its ${names} forces that (its plan was mocked)` };
  const isUpToCloud = (name: string): boolean =>
    phase.providers.some(({ mock }) => mock?.mayReplace?.includes(`${type}.${name}`));
  const upToCloud = attributes.filter(isUpToCloud);
  // Another argument that forces the replacement makes it certain.
  if (upToCloud.length > 0 && (action === 'update' || (!isListed && upToCloud.length === attributes.length)))
    return { kind: 'mocked-plan', condition: `if the cloud cannot change its ${listOf(upToCloud)} in place` };
  const isFromEmptySettings = (name: string): boolean =>
    [...phase.providers, ...(oldPhase?.providers ?? [])].some(({ mock }) =>
      mock?.fromEmptySettings?.includes(`${type}.${name}`),
    );
  if (action === 'replace' && attributes.length > 0 && attributes.every(isFromEmptySettings))
    return { kind: 'mocked-plan', condition: `depending on the ${names} that your provider settings give it` };
  if (oldPhase && isMocked(oldPhase))
    return {
      kind: 'stored-value',
      condition: `depending on its ${names} today (its plan was mocked on the old version)`,
    };

  const trace = traces.find((some) => some.address === address);
  // Other stored values cannot be tried with 0.11, so there a change of mocked attributes alone is always a may.
  const isLegacy = [phase, oldPhase].some((some) => some && capabilitiesOf(some.release).legacy);
  const wasMocked = (name: string): boolean =>
    phase.providers.some(({ mock }) => mock?.invented.includes(`${type}.${name}`)) &&
    !trace?.setByOldSide.includes(name);
  if (isLegacy && attributes.length > 0 && attributes.every(wasMocked))
    return { kind: 'stored-value', condition: `depending on its ${names} today` };
  if (!trace?.newSide || !isKnown) return undefined;

  // A value that the module wrote anew forces the replacement, whatever the other attributes hold.
  const isRewritten = (name: string): boolean =>
    findDiffering(trace, name).length === 0 &&
    (trace.values ?? []).some(
      ({ attribute, before, after }) =>
        attribute.split(/[.[]/)[0] === name && before !== undefined && after !== undefined,
    );
  const differing = attributes.flatMap((name) => findDiffering(trace, name));
  if (differing.length === 0 || attributes.some(isRewritten)) return undefined;
  const mocked = listOf(differing);
  return { kind: 'argument', condition: `if its ${names} still changes with the real ${mocked}` };
}

/**
 * The mocked values that flow into an attribute on one side only. Two of them may stand for one thing in the cloud,
 * unless they are the ids of two resources of one type. The same value on both sides cancels out. An id is never empty,
 * so an argument that one side sets to it and the other leaves out changes too.
 */
function findDiffering({ newSide, oldSide, onOneSide = [] }: ChangeTrace, attribute: string): string[] {
  const now = newSide?.[attribute] ?? [];
  const before = oldSide?.[attribute] ?? [];
  const namesOnlyIn = (own: typeof now, other: typeof now): string[] =>
    own.filter(({ key }) => !other.some((value) => value.key === key)).map(({ name }) => name);
  const added = namesOnlyIn(now, before);
  const removed = namesOnlyIn(before, now);
  const kinds = new Set([...added, ...removed].map((name) => /^(\w+)\.[^.]+\.(id|arn)$/.exec(name)?.slice(1).join()));
  const isOtherObject = added.length > 0 && removed.length > 0 && kinds.size === 1 && !kinds.has(undefined);
  const isAddedId = onOneSide.includes(attribute) && !kinds.has(undefined);
  return isOtherObject || isAddedId ? [] : [...added, ...removed];
}

/** The resource types that we planned in a phase in place of their provider, each with the cause. */
function mockedPlans({ providers }: PhaseRecord): { provider: string; type: string; why: string }[] {
  return providers.flatMap(({ name, hasProfile, mock }) =>
    (mock?.faked ?? []).flatMap((type) => {
      const fallback = mock?.fallbacks.find((some) => some.type === type || some.type === null);
      const why =
        hasProfile || mock?.real.includes(type) ? fallback?.why : `${name} has no profile, or is set to be mocked`;
      return type.includes('.') || why === undefined ? [] : { provider: name, type, why };
    }),
  );
}
