import { hintAtToken, isPublicRegistry } from '../install/registry/public.js';
import type { Catalog, Listing, ProviderAddress } from '../install/types.js';
import type { Diagnostic } from '../model/diagnostic.js';
import type { DeclaredPin } from '../model/scenario.js';
import type { LockedVersion } from '../module/lock-file.js';
import { Trouble } from '../support/errors.js';
import { capabilitiesOf, pinRulesOf } from '../terraform/capabilities.js';
import { checkProviderConstraints, findAllowedVersion, pickProviderVersion } from '../versions/provider-constraint.js';
import type { Release } from '../versions/version.js';
import { maySpeakProtocol4 } from './protocols.js';
import { formatAddress } from './required.js';

export interface Wanted {
  readonly name: string;
  readonly address: ProviderAddress;
  /** The pins that stay in the working copy. */
  readonly pins: readonly DeclaredPin[];
  /** From `--provider-pin`. */
  readonly proposed: string | undefined;
  /** From a version list. */
  readonly listed: string | undefined;
  readonly locked: LockedVersion | undefined;
  /** How the user would name another version, for a message. */
  readonly howToName: string;
}

export type Choice =
  /** `listing` is null when no list had to be asked for. */
  | {
      readonly kind: 'version';
      readonly version: string;
      readonly address: ProviderAddress;
      readonly listing: Listing | null;
    }
  /** No source has the provider, and no registry was asked. */
  | { readonly kind: 'absent' }
  | { readonly kind: 'refused'; readonly diagnostics: readonly Diagnostic[] };

/**
 * The version that a release would install. Reattach skips Terraform's own check of the pins, so it is made here.
 * Without a catalog, only that check is made.
 */
export async function chooseVersion(wanted: Wanted, release: Release, catalog: Catalog | null): Promise<Choice> {
  const { name, pins, listed, locked } = wanted;
  const dialect = pinRulesOf(release).providerDialect;
  const constraints = [
    ...pins.map((pin) => pin.constraint),
    ...(listed === undefined && wanted.proposed !== undefined ? [wanted.proposed] : []),
  ];
  if (findAllowedVersion(constraints, dialect) === undefined)
    return refuse(`No version of provider ${name} can satisfy its pins`, pins);

  const fixed = listed ?? locked?.version;
  if (fixed !== undefined && checkProviderConstraints(constraints, fixed, dialect) !== 'allows') {
    const refusing = pins.filter((pin) => checkProviderConstraints([pin.constraint], fixed, dialect) !== 'allows');
    return refuse(
      `The pins on provider ${name} refuse ${fixed}${listed === undefined && locked ? `, which ${locked.file}:${locked.line} locks` : ''}`,
      refusing,
    );
  }
  if (!catalog) return { kind: 'absent' };
  const { legacy, providerSources } = capabilitiesOf(release);
  if (fixed !== undefined && providerSources)
    return { kind: 'version', version: fixed, address: wanted.address, listing: null };

  const { address, listing } = await findListing(wanted.address, release, catalog);
  if (fixed !== undefined) return { kind: 'version', version: fixed, address, listing };
  const answered = listing.official === 'answered';
  const offered = (answered ? listing.released : listing.obtainable).filter(
    (version) => !legacy || maySpeakProtocol4(listing, address.type, version),
  );
  const version = pickProviderVersion(constraints, offered, dialect);
  if (version !== undefined) return { kind: 'version', version, address, listing };

  if (answered)
    return refuse(`No release of provider ${name}${legacy ? ' for Terraform 0.11' : ''} satisfies its pins`, pins);
  // Before 0.13 other people's providers were installed by hand, so the registry's "no" says nothing of the module.
  if (listing.official === 'unknown' && providerSources && listing.obtainable.length === 0) {
    if (!isPublicRegistry(address.host))
      throw new Trouble(
        'provider-unavailable',
        `${address.host} says that it has no ${address.namespace}/${address.type} (${hintAtToken(address.host)})`,
      );
    return refuse(`The registry has no provider ${formatAddress(address)}`, pins);
  }
  if (listing.official === 'left-out' && listing.released.length === 0) return { kind: 'absent' };
  const range = constraints.length > 0 ? ` "${[...new Set(constraints)].join(', ')}"` : '';
  const outage = listing.official === 'unreachable' ? ', and its registry cannot be reached' : '';
  throw new Trouble(
    'provider-unavailable',
    `no source has provider ${name}${range}${legacy ? ' for Terraform 0.11' : ''}${outage}. Name another version with ${wanted.howToName}, or use --provider-mode ${name}=inferred`,
  );
}

/** Releases without provider sources also find a provider under the namespace that once held all of them. */
export async function findListing(
  address: ProviderAddress,
  release: Release,
  catalog: Catalog,
): Promise<{ address: ProviderAddress; listing: Listing }> {
  const listing = await catalog.listProvider(address);
  if (listing.obtainable.length > 0 || address.namespace !== 'hashicorp' || capabilitiesOf(release).providerSources)
    return { address, listing };
  const former = { ...address, namespace: 'terraform-providers' };
  const formerListing = await catalog.listProvider(former);
  return formerListing.obtainable.length > 0 ? { address: former, listing: formerListing } : { address, listing };
}

export function refuse(summary: string, pins: readonly DeclaredPin[]): Extract<Choice, { kind: 'refused' }> {
  const detail = pins.map(({ file, line, constraint }) => `${file}:${line} asks for "${constraint}".`).join('\n');
  const places = pins.length > 0 ? pins : [{ file: null, line: null }];
  return {
    kind: 'refused',
    diagnostics: places.map(({ file, line }) => ({ severity: 'error', summary, detail, file, line })),
  };
}
