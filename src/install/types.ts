import type { SourceName } from '../model/names.js';
import type { Environment } from '../support/environment.js';
import type { WorkEvent } from '../support/events.js';
import type { VersionPool } from '../versions/selector.js';
import type { Release, Tool } from '../versions/version.js';

export interface CatalogOptions {
  readonly cacheDir: string;
  /** In the order to try them. */
  readonly sources: readonly SourceName[];
  readonly offline: boolean;
  /** The caller's environment: mirrors, proxies, tokens, PATH and HOME are read from here alone. */
  readonly env: Environment;
  /** False where the repository may be a stranger's, as on a pull request. */
  readonly trustsConfig?: boolean;
  /** For filling the cache: get every executable even if its hash is known, and drop none of them. */
  readonly keepsAll?: boolean;
  readonly emit: (event: WorkEvent) => void;
  readonly signal: AbortSignal;
}

/** One build of an executable. The cache may drop its file at any time, unless it is held. */
export interface Binary {
  readonly path: string;
  readonly source: SourceName;
  readonly sha256: string;
}

/** Keeps an executable in the cache, whichever process prunes it. */
export interface Lease {
  /** Never rejects. */
  release(): Promise<void>;
}

/** In lower case. */
export interface ProviderAddress {
  readonly host: string;
  readonly namespace: string;
  readonly type: string;
}

export interface Listing extends VersionPool {
  /**
   * What the official list (a release site or a registry) did in this run. `left-out` covers `--offline`.
   * `unknown` is a registry's "no such provider".
   */
  readonly official: 'answered' | 'unknown' | 'unreachable' | 'left-out';
  /** Only mirrors answered in place of the registry, so `released` may lack some. */
  readonly partial?: true;
  /** The major plugin protocol versions of each provider version, where a registry gives them. */
  readonly protocols: Readonly<Record<string, readonly number[]>>;
}

/** Lists and gets binaries from all sources. Each answer is worked out once and then remembered for the run. */
export interface Catalog {
  /** Asks the sources. Never rejects for an outage. Holds no Terraform below 0.11.0. */
  listReleases(tool: Tool): Promise<Listing>;
  /** The bundled list joined with every list seen so far, oldest first. Asks no source. */
  knownReleases(tool: Tool): string[];
  /** Rejects with `Trouble`. A binary that is stored, or was dropped, is returned without asking any source. */
  getBinary(release: Release): Promise<Binary>;
  /** The bytes that `getBinary` would download: 0 when it is cached, null when the source does not say. */
  downloadSize(release: Release): Promise<number | null>;
  listProvider(address: ProviderAddress): Promise<Listing>;
  /** The SHA-256 of a provider that has been downloaded before. Asks no source. */
  hashOfProvider(address: ProviderAddress, version: string): string | undefined;
  /** Rejects with `Trouble`. */
  getProvider(address: ProviderAddress, version: string): Promise<Binary>;
  /** False if getting it may start a download. */
  isKnown(subject: Tool | ProviderAddress, version: string): boolean;
  /** Keeps the file if it is stored now or later, and downloads nothing. */
  lease(subject: Tool | ProviderAddress, version: string): Lease;
  /**
   * Makes a binary ready to run, and keeps it so. Downloads it again if it was dropped. Rejects with `Trouble`, and
   * with `Replaced` if that gives another build, which `getBinary` and `getProvider` return from then on.
   */
  hold(binary: Binary): Promise<Lease>;
  /** Call it once nothing is held any more. Brings the cache within its size limit, as far as it may. */
  close(): Promise<{ fits: boolean }>;
}
