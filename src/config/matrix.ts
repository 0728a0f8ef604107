import type { Expectation } from '../model/expectation.js';
import type { Values } from '../model/job.js';
import type { ProviderMode } from '../model/names.js';
import type { Failure } from '../model/scenario.js';
import type { Side } from '../model/upgrade.js';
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
  /** The part of `env` that the user gave. It may change the schema, so the provider always starts with it. */
  readonly ownEnv?: Readonly<Record<string, string>>;
  /** The data sources and ephemeral resources that only compute. */
  readonly forward: readonly string[];
  /** Types that need a network, and are always mocked. */
  readonly network: readonly string[];
  /** By type, for when its plan is mocked: the arguments that force a replacement. `a.b` is `b` inside `a`. */
  readonly replaces?: Readonly<Record<string, readonly string[]>>;
  /** By type: the defaults of those arguments, so that spelling one out is no replacement. */
  readonly argumentDefaults?: Readonly<Record<string, JsonObject>>;
  /** By type: the arguments for which only the cloud knows whether a change forces a replacement. */
  readonly mayReplace?: Readonly<Record<string, readonly string[]>>;
  /** Types that read files, each with the arguments that name what it writes. */
  readonly files: Readonly<Record<string, readonly string[]>>;
  /** Resource types that only compute, and are really applied. Their result is stored, unless it rests on the clock. */
  readonly applies?: Readonly<Record<string, 'chance' | 'clock' | 'plain'>>;
  /** What the trap answers: by path, where `*` is any one segment, or by the `X-Amz-Target` of a call to AWS. */
  readonly answers: JsonObject;
  /** By version constraint: what to add for the versions that it allows. A later entry wins. */
  readonly versions?: Readonly<Record<string, Partial<Omit<Profile, 'versions'>>>>;
  /** By variable: the later version that the provider acts as when the user's `env` sets it to `true`. */
  readonly previews?: Readonly<Record<string, string>>;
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

export interface UpgradeRequest {
  readonly from: Side;
  readonly via: readonly Side[];
  /** Never empty. */
  readonly to: readonly Side[];
}

/** A scenario with the top-level settings and the flags already merged in. Paths are absolute. */
export interface Scenario {
  readonly name: string;
  readonly dir: string;
  /** Where `dir` is a Terragrunt stack: the name of one `unit` block, after those of any nested stacks and a dot. */
  readonly stackMember?: string | undefined;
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
  /** False runs it with its given inputs only. */
  readonly explore?: boolean | undefined;
  readonly upgrades?: readonly UpgradeRequest[] | undefined;
  readonly workspace?: string | undefined;
  /** The files and folders that the caller named, which the sandbox shows. */
  readonly namedPaths?: readonly string[] | undefined;
  /** The values that the engine has put in place of its first ones. */
  readonly solved?: Values | undefined;
}

export interface Matrix {
  /** The matrix.yml that was read, if any. */
  readonly file: string | null;
  /** Reports name files relative to this: the folder of matrix.yml, or the working directory. */
  readonly baseDir: string;
  /** For another version of the repository: the folder that it is written beneath. */
  readonly prefix?: string | undefined;
  /** From the `cacheDir` key. */
  readonly cacheDir: string | null;
  readonly scenarios: readonly Scenario[];
}
