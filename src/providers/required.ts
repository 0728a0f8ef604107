import type { Scenario } from '../config/matrix.js';
import type { Block } from '../hcl/syntax.js';
import type { ProviderAddress } from '../install/types.js';
import type { ProviderMode } from '../model/names.js';
import { findProviderUses, type ProviderUse } from '../module/requirements.js';
import { hasOwnPins, type ModuleTree } from '../module/tree.js';
import { ownPins } from '../pins/allows.js';
import { type PlacedPin, pinsOf } from '../pins/read.js';
import { groupBy } from '../support/collections.js';
import { capabilitiesOf } from '../terraform/capabilities.js';
import type { Release } from '../versions/version.js';
import { labelOfBlock } from './mock/schema.js';
import { utilityProfileOf } from './profiles/profile.js';

/** A provider as one release sees it, across the whole module tree. */
export interface RequiredProvider {
  /** Its type, or `namespace/type` when another provider of that type comes first. */
  readonly name: string;
  readonly address: ProviderAddress;
  /** What a release without provider sources calls it. */
  readonly localName: string;
  readonly blocks: readonly Block[];
  readonly pins: readonly { readonly pin: PlacedPin; readonly local: boolean }[];
}

/** `earlier` are the modules that a state comes from. Their providers are needed too, but their pins are past. */
export function findRequiredProviders(
  tree: ModuleTree,
  release: Release,
  earlier: readonly ModuleTree[] = [],
): RequiredProvider[] {
  const { legacy, providerSources, defaultRegistry } = capabilitiesOf(release);
  const addressOf = ({ source }: ProviderUse): ProviderAddress => ({ ...source, host: source.host ?? defaultRegistry });
  const folders = new Set([tree, ...earlier].flatMap((some) => some.folders));
  const uses = [...folders].flatMap(findProviderUses).filter((use) => !(legacy && use.onlyRequired));
  const groups = groupBy(uses, (use) => (providerSources ? formatAddress(addressOf(use)) : use.localName));
  const names = new Set<string>();
  return [...groups.values()].flatMap((group) => {
    const first = group.find(({ source }) => source.namespace !== 'hashicorp') ?? group[0];
    if (!first) return [];
    const address = addressOf(first);
    const name =
      [address.type, `${address.namespace}/${address.type}`].find((short) => !names.has(short)) ??
      formatAddress(address);
    names.add(name);
    const pins = group
      .filter(({ folder }) => earlier.length === 0 || tree.folders.includes(folder))
      .flatMap(({ folder, localName }) =>
        ownPins({ pins: pinsOf(folder) }, address.type, release)
          .filter((pin) => pin.site.name === localName && !(legacy && pin.slot === 'required_providers'))
          .map((pin) => ({ pin, local: hasOwnPins(folder) })),
      );
    return [{ name, address, localName: first.localName, blocks: group.flatMap((use) => use.blocks), pins }];
  });
}

export function formatAddress({ host, namespace, type }: ProviderAddress): string {
  return `${host}/${namespace}/${type}`;
}

/** The mode that the user asked for, if any. */
export function requestedMode({ providers }: Scenario, { name }: RequiredProvider): ProviderMode | undefined {
  return providers[name]?.mode ?? providers['*']?.mode;
}

/** Whether it may read, write or ask anything at plan, as the user set it to `real` and no profile vouches for all of it. */
export function actsFreely(scenario: Scenario, required: RequiredProvider): boolean {
  if (requestedMode(scenario, required) !== 'real') return false;
  const profile = utilityProfileOf(required.address);
  if (!profile) return true;
  const listed = [...(profile.forward ?? []), ...Object.keys(profile.files ?? {})];
  return required.blocks.some(
    (block) => /^(data|ephemeral)$/.test(block.type) && !listed.includes(labelOfBlock(block)),
  );
}
