import { existsSync, realpathSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { UsageError } from '../support/errors.js';
import { isInside } from '../support/paths.js';
import { isPrivate, repositoryOf } from '../support/repository.js';
import type { ScenarioData } from './schema.js';
import type { Locate } from './yaml-place.js';

/**
 * A matrix.yml comes with a pull request, so whoever opens one can write it. This collects the keys that reach outside
 * a cell, which then need `--trust-config`.
 */
export class TrustCheck {
  readonly #repository: string;
  readonly #refusals = new Set<string>();

  /** `dir` is where the command starts, or the folder of matrix.yml. */
  constructor(dir: string) {
    const top = repositoryOf(dir) ?? dir;
    this.#repository = existsSync(top) ? realpathSync(top) : top;
  }

  /** The top level of the file, or one of its scenarios. */
  checkKeys({ providers, env }: Partial<ScenarioData>, locate: Locate): void {
    for (const [name, { mode, profile }] of Object.entries(providers ?? {})) {
      const at = (...keys: string[]): string => locate('providers', name, ...keys);
      if (mode === 'real') this.#refusals.add(`${at('mode')}: "mode: real" gives ${name} the network`);
      if (profile?.forward?.length)
        this.#refusals.add(`${at('profile', 'forward')}: "forward" lets ${name} really read its data sources`);
      if (Object.keys(profile?.env ?? {}).length > 0)
        this.#refusals.add(`${at('profile', 'env')}: "env" sets the environment of ${name}`);
    }
    if (env?.length) this.#refusals.add(`${locate('env')}: "env" passes on this machine's ${env.join(', ')}`);
  }

  /** A path that the file names. It need not exist. */
  checkPath(path: string, where: string): void {
    if (!this.#holds(realPathOf(path))) this.#refusals.add(`${where}: ${path} leads outside the repository's files`);
  }

  /** A path that the caller named may lie anywhere. One in the repository may have been replaced with a symlink. */
  checkCallersPath(path: string, where: string): void {
    if (isInside(this.#repository, path)) this.checkPath(path, where);
  }

  /** Throws `UsageError` with everything that was found. */
  finish(): void {
    if (this.#refusals.size > 0) throw refuseUntrusted([...this.#refusals]);
  }

  #holds(path: string): boolean {
    return isInside(this.#repository, path) && !isPrivate(this.#repository, path);
  }
}

export function refuseUntrusted(causes: readonly string[]): UsageError {
  return new UsageError(
    [
      'Nothing was run. On a pull request, with --comment and with --sandbox require, the repository may not reach outside the sandbox:',
      ...causes.map((cause) => `  ${cause}`),
      'Remove that, or pass --trust-config (in the Action, trust-config: true) if you trust everyone who can change it.',
    ].join('\n'),
  );
}

/** Follows the symlinks in the part of a path that exists. */
export function realPathOf(path: string): string {
  const parent = resolve(path, '..');
  return existsSync(path) || parent === path ? realpathSync(path) : resolve(realPathOf(parent), basename(path));
}
