import type { PlanSnapshot, PlanValue, ResourceChange } from '../../model/plan.js';
import type { PhaseRecord } from '../../model/record.js';
import type { ForcingValue, NewDefault } from '../../model/upgrade.js';
import { remember } from '../../support/collections.js';
import { splitAttribute, typeOfAddress, withoutKeys } from '../../terraform/address.js';
import { fingerprint } from '../../terraform/plan/masking.js';

// The values that an upgrade shows all come from its plans as they were recorded, so each side's secrets are masked.

/** A plan's leaves by object, then by attribute: `root_block_device[0].encrypted`. */
export type PlanValues = ReadonlyMap<string, ReadonlyMap<string, PlanValue>>;

/** Undefined for no plan, and for one of 0.11, which spells addresses and values otherwise. */
export function indexValues(plan: PlanSnapshot | null | undefined): PlanValues | undefined {
  if (!plan || plan.legacy) return undefined;
  const objects = new Map<string, Map<string, PlanValue>>();
  for (const [leaf, value] of Object.entries(plan.values)) {
    const { address, attribute } = splitAttribute(leaf);
    remember(objects, address, () => new Map()).set(attribute, value);
  }
  return objects;
}

/** The old and new values of what forces a replacement. One that is sensitive on either side is left out. */
export function findForcingValues(
  { address, from = address, forcedBy = [] }: ResourceChange,
  now: PlanValues | undefined,
  old: PlanValues | undefined,
): ForcingValue[] {
  const after = now?.get(address);
  const before = old?.get(from);
  if (!after) return [];
  const leaves = [...new Set([...(before?.keys() ?? []), ...after.keys()])];
  return leaves
    .filter((leaf) => forcedBy.some((name) => isWithin(withoutKeys(leaf), name)))
    .filter((leaf, _, forcing) => !forcing.some((other) => other !== leaf && isWithin(other, leaf)))
    .flatMap((attribute): ForcingValue[] => {
      const was = before ? valueAt(before, attribute) : { unknown: true };
      const is = valueAt(after, attribute);
      if ('sensitive' in was || 'sensitive' in is || JSON.stringify(was) === JSON.stringify(is)) return [];
      return [{ attribute, ...('value' in was && { before: was.value }), ...('value' in is && { after: is.value }) }];
    });
}

/** The objects that get a default which their provider's mock found to be new. */
export function findNewDefaults(
  { providers }: PhaseRecord,
  changes: readonly ResourceChange[],
  now: PlanValues | undefined,
  old: PlanValues | undefined,
): NewDefault[] {
  const added = providers.flatMap(({ mock }) => mock?.addedDefaults ?? []);
  const oldAddresses = new Map(changes.map(({ address, from }) => [address, from]));
  const created = new Set(changes.flatMap(({ address, action }) => (action === 'create' ? address : [])));
  return [...(added.length > 0 && now ? now : [])].flatMap(([address, leaves]) => {
    const ofType = created.has(address) ? [] : added.filter(({ type }) => type === typeOfAddress(address));
    const before = old?.get(oldAddresses.get(address) ?? address);
    return [...(ofType.length > 0 ? leaves : [])].flatMap(([attribute, leaf]) => {
      if (!('value' in leaf) || JSON.stringify(before?.get(attribute)) === JSON.stringify(leaf)) return [];
      const isDefault = ofType.some(
        (some) => some.attribute === withoutKeys(attribute) && some.fingerprint === fingerprint(String(leaf.value)),
      );
      return isDefault ? { address, attribute, value: leaf.value } : [];
    });
  });
}

/** An unknown or sensitive leaf stands for everything beneath it. What a plan leaves out is null. */
function valueAt(leaves: ReadonlyMap<string, PlanValue>, attribute: string): PlanValue {
  const covering = [...leaves].find(([leaf, value]) => !('value' in value) && isWithin(attribute, leaf));
  return leaves.get(attribute) ?? covering?.[1] ?? { value: null };
}

function isWithin(attribute: string, outer: string): boolean {
  return attribute === outer || attribute.startsWith(`${outer}.`) || attribute.startsWith(`${outer}[`);
}
