import type { MockRule, Profile } from '../../config/matrix.js';
import type { Block, HclFile } from '../../hcl/syntax.js';
import type { Binary, Catalog } from '../../install/types.js';
import type { OtherStored } from '../../model/job.js';
import type { MisfitPart, MockFacts } from '../../model/record.js';
import type { Confinement, Sandbox } from '../../support/sandbox.js';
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
  /** Called before a real provider starts, since the cache may have dropped it. */
  readonly hold: Catalog['hold'];
  /** Don't cache any answer that may hold one of the user's values. */
  readonly isPrivate?: boolean | undefined;
}

/** One version of a real provider, with the profile for that version. */
export interface ProviderVersion {
  readonly binary: Binary;
  readonly profile: Profile;
}

export interface MockedProvider {
  /** The provider's type: `aws`, `google-beta`. */
  readonly name: string;
  /** The real provider, which gives the schema and validates. Null to infer the schema. */
  readonly binary: Binary | null;
  readonly profile: Profile | null;
  /** Without a profile, the real provider is configured only if this is set, and only in the sandbox. */
  readonly triesEmptySettings?: boolean;
  /** A few other versions that a source has, the nearest first. */
  otherVersions(): AsyncIterable<ProviderVersion>;
  /** The settings that the user's own profile names. */
  readonly namedSettings?: readonly string[];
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
  /** Set for each side of an upgrade. */
  readonly upgrade?: { readonly otherStored?: OtherStored | undefined } | undefined;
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

/** The mocks of one cell. */
export interface MockSession {
  /** In the order of the request's providers. */
  readonly endpoints: readonly MockEndpoint[];
  readonly env: Readonly<Record<string, string>>;
  /** The folders that a sandbox has to show for the endpoints to work. */
  readonly folders: Pick<Confinement, 'readable' | 'writable'>;
  /** By `TYPE` or `data.TYPE`: the attributes, at any depth, that its real schema marks sensitive. */
  readonly sensitive: ReadonlyMap<string, readonly string[]>;
  /** The settings that the user's profiles name, and that these versions of the providers lack. */
  readonly misfits: readonly MisfitPart[];
  /** What has gone wrong on our side so far. Any fault makes the cell untested, whatever Terraform said. */
  faults(): readonly string[];
  /** In the order of the request's providers. */
  facts(): MockFacts[];
  /**
   * Whether to run the commands again: a type got real answers before it fell back to mocked ones, or a command failed
   * after a provider with our empty settings had planned. Resets when it is read.
   */
  settle(hasFailed: boolean): boolean;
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
