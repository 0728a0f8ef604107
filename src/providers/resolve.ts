import type { Profile, Scenario } from '../config/matrix.js';
import { Replaced } from '../install/faults.js';
import type { Binary, Catalog, ProviderAddress } from '../install/types.js';
import type { CellProvider } from '../model/cell.js';
import type { Diagnostic } from '../model/diagnostic.js';
import type { ProviderMode } from '../model/names.js';
import type { Outage, Reason } from '../model/parts.js';
import type { ProposedPins } from '../model/scenario.js';
import type { LockedVersion } from '../module/lock-file.js';
import { liftedConstraint } from '../pins/lift.js';
import { Trouble } from '../support/errors.js';
import { capabilitiesOf, pinRulesOf } from '../terraform/capabilities.js';
import { parseConstraint } from '../versions/constraint.js';
import { findAllowedVersion } from '../versions/provider-constraint.js';
import type { Release } from '../versions/version.js';
import { chooseVersion, refuse } from './choose.js';
import type { MockHost } from './mock/types.js';
import { profileOf } from './profiles/profile.js';
import { listedAsSpeaking } from './protocols.js';
import { formatAddress, type RequiredProvider, requestedMode } from './required.js';

/** Why a phase cannot use a provider: init would refuse it with these errors, or it is unavailable or speaks another protocol. */
export type Obstacle = { readonly refusal: readonly Diagnostic[] } | { readonly reason: Reason };

export interface ResolvedProvider {
  readonly required: RequiredProvider;
  readonly report: CellProvider;
  /** Null when the schema is inferred, as it also is for the mock that replaces an unusable provider. */
  readonly binary: Binary | null;
  /** Null for one that is never configured, or that runs for real. */
  readonly profile: Profile | null;
  /** The version that Terraform is told. */
  readonly offered: string;
  /** Whether the user's own pins on it are lifted. */
  readonly lifted: boolean;
  readonly obstacle: Obstacle | null;
  /** Set when the version is only the newest cached one, as its registry could not be reached. */
  readonly outage?: Outage;
}

export interface ProviderContext {
  readonly scenario: Scenario;
  readonly release: Release;
  readonly settings: { readonly keepPins: boolean; readonly proposed: ProposedPins };
  /** This cell's version of each provider that has a version list. */
  readonly listed: Readonly<Record<string, string>>;
  readonly locked: ReadonlyMap<string, LockedVersion>;
  /** Versions by name that an earlier run used. They win over the lock file, on every release. */
  readonly repeated?: ReadonlyMap<string, LockedVersion> | undefined;
  /** An upgrade names a provider's version in a side, and not with `--provider`. */
  readonly isUpgrade?: boolean;
  readonly catalog: Catalog;
  /** Whether a registry is among the sources, even if `--offline` keeps it from being asked. */
  readonly hasRegistry: boolean;
  readonly speaks: MockHost['speaks'];
}

/** The entry of a lock file that a release takes a provider's version from. */
export function findLockEntry(
  entries: ReadonlyMap<string, LockedVersion>,
  address: ProviderAddress,
  release: Release,
): LockedVersion | undefined {
  const { lockedRegistries } = capabilitiesOf(release);
  const hosts =
    address.namespace === 'hashicorp' && address.host === lockedRegistries[0]
      ? lockedRegistries
      : lockedRegistries.slice(0, 1).map(() => address.host);
  return hosts.flatMap((host) => entries.get(formatAddress({ ...address, host })) ?? [])[0];
}

/** Picks the version and mode of one provider for one cell, and gets its binary. */
export async function resolveProvider(required: RequiredProvider, context: ProviderContext): Promise<ResolvedProvider> {
  const { scenario, release, settings, catalog } = context;
  const { name, address } = required;
  const { protocols } = capabilitiesOf(release);
  const listed = context.listed[name];
  const proposed = settings.proposed.providers[name];
  const judged = listed !== undefined || proposed !== undefined;
  const lifted = judged && !settings.keepPins;
  const lifting = { core: 'none', providers: lifted ? { [address.type]: '0.0.0' } : {} } as const;
  const pins = required.pins
    .filter(({ pin, local }) => !local || liftedConstraint(pin, release, lifting) === undefined)
    .map(({ pin }) => pin);
  const requested = requestedMode(scenario, required);
  const mode = requested ?? 'mock';

  const resolved = (
    shown: ProviderMode,
    version: string | undefined,
    binary: Binary | null,
    obstacle: Obstacle | null,
  ): ResolvedProvider => ({
    required,
    report: {
      version: version ?? null,
      mode: shown,
      listed: judged && version !== undefined,
      source: binary?.source ?? null,
      sha256: binary?.sha256 ?? null,
    },
    binary,
    profile:
      binary && version && mode === 'mock' ? profileOf(address, version, scenario.providers[name]?.profile) : null,
    offered:
      version ??
      findAllowedVersion(
        pins.map((pin) => pin.constraint),
        pinRulesOf(release).providerDialect,
      ) ??
      '0.0.1',
    lifted,
    obstacle,
  });

  const howToName = context.isUpgrade ? `${name}=VERSION in --from or --to` : `--provider ${name}=VERSION`;
  let version = listed;
  let advice = '';
  try {
    const inLockFile = findLockEntry(context.locked, address, release);
    const configured = scenario.providers[name]?.locked;
    const fixed = configured === undefined ? inLockFile : { version: configured, file: 'matrix.yml', line: 1 };
    const locked = context.repeated?.get(name) ?? (judged ? undefined : fixed);
    if (locked && locked === inLockFile)
      advice = ` ${locked.file}:${locked.line} chose that version. Name another with ${howToName}, or update the lock file with "terraform init -upgrade".`;
    const choice = await chooseVersion(
      { name, address, pins, proposed, listed, locked, howToName },
      release,
      mode === 'inferred' ? null : catalog,
    );
    if (choice.kind === 'refused') return resolved(mode, version, null, { refusal: choice.diagnostics });
    if (mode === 'inferred') return resolved(mode, version, null, null);
    if (choice.kind === 'absent') {
      if (requested === undefined && !context.hasRegistry) return resolved('inferred', undefined, null, null);
      throw new Trouble(
        'provider-unavailable',
        `no source has provider ${name}. To run without it, use --provider-mode ${name}=inferred`,
      );
    }
    version = choice.version;
    const known = choice.listing ? listedAsSpeaking(choice.listing, version, protocols) : undefined;
    const binary = known === false ? null : await catalog.getProvider(choice.address, version);
    if (binary && (known ?? (await context.speaks(binary, protocols)))) {
      const usable = resolved(mode, version, binary, null);
      const isFixed =
        (listed ?? locked) !== undefined ||
        pins.some((pin) => parseConstraint(pin.constraint)?.some(({ operator }) => operator === '='));
      if (isFixed || choice.listing?.official !== 'unreachable') return usable;
      return {
        ...usable,
        outage: {
          subject: name,
          selector: version,
          message: 'its registry cannot be reached, so a newer version may be missing',
        },
      };
    }

    const message = `provider ${name} ${version} and ${release.tool} ${release.version} share no plugin protocol`;
    if (listed !== undefined) return resolved(mode, version, null, { reason: { code: 'protocol', message } });
    // Only the full list shows that Terraform itself would have picked this version.
    if (choice.listing && choice.listing.official !== 'answered')
      throw new Trouble('provider-unavailable', `${message}. Name an older version with ${howToName}`);
    return resolved(mode, version, null, {
      refusal: refuse(`Incompatible provider version: ${message}`, pins).diagnostics,
    });
  } catch (error) {
    if (!(error instanceof Trouble) || error instanceof Replaced) throw error;
    const message =
      advice && error.code === 'provider-unavailable' ? error.message.replace(/\.?$/, `.${advice}`) : error.message;
    return resolved(mode, version, null, { reason: { code: error.code, message } });
  }
}
