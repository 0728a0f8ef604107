import { PUBLIC_REGISTRIES } from '../install/registry/public.js';
import { remember } from '../support/collections.js';
import type { Dialect } from '../versions/provider-constraint.js';
import { isAtLeast, type Release, type Tool } from '../versions/version.js';

/** How a release reads pins. Releases with equal rules give every pin the same meaning. */
export interface PinRules {
  /** Whose files it reads. Before OpenTofu knew `.tofu` files, it read what Terraform does. */
  readonly reader: Tool;
  /** The terraform blocks of a folder are merged, so the last `required_version` wins, and it may be empty. */
  readonly lastPinWins: boolean;
  /** A pin in an override file replaces the original. Otherwise it adds to it. */
  readonly overrideReplaces: boolean;
  /** A `required_version` that names a prerelease is malformed. */
  readonly refusesPrereleases: boolean;
  /**
   * Only a `language` block, or a `required_version` in a `.tofu` file, pins it. All count: no override replaces one.
   */
  readonly ignoresTfPins: boolean;
  readonly providerDialect: Dialect;
}

/** Everything that one release does differently from another. No other file compares a release with a number. */
export interface Capabilities {
  /** 0.11: HCL 1, errors without positions, variables known at validate, absolute `path.module`. */
  readonly legacy: boolean;
  /**
   * The commands that can print their diagnostics as JSON. `plan` stands for `apply` and `destroy` too. A crash, a bad
   * flag and a bad CLI configuration still come as text on stderr, as do some errors of installing a module.
   */
  readonly json: Readonly<Record<'init' | 'validate' | 'plan', boolean>>;
  /** How a mocked provider is attached. */
  readonly transport: 'netrpc' | 'stub' | 'reattach';
  /** The plugin protocols of providers that it can install. */
  readonly protocols: readonly (4 | 5 | 6)[];
  /** The protocols in which a provider may plan values that were not configured, as the old SDK does. */
  readonly lenientProtocols: readonly (5 | 6)[];
  /** At apply, a value may fill in a type that its plan left open inside a tuple or an object. */
  readonly fillsOpenTypes: boolean;
  /** Without this, an object that holds a null with no type never equals itself, so every plan updates it. */
  readonly comparesUntypedNulls: boolean;
  /** Its plan files say which values are sensitive. 0.14 has sensitive variables, but leaves that out. */
  readonly marksPlans: boolean;
  /** Providers have a `source`, and the plugin folder is laid out by it. */
  readonly providerSources: boolean;
  readonly defaultRegistry: string;
  /**
   * The registries whose entries in a lock file choose the version of a HashiCorp provider. None: it has no lock file.
   */
  readonly lockedRegistries: readonly string[];
  /** It has the test command, and `init` reads the root module's test files. */
  readonly readsTests: boolean;
  /** It reads a state of 0.12 or older, whose providers have no source, beside code whose providers have one. */
  readonly readsLegacyProviders: boolean;
  readonly hasMovedBlocks: boolean;
  /** It refuses a `moved` block that reaches into a remote module: "Cross-package move statement". */
  readonly refusesCrossPackageMoves: boolean;
  /** Its `init` leaves lock entries in place that no module needs, and later commands look for those providers. */
  readonly keepsUnusedLockEntries: boolean;
  readonly readsOciSources: boolean;
  /** `prevent_destroy` may be an expression, such as `var.protected`. */
  readonly evaluatesPreventDestroy: boolean;
  /** Its destroy exits 1 after it forgets an object with `destroy = false`, unless it gets `-suppress-forget-errors`. */
  readonly failsOnForgottenObjects: boolean;
  /** A backend may use variables and locals. */
  readonly evaluatesBackend: boolean;
  readonly pins: PinRules;
}

/** Stands for every release that has provider sources, in questions that all of those answer alike. */
export const MODERN: Release = { tool: 'terraform', version: '1.5.0' };
/** Finds a provider that has no `source` under its former namespace too. */
export const BEFORE_SOURCES: Release = { tool: 'terraform', version: '0.12.0' };
/** The Terraform that OpenTofu descends from. */
export const FORK_POINT: Release = { tool: 'terraform', version: '1.5.7' };

/** The first with the `language` block. It warns if that block allows an older release. */
export const FIRST_WITH_LANGUAGE: Release = { tool: 'tofu', version: '1.12.0' };
/** The first that reads HCL 2. */
export const FIRST_WITH_HCL2: Release = { tool: 'terraform', version: '0.12.0' };
export const FIRST_WITH_MOVED: Release = { tool: 'terraform', version: '1.1.0' };
/** The first that evaluates variables and locals in a backend or a module's source. */
export const FIRST_WITH_EARLY_EVALUATION: Release = { tool: 'tofu', version: '1.8.0' };

const known = new Map<string, Capabilities>();

export function capabilitiesOf({ tool, version }: Release): Capabilities {
  const since = (first: string): boolean => isAtLeast(version, first);
  const tofuSince = (first: string): boolean => tool === 'tofu' && since(first);
  const registry = PUBLIC_REGISTRIES[tool];
  return remember(known, `${tool} ${version}`, () => ({
    legacy: !since(FIRST_WITH_HCL2.version),
    // 0.15.2 takes `plan -json` too, but it is documented only from 0.15.3.
    json: { init: since('1.9.0') || tofuSince('1.7.0'), validate: since('0.12.0'), plan: since('0.15.3') },
    transport: since('0.12.26') ? 'reattach' : since('0.12.0') ? 'stub' : 'netrpc',
    protocols: since('1.0.3') ? [5, 6] : since('0.12.0') ? [5] : [4],
    lenientProtocols: since('1.1.5') ? [5, 6] : [5],
    fillsOpenTypes: since('0.14.11'),
    comparesUntypedNulls: since('0.13.0'),
    marksPlans: since('0.15.0'),
    providerSources: since('0.13.0'),
    defaultRegistry: registry,
    lockedRegistries: tofuSince('1.10.0') ? [registry, PUBLIC_REGISTRIES.terraform] : since('0.14.0') ? [registry] : [],
    readsTests: since('1.6.0'),
    readsLegacyProviders: since('0.13.0') && !since('0.14.0'),
    hasMovedBlocks: since(FIRST_WITH_MOVED.version),
    refusesCrossPackageMoves: since('1.1.0') && !since('1.3.0'),
    keepsUnusedLockEntries: since('0.14.0') && !since('1.1.3'),
    readsOciSources: tofuSince('1.10.0'),
    evaluatesPreventDestroy: tofuSince('1.12.0'),
    failsOnForgottenObjects: tofuSince('1.12.0'),
    evaluatesBackend: tofuSince(FIRST_WITH_EARLY_EVALUATION.version),
    pins: {
      reader: tofuSince('1.8.0') ? 'tofu' : 'terraform',
      lastPinWins: !since('0.12.0'),
      overrideReplaces: since('0.13.0'),
      refusesPrereleases: since('1.2.5'),
      ignoresTfPins: tofuSince(FIRST_WITH_LANGUAGE.version),
      providerDialect: since('0.13.0') ? 'modern' : 'classic',
    },
  }));
}

export function pinRulesOf(release: Release): PinRules {
  return capabilitiesOf(release).pins;
}

/**
 * The release series between two releases that rewrite the state. A later release may need the state to have gone
 * through them.
 */
export function stopsBetween(from: Release, to: Release): string[] {
  const lines = [
    ['0.12', '0.13.0'],
    ['0.13', '0.14.0'],
  ] as const;
  return lines.flatMap(([line, next]) =>
    !isAtLeast(from.version, `${line}.0`) && isAtLeast(to.version, next) ? line : [],
  );
}
