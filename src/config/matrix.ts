import type { Json, JsonObject } from '../support/json.js';
import type { Selector } from '../versions/selector.js';

export interface ProviderSetting {
  /** The provider axis. */
  readonly versions?: readonly Selector[];
  /** Chosen as by a lock file, on every release: the pins stay, and the version is on no axis. */
  readonly locked?: string;
  readonly mode?: ProviderMode;
  /** Added to the built-in one, if there is one. */
  readonly profile?: Partial<Profile>;
}

/**
 * How a provider is configured with no cloud, and what may then reach it. A setting applies to the versions that have
 * it. In a setting or a variable, `{trap}` stands for the address of a server that refuses what it has no answer for.
 * Types are written `TYPE`, `data.TYPE`, `ephemeral.TYPE` or `function.NAME`.
 */
export interface Profile {
  /** The settings of the module's provider block that count. */
  readonly keep: readonly string[];
  /** For settings that the module leaves out, or that do not count. */
  readonly defaults: JsonObject;
  /** These win over the module's. */
  readonly settings: JsonObject;
  readonly env: Readonly<Record<string, string>>;
  /** The data sources and ephemeral resources that only compute. */
  readonly forward: readonly string[];
  /** Types that need a network, and are always faked. */
  readonly network: readonly string[];
  /** Types that read files, each with the arguments that name what it writes. */
  readonly files: Readonly<Record<string, readonly string[]>>;
  /** Resource types that only compute, and are really applied. Their result is stored, unless it rests on the clock. */
  readonly applies?: Readonly<Record<string, 'chance' | 'clock' | 'plain'>>;
  /** What the trap answers, by path. */
  readonly answers: JsonObject;
}

/** Values for a mocked type. Of the rules that match a block, the earliest wins for each attribute. */
export interface MockRule {
  readonly kind: 'resource' | 'data' | 'ephemeral';
  readonly type: string;
  /** Arguments that the block must have. The plugin protocol carries no address to match on. */
  readonly when: JsonObject;
  readonly values: JsonObject;
  /** `matrix.yml:12`, to name in an error. Null for a module's `*.tfmock.hcl`, where unknown names are skipped. */
  readonly origin: string | null;
}

/** A known failure. A list that is left out matches every version, but naming one tool leaves out the other. */
export interface Expectation {
  readonly terraform?: readonly Selector[];
  readonly tofu?: readonly Selector[];
  readonly providers?: Readonly<Record<string, readonly Selector[]>>;
  /** Text that one of the errors must hold. */
  readonly error?: string;
}

/** The step and first error of the failure that a bundle was made of. */
export interface Failure {
  readonly step: string;
  readonly summary: string;
  readonly detail?: string | undefined;
  readonly block?: string | undefined;
  readonly argument?: string | undefined;
}

/** One side of an upgrade: selectors by `terraform`, `tofu` or a provider's name, and a git `ref`. */
export type Side = Readonly<Record<string, string>>;

export interface UpgradeRequest {
  readonly from: Side;
  readonly via: readonly Side[];
  /** Never empty. */
  readonly to: readonly Side[];
}

/** The inputs that tfmatrix found for a scenario, by the keys of matrix.yml. They stay ours: an error may come from them. */
export interface Solution {
  readonly vars: JsonObject;
  readonly mocks: JsonObject;
  readonly files: JsonObject;
  /** The errors that were shown to come from none of our values, each by a hash. */
  readonly settled?: readonly string[];
}

/** A scenario with the top-level settings and the flags already merged in. Paths are absolute. */
export interface Scenario {
  readonly name: string;
  readonly dir: string;
  /** With both lists empty, the edges of the declared pin are run. */
  readonly terraform: readonly Selector[];
  readonly tofu: readonly Selector[];
  readonly vars: Readonly<Record<string, Json>>;
  /** From `--var`: text, read by the variable's type as Terraform reads `-var`. They win over `vars`. */
  readonly flagVars: Readonly<Record<string, string>>;
  readonly varFiles: readonly string[];
  /** Contents by path, relative to the scenario's folder. */
  readonly files: Readonly<Record<string, string>>;
  readonly env: readonly string[];
  /** By provider name; `*` names every provider. */
  readonly providers: Readonly<Record<string, ProviderSetting>>;
  readonly mocks: readonly MockRule[];
  /** Folders by remote module source. */
  readonly modules: Readonly<Record<string, string>>;
  readonly expect: readonly Expectation[];
  readonly reproduces?: Failure | undefined;
  /** As the flags of these names. `--steps` sets both aside. */
  readonly apply?: boolean | undefined;
  readonly test?: boolean | undefined;
  readonly upgrades?: readonly UpgradeRequest[] | undefined;
  readonly workspace?: string | undefined;
  readonly solved?: Solution | undefined;
}

export interface Matrix {
  /** The matrix.yml that was read, if any. */
  readonly file: string | null;
  /** Reports name files relative to this: the folder of matrix.yml, or the working directory. */
  readonly baseDir: string;
  /** From the `cacheDir` key. */
  readonly cacheDir: string | null;
  readonly scenarios: readonly Scenario[];
}

export const PROVIDER_MODES = ['real', 'mock', 'faked', 'inferred'] as const;

/** Who planned a provider's resources. */
export const PLAN_KINDS = ['real', 'faked', 'mixed'] as const;

export type PlanKind = (typeof PLAN_KINDS)[number];

export type ProviderMode = (typeof PROVIDER_MODES)[number];
