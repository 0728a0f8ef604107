import type { MockRule, Profile } from '../../config/matrix.js';
import type { Block, HclFile } from '../../hcl/syntax.js';
import type { Binary } from '../../install/types.js';
import type { Json } from '../../support/json.js';
import type { Confinement, Sandbox } from '../../support/sandbox.js';
import type { CtyType } from '../../support/wire/cty.js';
import type { Release } from '../../versions/version.js';

export type Protocol = 4 | 5 | 6;

/** How Terraform reaches the mock: net/rpc behind a stub (0.11), gRPC behind a stub with TLS, or gRPC by reattach. */
export type Transport = 'netrpc' | 'stub' | 'reattach';

export interface MockHostOptions {
  readonly cacheDir: string;
  /** A private folder with a short path, for sockets, stubs and the HOME of real providers. The caller removes it. */
  readonly scratchDir: string;
  /** For a real provider's start and for each call forwarded to it. */
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
  readonly sandbox: Sandbox | null;
  /** Don't cache any answer that may hold one of the user's values. */
  readonly isPrivate?: boolean | undefined;
}

export interface MockedProvider {
  /** The provider's type: `aws`, `google-beta`. */
  readonly name: string;
  /** The real provider, which gives the schema and validates. Null to infer the schema. */
  readonly binary: Binary | null;
  /** Without a profile, the real provider is never configured. */
  readonly profile: Profile | null;
  /** A few other versions that a source has, the nearest first. */
  otherVersions(): AsyncIterable<Binary>;
  /** Its `resource`, `data`, `ephemeral`, `provider` and `provider_meta` blocks, from every module. */
  readonly blocks: readonly Block[];
}

/** Where a cell runs. */
export interface CellPlace {
  readonly cwd: string;
  readonly home: string;
  /** Holds the working copy under its absolute path. */
  readonly mirror: string;
  readonly confinement: Confinement | null;
}

export interface MockRequest {
  readonly cell: CellPlace;
  readonly release: Release;
  readonly transport: Transport;
  /** The protocols that this release speaks over this transport. */
  readonly protocols: readonly Protocol[];
  readonly providers: readonly MockedProvider[];
  /** Every file of the module tree. The cells of a scenario pass the same array, so work on it can be remembered. */
  readonly files: readonly HclFile[];
  readonly rules: readonly MockRule[];
  /** About the state that the cell starts from: the attributes that we mocked in it, and whether another provider version may have written it. */
  readonly earlier?: { readonly invented: readonly string[]; readonly refreshes: boolean };
  /** Where the cell applies: the address of the object of this type that Terraform is creating, if it has said so. */
  readonly addressOf?: ((type: string) => Promise<string | undefined>) | undefined;
  /** Which repeat of a job this is, counting from 1. */
  readonly repeat?: number;
  /** Another seed gives other mocked names and ids. */
  readonly seed?: number;
}

/** One mocked provider, as one cell sees it. */
export type MockEndpoint =
  | { readonly kind: 'socket'; readonly socket: string; readonly protocol: Protocol }
  /** An executable to link into the plugin folder. It needs the session's `env`. */
  | { readonly kind: 'stub'; readonly path: string };

/** One value that we mocked for a top-level attribute or nested block. It can be pasted into `mocks:`. */
export interface Sample {
  /** From the provider's schema. */
  readonly type: CtyType;
  readonly value: Json;
}

/** Which answers were real and which were mocked, for one provider in one cell. Types are written as in matrix.yml. */
export interface MockFacts {
  /** The types that the real provider planned or read. */
  readonly real: readonly string[];
  /** Those of them whose plan or read gave an error. */
  readonly refused: readonly string[];
  /** The types for which its validation gave an error, and `provider` if it gave one for its own settings. */
  readonly rejected: readonly string[];
  /** The types whose values we mocked. */
  readonly faked: readonly string[];
  /** What the real provider could not do offline. Without a type, it could not be configured. */
  readonly fallbacks: readonly { readonly type: string | null; readonly why: string }[];
  /** The settings that came from the profile's defaults. */
  readonly defaulted: readonly string[];
  /** `TYPE.attribute`, for each attribute that a mocked apply filled in. */
  readonly invented: readonly string[];
  /** The types for which a plan refuses or changes an object that we mocked, although its arguments have not changed. */
  readonly drifted: readonly string[];
  /**
   * By type, then by attribute: what we mocked and the module may read. Where the mocked value quotes an argument or a
   * setting, as an ARN does a name and a region, the sample has a name or region of ours, since the user's may be secret.
   */
  readonly samples: Readonly<Record<string, Readonly<Record<string, Sample>>>>;
  /** The result must not be cached, since a fallback may not happen again in another run. */
  readonly provisional: boolean;
}

/** The mocks of one cell. */
export interface MockSession {
  /** In the order of the request's providers. */
  readonly endpoints: readonly MockEndpoint[];
  readonly env: Readonly<Record<string, string>>;
  /** The folders that a sandbox has to show for the endpoints to work. */
  readonly folders: Pick<Confinement, 'readable' | 'writable'>;
  /** By `TYPE` or `data.TYPE`: the attributes, at any depth, that its real schema marks sensitive. */
  readonly sensitive: ReadonlyMap<string, readonly string[]>;
  /** What has gone wrong on our side so far. Any fault makes the cell untested, whatever Terraform said. */
  faults(): readonly string[];
  /** In the order of the request's providers. */
  facts(): MockFacts[];
  /** Whether to run the command again, because a type got real answers before it fell back to mocked ones. Resets when it is read. */
  settle(): boolean;
  close(): Promise<void>;
}

/** The mock server of one run. */
export interface MockHost {
  /** Rejects with `UsageError` for a rule that names no type or attribute of a real schema, else with `Trouble`. */
  open(request: MockRequest): Promise<MockSession>;
  /** Whether a real provider answers a handshake with one of these protocols. Remembered on disk by its hash. */
  speaks(binary: Binary, protocols: readonly Protocol[]): Promise<boolean>;
  close(): Promise<void>;
}
