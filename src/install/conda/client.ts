import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { findOnPath } from '../../support/disk.js';
import type { Environment } from '../../support/environment.js';
import { messageOf, Trouble } from '../../support/errors.js';
import { isJsonObject, type JsonObject } from '../../support/json.js';
import { runProcess } from '../../support/process.js';
import { gistOf } from '../faults.js';
import { jsonOf } from '../http/body.js';
import { isReleaseNumber, Unreachable } from '../source.js';
import type { CatalogOptions } from '../types.js';

const CHANNEL = ['--json', '--override-channels', '-c', 'conda-forge'];
const SEARCH_TIMEOUT_MS = 3 * 60_000;
const CREATE_TIMEOUT_MS = 20 * 60_000;

/** Give up on a dead network soon, and keep our scratch folders out of the user's list of environments. */
const SETTINGS: Environment = Object.fromEntries(
  Object.entries({ REMOTE_MAX_RETRIES: '1', REMOTE_CONNECT_TIMEOUT_SECS: '5', REGISTER_ENVS: 'false' }).flatMap(
    ([name, value]) => ['MAMBA', 'CONDA'].map((prefix) => [`${prefix}_${name}`, value]),
  ),
);

/** A URL with a password or a token must not reach the cache. */
const CREDENTIALS = /\/\/[^/]*@|\/t\/|\?/;

/** The versions of a package. */
export interface PackageList {
  /** The download size of each. */
  readonly sizes: Readonly<Record<string, number | null>>;
  /** `URL#SHA256`, where the search gave both. */
  readonly urls: Readonly<Record<string, string>>;
}

export function findClient(env: Environment): string | undefined {
  return ['micromamba', 'mamba', 'conda'].flatMap((name) => findOnPath(name, env))[0];
}

export async function searchPackage(client: string, name: string, options: CatalogOptions): Promise<PackageList> {
  const { reply, failure } = await runClient(client, ['search', ...CHANNEL, name], SEARCH_TIMEOUT_MS, options);
  if (String(reply.exception_name).startsWith('PackagesNotFound')) return { sizes: {}, urls: {} };
  const records = isJsonObject(reply.result) ? reply.result.pkgs : reply[name];
  if (failure || !Array.isArray(records)) {
    throw new Unreachable(`conda-forge cannot be reached: ${failure ?? `${basename(client)} printed no package list`}`);
  }
  // The newest build of each version comes last and wins.
  const builds = records
    .filter(isJsonObject)
    .filter((record) => record.name === name && isReleaseNumber(record.version))
    .sort((a, b) => Number(a.build_number) - Number(b.build_number) || Number(a.timestamp) - Number(b.timestamp));
  const newest = [...new Map(builds.map((record) => [String(record.version), record]))];
  return {
    sizes: Object.fromEntries(newest.map(([version, { size }]) => [version, typeof size === 'number' ? size : null])),
    urls: Object.fromEntries(
      newest.flatMap(([version, { url, sha256 }]) =>
        typeof url === 'string' && !CREDENTIALS.test(url) && /^[0-9a-f]{64}$/.test(String(sha256))
          ? [[version, `${url}#${sha256}`]]
          : [],
      ),
    ),
  };
}

export interface PrefixRequest {
  /** `NAME==VERSION`. */
  readonly spec: string;
  /** From `PackageList`. It spares the client reading the channel's index and solving. */
  readonly url: string | undefined;
  /** A scratch folder. */
  readonly dir: string;
}

/** Where `createPrefix` installs, and the package cache that it gives the client in place of the user's. */
export function foldersIn(dir: string): { prefix: string; packages: string } {
  return { prefix: join(dir, 'prefix'), packages: join(dir, 'packages') };
}

/** Unpacks one package, without its dependencies, and leaves nothing of it outside `dir`. */
export async function createPrefix(
  client: string,
  { spec, url, dir }: PrefixRequest,
  options: CatalogOptions,
): Promise<void> {
  const { prefix, packages } = foldersIn(dir);
  const env = { ...options.env, CONDA_PKGS_DIRS: packages };
  // conda mixes progress into its JSON without this, and micromamba leaves its errors out with it.
  const quiet = basename(client) === 'conda' ? ['-q'] : [];
  const create = async (...wanted: string[]): Promise<string | undefined> => {
    const args = ['create', ...quiet, '-y', '--no-deps', ...CHANNEL, '-p', prefix, ...wanted];
    const { failure } = await runClient(client, args, CREATE_TIMEOUT_MS, { ...options, env });
    if (failure && /checksum|sha-?256|md5/i.test(failure)) throw new Trouble('verification', `${spec}: ${failure}`);
    return failure;
  };
  const explicit = join(dir, 'explicit.txt');
  if (url) writeFileSync(explicit, `@EXPLICIT\n${url}\n`);
  // The second try is by name: conda before 24.9 cannot read such a URL, and a channel may need its credentials.
  const failure = (await (url ? create('--file', explicit) : create(spec))) && (await create(spec));
  if (!failure) return;
  if (/no space left|quota exceeded|read-only file/i.test(failure)) {
    throw new Trouble('system', `Cannot unpack ${spec} into ${options.cacheDir}: ${failure}`);
  }
  throw new Trouble('download', failure);
}

async function runClient(
  file: string,
  args: readonly string[],
  timeoutMs: number,
  { env, signal }: CatalogOptions,
): Promise<{ reply: JsonObject; failure?: string }> {
  const command = `${basename(file)} ${args[0]}`;
  try {
    const limits = { timeoutMs, signal, maxBytes: 64 * 1024 * 1024 };
    const { exitCode, timedOut, stdout, stderr } = await runProcess(
      { file, args, env: { ...SETTINGS, ...env } },
      limits,
    );
    const json = jsonOf({ body: Buffer.from(stdout) });
    const reply = isJsonObject(json) ? json : {};
    if (exitCode === 0) return { reply };
    return { reply, failure: timedOut ? `${command} timed out` : `${command} failed: ${explain(reply, stderr)}` };
  } catch (error) {
    signal.throwIfAborted();
    return { reply: {}, failure: `${command} did not start: ${messageOf(error)}` };
  }
}

function explain(reply: JsonObject, stderr: string): string {
  const log = Array.isArray(reply.log_history) ? reply.log_history.filter(isJsonObject) : [];
  // The last entry only says that the client gave up.
  const cause = log.find(({ level }) => level === 'error') ?? log.at(-1);
  const text = reply.message ?? reply.solver_problems ?? cause?.message ?? stderr;
  const summary = gistOf(String(text));
  // A channel's URL may hold a password or a token.
  return summary.replace(/\/\/[^/\s]*@/g, '//').replace(/\/t\/[^/\s]+/g, '') || 'it gave no reason';
}
