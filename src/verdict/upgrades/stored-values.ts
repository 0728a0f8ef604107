import type { OtherStored } from '../../model/job.js';
import { OTHER_STORED } from '../../model/names.js';
import type { ResourceChange } from '../../model/plan.js';
import type { AssumedValue, PhaseRecord } from '../../model/record.js';
import { listOf } from '../../support/words.js';
import type { ChangeAssumption } from './uncertain-changes.js';

/** The stored values that we mocked, and with which the provider would take another action. */
export function assumedIn({ providers }: PhaseRecord): AssumedValue[] {
  return providers.flatMap(({ mock }) => mock?.assumed ?? []);
}

/** The other stored values that a side has to be planned with, before its changes are known. Mostly none. */
export function findOtherStored(phase: PhaseRecord): OtherStored[] {
  return OTHER_STORED.filter((which) => assumedIn(phase).some(({ other }) => other === which));
}

/** Names the assumed values behind a change. Undefined if none of them is among its attributes. */
export function describeStoredValues(
  { type, action, attributes, forcedBy }: ResourceChange,
  assumed: readonly AssumedValue[],
): ChangeAssumption | undefined {
  // The plan of an old release does not say what forces a replacement, so any of them may.
  const mayCause = ({ attribute }: AssumedValue): boolean =>
    attributes.includes(attribute.split('.')[0] ?? '') || (action === 'replace' && !forcedBy);
  const own = assumed.filter((some) => some.type === type && mayCause(some));
  const [first] = own;
  if (!first) return undefined;
  const names = own.map(({ attribute }) => attribute);
  const isOne = new Set(names).size === 1;
  if (own.every(({ source }) => source === 'refresh'))
    return {
      kind: 'refresh',
      condition: `unless a real refresh sets its ${listOf(names)} to what the new version plans`,
    };
  const isOneBool = isOne && own.every(({ wanted }) => wanted !== undefined && wanted === first.wanted);
  if (isOneBool) return { kind: 'stored-value', condition: `if its ${first.attribute} is ${!first.wanted} today` };
  const condition = own.every(({ isNoLongerComputed }) => isNoLongerComputed)
    ? `depending on the ${listOf(names)} that the cloud gave it, which the new provider no longer keeps`
    : `unless its ${listOf(names)} ${isOne ? 'is' : 'are'} already what the new version plans`;
  return { kind: 'stored-value', condition };
}
