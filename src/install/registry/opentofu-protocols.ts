import { isAtLeast } from '../../versions/version.js';
import type { Offer } from '../source.js';
import type { ProviderAddress } from '../types.js';
import { PUBLIC_REGISTRIES } from './public.js';

/** Every older version of these HashiCorp providers speaks plugin protocol 4 at most. */
const FIRST_WITH_PROTOCOL_5: ReadonlyMap<string, string> = new Map([
  ['archive', '1.2.0'],
  ['aws', '2.7.0'],
  ['azurerm', '1.27.0'],
  ['google', '2.5.0'],
  ['null', '2.0.0'],
  ['random', '2.1.0'],
  ['template', '2.0.0'],
]);

/**
 * OpenTofu's registry lists protocol 5 for every release that does not say which it speaks, even one from before that
 * protocol. So that entry is dropped, which leaves the provider itself to be asked, or corrected where we know better.
 */
export function correctProtocols({ host, namespace, type }: ProviderAddress, offer: Offer): Offer {
  if (host !== PUBLIC_REGISTRIES.tofu || !offer.protocols) return offer;
  const first = ['hashicorp', 'opentofu'].includes(namespace) ? FIRST_WITH_PROTOCOL_5.get(type) : undefined;
  const entries = Object.entries(offer.protocols).flatMap(([version, listed]): [string, readonly number[]][] => {
    if (listed.join() !== '5') return [[version, listed]];
    return first !== undefined && !isAtLeast(version, first) ? [[version, [4]]] : [];
  });
  return { ...offer, protocols: Object.fromEntries(entries) };
}
