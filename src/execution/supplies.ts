import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { createCatalog } from '../install/catalog.js';
import type { Catalog } from '../install/types.js';
import { findMissingModule } from '../module/tree.js';
import type { MockHost } from '../providers/mock/types.js';
import { findRequiredProviders } from '../providers/required.js';
import { type ProviderContext, resolveProvider } from '../providers/resolve.js';
import { UsageError } from '../support/errors.js';
import { findSandbox, type Sandbox } from '../support/sandbox.js';
import type { Terragrunt } from '../terragrunt/terragrunt.js';
import type { Phase, Supplied } from './job.js';
import type { ExecutionOptions } from './options.js';
import { createScratch, type Scratch } from './scratch.js';

const WAYS_OUT = [
  'Either run on Linux, with bubblewrap installed and user namespaces allowed,',
  'or pass --sandbox off, which lets the module read and print any file or secret of this job.',
].join('\n');

const TOO_LARGE =
  "These downloads do not fit the cache's size limit. They stay for --offline, but any other run drops some. Raise TFMATRIX_CACHE_MAX to keep them.";

/**
 * The binaries, providers, sandbox, mock host and folders that all jobs share. Each starts on first use, so a cached
 * run starts none.
 */
export class Supplies {
  readonly catalog: Catalog;
  readonly #options: ExecutionOptions;
  #scratch: Scratch | undefined;
  #mockHost: Promise<MockHost> | undefined;
  #sandbox: Promise<Sandbox | null> | undefined;
  #terragrunt: Promise<Terragrunt> | undefined;
  #folders = 0;

  constructor(options: ExecutionOptions) {
    this.#options = options;
    this.catalog = createCatalog(options);
  }

  /** Gets a phase's binary and providers. Rejects with `Trouble` if the binary is unavailable. */
  async supply({ prepared, release, listed, repeated, upgrade }: Phase, catalog = this.catalog): Promise<Supplied> {
    const binary = await catalog.getBinary(release);
    const { tree } = prepared.viewFor(release);
    const context: ProviderContext = {
      scenario: prepared.scenario,
      locked: prepared.lockFile.versions,
      release,
      listed,
      repeated,
      isUpgrade: upgrade !== undefined,
      settings: this.#options,
      catalog,
      hasRegistry: this.#options.sources.includes('official'),
      speaks: async (provider, protocols) => (await this.mockHost()).speaks(provider, protocols),
    };
    const required = findMissingModule(tree) ? [] : findRequiredProviders(tree, release, upgrade?.earlier);
    return { binary, providers: await Promise.all(required.map((provider) => resolveProvider(provider, context))) };
  }

  /** Null without a sandbox. Rejects with `UsageError` if one is required and is unavailable. */
  sandbox(): Promise<Sandbox | null> {
    const { sandbox: mode, sandboxCause, env, signal } = this.#options;
    this.#sandbox ??= (async () => {
      const found = mode === 'off' ? '' : await findSandbox(env, signal);
      if (typeof found !== 'string') return found;
      if (mode === 'require')
        throw new UsageError(
          `Nothing was run. A sandbox is required${sandboxCause}, and there can be none: ${found}\n${WAYS_OUT}`,
        );
      return null;
    })();
    return this.#sandbox;
  }

  mockHost(): Promise<MockHost> {
    const { cacheDir, timeoutMs, signal, isPrivate } = this.#options;
    this.#mockHost ??= Promise.all([import('../providers/mock/host.js'), this.sandbox()]).then(
      ([{ createMockHost }, sandbox]) =>
        createMockHost({
          cacheDir,
          scratchDir: this.socketDir('m'),
          timeoutMs,
          signal,
          sandbox,
          isPrivate,
          hold: this.catalog.hold,
        }),
    );
    return this.#mockHost;
  }

  terragrunt(): Promise<Terragrunt> {
    this.#terragrunt ??= import('../terragrunt/terragrunt.js').then(
      ({ Terragrunt }) =>
        new Terragrunt({ ...this.#options, sandbox: () => this.sandbox(), newFolder: () => this.newFolder() }),
    );
    return this.#terragrunt;
  }

  /** A private folder whose path is short enough for sockets. */
  socketDir(name: string): string {
    this.#scratch ??= createScratch();
    mkdirSync(join(this.#scratch.sockets, name), { recursive: true });
    return join(this.#scratch.sockets, name);
  }

  /** A path for a private folder. All have the same length, so that the length of a path cannot change a result. */
  newFolder(): string {
    this.#scratch ??= createScratch();
    return join(this.#scratch.copies, String(++this.#folders).padStart(6, '0'));
  }

  async close(): Promise<void> {
    await this.#mockHost?.then((host) => host.close()).catch(() => {});
    this.#scratch?.remove();
    const { fits } = await this.catalog.close();
    if (!fits && this.#options.keepsAll) this.#options.emit({ type: 'notice', message: TOO_LARGE });
  }
}
